package driver

const (
	vendorNVIDIA = 0x10de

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
	lib, err := open(names{"linux": {"libcuda.so.1"}, "windows": {"nvcuda.dll"}})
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
		return listing, Absent(lib.name + " is the toolkit's stub, not a driver")
	default:
		return listing, failed("cuInit", code)
	}
	var count, packed int32
	if cu.getVersion(&packed) == 0 {
		listing.Source += ", CUDA " + version(packed/1000, packed%1000/10)
	}
	if code := cu.getCount(&count); code != 0 {
		return listing, failed("cuDeviceGetCount", code)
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
		return Device{}, failed("cuDeviceGet", code)
	}
	name := make([]byte, 256)
	if code := cu.getName(name, int32(len(name)), handle); code != 0 {
		return Device{}, failed("cuDeviceGetName", code)
	}
	attribute := func(which int32) (value int32) {
		if cu.getAttribute(&value, which, handle) != 0 {
			return 0
		}
		return value
	}
	d := Device{
		Name:               text(name),
		VendorID:           vendorNVIDIA,
		Integrated:         attribute(cuIntegrated) != 0,
		MaxThreadsPerBlock: int(attribute(cuMaxThreadsPerBlock)),
		MaxThreadDims:      dims([3]int32{attribute(cuMaxBlockDimX), attribute(cuMaxBlockDimY), attribute(cuMaxBlockDimZ)}),
		WarpSize:           int(attribute(cuWarpSize)),
		SharedMemory:       int64(attribute(cuMaxSharedMemoryPerBlock)),
		ClockMHz:           int(attribute(cuClockRate) / 1000),
		Multiprocessors:    int(attribute(cuMultiprocessorCount)),
		CooperativeLaunch:  new(attribute(cuCooperativeLaunch) != 0),
	}
	if major := attribute(cuComputeCapabilityMajor); major > 0 {
		d.ComputeVersion = version(major, attribute(cuComputeCapabilityMinor))
	}
	if bytes := new(uint64); cu.totalMem(bytes, handle) == 0 {
		d.Memory = int64(*bytes)
	}
	if busID := make([]byte, 64); cu.getBusID(busID, int32(len(busID)), handle) == 0 {
		d.Address = ParseAddress(text(busID))
	}
	return d, nil
}
