// Package driver calls the C libraries of GPU drivers, and returns their answers uninterpreted.
// There is one function for each API: [HIP], [CUDA], [OpenCL], [Vulkan], [OpenGL] and [Metal].
//
// Libraries are loaded with purego, so no C header is compiled in. The constants and structure
// layouts are written out here, and headers_test.go has clang compare them with the real headers.
//
// A crash in a library ends the process, so only the child processes of package probe call these functions.
package driver

import (
	"bytes"
	"fmt"

	"github.com/gfxkit/gfxkit/internal/format/pci"
)

// Device is one device as one driver lists it. A zero field is one that the driver does not report.
type Device struct {
	// Driver distinguishes the drivers behind one API, each of which may list the same GPU.
	Driver string
	Name   string
	// Arch is AMD's target ID, from the drivers that give one.
	Arch string
	// UUID is in the form that ROCR_VISIBLE_DEVICES accepts.
	UUID               string
	VendorID, DeviceID uint32
	Address            *pci.Address

	Software, Integrated bool

	ComputeVersion     string
	MaxThreadsPerBlock int
	MaxThreadDims      [3]int
	WarpSize           int
	SharedMemory       int64
	ClockMHz           int
	// Multiprocessors counts what the API counts: on RDNA, WGPs. ComputeUnits counts AMD's CUs.
	Multiprocessors, ComputeUnits int
	Memory, MaxAllocation         int64
	CooperativeLaunch             *bool
	// FreeMemory is the unused part of Memory.
	FreeMemory    *int64
	DriverVersion string
}

// Listing holds the devices of one API. It can come with an error, if only some devices failed.
type Listing struct {
	// Source names the library that answered.
	Source  string
	Devices []Device
}

// AbsentError is the error of a backend that is not installed, or has no device. It holds the cause.
type AbsentError string

func (e AbsentError) Error() string { return string(e) }

// The sizes of the buffers that HIP and CUDA write a device's name and PCI address to.
const (
	nameSize  = 256
	busIDSize = 64
)

const kHzPerMHz = 1000

// maxDevices bounds every count that a driver returns, since a broken one can return anything.
const maxDevices = 4096

// checkCount returns an error if the number of devices that call returned cannot be true.
func checkCount[N int32 | uint32 | uint64](call string, count N) error {
	if count < 0 || count > maxDevices {
		return fmt.Errorf("%s gave a count of %d", call, count)
	}
	return nil
}

// callError describes a call that returned an error code.
func callError(call string, code int32) error {
	return fmt.Errorf("%s failed with error %d", call, code)
}

// cString returns the NUL-terminated string in buffer, without surrounding white space.
func cString(buffer []byte) string {
	buffer, _, _ = bytes.Cut(buffer, []byte{0})
	return string(bytes.TrimSpace(buffer))
}

func formatVersion[N int32 | uint32](major, minor N) string {
	return fmt.Sprintf("%d.%d", major, minor)
}

// dims converts an extent in x, y and z.
func dims[N int32 | uint32 | uint64](n [3]N) [3]int { return [3]int{int(n[0]), int(n[1]), int(n[2])} }
