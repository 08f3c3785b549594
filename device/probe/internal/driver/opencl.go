package driver

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/gfxkit/gfxkit/internal/format/pci"
)

// Constants from CL/cl.h and CL/cl_ext.h.
const (
	clDeviceNotFound   = -1
	clPlatformNotFound = -1001

	clTypeCPU = 1 << 1
	clTypeAll = 0xffffffff

	clPlatformName      = 0x0902
	clType              = 0x1000
	clVendorID          = 0x1001
	clMaxComputeUnits   = 0x1002
	clMaxWorkGroupSize  = 0x1004
	clMaxWorkItemSizes  = 0x1005
	clMaxClockFrequency = 0x100c
	clMaxMemAllocSize   = 0x1010
	clGlobalMemSize     = 0x101f
	clLocalMemSize      = 0x1023
	clName              = 0x102b
	clDriverVersion     = 0x102d
	clVersion           = 0x102f
	clExtensions        = 0x1030
	clHostUnifiedMemory = 0x1035
	clWarpSizeNV        = 0x4003
	clPCIeIDAMD         = 0x4034
	clTopologyAMD       = 0x4037
	clBoardNameAMD      = 0x4038
	clWavefrontWidthAMD = 0x4043
	clPCIBusInfo        = 0x410f

	clTopologyTypePCIeAMD = 1
)

// clBusInfo is cl_device_pci_bus_info_khr.
type clBusInfo struct{ domain, bus, device, function uint32 }

// clTopology is cl_device_topology_amd.
type clTopology struct {
	kind                  uint32
	_                     [17]byte
	bus, device, function uint8
}

// clGetInfo is clGetPlatformInfo or clGetDeviceInfo.
type clGetInfo func(object uintptr, name uint32, size uintptr, value unsafe.Pointer, needed *uintptr) int32

// clValue returns a property of a platform or device, or the zero value if the query fails.
func clValue[T any](get clGetInfo, object uintptr, name uint32) T {
	value := new(T)
	if get(object, name, unsafe.Sizeof(*value), unsafe.Pointer(value), nil) != 0 {
		var zero T
		return zero
	}
	return *value
}

// text returns a property that is a string.
func (get clGetInfo) text(object uintptr, name uint32) string {
	const maxLength = 16 << 10
	buffer := clValue[[maxLength]byte](get, object, name)
	return cString(buffer[:])
}

// openCLAPI holds the functions of OpenCL. Each returns 0 or an error code.
type openCLAPI struct {
	getPlatforms func(capacity uint32, platforms []uintptr, count *uint32) int32
	getDevices   func(platform uintptr, kind uint64, capacity uint32, devices []uintptr, count *uint32) int32
	platformInfo clGetInfo
	deviceInfo   clGetInfo
}

// OpenCL lists the devices of every OpenCL platform.
func OpenCL() (Listing, error) {
	lib, err := openLibrary(libraryNames{
		"linux":   {"libOpenCL.so.1"},
		"windows": {"OpenCL.dll"},
		"darwin":  {"/System/Library/Frameworks/OpenCL.framework/OpenCL"},
	})
	if err != nil {
		return Listing{}, err
	}
	var cl openCLAPI
	lib.bind(&cl.getPlatforms, "clGetPlatformIDs")
	lib.bind(&cl.getDevices, "clGetDeviceIDs")
	lib.bind(&cl.platformInfo, "clGetPlatformInfo")
	lib.bind(&cl.deviceInfo, "clGetDeviceInfo")
	if lib.err != nil {
		return Listing{}, lib.err
	}

	var count uint32
	listing := Listing{Source: lib.name}
	platforms := make([]uintptr, maxDevices)
	switch code := cl.getPlatforms(maxDevices, platforms, &count); code {
	case 0:
	case clPlatformNotFound:
		return listing, AbsentError("no OpenCL platform is installed")
	default:
		return listing, callError("clGetPlatformIDs", code)
	}
	var firstErr error
	for i, platform := range platforms[:min(count, maxDevices)] {
		devices, err := cl.devices(platform)
		firstErr = cmp.Or(firstErr, err)
		for _, d := range devices {
			// The name would not do: one platform is often registered twice.
			d.Driver = fmt.Sprint("platform ", i)
			listing.Devices = append(listing.Devices, d)
		}
	}
	return listing, firstErr
}

// devices returns the devices of one platform.
func (cl *openCLAPI) devices(platform uintptr) ([]Device, error) {
	var count uint32
	handles := make([]uintptr, maxDevices)
	switch code := cl.getDevices(platform, clTypeAll, maxDevices, handles, &count); code {
	case 0:
	case clDeviceNotFound:
		return nil, nil
	default:
		name := cl.platformInfo.text(platform, clPlatformName)
		return nil, fmt.Errorf("%s: %w", name, callError("clGetDeviceIDs", code))
	}
	var devices []Device
	for _, handle := range handles[:min(count, maxDevices)] {
		devices = append(devices, clDevice(cl.deviceInfo, handle))
	}
	return devices, nil
}

func clDevice(get clGetInfo, handle uintptr) Device {
	u32 := func(name uint32) uint32 { return clValue[uint32](get, handle, name) }
	u64 := func(name uint32) uint64 { return clValue[uint64](get, handle, name) }
	sizes := clValue[[16]uint64](get, handle, clMaxWorkItemSizes) // a device may have more than three dimensions
	d := Device{
		Name:               get.text(handle, clName),
		VendorID:           u32(clVendorID),
		Software:           u64(clType)&clTypeCPU != 0,
		Integrated:         u32(clHostUnifiedMemory) != 0,
		MaxThreadsPerBlock: int(u64(clMaxWorkGroupSize)),
		MaxThreadDims:      dims([3]uint64(sizes[:3])),
		SharedMemory:       int64(u64(clLocalMemSize)),
		ClockMHz:           int(u32(clMaxClockFrequency)),
		Multiprocessors:    int(u32(clMaxComputeUnits)),
		Memory:             int64(u64(clGlobalMemSize)),
		DriverVersion:      get.text(handle, clDriverVersion),
		MaxAllocation:      int64(u64(clMaxMemAllocSize)),
	}
	if words := strings.Fields(get.text(handle, clVersion)); len(words) > 1 { // "OpenCL 3.0 ..."
		d.ComputeVersion = words[1]
	}

	extensions := strings.Fields(get.text(handle, clExtensions))
	if slices.Contains(extensions, "cl_nv_device_attribute_query") {
		d.WarpSize = int(u32(clWarpSizeNV))
	}
	if slices.Contains(extensions, "cl_amd_device_attribute_query") && !d.Software {
		// AMD's own driver names a device by its target ID, and has the product's name in another property.
		d.Arch = d.Name
		d.Name = cmp.Or(get.text(handle, clBoardNameAMD), d.Name)
		d.WarpSize = int(u32(clWavefrontWidthAMD))
		d.DeviceID = u32(clPCIeIDAMD)
		if t := clValue[clTopology](get, handle, clTopologyAMD); t.kind == clTopologyTypePCIeAMD {
			d.Address = &pci.Address{
				Bus:      uint32(t.bus),
				Device:   uint32(t.device),
				Function: uint32(t.function),
				NoDomain: true,
			}
		}
	}
	if slices.Contains(extensions, "cl_khr_pci_bus_info") {
		if b := clValue[clBusInfo](get, handle, clPCIBusInfo); b != (clBusInfo{}) {
			d.Address = &pci.Address{Domain: b.domain, Bus: b.bus, Device: b.device, Function: b.function}
		}
	}
	return d
}
