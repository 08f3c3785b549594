package launch

import (
	"errors"
	"fmt"

	"github.com/gfxkit/gfxkit/target"
)

// Residency is the occupancy of one launch. Unlike the compiler's figure, [Occupancy], it counts
// whole work-groups, dynamic LDS, and the granularity with which the hardware allocates LDS.
type Residency struct {
	// Blocks is the number of work-groups that a compute unit holds at once, or a
	// work-group processor in WGP mode.
	Blocks int
	// WavesPerSIMD is the number of their waves, averaged over the SIMDs.
	WavesPerSIMD float64
	LimitedBy    Limiter
	// ToGain is what the kernel must save to make room for one more work-group.
	ToGain Savings
	// Refusal says why the launch would fail, and Blocks is then 0. Otherwise it is "".
	Refusal string
}

// Residency returns the occupancy of a launch whose work-groups have block work-items
// and dynamicLDS bytes of dynamic LDS. It fails as [Resources.Occupancy] does.
func (r Resources) Residency(p target.Processor, block, dynamicLDS int) (Residency, error) {
	u, err := r.computeUnit(p)
	switch {
	case err != nil:
		return Residency{}, err
	case block < 1:
		return Residency{}, errors.New("a block needs at least one work-item")
	case dynamicLDS < 0 || dynamicLDS > maxCount:
		return Residency{}, errors.New("the dynamic LDS is negative or far too large")
	}
	if refusal := r.blockSizeRefusal(block); refusal != "" {
		return Residency{LimitedBy: ByBlockSize, Refusal: refusal}, nil
	}

	vgprs := r.vgprsInUse(&u)
	lds := r.LDSBytes + dynamicLDS
	wavesPerBlock := u.wavesInBlock(block)
	blocksAt := func(wavesPerSIMD int) int { return wavesPerSIMD * u.simds / wavesPerBlock }
	bySlots := u.blocksBySlots(block)
	byLDS := u.blocksByLDS(lds)
	byVGPRs := blocksAt(u.wavesByVGPRs(vgprs))
	byReservedVGPRs := blocksAt(u.wavesByVGPRs(r.ReservedVGPRs))
	bySGPRs := blocksAt(u.wavesBySGPRs(r.SGPRs))
	blocks := min(bySlots, byLDS, byVGPRs, byReservedVGPRs, bySGPRs)

	res := Residency{Blocks: blocks, WavesPerSIMD: float64(blocks*wavesPerBlock) / float64(u.simds)}
	switch blocks {
	case bySlots:
		res.LimitedBy = ByBlockSize
		if blocks*wavesPerBlock == u.waveSlots() {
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
	if res.LimitedBy != ByReservedVGPRs {
		wavesNeeded := ceilDiv((blocks+1)*wavesPerBlock, u.simds)
		res.ToGain = Savings{
			VGPRs:    u.excessVGPRs(vgprs, wavesNeeded),
			SGPRs:    u.excessSGPRs(r.SGPRs, wavesNeeded),
			LDSBytes: u.excessLDS(lds, blocks+1),
		}
	}
	switch {
	case byLDS == 0:
		res.Refusal = fmt.Sprintf("%d bytes of LDS are more than the %d that a block can have", lds, u.limits.LDSBytes)
	case blocks == 0:
		res.Refusal = fmt.Sprintf("the %d waves of one block need more registers than are available", wavesPerBlock)
	}
	return res, nil
}

// blockSizeRefusal says why the kernel does not allow this work-group size, or returns "".
func (r Resources) blockSizeRefusal(block int) string {
	_, maxBlock := r.blockRange()
	required := r.requiredItems()
	switch {
	case block > target.MaxBlock && maxBlock >= target.MaxBlock:
		return fmt.Sprintf("a block of %d is larger than the %d that any kernel allows", block, target.MaxBlock)
	case block > maxBlock:
		return fmt.Sprintf("a block of %d is larger than the %d that the kernel allows", block, maxBlock)
	case required != 0 && block != required:
		return fmt.Sprintf("the kernel requires a block of %d, not %d", required, block)
	}
	return ""
}
