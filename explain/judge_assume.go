package explain

import (
	"cmp"
	"slices"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/logfacts"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// This file guesses at the targets of software whose list the text does not show.
// What rests on a guess is never sure, and its fixes state their condition.

// hypotheses returns the sets of processors that the software may lack, the likeliest first.
func (q *inquiry) hypotheses() [][]target.Processor {
	gpus := q.Machine.GPUs()
	hasCard := slices.ContainsFunc(gpus, func(gpu device.Device) bool { return !gpu.Integrated })
	var iGPUs, others, untried []target.Processor
	for i, gpu := range gpus {
		switch p := q.SeenAs(i); {
		case gpu.Integrated && hasCard && !q.isLikelyHeld(p):
			iGPUs = sliceutil.AppendUnique(iGPUs, p)
		case q.Failed < 0 || q.Failed == i:
			others = sliceutil.AppendUnique(others, p)
		case i > q.Failed && !q.isLikelyHeld(p): // the program stopped before it came to this one
			untried = sliceutil.AppendUnique(untried, p)
		}
	}
	if len(q.named) > 0 {
		others = sliceutil.Filter(q.named, func(p target.Processor) bool { return !slices.Contains(iGPUs, p) })
	}
	unusual := sliceutil.Filter(others, not(q.isLikelyHeld))

	var sets [][]target.Processor
	switch {
	case slices.ContainsFunc(iGPUs, q.isNamed):
		sets = append(sets, slices.Concat(others, iGPUs), iGPUs)
	case len(q.named) > 0:
		sets = append(sets, slices.Concat(others, iGPUs))
	case len(unusual) > 0:
		sets = append(sets, slices.Concat(unusual, iGPUs), iGPUs)
	case q.isCompiledByUsers():
		sets = append(sets, iGPUs, slices.Concat(others, iGPUs))
	default:
		sets = append(sets, iGPUs)
	}
	sets = sliceutil.Filter(sets, func(set []target.Processor) bool { return len(set) > 0 })
	if len(sets) > 0 && len(untried) > 0 {
		sets = append(sets, slices.Concat(sets[0], untried))
	}
	if len(sets) > 0 && q.Machine.Env[rocm.EnvOverride] != "" { // it may lack the real processors too
		sets = append(sets, slices.Concat(sets[0], q.Processors()))
	}
	return sets
}

func (q *inquiry) isNamed(p target.Processor) bool { return slices.Contains(q.named, p) }

// isLikelyHeld reports whether a public build of the software would have a processor.
func (q *inquiry) isLikelyHeld(p target.Processor) bool {
	support, isSupported := rocm.OfficialSupport(p, cmp.Or(q.Machine.OS, target.Linux))
	since, err := inventory.ParseVersion(support.Since)
	release := q.statedRuntime().ROCm
	isInRelease := isSupported && err == nil && support.Until == "" && release.Compare(since) >= 0
	return isUsuallyBuilt(p) || isInRelease && !p.Integrated()
}

// isCompiledByUsers reports whether the software is often built for a few GPUs only.
func (q *inquiry) isCompiledByUsers() bool {
	library, _ := q.application()
	return q.by == "" && q.Engine == logfacts.GGML && (library == nil || library.Application.Home == "")
}

// assumeHeld returns the targets of software that lacks some processors: those of the other GPUs,
// and those that the usual overrides of the lacking ones name.
func (q *inquiry) assumeHeld(lacking []target.Processor) []target.ID {
	var held []target.Processor
	for i, gpu := range q.machineGPUs() {
		hardware, seenAs := gpu.Target.Processor, q.SeenAs(i)
		standIns := usualOverrides(hardware)
		held = sliceutil.AppendUnique(held, seenAs)
		if slices.Contains(lacking, seenAs) {
			held = sliceutil.AppendUnique(held, standIns...)
		}
		// Software that lacks even the usual override's target was built for the hardware, if for anything.
		if len(standIns) == 0 || slices.Contains(standIns, seenAs) {
			held = sliceutil.AppendUnique(held, hardware)
		}
	}
	var ids []target.ID
	for _, p := range held {
		if !slices.Contains(lacking, p) {
			ids = append(ids, target.ID{Processor: p})
		}
	}
	return ids
}

// usualOverrides returns the processors that people have tried in place of one.
// For one without reports, it is the member of its family that serves the others.
func usualOverrides(p target.Processor) []target.Processor {
	family := p.Generic().Members()
	isReported := func(as target.Processor) bool { return rocm.OverrideExperience(p, as) != rocm.Unconfirmed }
	if reported := sliceutil.Filter(family, isReported); len(reported) > 0 {
		return reported
	}
	return sliceutil.Filter(family, func(as target.Processor) bool { return as != p && isUsuallyBuilt(as) })
}

// isUsuallyBuilt reports whether nearly every public build has a processor: that of an Instinct card,
// or of a card whose code is widely used on others.
func isUsuallyBuilt(p target.Processor) bool {
	serves := func(gpu target.Processor) bool { return rocm.OverrideExperience(gpu, p) == rocm.WidelyWorks }
	return p.Has(target.AGPRs) || !p.Integrated() && slices.ContainsFunc(p.Generic().Members(), serves)
}
