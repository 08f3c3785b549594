// Package device describes GPUs and the machines that hold them. It reads the
// kernel's KFD topology, machine files, and text pasted from AMD's tools.
package device

import "github.com/gfxkit/gfxkit/target"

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
}

// GPUs returns the AMD GPUs among the devices, in order. Their places in this list
// are the indexes that reports use.
func (m Machine) GPUs() []Device {
	var gpus []Device
	for _, d := range m.Devices {
		if d.AMD && !d.Software {
			gpus = append(gpus, d)
		}
	}
	return gpus
}
