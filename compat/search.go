package compat

import (
	"math/bits"
	"slices"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
)

// fixSearch tries out steps for one GPU, by judging the scenario again with them applied.
type fixSearch struct {
	scenario scenario
	gpu      *searchedGPU
	judged   *loader.GPUResult
	// prerequisites are the steps that a remedy may need first: they undo a setting, or open a device.
	prerequisites []step
	// found holds the remedies of the strategies that have run so far.
	found []remedy
	// acceptsUnknown makes it enough that the GPU is no longer known to fail.
	acceptsUnknown bool
}

func newFixSearch(s scenario, result loader.Result, gpu *searchedGPU) *fixSearch {
	return &fixSearch{
		scenario: s, gpu: gpu, judged: gpu.detailsIn(result), prerequisites: prerequisites(s, result, gpu.index),
	}
}

// findRemedies returns the remedies for one GPU of a result, the best first.
func findRemedies(s scenario, result loader.Result, gpu *searchedGPU) []remedy {
	found := searchRemedies(s, result, gpu)
	if s.install.slimmed == nil || s.install.wantsOnlySettings() || gpu.outlineIn(result).Verdict == loader.OK {
		return found
	}
	return slimmedRemedies(s, result, gpu, found)
}

// searchRemedies takes the software as it is.
func searchRemedies(s scenario, result loader.Result, gpu *searchedGPU) []remedy {
	if gpu.outlineIn(result).Verdict == loader.OK {
		return nil
	}
	return newFixSearch(s, result, gpu).runStrategies()
}

func (f *fixSearch) runStrategies() []remedy {
	for _, strategy := range strategies {
		if strategy.applies(f) {
			f.found = append(f.found, sliceutil.Filter(strategy.find(f), f.scenario.install.allows)...)
		}
	}
	preferOverrideToNoBuild(f.found)
	for i := range f.found {
		f.found[i].software = f.scenario.Software
	}
	return f.found
}

// fixesOf words remedies. The result is never nil.
func fixesOf(remedies []remedy) []Fix {
	fixes := make([]Fix, len(remedies))
	for i := range remedies {
		fixes[i] = remedies[i].fix()
	}
	return fixes
}

func prerequisites(s scenario, result loader.Result, gpu int) []step {
	var denied, preVega []int
	for i := range s.GPUs {
		if s.GPUs[i].Access == device.Denied {
			denied = append(denied, i)
		}
		if rocm.IsPreVega(s.GPUs[i].Target.Processor) {
			preVega = append(preVega, i)
		}
	}
	mayIsolate := len(preVega) > 0 && !slices.Contains(preVega, gpu)

	seen := result.GPUs[gpu].Seen
	suspects := []string{
		result.View.BadVariable, seen.OverriddenBy, rocm.EnvOverride, rocm.EnvXNACK, rocm.EnvSRAMECC,
		rocm.EnvDeferredLoading, rocm.EnvForceSPIRV, rocm.EnvRuntimeUnbundler,
	}
	if seen.State == device.Hidden {
		suspects = []string{
			rocm.EnvHIPVisible, rocm.EnvCUDAVisible, rocm.EnvROCrVisible, result.View.BadVariable, rocm.EnvOverride,
		}
	}
	if mayIsolate && result.GPUs[gpu].Reason == loader.OtherGPUPreVega {
		// Without that GPU, the others have new numbers.
		suspects = append(suspects, rocm.EnvROCrVisible)
	}
	var steps []step
	for _, name := range sliceutil.AppendUnique(nil, suspects...) {
		if _, isSet := s.Env[name]; isSet {
			steps = append(steps, s.unsetStep(name))
		}
	}

	if len(denied) > 0 {
		steps = append(steps, setAccess(FixJoinGroups, denied, device.Usable))
	}
	if mayIsolate {
		steps = append(steps, setAccess(FixIsolateGPUs, preVega, device.NotPassed))
	}
	return steps
}

func (s scenario) unsetStep(name string) step {
	_, shipped := s.install.shippedEnv[name]
	return step{Step: Step{Kind: FixUnsetVariable, Unset: []string{name}}, shipped: shipped}
}

