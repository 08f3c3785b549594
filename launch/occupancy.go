package launch

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/target"
)

// Resources is what a compiled kernel takes of the hardware, and the blocks that it allows.
type Resources struct {
	// WaveSize is 32 or 64. Zero stands for the processor's default.
	WaveSize int
	// CUMode is set if blocks keep to one compute unit where the processor pairs them.
	CUMode bool
	// VGPRs is the vector registers in use, AGPRs included.
	VGPRs int
	// ReservedVGPRs is what the kernel descriptor asks for, or 0 if that is not known.
	// Compilers pad it to enforce a maximum of waves.
	ReservedVGPRs int
	// SGPRs is the scalar registers in use, VCC and the other special ones included.
	SGPRs int
	// LDSBytes is the static local memory of one block.
	LDSBytes int
	// MaxBlock is the most work-items in a block. Zero stands for 1024.
	MaxBlock int
	// RequiredBlock is the only shape of block that is allowed, or zero.
	RequiredBlock [3]int
}

// Limiter names what keeps occupancy from being higher.
type Limiter string

// The limits. Where several give the same figure, the first of these is named.
const (
	Unlimited       Limiter = "none" // every wave slot is in use
	ByVGPRs         Limiter = "vgprs"
	BySGPRs         Limiter = "sgprs"
	ByLDS           Limiter = "lds"
	ByBlockSize     Limiter = "block_size"     // barriers, or slots that whole blocks cannot fill
	ByReservedVGPRs Limiter = "reserved_vgprs" // the descriptor's padding, as from amdgpu_waves_per_eu
)

// Savings are the cuts that together raise occupancy by one step. They are all zero
// if no cut would.
type Savings struct {
	VGPRs    int `json:"vgprs"`
	SGPRs    int `json:"sgprs"`
	LDSBytes int `json:"lds_bytes"`
}

// String returns words such as "8 fewer VGPRs", or "" for no cuts.
func (s Savings) String() string {
	var cuts []string
	add := func(n int, one, many string) {
		switch {
		case n == 1:
			cuts = append(cuts, "1 fewer "+one)
		case n > 1:
			cuts = append(cuts, strconv.Itoa(n)+" fewer "+many)
		}
	}
	add(s.VGPRs, "VGPR", "VGPRs")
	add(s.SGPRs, "SGPR", "SGPRs")
	add(s.LDSBytes, "byte of LDS", "bytes of LDS")
	return strings.Join(cuts, " and ")
}

// Occupancy is the compiler's figure for a kernel: the best case over its block sizes.
type Occupancy struct {
	WavesPerSIMD int
	LimitedBy    Limiter
	// ToGain would give at least one more wave, once the kernel is compiled again.
	ToGain Savings
}

// Occupancy returns the figure that LLVM 22 prints for the kernel. It fails for a
// processor or a wave size that the table lacks, and for counts that make no sense.
func (r Resources) Occupancy(p target.Processor) (Occupancy, error) {
	u, err := r.computeUnit(p)
	if err != nil {
		return Occupancy{}, err
	}
	r.VGPRs = r.vgprsInUse(&u)
	smallest, largest := r.blockRange()
	byVGPRs, bySGPRs := max(u.wavesByVGPRs(r.VGPRs), 1), u.wavesBySGPRs(r.SGPRs)
	byBlocks := u.wavesByBlocks(smallest, largest, r.LDSBytes)
	withoutLDS := u.wavesByBlocks(smallest, largest, 0)
	waves := min(byVGPRs, bySGPRs, byBlocks, max(u.wavesByVGPRs(r.ReservedVGPRs), 1))

	o := Occupancy{WavesPerSIMD: waves, LimitedBy: ByReservedVGPRs}
	switch {
	case waves == u.limits.WavesPerSIMD:
		o.LimitedBy = Unlimited
	case waves == byVGPRs:
		o.LimitedBy = ByVGPRs
	case waves == bySGPRs:
		o.LimitedBy = BySGPRs
	case waves == byBlocks && withoutLDS > waves:
		o.LimitedBy = ByLDS
	case waves == byBlocks:
		o.LimitedBy = ByBlockSize
	}
	if withoutLDS > waves && o.LimitedBy != ByReservedVGPRs {
		lds := r.LDSBytes
		for lds > 0 && u.wavesByBlocks(smallest, largest, lds) <= waves {
			lds = u.ldsPool / (u.ldsPool/lds + 1) // room for one more block
		}
		o.ToGain = Savings{max(r.VGPRs-u.vgprsFor(waves+1), 0), u.excessSGPRs(r.SGPRs, waves+1), r.LDSBytes - lds}
	}
	return o, nil
}

func (r Resources) computeUnit(p target.Processor) (computeUnit, error) {
	if min(r.VGPRs, r.ReservedVGPRs, r.SGPRs, r.LDSBytes, r.MaxBlock) < 0 ||
		max(r.VGPRs, r.ReservedVGPRs, r.SGPRs, r.LDSBytes, r.MaxBlock) > math.MaxInt32/2 {
		return computeUnit{}, errors.New("a count of registers, bytes or work-items is negative or far too large")
	}
	return newComputeUnit(p, r.WaveSize, r.CUMode)
}

// vgprsInUse sees through hand-written kernels, such as Tensile's, whose metadata leaves
// the AGPRs out. A compiler pads the descriptor only just enough to rule out one more
// wave, so a larger reservation is real use.
func (r Resources) vgprsInUse(u *computeUnit) int {
	padded := u.vgprsFor(u.wavesByVGPRs(r.ReservedVGPRs)+1) + 1
	if r.ReservedVGPRs > roundUp(max(r.VGPRs, padded), u.vgprs.Granule) {
		return r.ReservedVGPRs
	}
	return r.VGPRs
}

// requiredItems is the number of work-items in the required block, or 0.
func (r Resources) requiredItems() int {
	return r.RequiredBlock[0] * r.RequiredBlock[1] * r.RequiredBlock[2]
}

// blockRange guesses the smallest size, which a code object does not record.
func (r Resources) blockRange() (smallest, largest int) {
	largest = cmp.Or(r.MaxBlock, largestBlock)
	if r.requiredItems() == largest {
		return largest, largest
	}
	return 1, largest
}
