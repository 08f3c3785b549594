package compat

import (
	"maps"
	"slices"

	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
)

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
			if len(outcomes) > 1 && (len(s.Paths) > 0 || s.Kind == FixChangeROCm) {
				s.root = o.install.Root
			}
			combined.add(s)
			if s.Kind != FixUseVulkan && len(s.Env)+len(s.Unset) > 0 {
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
		prefix := forGPUText(first.Ref(combined.forGPU))
		recommendation.Summary = prefix + recommendation.Summary
		if commands := &recommendation.SummaryCommands; commands.Rest != "" {
			commands.Rest = prefix + commands.Rest
		}
	}
	return recommendation
}

// add appends a step, unless another install needed the same one. Of two that hide GPUs
// through one variable, the later has the list that holds.
func (p *proposal) add(s step) {
	if len(s.Env) > 0 {
		p.replaceSettings(&s)
	}
	for i := range p.steps { // there may be one for each of many installs, and a step is slow to copy
		if p.steps[i].root == s.root && isSameStep(p.steps[i], s) {
			return
		}
	}
	p.steps = append(p.steps, s)
}

// replaceSettings removes the steps that a later one, which sets variables, makes needless.
// If both hide GPUs, the later takes over those of the earlier.
func (p *proposal) replaceSettings(s *step) {
	sameList := func(earlier step) bool {
		return earlier.Kind == FixHideGPUs && s.Kind == FixHideGPUs &&
			slices.Equal(slices.Collect(maps.Keys(earlier.Env)), slices.Collect(maps.Keys(s.Env)))
	}
	if i := slices.IndexFunc(p.steps, sameList); i >= 0 {
		s.GPUs, s.hidden = slices.Concat(p.steps[i].GPUs, s.GPUs), slices.Concat(p.steps[i].hidden, s.hidden)
		p.steps = slices.Delete(p.steps, i, i+1)
	}
	// To set a variable, it need not be unset first.
	p.steps = slices.DeleteFunc(p.steps, func(earlier step) bool {
		return len(earlier.Unset) == 1 && earlier.apply == nil && s.Env[earlier.Unset[0]] != ""
	})
}

// isAboutOneGPU reports whether a step speaks of "this GPU", which a recommendation must then name.
func (p *proposal) isAboutOneGPU() bool {
	isForOne := func(s step) bool { return s.Kind == FixOverride || s.Kind == FixInstallPackages }
	return slices.ContainsFunc(p.steps, isForOne)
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
