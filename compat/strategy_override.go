package compat

import (
	"cmp"
	"iter"
	"slices"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/kernelname"
	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// overrideStep holds the operands of a step of the kind [FixOverride].
type overrideStep struct {
	risk overrideRisk
	// perNode is set for the form that names one KFD node, and assumesNode if its number is a guess.
	perNode, assumesNode bool
	// affectsOthers is set if the global form is used on a machine with different GPUs.
	affectsOthers bool
}

// overrideRisk is what is known about running code for one processor on another.
type overrideRisk struct {
	gpu, as target.Processor
	// Of the kernels that were read, tooLarge cannot fit on the GPU. someUnreadable is set if there are more.
	// Kernels are counted only if the GPU is the smaller of the two.
	kernels, tooLarge int
	someUnreadable    bool
}

func (r *overrideRisk) level() RiskLevel {
	switch d := rocm.Compare(r.gpu, r.as); {
	case d.BreaksCode() || d.IsSmaller():
		return HighRisk
	case rocm.OverrideExperience(r.gpu, r.as) == rocm.WidelyWorks:
		return LowRisk
	}
	return MediumRisk
}

// overrideProcessor returns the safest override that passes and, unless its risk is low, the next one too.
func overrideProcessor(f *fixSearch) []remedy {
	const most = 2
	var found []remedy
	for _, as := range overrideCandidates(f.scenario, f.scenario.GPUs[f.gpu.index].Target.Processor) {
		found = append(found, tryOverride(f, as)...)
		if len(found) == most || (len(found) == 1 && found[0].risk() == LowRisk) {
			break
		}
	}
	return found
}

// tryOverride returns a remedy with the first form of an override that passes, or none.
func tryOverride(f *fixSearch, as target.Processor) []remedy {
	hardware, wanted := f.scenario.GPUs[f.gpu.index].Target.Processor, f.scenario.install.wanted
	for _, form := range overrideForms(f, as) {
		form.override.risk = overrideRisk{gpu: hardware, as: as}
		form.risk = form.override.risk.level()
		found := f.try(form)
		if f.scenario.install.wantsOnlySettings() && found != nil {
			return found
		}
		if found == nil {
			// If the next scan makes this pass, the risk will need the kernels. Asking now saves a third scan.
			if slices.Contains(wanted.Targets, as) && isSmaller(hardware, as) &&
				!f.scenario.install.wantsOnlySettings() {
				wanted.Kernels = sliceutil.AppendUnique(wanted.Kernels, as)
			}
			continue
		}
		// The risk can ask for kernels to be read, so it is assessed only for an override that passes.
		steps := found[0].steps
		override := &steps[slices.IndexFunc(steps, func(s step) bool { return s.Kind == FixOverride })]
		override.override.risk = assessOverride(f.scenario, hardware, as)
		override.Kernels = tooLargeKernels(f.scenario, &override.override.risk)
		return found
	}
	return nil
}

// overrideCandidates returns the members of a GPU's family that every required part has code for, the safest first.
func overrideCandidates(s scenario, gpu target.Processor) []target.Processor {
	if s.OS == target.Windows || len(s.Parts()) == 0 {
		return nil
	}
	candidates := sliceutil.Filter(gpu.Generic().Members(), func(as target.Processor) bool {
		serves := func(id target.ID) bool { return id.Processor == as || id.Processor == as.Generic() }
		lacks := func(p loader.Part) bool {
			mayDoWithout := p.Role == inventory.Optional || p.Library != nil && p.Library.CompilesAtRunTime
			return !mayDoWithout && len(p.Targets) > 0 && !slices.ContainsFunc(p.Targets, serves)
		}
		return as != gpu && !slices.ContainsFunc(s.Parts(), lacks)
	})
	// Any kernel may use a missing instruction or meet a hazard, while few are too large. Reports break ties.
	const perLack, perHazard, perSize, perRounding = 1000, 100, 20, 10
	danger := func(as target.Processor) int {
		d := rocm.Compare(gpu, as)
		danger := perLack*len(d.Lacks) + perHazard*len(d.Hazards) + int(rocm.OverrideExperience(gpu, as))
		if d.IsSmaller() {
			danger += perSize
		}
		if d.OtherRounding {
			danger += perRounding
		}
		return danger
	}
	slices.SortStableFunc(candidates, func(a, b target.Processor) int { return cmp.Compare(danger(a), danger(b)) })
	return candidates
}

// overrideForms returns the ways to set an override, the best first. The global variable applies
// to every GPU, so on a mixed machine it is used only where the runtime may have no other form.
func overrideForms(f *fixSearch, as target.Processor) []step {
	s, version := f.scenario, as.ISA().String()
	global := setVariable(FixOverride, rocm.EnvOverride, version)
	global.Targets = []target.Processor{as}
	hasNodeOverride := f.judged.Seen.OverriddenBy == rocm.EnvNodeOverride(f.judged.Seen.Node)
	if !hasNodeOverride && len(s.processors()) == 1 {
		return []step{global}
	}

	perNode := step{Step: Step{Kind: FixOverride, Targets: global.Targets, Env: device.Env{}}}
	perNode.override = overrideStep{perNode: true, assumesNode: s.GPUs[f.gpu.index].Node == nil}
	own := s.GPUs[f.gpu.index].Target.Processor
	for i, seen := range (device.Machine{Devices: s.GPUs}).View().GPUs {
		if s.GPUs[i].Target.Processor == own && seen.State != device.Unreachable {
			perNode.Env[rocm.EnvNodeOverride(seen.Node)] = version
		}
	}
	if rocm.ReadsNodeOverride.History.At(s.Runtime.Oldest()) == rocm.Yes {
		return []step{perNode}
	}
	global.override.affectsOthers = true
	return []step{perNode, global}
}

// assessOverride gathers what is known about running the software's code for as on gpu.
func assessOverride(s scenario, gpu, as target.Processor) overrideRisk {
	risk := overrideRisk{gpu: gpu, as: as}
	if !isSmaller(gpu, as) {
		return risk
	}
	for entry := range entriesFor(s, as) {
		if entry.Kernels == nil && entry.KernelDamage == "" {
			wanted := s.install.wanted
			wanted.Kernels = sliceutil.AppendUnique(wanted.Kernels, as)
		}
		risk.someUnreadable = risk.someUnreadable || entry.Kernels == nil
		risk.kernels += len(entry.Kernels)
		for k := range entry.Kernels {
			if !entry.Kernels[k].Fits(as, gpu) {
				risk.tooLarge++
			}
		}
	}
	return risk
}

// tooLargeKernels returns the demangled names of the first kernels that a risk counts as too large.
func tooLargeKernels(s scenario, risk *overrideRisk) []string {
	const most = 50
	if risk.tooLarge == 0 {
		return nil
	}
	var names []string
	for entry := range entriesFor(s, risk.as) {
		for k := range entry.Kernels {
			if kernel := &entry.Kernels[k]; len(names) < most && !kernel.Fits(risk.as, risk.gpu) {
				names = sliceutil.AppendUnique(names, kernelname.Short(kernel.Name))
			}
		}
	}
	return names
}

// entriesFor yields the software's code for a processor, that of side files included.
func entriesFor(s scenario, p target.Processor) iter.Seq[*inventory.Entry] {
	return func(yield func(*inventory.Entry) bool) {
		for _, part := range s.Parts() {
			for _, bundle := range part.Bundles {
				for e := range bundle.Entries {
					if bundle.Entries[e].Target.Processor == p && !yield(&bundle.Entries[e]) {
						return
					}
				}
			}
		}
	}
}

// isSmaller reports whether a kernel that was built for as can be too large for gpu.
func isSmaller(gpu, as target.Processor) bool {
	differences := rocm.Compare(gpu, as)
	return differences.IsSmaller()
}
