// Package hardware completes the description of a machine, and writes the files in which Linux would describe it.
package hardware

import (
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/format/pci"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/target"
)

// Machine is a machine in which nothing that the driver reports is left open.
type Machine struct {
	// GPUs are those that the runtime can open, in the order of their nodes.
	GPUs []GPU
	// XNACKDefault is the mode that a process starts in. XNACKAllowed says whether it may turn xnack on.
	XNACKDefault, XNACKAllowed bool
	// Notes say what was assumed or left out.
	Notes []string
}

// GPU is one GPU of a [Machine].
type GPU struct {
	// Device has a name, a target with the state of each feature, compute units, a clock rate, memory, VRAM and GTT,
	// a PCI ID with its revision, a PCI address, a node and a render node.
	device.Device
	// MarketingName is the name that programs see: "AMD Radeon RX 6700 XT".
	MarketingName string
	// ISA is the processor's version, even if the processor table lacks it.
	ISA target.ISA
	// ID is KFD's gpu_id.
	ID uint32
	// RenderMinor is the number of the render node.
	RenderMinor uint32

	address pci.Address
}

// New completes the description of a machine. What the source states is kept, and the rest comes from the
// product table. It fails if the machine has no GPU that the runtime could list, or cannot exist.
func New(source device.Machine) (Machine, error) {
	if err := source.RequireGPU(); err != nil {
		return Machine{}, err
	}
	var m Machine
	devices := m.selectDevices(source)
	switch {
	case len(devices) == 0:
		first := source.GPUs()[slices.IndexFunc(source.GPUs(), isPassed)]
		return Machine{}, fmt.Errorf("cannot simulate %s: %s", first, whyUnlisted(first))
	case len(devices) > MaxGPUs:
		return Machine{}, fmt.Errorf("cannot simulate %d GPUs: ROCm opens at most %d", len(devices), MaxGPUs)
	}
	known := models{}
	for _, d := range devices {
		gpu, err := m.newGPU(d, partitionCount(d, devices), known)
		if err != nil {
			return Machine{}, fmt.Errorf("cannot simulate %s: %w", d, err)
		}
		m.GPUs = append(m.GPUs, gpu)
	}
	m.assignNodes()
	m.assignRenderNodes()
	m.assignAddresses()
	if err := m.setXNACKMode(); err != nil {
		return Machine{}, err
	}
	return m, nil
}

// note adds a note, once however many GPUs it applies to.
func (m *Machine) note(format string, args ...any) {
	m.Notes = sliceutil.AppendUnique(m.Notes, fmt.Sprintf(format, args...))
}

// selectDevices returns the devices that the runtime would list, with the node numbers that it would give them.
func (m *Machine) selectDevices(source device.Machine) []device.Device {
	if source.OS == target.Windows || source.OS == target.MacOS {
		m.note("the machine does not run Linux, but its GPUs are simulated as Linux shows them")
	}
	var selected []device.Device
	skippedNodes := 0
	for _, d := range source.Devices {
		if d.Software {
			continue
		}
		if d.Access == device.NotPassed {
			skippedNodes++
		}
		if reason := whyUnlisted(d); reason != "" {
			m.note("%s is left out: %s", d, reason)
			continue
		}
		if d.Access == device.Denied {
			m.note("the machine's user may not open its GPUs; they are simulated with that permission")
		}
		if d.Node != nil {
			d.Node = new(*d.Node - skippedNodes)
		}
		selected = append(selected, d)
	}
	return selected
}

func isPassed(d device.Device) bool { return d.Access != device.NotPassed }

// whyUnlisted says why the runtime would not list d. It returns "" if it would.
func whyUnlisted(d device.Device) string {
	switch p := d.Target.Processor; {
	case !d.AMD:
		return "it is not an AMD GPU"
	case d.Access == device.NotPassed:
		return "it was not passed to the container or the job"
	case d.Access == device.Refused:
		return "the kernel's compute driver refused it"
	case d.Access == device.OutsideROCm:
		return "ROCm does not list it"
	case p == "":
		return "its processor is not known"
	case p.Arch() == target.R600:
		return "it is older than GCN, and has no compute driver"
	case p.IsGeneric(), isaOf(p) == target.ISA{}:
		return string(p) + " is not a GPU's processor"
	}
	return ""
}

// setXNACKMode decides the one mode that the kernel gives a process, and gives it to each GPU that has the feature.
func (m *Machine) setXNACKMode() error {
	find := func(match func(target.ID) bool) *GPU {
		if i := slices.IndexFunc(m.GPUs, func(g GPU) bool { return match(g.Target) }); i >= 0 {
			return &m.GPUs[i]
		}
		return nil
	}
	on := find(func(id target.ID) bool { return id.XNACK == target.On })
	off := find(func(id target.ID) bool { return id.XNACK == target.Off })
	// An RDNA1 GPU that is itself stated as xnack+ is believed.
	rdna := find(func(id target.ID) bool { return rocm.ForcesXNACKOff(id.Processor) && id.XNACK != target.On })

	mode := target.Off
	if on != nil {
		mode = target.On
		switch {
		case rdna != nil:
			return fmt.Errorf("cannot simulate %s beside %s: the driver refuses xnack beside an RDNA GPU",
				on.Target, rdna.Target.Processor)
		case off != nil:
			return fmt.Errorf("cannot simulate %s beside %s: a process has one xnack mode for all its GPUs",
				on.Target, off.Target)
		}
	}
	m.XNACKDefault, m.XNACKAllowed = on != nil, rdna == nil
	for i := range m.GPUs {
		if id := &m.GPUs[i].Target; id.Processor.Has(target.XNACK) {
			id.XNACK = mode
		}
	}
	return nil
}
