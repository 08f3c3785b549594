package device

import (
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/target"
)

// Machine is a set of devices that one process would see together.
type Machine struct {
	// Name distinguishes the machines of a fleet. It is never a host name that gfxkit looked up.
	Name string
	// OS is "" if the source does not say.
	OS target.OS
	// Devices are in the order in which the runtime lists them.
	Devices []Device
	// Env holds the environment variables that were set, of those that the runtime reads.
	Env Env
	// Backends holds the result of each driver that was queried. It is empty for a named GPU or pasted text.
	Backends []BackendStatus
	// Notes tell the user what was inferred, such as an override that pasted text shows.
	Notes []string
	// Warnings name the parts of the input that were passed over, such as an unknown key of a machine file.
	// Show them to the user: the machine may not be the one that was meant. [Machine.Save] leaves them out.
	Warnings []Warning
}

// Warning is a fault in the description of a machine that did not keep it from being read.
type Warning struct {
	// Path is the file or directory. It is empty for a machine from [Read].
	Path    string
	Message string
	// Host is set if the input is the output of pdsh or clush.
	Host string
}

// String returns the path and the host, if there are such, and the message.
func (w Warning) String() string {
	if w.Path == "" {
		return hostPrefix(w.Host) + w.Message
	}
	return w.Path + ": " + hostPrefix(w.Host) + w.Message
}

// setPath records in m's warnings the file that it was read from.
func (m *Machine) setPath(path string) {
	m.Warnings = slices.Clone(m.Warnings) // identical files share them
	for i := range m.Warnings {
		m.Warnings[i].Path = path
	}
}

func (m *Machine) warn(messages ...string) {
	for _, message := range messages {
		m.Warnings = append(m.Warnings, Warning{Message: message})
	}
}

// Device returns the device at an index of Devices. If there is none, it returns
// the zero Device, whose [AttrExists] is false.
func (m Machine) Device(index int) Device {
	if index < 0 || index >= len(m.Devices) {
		return Device{}
	}
	return m.Devices[index]
}

// GPUs returns the AMD GPUs among the devices, in order, except those that are [OutsideROCm].
// Reports refer to a GPU by its index in this list.
func (m Machine) GPUs() []Device {
	var gpus []Device
	for _, d := range m.Devices {
		if d.isROCmGPU() {
			gpus = append(gpus, d)
		}
	}
	return gpus
}

// Targets returns the distinct processors of m's AMD GPUs, oldest first, for a compiler's
// --offload-arch. They are the hardware's, whatever the environment overrides or hides. They have
// no features, so that the code runs in either mode.
//
// It does not guess: it fails with a [*NoGPUError], or if a GPU's processor is not known.
func (m Machine) Targets() ([]target.Processor, error) {
	if err := m.RequireGPU(); err != nil {
		return nil, err
	}
	var processors []target.Processor
	for i, gpu := range m.GPUs() {
		switch {
		case gpu.Access == NotPassed:
		case gpu.Target.Processor == "":
			return nil, fmt.Errorf("cannot determine the processor of GPU %d (%s)", i, gpu)
		case !slices.Contains(processors, gpu.Target.Processor):
			processors = append(processors, gpu.Target.Processor)
		}
	}
	slices.SortFunc(processors, target.Processor.Compare)
	return processors, nil
}

// NoGPUError says why a machine has no AMD GPU.
type NoGPUError struct {
	// Reason is the cause and its remedy.
	Reason string
	// Unsure is set if a backend failed, so that there may be a GPU after all.
	Unsure bool
}

func (e *NoGPUError) Error() string {
	if e.Unsure {
		return "cannot determine which AMD GPUs there are: " + e.Reason
	}
	return "no AMD GPU found: " + e.Reason
}

// RequireGPU returns a [*NoGPUError] unless m has an AMD GPU. One that is [NotPassed] does not count.
// One that the user may not open, or that an environment variable hides, does.
func (m Machine) RequireGPU() error {
	gpus := m.GPUs()
	if slices.ContainsFunc(gpus, Device.isPassed) {
		return nil
	}
	if err := m.noGPUErrorFromBackends(); err != nil {
		return err
	}
	switch {
	case len(gpus) > 0:
		return &NoGPUError{Reason: reasonNoRenderNode}
	case len(m.Devices) > 0:
		return &NoGPUError{Reason: fmt.Sprintf("the machine has %s, which is not an AMD GPU", m.Devices[0])}
	}
	return &NoGPUError{Reason: "the machine lists no device"}
}

// noGPUErrorFromBackends returns the reason that KFD or HIP gave for finding no GPU, or nil.
func (m Machine) noGPUErrorFromBackends() *NoGPUError {
	var err *NoGPUError
	for _, b := range m.Backends {
		isROCm := b.Name == KFD || b.Name == HIP
		if !isROCm || b.Detail == "" {
			continue
		}
		if b.Status == StatusError {
			return &NoGPUError{Reason: b.Detail, Unsure: true}
		}
		// KFD comes first. Only Linux has it, so elsewhere HIP's reason is the useful one.
		if err == nil || m.OS != target.Linux {
			err = &NoGPUError{Reason: b.Detail}
		}
	}
	return err
}
