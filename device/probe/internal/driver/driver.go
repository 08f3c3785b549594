// Package driver calls the C libraries of GPU drivers and reports what they say, as they
// say it. A fault in a library ends the process, so only the probes' child processes call it.
package driver

import (
	"bytes"
	"fmt"
)

// Device is one device as one driver lists it. A zero field is one that the driver lacks.
type Device struct {
	// Driver tells apart the drivers behind one API, each of which may list the same GPU.
	Driver string
	Name   string
	// Arch is AMD's target ID, from the drivers that give one.
	Arch string
	// UUID is in the form that ROCm's visibility variables take.
	UUID               string
	VendorID, DeviceID uint32
	Address            *Address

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
}

// Address is a place on the PCI bus.
type Address struct {
	Domain, Bus, Device, Function uint32
	// NoDomain is set by a driver that does not tell the domain.
	NoDomain bool
}

// ParseAddress reads an address such as "0000:03:00.0", and returns nil for other text.
func ParseAddress(text string) *Address {
	var a Address
	if _, err := fmt.Sscanf(text, "%x:%x:%x.%x", &a.Domain, &a.Bus, &a.Device, &a.Function); err != nil {
		return nil
	}
	return &a
}

// Listing is a backend's answer. It can come with an error, if only some devices failed.
type Listing struct {
	// Source names the library that answered.
	Source  string
	Devices []Device
}

// Absent is the error of a backend that is not installed, or has no device. It holds the cause.
type Absent string

func (a Absent) Error() string { return string(a) }

// maxDevices bounds every count that a driver returns, since a broken one can return anything.
const maxDevices = 4096

func checkCount[N int32 | uint32 | uint64](call string, count N) error {
	if count < 0 || count > maxDevices {
		return fmt.Errorf("%s gave a count of %d", call, count)
	}
	return nil
}

// failed describes a call that returned an error code.
func failed(call string, code int32) error { return fmt.Errorf("%s failed with error %d", call, code) }

// text returns the C string in buffer.
func text(buffer []byte) string {
	buffer, _, _ = bytes.Cut(buffer, []byte{0})
	return string(bytes.TrimSpace(buffer))
}

func version[N int32 | uint32](major, minor N) string { return fmt.Sprintf("%d.%d", major, minor) }

func dims[N int32 | uint32 | uint64](n [3]N) [3]int { return [3]int{int(n[0]), int(n[1]), int(n[2])} }
