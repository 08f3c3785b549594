package loader

import (
	"iter"
	"slices"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Selection is a processor whose code a GPU may load.
type Selection struct {
	// GPU is the processor of the hardware, and SeenAs the one that the runtime takes it for.
	GPU, SeenAs target.Processor
	Code        target.Processor
}

// MaySelect returns the code in a bundle that the GPUs may load, under any answers and in either state of xnack.
// A GPU that gets no entry is given those that another release could select.
func (s *Scenario) MaySelect(b *inventory.Bundle) []Selection {
	var selections []Selection
	for sim, gpu := range s.possibleGPUs() {
		code := []target.Processor{gpu.seen.Processor}
		if entry := selectEntry(sim.hip, b, gpu.seen, sim.devices.targets); entry != nil {
			code = append(code, entry.Target.Processor)
		} else {
			code = append(code, target.SPIRV)
			for i := range b.Entries {
				if p := b.Entries[i].Target.Processor; mayCover(p, gpu.seen.Processor) {
					code = append(code, p)
				}
			}
		}
		// In some releases a generic entry keeps a GPU without code from failing the others.
		hasNoEntry := func(other target.ID) bool { return selectEntry(sim.hip, b, other, sim.devices.targets) == nil }
		if slices.ContainsFunc(sim.devices.targets, hasNoEntry) {
			code = append(code, gpu.seen.Processor.Generic())
		}
		for i := range b.Entries {
			if p := b.Entries[i].Target.Processor; p != "" && slices.Contains(code, p) {
				selections = sliceutil.AppendUnique(selections, gpu.selects(p))
			}
		}
	}
	return selections
}

// MayPick is [Scenario.MaySelect] for the processors that a set of side files has.
// Generic code always counts, since a library may look there for what a processor's own files lack.
func (s *Scenario) MayPick(offered []target.Processor) []Selection {
	var selections []Selection
	for sim, gpu := range s.possibleGPUs() {
		own := gpu.seen.Processor
		for _, p := range offered {
			isRelative := !slices.Contains(offered, own) && sim.hip.fallsBack(target.ID{Processor: p}, gpu.seen)
			if p != "" && (p == own || mayCover(p, own) || p == target.SPIRV || isRelative) {
				selections = sliceutil.AppendUnique(selections, gpu.selects(p))
			}
		}
	}
	return selections
}

// mayCover reports whether code is a generic target that a GPU may be a member of. Where either is newer than
// the tables, nothing rules that out.
func mayCover(code, gpu target.Processor) bool {
	if !code.IsGeneric() {
		return false
	}
	return code == gpu.Generic() || !gpu.Known() || (!code.Known() && gpu.Generic() == "")
}

// possibleGPU is one way in which the runtime can see a GPU.
type possibleGPU struct {
	hardware target.Processor
	seen     target.ID
}

func (g possibleGPU) selects(code target.Processor) Selection {
	return Selection{GPU: g.hardware, SeenAs: g.seen.Processor, Code: code}
}

// possibleGPUs yields each GPU in each simulation, with and without its override, and with xnack on and off.
// Hidden GPUs are among them, since the variable that hides one may not always be set.
func (s *Scenario) possibleGPUs() iter.Seq2[*simulation, possibleGPU] {
	return func(yield func(*simulation, possibleGPU) bool) {
		for sim := range s.simulations() {
			var gpus []possibleGPU
			for i, hardware := range assumeSRAMECC(sim.hip, s.GPUs) {
				if hardware.Access == device.NotPassed {
					continue
				}
				seen := sim.devices.view.GPUs[i].Target
				for _, id := range slices.Concat(xnackStates(hardware.Target), xnackStates(seen)) {
					gpus = sliceutil.AppendUnique(gpus, possibleGPU{hardware: hardware.Target.Processor, seen: id})
				}
			}
			for _, gpu := range gpus {
				if !yield(sim, gpu) {
					return
				}
			}
		}
	}
}

func xnackStates(id target.ID) []target.ID {
	if !id.Processor.Has(target.XNACK) {
		return []target.ID{id}
	}
	on, off := id, id
	on.XNACK, off.XNACK = target.On, target.Off
	return []target.ID{off, on}
}
