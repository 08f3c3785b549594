package compat

import (
	"cmp"
	"slices"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/target"
)

// This file picks the one fix for an install on a machine. It gets a discrete GPU to run if it can,
// changes as little as it can, and leaves no GPU visible that would still fail.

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
	isUnassigned := func(i int) bool { return o.result.GPUs[i].Seen.HiddenBy == rocm.EnvROCrVisible }
	if o.install.wantsOnlySettings() && o.hasAssignedCard() {
		// That no setting helps the assigned card is no reason to take another job's.
		hidden = slices.DeleteFunc(hidden, isUnassigned)
	}
	if len(hidden) == 0 {
		return 0, false
	}
	return slices.MinFunc(hidden, func(a, b int) int {
		return cmp.Or(
			sliceutil.FalseFirst(o.isIGPU(a), o.isIGPU(b)),
			sliceutil.FalseFirst(isUnassigned(a), isUnassigned(b)),
			cmp.Compare(len(o.remediesFor(a)[0].steps), len(o.remediesFor(b)[0].steps)),
		)
	}), true
}

// hasAssignedCard reports whether ROCr's list admits a discrete GPU.
func (o *outcome) hasAssignedCard() bool {
	for i := range o.result.GPUs {
		seen := &o.result.GPUs[i].Seen
		if !o.isIGPU(i) && seen.State != device.Unreachable && seen.HiddenBy != rocm.EnvROCrVisible {
			return true
		}
	}
	return false
}

// bestFor returns the proposal that makes some of the wanted GPUs run. Safe settings come before
// anything else. Then it counts how many of those GPUs run, and last the steps.
func (o *outcome) bestFor(wanted []int) (proposal, bool) {
	served := func(p proposal) int {
		return len(sliceutil.Filter(p.running, func(gpu int) bool { return slices.Contains(wanted, gpu) }))
	}
	helps := func(p proposal) bool { return len(p.steps) > 0 && served(p) > 0 }
	proposals := sliceutil.Filter(o.proposals(wanted), helps)
	if len(proposals) == 0 {
		return proposal{}, false
	}
	return slices.MinFunc(proposals, func(a, b proposal) int {
		return cmp.Or(
			sliceutil.FalseFirst(!a.isSafeSetting(), !b.isSafeSetting()),
			cmp.Compare(served(b), served(a)),
			cmp.Compare(len(a.steps), len(b.steps)),
		)
	}), true
}

func (r *remedy) isSafeSetting() bool {
	return r.onlySettings() && !r.isRisky() && !slices.ContainsFunc(r.steps, cannotBeJudged)
}

// proposals returns each wanted GPU's best remedy, made complete, and the remedies that can serve several at once.
func (o *outcome) proposals(wanted []int) []proposal {
	var proposals []proposal
	var processors []target.Processor
	anyRuns := false
	distinct := o.withDistinctRemedies(wanted)
	for _, gpu := range distinct {
		processors = sliceutil.AppendUnique(processors, o.GPUs[gpu].Target.Processor)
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

	for _, gpu := range distinct {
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

// withDistinctRemedies returns the first of each set of GPUs that share a search.
func (o *outcome) withDistinctRemedies(gpus []int) []int {
	seen := map[*finishedSearch]bool{}
	return sliceutil.Filter(gpus, func(gpu int) bool {
		search := o.searchFor(gpu)
		isFirst := !seen[search]
		seen[search] = true
		return isFirst
	})
}

// cannotBeJudged reports whether a step leads to software whose files are not known.
func cannotBeJudged(s step) bool {
	return s.Kind == FixUseVulkan || (s.Kind == FixReplaceBuild && s.apply == nil)
}

// complete turns the remedy for one GPU into a proposal. It hides the GPUs that may still fail and,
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
		return verdict.Runs()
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
