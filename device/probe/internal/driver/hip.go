package driver

import (
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gfxkit/gfxkit/internal/format/pci"
	"github.com/gfxkit/gfxkit/internal/rocm"
)

const hipErrorNoDevice = 100

// hipAPI holds the functions of the HIP runtime. Each returns 0 or an error code.
type hipAPI struct {
	getVersion    func(*int32) int32
	getCount      func(*int32) int32
	getProperties func(*hipProperties, int32) int32
	getBusID      func(buffer []byte, size, device int32) int32
	// getUUID is nil before HIP 5.2.
	getUUID func(*hipUUID, int32) int32
	// setDevice and getMemory are nil in a library that lacks either.
	setDevice func(int32) int32
	getMemory func(free, total *uint64) int32
	// layout is the one that getProperties writes.
	layout hipLayout
}

// HIP lists the devices of AMD's HIP runtime, version 5 or later.
func HIP() (Listing, error) {
	lib, err := openLibrary(hipLibraryNames())
	if errors.As(err, new(AbsentError)) {
		return Listing{}, AbsentError("no HIP runtime (amdhip64) is installed" + wslHint())
	}
	if err != nil {
		return Listing{}, err
	}
	hip, err := bindHIP(lib)
	if err != nil {
		return Listing{}, err
	}

	listing := Listing{Source: filepath.Base(lib.name)}
	var count int32
	switch code := hip.getCount(&count); {
	case code == hipErrorNoDevice, code == 0 && count == 0:
		return listing, AbsentError(listing.Source + " finds no device" + wslHint())
	case code != 0:
		return listing, callError("hipGetDeviceCount", code)
	}
	if err := checkCount("hipGetDeviceCount", count); err != nil {
		return listing, err
	}
	if version, ok := hip.version(); ok {
		listing.Source += ", HIP " + version
	}
	for index := range count {
		d, err := hip.device(index)
		if err != nil {
			// Devices are identified by their index, so a list with a gap would mislead.
			return Listing{}, err
		}
		listing.Devices = append(listing.Devices, d)
	}
	return listing, nil
}

// hipLibraryNames lists where to look for the HIP runtime.
func hipLibraryNames() libraryNames {
	linuxFiles, windowsFiles := hipFileNames()

	// The directories that the user named come first, whichever version they hold.
	userDirs := append(filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")), sdkDirs("lib")...)
	linux := joinAll(userDirs, linuxFiles)
	for _, file := range linuxFiles {
		linux = append(linux, file, rocm.DefaultReleaseDir+"/lib/"+file)
	}
	// On Windows, programs load the display driver's copy, which a bare name finds.
	windows := slices.Concat(windowsFiles, joinAll(sdkDirs("bin"), windowsFiles))
	return libraryNames{"linux": linux, "windows": windows}
}

// oldestHIPMajor is the oldest version whose hipDeviceProp_t this package can decode.
const oldestHIPMajor = 5

// hipFileNames returns the name of the runtime's library for each major version of HIP, newest first.
func hipFileNames() (linux, windows []string) {
	const linuxName = "lib" + rocm.HIPKey + ".so"
	const unversionedDLL = rocm.HIPKey + ".dll"
	for major := rocm.Newest().HIP().Version().Major; major >= oldestHIPMajor; major-- {
		linux = append(linux, fmt.Sprintf("%s.%d", linuxName, major))
		if major == rocm.HIPMajor(unversionedDLL) {
			windows = append(windows, unversionedDLL)
		} else {
			windows = append(windows, fmt.Sprintf("%s_%d.dll", rocm.HIPKey, major))
		}
	}
	return append(linux, linuxName), windows
}

// sdkDirs returns a subdirectory of each installation that the environment names.
func sdkDirs(subdir string) []string {
	return []string{filepath.Join(os.Getenv("HIP_PATH"), subdir), filepath.Join(os.Getenv("ROCM_PATH"), subdir)}
}

// joinAll returns the path of each file in each absolute directory.
// A relative one would load code from the working directory.
func joinAll(dirs, files []string) []string {
	var paths []string
	for _, dir := range dirs {
		if !filepath.IsAbs(dir) {
			continue
		}
		for _, file := range files {
			paths = append(paths, filepath.Join(dir, file))
		}
	}
	return paths
}

func bindHIP(lib *library) (*hipAPI, error) {
	hip := &hipAPI{layout: hip5Layout}
	if lib.has(hip6Layout.function) {
		hip.layout = hip6Layout
	}
	lib.bind(&hip.getVersion, "hipRuntimeGetVersion")
	lib.bind(&hip.getCount, "hipGetDeviceCount")
	lib.bind(&hip.getProperties, hip.layout.function)
	lib.bind(&hip.getBusID, "hipDeviceGetPCIBusId")
	if lib.has("hipDeviceGetUuid") {
		lib.bind(&hip.getUUID, "hipDeviceGetUuid")
	}
	if lib.has("hipSetDevice") && lib.has("hipMemGetInfo") {
		lib.bind(&hip.setDevice, "hipSetDevice")
		lib.bind(&hip.getMemory, "hipMemGetInfo")
	}
	return hip, lib.err
}

// version returns the runtime's "major.minor".
func (hip *hipAPI) version() (string, bool) {
	const majorUnit, minorUnit = 10_000_000, 100_000
	var packed int32
	if hip.getVersion(&packed) != 0 || packed < majorUnit {
		return "", false
	}
	return formatVersion(packed/majorUnit, packed%majorUnit/minorUnit), true
}

func (hip *hipAPI) device(index int32) (Device, error) {
	properties := new(hipProperties)
	if code := hip.getProperties(properties, index); code != 0 {
		return Device{}, callError(hip.layout.function, code)
	}
	d, err := hip.layout.device(properties)
	if err != nil {
		return Device{}, err
	}
	busID := make([]byte, busIDSize)
	if hip.getBusID(busID, int32(len(busID)), index) == 0 {
		d.Address = pci.ParseAddress(cString(busID))
	}
	var uuid hipUUID
	if hip.getUUID != nil && hip.getUUID(&uuid, index) == 0 {
		d.UUID = uuid.rocmName()
	}
	var free, total uint64
	if hip.getMemory != nil && hip.setDevice(index) == 0 && hip.getMemory(&free, &total) == 0 && free <= total {
		d.FreeMemory = new(int64(free))
	}
	return d, nil
}

// hipUUID is HIP's type of that name. On Linux its bytes are hexadecimal digits.
type hipUUID [16]byte

// rocmName returns the UUID as ROCR_VISIBLE_DEVICES takes it. It returns "" for a GPU that has no
// UUID, and on Windows, where the bytes are not digits.
func (u *hipUUID) rocmName() string {
	digits := string(u[:])
	if _, err := hex.DecodeString(digits); err != nil {
		return ""
	}
	return "GPU-" + digits
}

// wslHint names the usual cause of an empty list under WSL. gfxkit does not set the environment
// variable itself, because the user's own programs would still run without it.
func wslHint() string {
	_, err := os.Stat(rocm.WSLDevice)
	if err != nil || os.Getenv(rocm.EnvDXGDetection) == "1" {
		return ""
	}
	return "; this is WSL, where it needs AMD's librocdxg and " + rocm.EnvDXGDetection + "=1"
}