func setAccess(kind FixKind, gpus []int, access device.Access) step {
	return step{Step: Step{Kind: kind, GPUs: gpus}, apply: func(s *loader.Scenario) {
		s.GPUs = slices.Clone(s.GPUs)
		for _, i := range gpus {
			s.GPUs[i].Access = access
		}
	}}
}

// try looks for the fewest prerequisites with which the steps make the GPU pass.
// It returns one remedy or none. The remedy's kind is that of the last of the given steps.
func (f *fixSearch) try(steps ...step) []remedy {
	for size := range len(f.prerequisites) + 1 {
		for subset := range uint(1) << len(f.prerequisites) {
			if bits.OnesCount(subset) != size {
				continue
			}
			candidate := append(f.prerequisitesIn(subset), steps...)
			if !f.scenario.install.allows(remedy{steps: candidate}) {
				continue
			}
			complete, passes := f.passWithHiding(candidate)
			switch {
			case !passes || len(complete) == 0:
			case len(steps) == 0:
				return []remedy{{kind: complete[0].Kind, steps: complete}}
			default:
				return []remedy{{kind: steps[len(steps)-1].Kind, steps: complete}}
			}
		}
	}
	return nil
}

// prerequisitesIn returns the prerequisites whose bits are set.
func (f *fixSearch) prerequisitesIn(subset uint) []step {
	var steps []step
	for i := range f.prerequisites {
		if subset&(1<<i) != 0 {
			steps = append(steps, f.prerequisites[i])
		}
	}
	return steps
}

// tryAlone is try without prerequisites, and without hiding other GPUs.
func (f *fixSearch) tryAlone(steps ...step) []remedy {
	if len(steps) == 0 || !f.passes(f.scenario.with(steps...).judge()) {
		return nil
	}
	return remedyOf(steps...)
}

func (f *fixSearch) passes(result loader.Result) bool {
	return f.accepts(f.gpu.outlineIn(result).Verdict)
}

func (f *fixSearch) accepts(verdict loader.Verdict) bool {
	return verdict.Runs() || (f.acceptsUnknown && verdict == loader.Unknown)
}

// passWithHiding adds a step that hides other GPUs, where the steps need one to pass.
// Steps that set environment variables anyway also hide the GPUs that would still fail,
// so that a program which uses every GPU runs too.
func (f *fixSearch) passWithHiding(steps []step) (complete []step, passes bool) {
	changed := f.scenario.with(steps...)
	result := changed.judge()
	passes = f.passes(result)
	own := f.gpu.outlineIn(result)
	setsVariables := slices.ContainsFunc(steps, func(s step) bool { return len(s.Env) > 0 })
	if !own.IsVisible() || (passes && !setsVariables) {
		return steps, passes
	}

	mayPass := func(other *loader.GPUResult) bool {
		return other.IsVisible() && (other.Verdict.Runs() || other.Category == loader.CategoryOtherGPU)
	}
	isIdentical := func(other *loader.GPUResult) bool {
		return other.Seen.Target == own.Seen.Target && other.Verdict == own.Verdict
	}
	complete = steps
	for _, keep := range []func(*loader.GPUResult) bool{mayPass, isIdentical} {
		hide := hideAllBut(changed, result, func(i int) bool { return i == f.gpu.index || keep(&result.GPUs[i]) })
		if len(hide.GPUs) == 0 {
			if passes {
				break
			}
			continue
		}
		after := changed.with(hide).judge()
		// A GPU that fails even with its peers hidden keeps them as peers: each would fail in the same way.
		failsWithoutPeers := !keep(own) && !f.accepts(after.GPUs[f.gpu.index].Verdict)
		if failsWithoutPeers || !f.passes(after) {
			continue
		}
		complete, passes = append(slices.Clip(steps), hide), true
		// With the cause hidden, the other GPUs can turn out to fail for reasons of their own.
		stillFails := func(other loader.GPUResult) bool { return other.IsVisible() && other.Verdict == loader.Fails }
		if !slices.ContainsFunc(after.GPUs, stillFails) {
			break
		}
	}
	return complete, passes
}
