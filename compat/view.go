package compat

import (
	"maps"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/target"
)

// quirks says how a release treats devices and variables, where it differs from [device.Machine.View].
type quirks struct {
	// rocrLacks and hipLacks report the processors that each layer does not know. Nil knows all.
	rocrLacks, hipLacks func(target.Processor) bool
	// These are set where the per-node override, HSA_ENABLE_SRAMECC, and UUIDs in
	// HIP_VISIBLE_DEVICES are not understood.
	noNodeOverride, noSRAMECCVariable, noHIPUUID bool
	// emptyHIPListIsUnset is set where an empty HIP_VISIBLE_DEVICES hides nothing.
	emptyHIPListIsUnset bool
}

// quirks consults a rule only if the variable that it is about is set, so as to raise no idle doubt.
func (t *trial) quirks() quirks {
	q := quirks{
		rocrLacks: func(p target.Processor) bool { _, rocr := t.knows(p); return !rocr },
		hipLacks:  func(p target.Processor) bool { hip, _ := t.knows(p); return !hip },
		noHIPUUID: !t.follows(&takesHIPUUID),
	}
	for _, name := range sortedNames(t.env) {
		switch {
		case isNodeOverride(name):
			q.noNodeOverride = !t.follows(&takesNodeOverride)
		case name == device.EnvSRAMECC:
			q.noSRAMECCVariable = !t.follows(&takesSRAMECCVariable)
		case isHIPList(name) && t.env[name] == "":
			q.emptyHIPListIsUnset = !t.follows(&emptyListHidesAll)
		}
	}
	return q
}

func isNodeOverride(name string) bool { return strings.HasPrefix(name, device.EnvOverride+"_") }

func isHIPList(name string) bool {
	return name == device.EnvHIPVisible || name == device.EnvCUDAVisible
}

// view applies the variables in the runtime's two layers, as HIP numbers only the GPUs that ROCr knows.
func (q quirks) view(m device.Machine) device.View {
	gpus, hip := m.GPUs(), device.Machine{OS: m.OS, Env: q.hipLists(m.Env)}
	m.Env = maps.Clone(m.Env)
	maps.DeleteFunc(m.Env, func(name, _ string) bool {
		return isHIPList(name) || q.noNodeOverride && isNodeOverride(name) || q.noSRAMECCVariable && name == device.EnvSRAMECC
	})
	view := m.View()
	for _, i := range view.Order {
		view.GPUs[i].HIPIndex = -1
	}
	offered := recognized(view.GPUs, view.Order, q.rocrLacks)
	for _, i := range offered {
		hip.Devices = append(hip.Devices, gpus[i])
	}
	chosen := hip.View()
	for n, seen := range chosen.GPUs {
		gpu := &view.GPUs[offered[n]]
		gpu.State, gpu.HiddenBy, gpu.HIPIndex = seen.State, seen.HiddenBy, seen.HIPIndex
	}
	for place, n := range chosen.Order {
		chosen.Order[place] = offered[n]
	}
	view.Order = recognized(view.GPUs, chosen.Order, q.hipLacks)
	return view
}

// hipLists returns HIP's own variables, as the current runtime would need them to act the same.
func (q quirks) hipLists(env device.Env) device.Env {
	lists := device.Env{}
	for name, list := range env {
		switch {
		case !isHIPList(name), list == "" && q.emptyHIPListIsUnset:
		case q.noHIPUUID:
			lists[name] = strings.ReplaceAll(list, "GPU-", "unknown-")
		default:
			lists[name] = list
		}
	}
	return lists
}

// recognized takes out of order the GPUs whose processor a layer lacks, and marks them.
func recognized(gpus []device.SeenGPU, order []int, lacks func(target.Processor) bool) []int {
	return slices.DeleteFunc(order, func(i int) bool {
		if lacks == nil || !lacks(gpus[i].Target.Processor) {
			return false
		}
		gpus[i].State = device.Unrecognized
		return true
	})
}
