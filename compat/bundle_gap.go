package compat

import (
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// explainGap says why no entry of a bundle was chosen.
func (t *trial) explainGap(b *inventory.Bundle, gpu target.ID) finding {
	gap := finding{verdict: Fails, fault: faultNoCode}
	gap.symptom, _ = t.launchError()
	if b.Container == inventory.Bare {
		gap.symptom = errorNoImage
	}
	var held, sameProcessor []target.ID
	var generic, spirv, unreached *inventory.Entry
	for i := range b.Entries {
		e := &b.Entries[i]
		held = addNew(held, e.Target)
		switch {
		case e.Target.Processor == target.SPIRV:
			spirv = e
		case e.Target.Matches(gpu) && e.Target.Processor.IsGeneric():
			generic = e
		case e.Target.Matches(gpu):
			unreached = e
		case e.Target.Processor == gpu.Processor || e.Target.Processor == gpu.Processor.Generic():
			sameProcessor = append(sameProcessor, e.Target)
		}
	}
	switch {
	case t.flag(envForceSPIRV, false) && takesSPIRV.history.at(t.release) != no:
		gap.fault, gap.cause = faultOther, "has no SPIR-V that this runtime takes, which "+envForceSPIRV+" demands"
	case unreached != nil && t.reaches(b, unreached):
		gap.fault, gap.cause = faultOther, fmt.Sprintf("has one %s entry, which the runtime gives to another GPU whose sramecc differs", unreached.Target)
	case unreached != nil && unreached.TableEnd > tablePage:
		gap.fault, gap.cause = faultOther, fmt.Sprintf("has %s too far down its table of %d targets: the runtime reads %d bytes of it", unreached.Target, len(b.Entries), tablePage)
	case unreached != nil:
		gap.fault, gap.cause = faultOther, fmt.Sprintf("has it under the name %q, which ROCm %s does not take", unreached.Label, t.release)
	case generic != nil:
		gap.fault, gap.cause = faultRuntime, fmt.Sprintf("has only %s for it, %s", generic.Target, t.needs(genericRule(gpu.Processor)))
	case len(sameProcessor) > 0:
		gap.cause = fmt.Sprintf("has %s, and the GPU is %s", english.List(sameProcessor, 0), gpu)
	case spirv != nil:
		gap.fault, gap.cause = faultRuntime, "has only SPIR-V for it, "+t.needs(&takesSPIRV)
	default:
		gap.cause = has(held, gpu.Processor)
	}
	return gap
}

// has words what a part holds, starting with the targets that are nearest to the GPU.
func has(held []target.ID, gpu target.Processor) string {
	if len(held) == 0 {
		return "has no code for any GPU"
	}
	sorted := slices.SortedFunc(slices.Values(held), target.ID.Compare)
	const shown = 3
	if len(sorted) <= shown+1 {
		return "has " + english.List(sorted, 0)
	}
	// The list starts at the GPU's family, or else just after the GPU, and goes on with what comes just before.
	first := slices.IndexFunc(sorted, func(id target.ID) bool { return sameFamily(id.Processor, gpu) || id.Processor.Compare(gpu) > 0 })
	if first < 0 {
		first = len(sorted)
	}
	slices.Reverse(sorted[:first])
	return "has " + english.List(slices.Concat(sorted[first:], sorted[:first]), shown)
}
