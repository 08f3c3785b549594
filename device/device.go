package device

import (
	"cmp"
	"fmt"
	"math"

	"github.com/gfxkit/gfxkit/target"
)

// Device is one GPU as the hardware is, before any variable relabels or hides it.
// A zero field means that the source does not have that attribute; [Query] says so with an error.
type Device struct {
	// Backend is the source of the description.
	Backend Backend `json:"backend"`
	// AlsoSeenBy lists the other backends that found this device.
	AlsoSeenBy []Backend `json:"also_seen_by,omitempty"`
	Name       string    `json:"name,omitempty"`
	// Target is the AMD target ID, and zero on other makers' devices. A feature is
	// [target.Any] if the processor lacks it or the source does not tell its state.
	// xnack is the mode that a process gets without HSA_XNACK.
	Target target.ID `json:"target,omitzero"`
	// AMD is set for AMD's GPUs, also for one whose processor could not be told.
	AMD bool `json:"amd"`
	// Software is set for a renderer or OpenCL device that runs on the CPU.
	Software bool `json:"software,omitempty"`
	// Integrated is set for a GPU that is part of the CPU's package.
	Integrated bool `json:"integrated,omitempty"`

	// ComputeUnits counts CUs, never WGPs.
	ComputeUnits int `json:"compute_units,omitempty"`
	// Multiprocessors is the count that HIP and CUDA give: WGPs on RDNA, else CUs or SMs.
	Multiprocessors     int    `json:"multiprocessors,omitempty"`
	WarpSize            int    `json:"warp_size,omitempty"`
	MaxThreadsPerBlock  int    `json:"max_threads_per_block,omitempty"`
	MaxThreadDimensions [3]int `json:"max_thread_dimensions,omitzero"`
	// MaxSharedMemoryPerBlock is in bytes.
	MaxSharedMemoryPerBlock int64 `json:"max_shared_memory_per_block,omitempty"`
	// ComputeVersion is the backend's own "major.minor": a compute capability, or the API's version.
	ComputeVersion string `json:"compute_version,omitempty"`
	MaxClockMHz    int    `json:"max_clock_mhz,omitempty"`
	MemoryBytes    int64  `json:"memory_bytes,omitempty"`
	// MaxAllocationBytes is the size of the largest single allocation, or [NoLimit].
	MaxAllocationBytes int64 `json:"max_allocation_bytes,omitempty"`
	CooperativeLaunch  *bool `json:"cooperative_launch,omitempty"`

	PCIID target.PCIID `json:"pci_id,omitzero"`
	// PCIAddress is the slot, as Linux spells it: "0000:03:00.0". The partitions of one card differ in its last digit.
	PCIAddress string `json:"pci_address,omitempty"`
	// Node is the device's number in the KFD topology, where CPUs count too.
	Node *int `json:"node,omitempty"`
	// Access says whether this process may open the device.
	Access Access `json:"access,omitempty"`
	// UUID is what the visibility variables can name the device by: "GPU-" and 16 hex digits.
	// It identifies one card, so machine files do not hold it.
	UUID string `json:"-"`
}

// NoLimit is the MaxAllocationBytes of a device that refuses no allocation for its size.
const NoLimit int64 = math.MaxInt64

// Access is the outcome of opening a GPU's device files.
type Access string

// The outcomes.
const (
	// Usable devices opened, or come from a description in which nothing can be opened.
	Usable Access = ""
	// NotPassed devices were left out of this container. The runtime skips them.
	NotPassed Access = "not_passed"
	// Denied devices exist, but the user lacks the permission. The runtime then finds no GPU at all.
	Denied Access = "denied"
	// OutsideROCm devices are AMD's GPUs that only another driver, such as Vulkan, lists. They are not judged.
	OutsideROCm Access = "outside_rocm"
)

// String describes d as "Radeon RX 6900 XT(80-CU gfx1030)", less what is not known.
func (d Device) String() string {
	detail := string(d.Target.Processor)
	switch {
	case detail == "":
		return cmp.Or(d.Name, "unknown device")
	case d.ComputeUnits > 0:
		detail = fmt.Sprintf("%d-CU %s", d.ComputeUnits, detail)
	}
	if d.Name == "" {
		return detail
	}
	return d.Name + "(" + detail + ")"
}

// Brief describes d as MIOpen does, with HIP's multiprocessor count: "gfx1030(40)".
func (d Device) Brief() string {
	name := cmp.Or(string(d.Target.Processor), d.Name, "unknown device")
	if count := d.withCounts().Multiprocessors; count > 0 {
		return fmt.Sprintf("%s(%d)", name, count)
	}
	return name
}

// WGPs returns the number of work-group processors, or 0 if d has none or their number is not known.
func (d Device) WGPs() int {
	if !d.Target.Processor.Has(target.WGP) {
		return 0
	}
	return d.withCounts().Multiprocessors
}

// withCounts derives either of ComputeUnits and Multiprocessors from the other.
func (d Device) withCounts() Device {
	if !d.Target.Processor.Known() {
		return d
	}
	cusEach := 1
	if d.Target.Processor.Has(target.WGP) {
		cusEach = 2
	}
	d.ComputeUnits = cmp.Or(d.ComputeUnits, d.Multiprocessors*cusEach)
	d.Multiprocessors = cmp.Or(d.Multiprocessors, d.ComputeUnits/cusEach)
	return d
}
