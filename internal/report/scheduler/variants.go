package scheduler

import (
	"slices"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/target"
)

// A node's labels and its machine file can come from different sources, which know different facts.
// rocm-smi and lspci do not print sramecc or xnack. KFD never reports xnack as on, and a
// pod that may not open a card learns its sramecc only if that is on.

// variant is a machine as another source could describe it.
type variant struct {
	machine device.Machine
	// dropsFact is set if it lacks a fact that the machine's own description has.
	dropsFact bool
}

// change turns the devices of a machine into those of a variant.
type change struct {
	apply     func([]device.Device)
	dropsFact bool
}

// variantsOf returns the machine, and then each other way to state or leave out sramecc and xnack.
// It returns false if there are too many, which takes six different processors with sramecc.
func variantsOf(m device.Machine) (variants []variant, complete bool) {
	const maxVariants = 1024
	m.Devices = m.GPUs()
	node := NodeOf(m)
	facts := [][]change{xnackChanges(m.Devices, node)}
	for _, kind := range node.kinds {
		facts = append(facts, eccChanges(m.Devices, kind.processor))
	}
	variants = []variant{{machine: m}}
	for _, changes := range facts {
		if len(variants)*(1+len(changes)) > maxVariants {
			return nil, false
		}
		for _, v := range variants { // only those that there were before this fact
			for _, c := range changes {
				changed := variant{machine: v.machine, dropsFact: v.dropsFact || c.dropsFact}
				changed.machine.Devices = slices.Clone(v.machine.Devices)
				c.apply(changed.machine.Devices)
				variants = append(variants, changed)
			}
		}
	}
	return variants, true
}

// xnackChanges returns the other mode that labels could show. They do not tell off from unknown.
func xnackChanges(gpus []device.Device, node Node) []change {
	set := func(mode target.Setting) func([]device.Device) {
		return func(gpus []device.Device) {
			for i := range gpus {
				if id := &gpus[i].Target; id.Processor.Has(target.XNACK) {
					id.XNACK = mode
				}
			}
		}
	}
	isOpen := func(d device.Device) bool {
		return d.Target.Processor.Has(target.XNACK) && d.Target.XNACK == target.Any
	}
	keepsOff := func(d device.Device) bool {
		return d.Target.XNACK == target.Off || rocm.ForcesXNACKOff(d.Target.Processor)
	}
	switch {
	case node.xnack:
		return []change{{apply: set(target.Any), dropsFact: true}}
	case slices.ContainsFunc(gpus, isOpen) && !slices.ContainsFunc(gpus, keepsOff):
		return []change{{apply: set(target.On)}}
	}
	return nil
}

// eccChanges returns the other states of sramecc that labels could show for the GPUs of one processor.
func eccChanges(gpus []device.Device, p target.Processor) []change {
	if !p.Has(target.SRAMECC) {
		return nil
	}
	var known, unknown []int
	for i := range gpus {
		switch id := gpus[i].Target; {
		case id.Processor != p:
		case id.SRAMECC == target.Any:
			unknown = append(unknown, i)
		default:
			known = append(known, i)
		}
	}
	set := func(indexes []int, first, rest target.Setting) func([]device.Device) {
		return func(gpus []device.Device) {
			for _, i := range indexes {
				gpus[i].Target.SRAMECC = rest
			}
			gpus[indexes[0]].Target.SRAMECC = first
		}
	}
	var changes []change
	if len(known) > 0 {
		changes = append(changes, change{apply: set(known, target.Any, target.Any), dropsFact: true})
	}
	if len(unknown) > 0 {
		changes = append(changes,
			change{apply: set(unknown, target.On, target.On)}, change{apply: set(unknown, target.Off, target.Off)})
	}
	if len(unknown) > 1 {
		changes = append(changes, change{apply: set(unknown, target.On, target.Off)})
	}
	return changes
}
