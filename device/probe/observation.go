package probe

import (
	"math"
	"strings"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/device/probe/internal/driver"
	"github.com/gfxkit/gfxkit/internal/format/pci"
	"github.com/gfxkit/gfxkit/internal/util/strutil"
	"github.com/gfxkit/gfxkit/target"
)

// observation is a device as one driver of one backend lists it.
type observation struct {
	device.Device
	driver  string       // see [driver.Device.Driver]
	address *pci.Address // nil if the driver does not report it
}

func (o observation) hasSameDriver(other observation) bool {
	return o.Backend == other.Backend && o.driver == other.driver
}

// softwareRenderers are found by these parts of their names. OpenGL has no other way to tell, and
// Microsoft's WARP calls itself a GPU.
var softwareRenderers = []string{
	"llvmpipe", "softpipe", "swrast", "SwiftShader",
	"Microsoft Basic Render", "Software Renderer", "Software Rasterizer",
}

// newObservation interprets what a driver reported.
func newObservation(backend device.Backend, from driver.Device) observation {
	o := observation{driver: from.Driver, Device: device.Device{
		Backend:                 backend,
		Name:                    from.Name,
		UUID:                    from.UUID,
		Software:                from.Software || strutil.ContainsOneOf(from.Name, softwareRenderers...),
		ComputeVersion:          from.ComputeVersion,
		MaxThreadsPerBlock:      from.MaxThreadsPerBlock,
		MaxThreadDimensions:     from.MaxThreadDims,
		WarpSize:                from.WarpSize,
		MaxSharedMemoryPerBlock: from.SharedMemory,
		MaxClockMHz:             from.ClockMHz,
		Multiprocessors:         from.Multiprocessors,
		ComputeUnits:            from.ComputeUnits,
		MemoryBytes:             from.Memory,
		MaxAllocationBytes:      from.MaxAllocation,
		DriverVersion:           from.DriverVersion,
		CooperativeLaunch:       from.CooperativeLaunch,
	}}
	if o.Software {
		return o // the vendor and address that it may claim are those of a real card
	}

	o.Integrated = from.Integrated
	if from.Address != nil && !from.Address.IsZero() {
		o.address = from.Address
		if !o.address.NoDomain {
			o.PCIAddress = o.address.String()
		}
	}
	if hasPCIVendor(from) && from.DeviceID != 0 {
		o.PCIID = target.PCIID{Vendor: uint16(from.VendorID), Device: uint16(from.DeviceID)}
	}
	o.AMD = isAMD(from)
	if !o.AMD {
		return o
	}

	// AMD's older OpenCL drivers give a chip's name, such as "Fiji". It is either an alias or useless.
	id, err := target.ParseID(strings.ToLower(from.Arch))
	if err == nil && strings.HasPrefix(string(id.Processor), "gfx") {
		o.Target = id
	}
	// Mesa's OpenCL drivers, which give no target ID, count CUs where AMD's count WGPs.
	if backend == device.OpenCL && from.Arch == "" {
		o.ComputeUnits = from.Multiprocessors
		o.Multiprocessors = 0
	}
	o.Device = o.Identify()
	// What a driver offers on an iGPU may be VRAM, GTT or both.
	if from.FreeMemory != nil && !o.Integrated {
		o.VRAMBytes, o.FreeVRAMBytes = from.Memory, from.FreeMemory
	}
	return o
}

// hasPCIVendor reports whether d's vendor and device numbers are PCI IDs. Apple's OpenCL, and
// vendors that have no PCI ID, give larger numbers.
func hasPCIVendor(d driver.Device) bool {
	return d.VendorID != 0 && max(d.VendorID, d.DeviceID) <= math.MaxUint16
}

func isAMD(d driver.Device) bool {
	if d.VendorID == target.VendorAMD {
		return true
	}
	return !hasPCIVendor(d) && strutil.ContainsOneOf(d.Name, "AMD ", "Radeon")
}
