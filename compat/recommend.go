package compat

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/sliceutil"
	"github.com/gfxkit/gfxkit/target"
)

// This file picks the one fix for a machine. It gets a discrete GPU to run if it can,
// changes as little as it can, and leaves no GPU visible that would still fail.

// proposal is a remedy for a whole machine, and what it achieves.
type proposal struct {
	remedy
	// forGPU is the GPU that the remedy was found for.
	forGPU int
	// running lists the GPUs that run afterwards.
	running []int
}

// recommend returns the fix for all the installs on a machine, or nil if none is known.
// Each install adds what it still needs once the environment variables of those before it are set.
func recommend(outcomes []*outcome) *Recommendation {
	var combined proposal
	var settings []step
	ownSteps := make([][]step, len(outcomes))
	for i, o := range outcomes {
		if len(settings) > 0 {
			o = newOutcome(o.with(settings...))
		}
		best, ok := o.propose()
		if !ok {
			continue
		}
		if len(combined.steps) == 0 {
			combined = best
			combined.steps = nil
		}
		ownSteps[i] = best.steps
		for _, s := range best.steps {
			combined.add(s)
			if s.Kind != FixUseVulkan {
				settings = append(settings, step{Step: Step{Env: s.Env, Unset: s.Unset}})
			}
		}
	}
	if len(combined.steps) == 0 {
		return nil
	}
	if !slices.ContainsFunc(combined.steps, func(s step) bool { return s.Kind == combined.kind }) {
		combined.kind = combined.steps[0].Kind
	}
	if len(outcomes) > 1 {
		combined.running = runningInAll(outcomes, ownSteps, settings, combined.running)
	}
	if len(combined.running) == 0 {
		return nil
	}

	recommendation := &Recommendation{Fix: combined.fix(), GPUs: combined.running}
	if first := outcomes[0]; len(first.processors()) > 1 && combined.isAboutOneGPU() {
		recommendation.Summary = forGPUText(first.Ref(combined.forGPU), recommendation.Summary)
	}
	return recommendation
}

// add appends a step, unless another install needed the same one. Of two that hide GPUs
// through one variable, the later has the list that holds.
func (p *proposal) add(s step) {
	sameList := func(earlier step) bool {
		sameVariable := slices.Equal(slices.Collect(maps.Keys(earlier.Env)), slices.Collect(maps.Keys(s.Env)))
		return earlier.Kind == FixHideGPUs && s.Kind == FixHideGPUs && sameVariable
	}
	if i := slices.IndexFunc(p.steps, sameList); i >= 0 {
		s.GPUs, s.hidden = slices.Concat(p.steps[i].GPUs, s.GPUs), slices.Concat(p.steps[i].hidden, s.hidden)
		p.steps = slices.Delete(p.steps, i, i+1)
	}
	// To set a variable, it need not be unset first.
	p.steps = slices.DeleteFunc(p.steps, func(earlier step) bool {
		return len(earlier.Unset) == 1 && earlier.apply == nil && s.Env[earlier.Unset[0]] != ""
	})
	if !slices.ContainsFunc(p.steps, func(earlier step) bool { return reflect.DeepEqual(earlier.Step, s.Step) }) {
		p.steps = append(p.steps, s)
	}
}

// isAboutOneGPU reports whether a step speaks of "this GPU", which a recommendation must then name.
func (p *proposal) isAboutOneGPU() bool {
	return slices.ContainsFunc(p.steps, func(s step) bool { return s.Kind == FixOverride || s.Kind == FixInstallPackages })
}

// runningInAll returns the GPUs on which every install runs, given its own steps and all installs' settings.
// It leaves out the installs that no fix helps or that cannot be judged again. If that is all, it returns otherwise.
func runningInAll(outcomes []*outcome, ownSteps [][]step, settings []step, otherwise []int) []int {
	running, isFirst := otherwise, true
	for i, o := range outcomes {
		isBeyondHelp := len(ownSteps[i]) == 0 && len(runningGPUs(o.result)) == 0
		after := runningGPUs(o.with(slices.Concat(ownSteps[i], settings)...).judge())
		switch {
		case slices.ContainsFunc(ownSteps[i], cannotBeJudged), isBeyondHelp && len(after) == 0:
		case isFirst:
			running, isFirst = after, false
		default:
			running = sliceutil.Filter(running, func(gpu int) bool { return slices.Contains(after, gpu) })
		}
	}
	return running
}

