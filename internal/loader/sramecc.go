package loader

import (
	"slices"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// This file is about GPUs whose state of sramecc the machine does not give. Each such processor
// doubles the number of simulations, although most software runs the same in both states.

func hasUnknownSRAMECC(id target.ID) bool {
	return id.SRAMECC == target.Any && id.Processor.Has(target.SRAMECC)
}

// withSRAMECC returns the GPUs with a state for each whose own is unknown. It does not change gpus.
func withSRAMECC(gpus []device.Device, stateOf func(target.Processor) target.Setting) []device.Device {
	isCopy := false
	for i := range gpus {
		if !hasUnknownSRAMECC(gpus[i].Target) {
			continue
		}
		if !isCopy {
			gpus, isCopy = slices.Clone(gpus), true
		}
		gpus[i].Target.SRAMECC = stateOf(gpus[i].Target.Processor)
	}
	return gpus
}

// assumeSRAMECC returns the GPUs with a state of sramecc wherever the machine does not give one.
func assumeSRAMECC(h *hip, gpus []device.Device) []device.Device {
	return withSRAMECC(gpus, func(p target.Processor) target.Setting {
		if h.assumed.assume(Question{Topic: SRAMECCIsOn, Processor: p}) {
			return target.On
		}
		return target.Off
	})
}

// pinIrrelevantSRAMECC returns a scenario with the same judgement and fewer questions. Where the state
// cannot change a verdict, it is on, as in the first simulation.
func (s *Scenario) pinIrrelevantSRAMECC() *Scenario {
	states := map[target.Processor]target.Setting{}
	pinned := *s
	pinned.GPUs = withSRAMECC(s.GPUs, func(p target.Processor) target.Setting {
		if _, isKnown := states[p]; !isKnown {
			states[p] = target.On
			if s.sramECCMayMatter(p) {
				states[p] = target.Any
			}
		}
		return states[p]
	})
	return &pinned
}

// sramECCMayMatter reports whether a verdict may depend on the state of a processor's GPUs. It does in two ways:
// code may need one state, and GPUs in different states may compete for one entry (see [goesToRival]).
func (s *Scenario) sramECCMayMatter(p target.Processor) bool {
	// Here one processor can take another's code, so that their states meet.
	if s.Runtime.Patched || rocm.StrictVariant(p) != "" || overridesWithSRAMECC(s.Env) {
		return true
	}
	for i := range s.GPUs {
		if id := s.GPUs[i].Target; id.Processor == p && id.SRAMECC != target.Any {
			return true
		}
	}
	generic := p.Generic()
	isShared := generic.Has(target.SRAMECC)
	dependsOnState := func(code target.ID) bool {
		if code.Processor == generic && isShared {
			return true
		}
		return code.SRAMECC != target.Any && (code.Processor == p || code.Processor == generic)
	}
	return slices.ContainsFunc(s.Parts(), func(part Part) bool { return part.hasCodeFor(dependsOnState) })
}

// overridesWithSRAMECC reports whether an override names a processor that has the feature.
func overridesWithSRAMECC(env device.Env) bool {
	for name, value := range env {
		if !rocm.IsOverride(name) {
			continue
		}
		overridden := device.Machine{Devices: []device.Device{{AMD: true}}, Env: device.Env{rocm.EnvOverride: value}}
		if overridden.View().GPUs[0].Target.Processor.Has(target.SRAMECC) {
			return true
		}
	}
	return false
}

// hasCodeFor reports whether a part has code for a target that passes a test, by its name or by its header.
func (p *Part) hasCodeFor(test func(target.ID) bool) bool {
	inBundle := func(b *inventory.Bundle) bool {
		for i := range b.Entries {
			if test(b.Entries[i].Target) || test(b.Entries[i].Header.Target) {
				return true
			}
		}
		return false
	}
	inClass := func(c BundleClass) bool { return inBundle(c.Bundle) }
	inChoice := func(c inventory.Choice) bool {
		return slices.ContainsFunc(c.Targets, test) ||
			slices.ContainsFunc(c.Bundles, func(b inventory.Bundle) bool { return inBundle(&b) })
	}
	return slices.ContainsFunc(p.Targets, test) ||
		slices.ContainsFunc(p.Classes, inClass) || slices.ContainsFunc(p.Special, inClass) ||
		p.Side != nil && slices.ContainsFunc(p.Side.Choices, inChoice)
}
