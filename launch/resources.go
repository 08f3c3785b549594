package launch

import (
	"cmp"
	"errors"
	"math"

	"github.com/gfxkit/gfxkit/target"
)

// Resources is the registers and memory that a compiled kernel uses, and the work-group
// sizes that it allows.
type Resources struct {
	// WaveSize is 32 or 64. Zero means the processor's default.
	WaveSize int
	// CUMode is set if each work-group stays on one compute unit of a work-group processor.
	CUMode bool
	// VGPRs is the number of vector registers in use, AGPRs included.
	VGPRs int
	// ReservedVGPRs is the number that the kernel descriptor asks the hardware for, or 0 if
	// that is not known. Compilers pad it to enforce a maximum of waves.
	ReservedVGPRs int
	// SGPRs is the number of scalar registers in use, VCC and the other special ones included.
	SGPRs int
	// LDSBytes is the static LDS of one work-group.
	LDSBytes int
	// MaxBlock is the largest number of work-items in a work-group. Zero means 1024.
	MaxBlock int
	// RequiredBlock is the only work-group size that is allowed, in three dimensions, or zero.
	RequiredBlock [3]int
}

// maxCount bounds every count, so that the sum of two fits in a 32-bit int.
const maxCount = math.MaxInt32 / 2

// Fits reports whether a kernel that was built for one processor has enough registers and LDS on
// the actual one, as matters under HSA_OVERRIDE_GFX_VERSION. It is false if the largest work-group
// that can be launched on the first does not fit on the second; a smaller one may still run.
// If either processor is not known, it is true.
func (r Resources) Fits(built, actual target.Processor) bool {
	builtUnit, err := r.computeUnit(built)
	if err != nil {
		return true
	}
	actualUnit, err := r.computeUnit(actual)
	if err != nil {
		return true
	}
	return r.maxBlockOn(&actualUnit) >= r.maxBlockOn(&builtUnit)
}

// maxBlockOn returns the largest work-group that can be launched, or 0 if none can.
func (r Resources) maxBlockOn(u *computeUnit) int {
	if u.blocksByLDS(r.LDSBytes) == 0 {
		return 0
	}
	_, maxBlock := r.blockRange()
	if required := r.requiredItems(); required > 0 {
		maxBlock = min(maxBlock, required)
	}
	waves := min(u.wavesByVGPRs(max(r.VGPRs, r.ReservedVGPRs)), u.wavesBySGPRs(r.SGPRs))
	return min(waves*u.simds*u.waveSize, maxBlock)
}

// computeUnit validates r, and returns the hardware that the kernel runs on.
func (r Resources) computeUnit(p target.Processor) (computeUnit, error) {
	lowest := min(r.VGPRs, r.ReservedVGPRs, r.SGPRs, r.LDSBytes, r.MaxBlock)
	highest := max(r.VGPRs, r.ReservedVGPRs, r.SGPRs, r.LDSBytes, r.MaxBlock)
	if lowest < 0 || highest > maxCount {
		return computeUnit{}, errors.New("a count of registers, bytes or work-items is negative or far too large")
	}
	return newComputeUnit(p, r.WaveSize, r.CUMode)
}

// vgprsInUse corrects r.VGPRs for hand-written kernels, such as Tensile's, whose metadata leaves
// the AGPRs out. A compiler pads the descriptor only just enough to rule out one more
// wave, so a larger reservation is real use.
func (r Resources) vgprsInUse(u *computeUnit) int {
	padded := u.maxVGPRsFor(u.wavesByVGPRs(r.ReservedVGPRs)+1) + 1
	if r.ReservedVGPRs > roundUp(max(r.VGPRs, padded), u.vgprs.Granule) {
		return r.ReservedVGPRs
	}
	return r.VGPRs
}

// requiredItems returns the number of work-items in the required work-group size, or 0.
func (r Resources) requiredItems() int {
	return r.RequiredBlock[0] * r.RequiredBlock[1] * r.RequiredBlock[2]
}

// blockRange returns the range of work-group sizes. The minimum is a guess, as a code object
// does not record it.
func (r Resources) blockRange() (minBlock, maxBlock int) {
	maxBlock = cmp.Or(r.MaxBlock, target.MaxBlock)
	if r.requiredItems() == maxBlock {
		return maxBlock, maxBlock
	}
	return 1, maxBlock
}
