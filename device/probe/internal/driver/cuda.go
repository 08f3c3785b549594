package driver

import "github.com/gfxkit/gfxkit/internal/format/pci"

const vendorNVIDIA = 0x10de

// Constants from cuda.h.
const (
	cudaErrorStubLibrary = 34
	cudaErrorNoDevice    = 100

	cuMaxThreadsPerBlock      = 1
	cuMaxBlockDimX            = 2
	cuMaxBlockDimY            = 3
	cuMaxBlockDimZ            = 4
	cuMaxSharedMemoryPerBlock = 8
	cuWarpSize                = 10
	cuClockRate               = 13
	cuMultiprocessorCount     = 16
	cuIntegrated              = 18
	cuComputeCapabilityMajor  = 75
	cuComputeCapabilityMinor  = 76
	cuCooperativeLaunch       = 95
)

// cudaAPI holds the functions of the CUDA driver API. Each returns 0 or an error code.
type cudaAPI struct {
	init         func(flags uint32) int32
	getVersion   func(*int32) int32
	getCount     func(*int32) int32
	get          func(device *int32, ordinal int32) int32
	getName      func(buffer []byte, size, device int32) int32
	getBusID     func(buffer []byte, size, device int32) int32
	getAttribute func(value *int32, attribute, device int32) int32
	totalMem     func(bytes *uint64, device int32) int32
}

// CUDA lists the devices of NVIDIA's driver, through the driver API, which needs no toolkit.
func CUDA() (Listing, error) {
	lib, err := openLibrary(libraryNames{"linux": {"libcuda.so.1"}, "windows": {"nvcuda.dll"}})
	if err != nil {
		return Listing{}, err
	}
	var cu cudaAPI
	lib.bind(&cu.init, "cuInit")
	lib.bind(&cu.getVersion, "cuDriverGetVersion")
	lib.bind(&cu.getCount, "cuDeviceGetCount")
	lib.bind(&cu.get, "cuDeviceGet")
	lib.bind(&cu.getName, "cuDeviceGetName")
	lib.bind(&cu.getBusID, "cuDeviceGetPCIBusId")
	lib.bind(&cu.getAttribute, "cuDeviceGetAttribute")
	lib.bind(&cu.totalMem, "cuDeviceTotalMem_v2") // the plain name counts in 32 bits
	if lib.err != nil {
		return Listing{}, lib.err
	}

	listing := Listing{Source: lib.name}
	switch code := cu.init(0); code {
	case 0:
	case cudaErrorNoDevice:
		return listing, nil
	case cudaErrorStubLibrary:
		return listing, AbsentError(lib.name + " is the toolkit's stub, not a driver")
	default:
		return listing, callError("cuInit", code)
	}
	var version, count int32
	if cu.getVersion(&version) == 0 { // 1000*major + 10*minor
		listing.Source += ", CUDA " + formatVersion(version/1000, version%1000/10)
	}
	if code := cu.getCount(&count); code != 0 {
		return listing, callError("cuDeviceGetCount", code)
	}
	if err := checkCount("cuDeviceGetCount", count); err != nil {
		return listing, err
	}
	for ordinal := range count {
		d, err := cu.device(ordinal)
		if err != nil {
			return listing, err
		}
		listing.Devices = append(listing.Devices, d)
	}
	return listing, nil
}

func (cu *cudaAPI) device(ordinal int32) (Device, error) {
	var handle int32
	if code := cu.get(&handle, ordinal); code != 0 {
		return Device{}, callError("cuDeviceGet", code)
	}
	name := make([]byte, nameSize)
	if code := cu.getName(name, int32(len(name)), handle); code != 0 {
		return Device{}, callError("cuDeviceGetName", code)
	}
	attribute := func(which int32) (value int32) {
		if cu.getAttribute(&value, which, handle) != 0 {
			return 0
		}
		return value
	}
	maxBlockDims := [3]int32{attribute(cuMaxBlockDimX), attribute(cuMaxBlockDimY), attribute(cuMaxBlockDimZ)}
	d := Device{
		Name:               cString(name),
		VendorID:           vendorNVIDIA,
		Integrated:         attribute(cuIntegrated) != 0,
		MaxThreadsPerBlock: int(attribute(cuMaxThreadsPerBlock)),
		MaxThreadDims:      dims(maxBlockDims),
		WarpSize:           int(attribute(cuWarpSize)),
		SharedMemory:       int64(attribute(cuMaxSharedMemoryPerBlock)),
		ClockMHz:           int(attribute(cuClockRate) / kHzPerMHz),
		Multiprocessors:    int(attribute(cuMultiprocessorCount)),
		CooperativeLaunch:  new(attribute(cuCooperativeLaunch) != 0),
	}
	if major := attribute(cuComputeCapabilityMajor); major > 0 {
		d.ComputeVersion = formatVersion(major, attribute(cuComputeCapabilityMinor))
	}
	var memory uint64
	if cu.totalMem(&memory, handle) == 0 {
		d.Memory = int64(memory)
	}
	busID := make([]byte, busIDSize)
	if cu.getBusID(busID, int32(len(busID)), handle) == 0 {
		d.Address = pci.ParseAddress(cString(busID))
	}
	return d, nil
}
