package driver

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/target"
)

const hipErrorNoDevice = 100

// hipLayout gives the offsets of the fields of hipDeviceProp_t, which HIP 6 rearranged.
// The name is at 0 in both.
type hipLayout struct {
	function string

	totalGlobalMem, sharedMemPerBlock, warpSize, maxThreadsPerBlock, maxThreadsDim, clockRate int
	major, minor, multiProcessorCount, integrated, cooperativeLaunch, gcnArchName             int
}

var (
	// HIP 6 and 7 still export this function, with HIP 5's layout.
	hip5Layout = hipLayout{
		function:       "hipGetDeviceProperties",
		totalGlobalMem: 256, sharedMemPerBlock: 264, warpSize: 276, maxThreadsPerBlock: 280, maxThreadsDim: 284, clockRate: 308,
		major: 328, minor: 332, multiProcessorCount: 336, integrated: 652, cooperativeLaunch: 656, gcnArchName: 396,
	}
	hip6Layout = hipLayout{
		function:       "hipGetDevicePropertiesR0600",
		totalGlobalMem: 288, sharedMemPerBlock: 296, warpSize: 308, maxThreadsPerBlock: 320, maxThreadsDim: 324, clockRate: 348,
		major: 360, minor: 364, multiProcessorCount: 388, integrated: 396, cooperativeLaunch: 688, gcnArchName: 1160,
	}
)

// hipProperties has room for a hipDeviceProp_t that grows. Its size makes Go align it to 8 bytes and more.
type hipProperties [4096]byte

// hipNames puts the folders that the user named first, whatever version they hold.
func hipNames() names {
	linux := []string{"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5", "libamdhip64.so"}
	windows := []string{"amdhip64_7.dll", "amdhip64_6.dll", "amdhip64.dll"}
	within := func(files []string, folders ...string) (paths []string) {
		for _, folder := range folders {
			for _, file := range files {
				if filepath.IsAbs(folder) {
					paths = append(paths, filepath.Join(folder, file))
				}
			}
		}
		return paths
	}
	under := func(variable, folder string) string { return filepath.Join(os.Getenv(variable), folder) }

	chosen := append(filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")), under("HIP_PATH", "lib"), under("ROCM_PATH", "lib"))
	onLinux := within(linux, chosen...)
	for _, file := range linux {
		onLinux = append(onLinux, file, "/opt/rocm/lib/"+file)
	}
	// On Windows the display driver's copy is the one that programs load.
	onWindows := slices.Concat(windows, within(windows, under("HIP_PATH", "bin"), under("ROCM_PATH", "bin")))
	return names{"linux": onLinux, "windows": onWindows}
}

// HIP lists the devices of AMD's HIP runtime, version 5, 6 or 7.
func HIP() (Listing, error) {
	lib, err := open(hipNames())
	if errors.As(err, new(Absent)) {
		return Listing{}, Absent("no HIP runtime (amdhip64) is installed" + wslHint())
	} else if err != nil {
		return Listing{}, err
	}
	layout := hip5Layout
	if lib.has(hip6Layout.function) {
		layout = hip6Layout
	}
	var (
		getVersion, getCount func(*int32) int32
		getProperties        func(*hipProperties, int32) int32
		getBusID             func(buffer []byte, size, device int32) int32
		getUUID              func(*[16]byte, int32) int32
	)
	lib.bind(&getVersion, "hipRuntimeGetVersion")
	lib.bind(&getCount, "hipGetDeviceCount")
	lib.bind(&getProperties, layout.function)
	lib.bind(&getBusID, "hipDeviceGetPCIBusId")
	if lib.has("hipDeviceGetUuid") { // from 5.2
		lib.bind(&getUUID, "hipDeviceGetUuid")
	}
	if lib.err != nil {
		return Listing{}, lib.err
	}

	var count, packed int32
	listing := Listing{Source: filepath.Base(lib.name)}
	switch code := getCount(&count); {
	case code == hipErrorNoDevice, code == 0 && count == 0:
		return listing, Absent(listing.Source + " finds no device" + wslHint())
	case code != 0:
		return listing, failed("hipGetDeviceCount", code)
	}
	if err := checkCount("hipGetDeviceCount", count); err != nil {
		return listing, err
	}
	if getVersion(&packed) == 0 && packed >= 1e7 {
		listing.Source += ", HIP " + version(packed/1e7, packed/1e5%100)
	}
	// Devices are known by their place in this list, so a list with a gap is of no use.
	for i := range count {
		properties := new(hipProperties)
		if code := getProperties(properties, i); code != 0 {
			return Listing{}, failed(layout.function, code)
		}
		d, err := layout.device(properties)
		if err != nil {
			return Listing{}, err
		}
		if busID := make([]byte, 64); getBusID(busID, int32(len(busID)), i) == 0 {
			d.Address = ParseAddress(text(busID))
		}
		if uuid := new([16]byte); getUUID != nil && getUUID(uuid, i) == 0 {
			d.UUID = rocmUUID(uuid)
		}
		listing.Devices = append(listing.Devices, d)
	}
	return listing, nil
}

func (l hipLayout) device(p *hipProperties) (Device, error) {
	i32 := func(offset int) int32 { return int32(binary.NativeEndian.Uint32(p[offset:])) }
	size := func(offset int) int64 { return int64(binary.NativeEndian.Uint64(p[offset:])) }
	d := Device{
		Name:               text(p[:256]),
		Arch:               text(p[l.gcnArchName:][:256]),
		VendorID:           target.VendorAMD,
		Integrated:         i32(l.integrated) != 0,
		ComputeVersion:     version(i32(l.major), i32(l.minor)),
		MaxThreadsPerBlock: int(i32(l.maxThreadsPerBlock)),
		MaxThreadDims:      dims([3]int32{i32(l.maxThreadsDim), i32(l.maxThreadsDim + 4), i32(l.maxThreadsDim + 8)}),
		WarpSize:           int(i32(l.warpSize)),
		SharedMemory:       size(l.sharedMemPerBlock),
		ClockMHz:           int(i32(l.clockRate) / 1000),
		Multiprocessors:    int(i32(l.multiProcessorCount)),
		Memory:             size(l.totalGlobalMem),
		CooperativeLaunch:  new(i32(l.cooperativeLaunch) != 0),
	}
	if !strings.HasPrefix(d.Arch, "gfx") {
		return Device{}, fmt.Errorf("%s gave no gfx name where it should be: this HIP version is not understood", l.function)
	}
	return d, nil
}

// rocmUUID returns "" for a GPU that has no UUID, and on Windows, where the bytes are not hex digits.
func rocmUUID(raw *[16]byte) string {
	if _, err := hex.DecodeString(string(raw[:])); err != nil {
		return ""
	}
	return "GPU-" + string(raw[:])
}

// wslHint names the usual cause of an empty list under WSL. The variable is not set for the
// user, because their own programs would still run without it.
func wslHint() string {
	if _, err := os.Stat("/dev/dxg"); err != nil || os.Getenv("HSA_ENABLE_DXG_DETECTION") == "1" {
		return ""
	}
	return "; this is WSL, where it needs AMD's librocdxg and HSA_ENABLE_DXG_DETECTION=1"
}
