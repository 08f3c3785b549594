package device

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/target"
)

// View is a machine as a HIP program sees it, once the runtime has applied the variables.
type View struct {
	// GPUs has one element for each of [Machine.GPUs], in the same order.
	GPUs []SeenGPU
	// Order lists the visible GPUs as HIP numbers them, by their indexes in GPUs.
	Order []int
	// BadVariable names a variable whose value keeps the runtime from starting.
	BadVariable string
}

// SeenGPU is what the runtime makes of one GPU.
type SeenGPU struct {
	State Visibility
	// Target is the label that the runtime gives the GPU, and chooses code by.
	Target target.ID
	// OverriddenBy and HiddenBy name the variables that relabel and hide the GPU.
	OverriddenBy, HiddenBy string
	// Node is the number that [EnvNodeOverride] takes for this GPU. Where the machine
	// does not tell node numbers, one CPU node is assumed.
	Node int
	// HIPIndex is the number that HIP_VISIBLE_DEVICES takes for this GPU, or -1 if none reaches it.
	HIPIndex int
}

// Visibility says whether a program sees a GPU, and if not, why.
type Visibility string

// The states.
const (
	Visible Visibility = "visible"
	// Hidden GPUs are left out by a visibility variable.
	Hidden Visibility = "hidden"
	// Unreachable GPUs were not passed into the container.
	Unreachable Visibility = "unreachable"
	// Unrecognized GPUs have a processor that a release of the runtime does not know. Only package compat can tell.
	Unrecognized Visibility = "unrecognized"
	// Blocked GPUs are lost because the runtime does not start: see [View.BadVariable] and [Denied].
	Blocked Visibility = "blocked"
)

// View applies m's variables as the current runtime does. Package compat knows how older ones differ.
func (m Machine) View() View {
	gpus, env := m.GPUs(), m.Env
	if m.OS == target.Windows {
		env = windowsEnv(env)
	}
	v := View{GPUs: make([]SeenGPU, len(gpus))}
	denied, skipped := false, 0
	xnack := requestedXNACK(env, gpus)
	for i, gpu := range gpus {
		seen := &v.GPUs[i]
		*seen = SeenGPU{State: Visible, Target: gpu.Target, Node: i + 1 - skipped, HIPIndex: -1}
		if gpu.Access == NotPassed {
			seen.State = Unreachable
			skipped++
			continue
		}
		if gpu.Node != nil {
			seen.Node = *gpu.Node - skipped
		}
		denied = denied || gpu.Access == Denied
		v.Order = append(v.Order, i)
		v.relabel(seen, env)
		seen.Target = withFeatures(seen.Target.Processor, gpu.Target, xnack, switchValue(env[EnvSRAMECC]))
	}

	v.applyROCrList(env, gpus)
	if denied || v.BadVariable != "" {
		for _, i := range v.Order {
			v.GPUs[i].State = Blocked
		}
		v.Order = nil
		return v
	}
	v.applyHIPList(env, gpus, m.OS)
	return v
}

// windowsEnv keeps the variables that HIP itself reads: on Windows it does not go through ROCr.
func windowsEnv(env Env) Env {
	kept := Env{}
	for _, name := range []string{EnvHIPVisible, EnvCUDAVisible} {
		if value, set := env[name]; set {
			kept[name] = value
		}
	}
	return kept
}

func (v *View) relabel(seen *SeenGPU, env Env) {
	name := EnvNodeOverride(seen.Node)
	value, set := env[name]
	if !set {
		name = EnvOverride
		if value, set = env[name]; !set {
			return
		}
	}
	isa, ok := parseOverride(value)
	if !ok {
		v.BadVariable = cmp.Or(v.BadVariable, name)
		return
	}
	seen.OverriddenBy = name
	seen.Target.Processor = cmp.Or(isa.Processor(), target.Processor("gfx"+isa.String()))
}

// parseOverride follows the runtime's scanf: space and a plus sign may precede each
// number, and nothing may follow the last.
func parseOverride(value string) (target.ISA, bool) {
	fields := strings.Split(value, ".")
	if len(fields) != 3 {
		return target.ISA{}, false
	}
	var numbers [3]int
	for i, field := range fields {
		n, err := strconv.ParseUint(strings.TrimPrefix(strings.TrimLeft(field, " \t\r\n"), "+"), 10, 8)
		if err != nil {
			return target.ISA{}, false
		}
		numbers[i] = int(n)
	}
	return target.ISA{Major: numbers[0], Minor: numbers[1], Stepping: numbers[2]}, numbers[0] < 64
}

func withFeatures(label target.Processor, hardware target.ID, xnack, sramecc target.Setting) target.ID {
	if !label.Known() && label == hardware.Processor {
		return hardware
	}
	id := target.ID{Processor: label}
	if label.Has(target.XNACK) {
		id.XNACK = cmp.Or(xnack, hardware.XNACK, target.Off)
	}
	if label.Has(target.SRAMECC) {
		id.SRAMECC = cmp.Or(sramecc, hardware.SRAMECC)
		if id.SRAMECC == target.Any && !hardware.Processor.Has(target.SRAMECC) {
			id.SRAMECC = target.Off
		}
	}
	return id
}

// requestedXNACK returns the mode that HSA_XNACK obtains.
func requestedXNACK(env Env, gpus []Device) target.Setting {
	request := switchValue(env[EnvXNACK])
	if request == target.On && slices.ContainsFunc(gpus, Device.forcesXNACKOff) {
		return target.Any
	}
	return request
}

// forcesXNACKOff follows the kernel, which has one mode for the whole process and
// refuses to turn it on while it can reach an RDNA GPU.
func (d Device) forcesXNACKOff() bool {
	return d.Access != NotPassed && d.Target.Processor.Has(target.WGP)
}

func switchValue(value string) target.Setting {
	switch value {
	case "0":
		return target.Off
	case "1":
		return target.On
	}
	return target.Any
}