func runningGPUs(result loader.Result) []int {
	var running []int
	for i := range result.GPUs {
		if result.GPUs[i].Verdict.Runs() {
			running = append(running, i)
		}
	}
	return running
}

// propose returns the best proposal for one install. It tries the discrete GPUs first, then one that
// a variable hides, and only then the iGPUs.
func (o *outcome) propose() (proposal, bool) {
	if name := o.result.View.BadVariable; name != "" {
		return o.proposeWithout(name)
	}
	var cards, iGPUs []int
	for i := range o.result.GPUs {
		switch {
		case o.result.GPUs[i].Verdict == loader.NotJudged:
		case o.isIGPU(i):
			iGPUs = append(iGPUs, i)
		default:
			cards = append(cards, i)
		}
	}
	if len(cards) > 0 {
		best, ok := o.bestFor(cards)
		// A card is given up only if it is sure to fail, and nothing helps it.
		mayRun := func(i int) bool { return o.result.GPUs[i].Verdict != loader.Fails }
		if ok || slices.ContainsFunc(cards, mayRun) {
			return best, ok
		}
	}
	isVisible := func(i int) bool { return o.result.GPUs[i].IsVisible() }
	if !slices.ContainsFunc(cards, isVisible) && len(runningGPUs(o.result)) == 0 {
		if hidden, ok := o.gpuToShow(); ok && (!slices.ContainsFunc(iGPUs, isVisible) || o.isUsableCard(hidden)) {
			return o.bestFor([]int{hidden})
		}
	}
	return o.bestFor(iGPUs)
}

// proposeWithout first unsets a variable that keeps ROCm from starting. Only then is it known which GPUs are visible.
func (o *outcome) proposeWithout(name string) (proposal, bool) {
	unset := o.unsetStep(name)
	started := newOutcome(o.with(unset))
	p, ok := started.propose()
	if !ok {
		p = proposal{remedy: remedy{kind: FixUnsetVariable, software: o.Software}, running: runningGPUs(started.result)}
	}
	p.steps = slices.Insert(p.steps, 0, unset)
	return p, len(p.running) > 0
}

// isIGPU does not count the MI300A, which is an APU and the main GPU of its machine.
func (s scenario) isIGPU(i int) bool {
	gpu := &s.GPUs[i]
	return gpu.Target.Processor.Integrated() || (gpu.Integrated && !gpu.Target.Processor.Has(target.AGPRs))
}

// isUsableCard reports whether a hidden GPU is a discrete one that needs only other settings.
func (o *outcome) isUsableCard(i int) bool { return !o.isIGPU(i) && o.remediesFor(i)[0].onlySettings() }

// gpuToShow returns the hidden GPU that is best made visible: a card, with the fewest changes.
// Schedulers assign GPUs through ROCr's list, so a card that it admits comes before the others.
func (o *outcome) gpuToShow() (gpu int, ok bool) {
	var hidden []int
	for i := range o.result.GPUs {
		if o.result.GPUs[i].Seen.State == device.Hidden && len(o.remediesFor(i)) > 0 {
			hidden = append(hidden, i)
		}
	}
	if len(hidden) == 0 {
		return 0, false
	}
	isUnassigned := func(i int) bool { return o.result.GPUs[i].Seen.HiddenBy == rocm.EnvROCrVisible }
	return slices.MinFunc(hidden, func(a, b int) int {
		return cmp.Or(
			falseFirst(o.isIGPU(a), o.isIGPU(b)),
			falseFirst(isUnassigned(a), isUnassigned(b)),
			cmp.Compare(len(o.remediesFor(a)[0].steps), len(o.remediesFor(b)[0].steps)),
		)
	}), true
}

// bestFor returns the proposal that makes some of the wanted GPUs run. Safe settings come before
// anything else. Then it counts how many of those GPUs run, and last the steps.
func (o *outcome) bestFor(wanted []int) (proposal, bool) {
	served := func(p proposal) int {
		return len(sliceutil.Filter(p.running, func(gpu int) bool { return slices.Contains(wanted, gpu) }))
	}
	proposals := sliceutil.Filter(o.proposals(wanted), func(p proposal) bool { return len(p.steps) > 0 && served(p) > 0 })
	if len(proposals) == 0 {
		return proposal{}, false
	}
	return slices.MinFunc(proposals, func(a, b proposal) int {
		return cmp.Or(
			falseFirst(!a.isSafeSetting(), !b.isSafeSetting()),
			cmp.Compare(served(b), served(a)),
			cmp.Compare(len(a.steps), len(b.steps)),
		)
	}), true
}

