package probe

import (
	"math"
	"runtime"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/device/probe/internal/driver"
	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/target"
)

// sighting is a device as one driver of one backend lists it.
type sighting struct {
	device.Device
	driver  string
	address *driver.Address
}

// softwareRenderers are parts of names. OpenGL has no other way to tell, and WARP calls itself a GPU.
var softwareRenderers = []string{
	"llvmpipe", "softpipe", "swrast", "SwiftShader", "Microsoft Basic Render", "Software Renderer", "Software Rasterizer",
}

func describe(backend device.Backend, from driver.Device) sighting {
	s := sighting{driver: from.Driver, Device: device.Device{
		Backend:                 backend,
		Name:                    from.Name,
		UUID:                    from.UUID,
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
		CooperativeLaunch:       from.CooperativeLaunch,
	}}
	named := func(part string) bool { return strings.Contains(from.Name, part) }
	if s.Software = from.Software || slices.ContainsFunc(softwareRenderers, named); s.Software {
		return s // whatever vendor or card it claims
	}

	s.Integrated = from.Integrated
	if a := from.Address; a != nil && *a != (driver.Address{NoDomain: a.NoDomain}) {
		s.address = a
		if !a.NoDomain {
			s.PCIAddress = english.PCIAddress(int(a.Domain), int(a.Bus), int(a.Device), int(a.Function))
		}
	}
	// Apple's OpenCL, and makers without a PCI id, give numbers that are not PCI's.
	onPCI := from.VendorID != 0 && max(from.VendorID, from.DeviceID) <= math.MaxUint16
	if onPCI && from.DeviceID != 0 {
		s.PCIID = target.PCIID{Vendor: uint16(from.VendorID), Device: uint16(from.DeviceID)}
	}
	if s.AMD = from.VendorID == target.VendorAMD || !onPCI && (named("AMD ") || named("Radeon")); !s.AMD {
		return s
	}
	// AMD's older OpenCL drivers give a chip's name, such as "Fiji", which is an alias or of no use.
	if id, err := target.ParseID(strings.ToLower(from.Arch)); err == nil && strings.HasPrefix(string(id.Processor), "gfx") {
		s.Target = id
	}
	// Mesa's OpenCL drivers count CUs where AMD's count WGPs.
	if backend == device.OpenCL && from.Arch == "" {
		s.ComputeUnits, s.Multiprocessors = from.Multiprocessors, 0
	}
	s.Device = s.Identify()
	return s
}

func thisOS() target.OS {
	if runtime.GOOS == "darwin" {
		return target.MacOS
	}
	return target.OS(runtime.GOOS)
}
