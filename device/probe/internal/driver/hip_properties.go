package driver

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/gfxkit/gfxkit/target"
)

// hipProperties is a buffer for a hipDeviceProp_t, with room for later versions of it to grow.
// Its size also makes Go align it to at least 8 bytes.
type hipProperties [4096]byte

func (p *hipProperties) int32At(offset int) int32 {
	return int32(binary.NativeEndian.Uint32(p[offset:]))
}

func (p *hipProperties) sizeAt(offset int) int64 {
	return int64(binary.NativeEndian.Uint64(p[offset:]))
}

func (p *hipProperties) nameAt(offset int) string { return cString(p[offset:][:nameSize]) }

// hipLayout gives the offsets of the fields of hipDeviceProp_t, which HIP 6 rearranged.
// The device's name is at offset 0 in both layouts.
type hipLayout struct {
	// function is the one that writes this layout.
	function string

	totalGlobalMem, sharedMemPerBlock, warpSize, maxThreadsPerBlock, maxThreadsDim, clockRate int
	major, minor, multiProcessorCount, integrated, cooperativeLaunch, gcnArchName             int
}

// hip5Layout is also that of HIP 6 and 7, if they are called through the old function.
var hip5Layout = hipLayout{
	function:            "hipGetDeviceProperties",
	totalGlobalMem:      256,
	sharedMemPerBlock:   264,
	warpSize:            276,
	maxThreadsPerBlock:  280,
	maxThreadsDim:       284,
	clockRate:           308,
	major:               328,
	minor:               332,
	multiProcessorCount: 336,
	gcnArchName:         396,
	integrated:          652,
	cooperativeLaunch:   656,
}

var hip6Layout = hipLayout{
	function:            "hipGetDevicePropertiesR0600",
	totalGlobalMem:      288,
	sharedMemPerBlock:   296,
	warpSize:            308,
	maxThreadsPerBlock:  320,
	maxThreadsDim:       324,
	clockRate:           348,
	major:               360,
	minor:               364,
	multiProcessorCount: 388,
	integrated:          396,
	cooperativeLaunch:   688,
	gcnArchName:         1160,
}

// device decodes properties that have this layout.
func (l hipLayout) device(p *hipProperties) (Device, error) {
	arch := p.nameAt(l.gcnArchName)
	if !strings.HasPrefix(arch, "gfx") {
		return Device{}, fmt.Errorf("%s returned no gfx name: this HIP version is not supported",
			l.function)
	}
	const int32Size = 4
	var maxThreadDims [3]int
	for axis := range maxThreadDims {
		maxThreadDims[axis] = int(p.int32At(l.maxThreadsDim + axis*int32Size))
	}
	return Device{
		Name:               p.nameAt(0),
		Arch:               arch,
		VendorID:           target.VendorAMD,
		Integrated:         p.int32At(l.integrated) != 0,
		ComputeVersion:     formatVersion(p.int32At(l.major), p.int32At(l.minor)),
		MaxThreadsPerBlock: int(p.int32At(l.maxThreadsPerBlock)),
		MaxThreadDims:      maxThreadDims,
		WarpSize:           int(p.int32At(l.warpSize)),
		SharedMemory:       p.sizeAt(l.sharedMemPerBlock),
		ClockMHz:           int(p.int32At(l.clockRate) / kHzPerMHz),
		Multiprocessors:    int(p.int32At(l.multiProcessorCount)),
		Memory:             p.sizeAt(l.totalGlobalMem),
		CooperativeLaunch:  new(p.int32At(l.cooperativeLaunch) != 0),
	}, nil
}
