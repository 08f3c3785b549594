package launch

import (
	"errors"
	"fmt"
	"math"

	"github.com/gfxkit/gfxkit/target"
)

// Residency is the occupancy of one launch. Unlike the compiler's figure it counts
// whole blocks, dynamic LDS, and the step in which the hardware hands out LDS.
type Residency struct {
	// Blocks is how many blocks a compute unit holds, or a pair of them in WGP mode.
	Blocks int
	// WavesPerSIMD is their waves, averaged over the SIMDs.
	WavesPerSIMD float64
	LimitedBy    Limiter
	// ToGain would make room for one more block.
	ToGain Savings
	// Refusal says why the launch cannot happen, and Blocks is then 0.
	Refusal string
}

// Residency returns the occupancy of a launch whose blocks have this many work-items
// and this much dynamic LDS. It fails as [Resources.Occupancy] does.
func (r Resources) Residency(p target.Processor, block, dynamicLDS int) (Residency, error) {
	u, err := r.computeUnit(p)
	switch {
	case err != nil:
		return Residency{}, err
	case block < 1:
		return Residency{}, errors.New("a block needs at least one work-item")
	case dynamicLDS < 0 || dynamicLDS > math.MaxInt32/2:
		return Residency{}, errors.New("the dynamic LDS is negative or far too large")
	}
	if refusal := r.refuseBlock(block); refusal != "" {
		return Residency{LimitedBy: ByBlockSize, Refusal: refusal}, nil
	}
	r.VGPRs = r.vgprsInUse(&u)
	waves, lds := u.wavesIn(block), r.LDSBytes+dynamicLDS
	blocksAt := func(wavesPerSIMD int) int { return wavesPerSIMD * u.simds / waves }
	bySlots, byLDS := u.blocksBySlots(block), u.blocksByLDS(lds)
	byVGPRs, bySGPRs := blocksAt(u.wavesByVGPRs(r.VGPRs)), blocksAt(u.wavesBySGPRs(r.SGPRs))
	blocks := min(bySlots, byLDS, byVGPRs, bySGPRs, blocksAt(u.wavesByVGPRs(r.ReservedVGPRs)))

	res := Residency{Blocks: blocks, WavesPerSIMD: float64(blocks*waves) / float64(u.simds)}
	switch blocks {
	case bySlots:
		res.LimitedBy = ByBlockSize
		if blocks*waves == u.slots() {
			res.LimitedBy = Unlimited
		}
		return res, nil
	case byVGPRs:
		res.LimitedBy = ByVGPRs
	case bySGPRs:
		res.LimitedBy = BySGPRs
	case byLDS:
		res.LimitedBy = ByLDS
	default:
		res.LimitedBy = ByReservedVGPRs
	}
	if needed := ceilDiv((blocks+1)*waves, u.simds); res.LimitedBy != ByReservedVGPRs {
		res.ToGain = Savings{max(r.VGPRs-u.vgprsFor(needed), 0), u.excessSGPRs(r.SGPRs, needed), max(lds-u.ldsFor(blocks+1), 0)}
	}
	switch {
	case byLDS == 0:
		res.Refusal = fmt.Sprintf("%d bytes of LDS are more than the %d that a block can have", lds, u.limits.LDSBytes)
	case blocks == 0:
		res.Refusal = fmt.Sprintf("the %d waves of one block need more registers than there are", waves)
	}
	return res, nil
}

func (r Resources) refuseBlock(block int) string {
	_, largest := r.blockRange()
	switch required := r.requiredItems(); {
	case block > largestBlock && largest >= largestBlock:
		return fmt.Sprintf("a block of %d is larger than the %d that any kernel allows", block, largestBlock)
	case block > largest:
		return fmt.Sprintf("a block of %d is larger than the %d that the kernel allows", block, largest)
	case required != 0 && block != required:
		return fmt.Sprintf("the kernel requires a block of %d, not %d", required, block)
	}
	return ""
}

func (u *computeUnit) blocksByLDS(bytes int) int {
	switch {
	case bytes == 0:
		return math.MaxInt
	case bytes > u.limits.LDSBytes:
		return 0
	}
	return u.ldsPool / roundUp(bytes, u.limits.LDSGranule)
}

// ldsFor is the most LDS that each of this many resident blocks can have.
func (u *computeUnit) ldsFor(blocks int) int {
	return min(u.ldsPool/blocks/u.limits.LDSGranule*u.limits.LDSGranule, u.limits.LDSBytes)
}

// Fits reports whether a kernel that was built for one processor has room on the actual
// one, as under HSA_OVERRIDE_GFX_VERSION. It has not if the largest block that could be
// launched on the first needs more registers or LDS than the second has; a smaller block
// may still run. Where either processor is not known, it reports true.
func (r Resources) Fits(built, actual target.Processor) bool {
	there, thereErr := r.computeUnit(built)
	here, hereErr := r.computeUnit(actual)
	return thereErr != nil || hereErr != nil || r.largestBlockOn(&here) >= r.largestBlockOn(&there)
}

func (r Resources) largestBlockOn(u *computeUnit) int {
	if u.blocksByLDS(r.LDSBytes) == 0 {
		return 0
	}
	_, largest := r.blockRange()
	if required := r.requiredItems(); required > 0 {
		largest = min(largest, required)
	}
	waves := min(u.wavesByVGPRs(max(r.VGPRs, r.ReservedVGPRs)), u.wavesBySGPRs(r.SGPRs))
	return min(waves*u.simds*u.waveSize, largest)
}