func (r *remedy) isSafeSetting() bool {
	return r.onlySettings() && higherRisk(r.risk(), LowRisk) == LowRisk && !slices.ContainsFunc(r.steps, cannotBeJudged)
}

// proposals returns each wanted GPU's best remedy, made complete, and the remedies that can serve several at once.
func (o *outcome) proposals(wanted []int) []proposal {
	var proposals []proposal
	var processors []target.Processor
	anyRuns := false
	for n, gpu := range wanted {
		processors = sliceutil.AppendUnique(processors, o.GPUs[gpu].Target.Processor)
		if n > 0 && wanted[n-1] == gpu-1 && sharesFixesWithPrevious(o.scenario, o.result, gpu) {
			continue
		}
		remedies := o.remediesFor(gpu)
		switch {
		case len(remedies) > 0:
			proposals = append(proposals, o.complete(remedies[0], gpu, wanted))
			anyRuns = anyRuns || remedies[0].onlyPrerequisites
		case o.result.GPUs[gpu].Verdict.Runs():
			proposals = append(proposals, o.complete(remedy{kind: FixHideGPUs, software: o.Software}, gpu, wanted))
		}
		anyRuns = anyRuns || o.result.GPUs[gpu].Verdict.Runs()
	}
	if len(processors) < 2 || o.Software == nil {
		return proposals
	}

	for _, gpu := range wanted {
		// The alternative to a safe override is to hide this card, since another runs as it is.
		remedies := o.remediesFor(gpu)
		if i := slices.IndexFunc(remedies, func(r remedy) bool { return r.isSafeSetting() }); anyRuns && i > 0 {
			proposals = append(proposals, o.complete(remedies[i], gpu, wanted))
		}
	}
	if slices.ContainsFunc(proposals, func(p proposal) bool { return p.kind == FixRebuild }) {
		forAll := remedy{kind: FixRebuild, steps: []step{rebuildStep(o.scenario, processors)}, software: o.Software}
		proposals = append(proposals, o.complete(forAll, wanted[0], wanted))
	}
	return proposals
}

// cannotBeJudged reports whether a step leads to software whose files are not known.
func cannotBeJudged(s step) bool {
	return s.Kind == FixUseVulkan || (s.Kind == FixReplaceBuild && s.apply == nil)
}

// complete turns the remedy for one GPU into a proposal. It hides the GPUs that would still fail and,
// beside a card, an iGPU that has any fault.
func (o *outcome) complete(r remedy, gpu int, wanted []int) proposal {
	if slices.ContainsFunc(r.steps, cannotBeJudged) {
		return proposal{remedy: r, forGPU: gpu, running: wanted}
	}
	p := proposal{remedy: r, forGPU: gpu}
	p.steps = slices.Clone(r.steps)
	changed := o.with(r.steps...)
	after := changed.judge()
	p.running = runningGPUs(after)
	cardRuns := slices.ContainsFunc(p.running, func(i int) bool { return !o.isIGPU(i) })
	isWorthKeeping := func(i int) bool {
		verdict := after.GPUs[i].Verdict
		if cardRuns && o.isIGPU(i) {
			return verdict == loader.OK
		}
		return verdict != loader.Fails
	}
	tryToHide := func(hide step) {
		if len(hide.GPUs) == 0 {
			return
		}
		hidden := changed.with(hide)
		result := hidden.judge()
		remaining := sliceutil.Filter(p.running, func(i int) bool { return !slices.Contains(hide.GPUs, i) })
		isHidden := result.GPUs[hide.GPUs[0]].Verdict == loader.NotJudged
		if isHidden && len(remaining) > 0 && slices.Equal(runningGPUs(result), remaining) {
			p.add(hide)
			changed, after, p.running = hidden, result, remaining
		}
	}
	tryToHide(hideAllBut(changed, after, isWorthKeeping))
	tryToHide(hideDropped(changed, after))
	return p
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}
