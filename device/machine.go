// Package device describes GPUs and the machines that hold them. It reads the
// kernel's KFD topology, machine files, and text pasted from AMD's tools.
package device

import (
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/target"
)

// Machine is a set of devices that one process would see together.
type Machine struct {
	// Name tells the machines of a fleet apart. It is never a host name that gfxkit looked up.
	Name string
	// OS is "" if the source does not say.
	OS target.OS
	// Devices are in the order in which the runtime lists them.
	Devices []Device
	// Env holds those of the runtime's variables that were set.
	Env Env
	// Backends are those that were asked, if the machine was detected and not described.
	Backends []BackendStatus
	// Notes tell the user what was inferred, such as an override that pasted text betrays.
	Notes []string
}

// Device returns the device at an index of Devices. If there is none, it returns
// the zero Device, whose [AttrExists] is false.
func (m Machine) Device(index int) Device {
	if index < 0 || index >= len(m.Devices) {
		return Device{}
	}
	return m.Devices[index]
}

// GPUs returns the AMD GPUs among the devices, in order, less those [OutsideROCm]. Their places in this list
// are the indexes that reports use.
func (m Machine) GPUs() []Device {
	var gpus []Device
	for _, d := range m.Devices {
		if d.isGPU() {
			gpus = append(gpus, d)
		}
	}
	return gpus
}

// Targets returns the distinct processors of m's AMD GPUs, oldest first: what to give a
// compiler's --offload-arch. They are the hardware's, whatever the variables relabel or hide,
// and state no features, so that the code runs in either mode. It fails rather than guess:
// with a [*NoGPUError], or because a GPU's processor is not known.
func (m Machine) Targets() ([]target.Processor, error) {
	if err := m.RequireGPU(); err != nil {
		return nil, err
	}
	var processors []target.Processor
	for i, gpu := range m.GPUs() {
		switch {
		case gpu.Access == NotPassed:
		case gpu.Target.Processor == "":
			return nil, fmt.Errorf("cannot tell the processor of GPU %d (%s)", i, gpu)
		case !slices.Contains(processors, gpu.Target.Processor):
			processors = append(processors, gpu.Target.Processor)
		}
	}
	slices.SortFunc(processors, target.Processor.Compare)
	return processors, nil
}

func (d Device) isGPU() bool { return d.AMD && !d.Software && d.Access != OutsideROCm }

// NoGPUError says why a machine has no AMD GPU to judge.
type NoGPUError struct {
	// Reason is the cause and its remedy.
	Reason string
	// Unsure is set if a backend failed, so that there may be a GPU after all.
	Unsure bool
}

func (e *NoGPUError) Error() string {
	if e.Unsure {
		return "cannot tell which AMD GPUs there are: " + e.Reason
	}
	return "no AMD GPU found: " + e.Reason
}

// RequireGPU returns a [*NoGPUError] unless m has an AMD GPU that was passed to its
// container, if it is one. A GPU that the user may not open, or that a variable hides, counts.
func (m Machine) RequireGPU() error {
	gpus := m.GPUs()
	if slices.ContainsFunc(gpus, func(d Device) bool { return d.Access != NotPassed }) {
		return nil
	}
	missing := &NoGPUError{}
	for _, b := range m.Backends {
		if b.Name != KFD && b.Name != HIP || b.Detail == "" {
			continue
		}
		if b.Status == StatusError {
			return &NoGPUError{Reason: b.Detail, Unsure: true}
		}
		// Off Linux there is never a KFD, so HIP's reason is the one that tells.
		if missing.Reason == "" || m.OS != target.Linux {
			missing.Reason = b.Detail
		}
	}
	switch {
	case missing.Reason != "":
	case len(gpus) > 0:
		missing.Reason = reasonNoRenderNode
	case len(m.Devices) > 0:
		missing.Reason = fmt.Sprintf("the machine has %s, and nothing of AMD's", m.Devices[0])
	default:
		missing.Reason = "the machine lists no device"
	}
	return missing
}
