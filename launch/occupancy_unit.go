package launch

import (
	"cmp"
	"fmt"

	"github.com/gfxkit/gfxkit/target"
)

// largestBlock is the most work-items that a block has on any processor.
const largestBlock = target.MaxBlock

// computeUnit is the hardware that the waves of one block must share: a compute unit,
// or a pair of them in WGP mode.
type computeUnit struct {
	limits   target.Limits
	major    int // of the ISA version
	waveSize int
	vgprs    target.RegisterFile
	simds    int
	barriers int // each resident block of several waves takes one
	ldsPool  int
}

// newComputeUnit takes a wave size of 0 as the processor's default.
func newComputeUnit(p target.Processor, waveSize int, cuMode bool) (computeUnit, error) {
	limits := p.Limits()
	if limits.WavesPerSIMD == 0 {
		return computeUnit{}, fmt.Errorf("the occupancy rule of %s is not known", p)
	}
	waveSize = cmp.Or(waveSize, p.WaveSize())
	u := computeUnit{limits, p.ISA().Major, waveSize, limits.VGPRs(waveSize), 4, 16, limits.LDSBytes}
	switch {
	case u.vgprs.Total == 0:
		return computeUnit{}, fmt.Errorf("%s has no waves of %d work-items", p, waveSize)
	case p.Has(target.WGP) && cuMode:
		u.simds = 2
	case p.Has(target.WGP):
		u.barriers, u.ldsPool = 2*u.barriers, 2*u.ldsPool
	}
	return u, nil
}

// slots is the number of waves that all the SIMDs hold together.
func (u *computeUnit) slots() int { return u.limits.WavesPerSIMD * u.simds }

// wavesIn is the number of waves in a block.
func (u *computeUnit) wavesIn(block int) int { return ceilDiv(block, u.waveSize) }

// wavesByVGPRs is the occupancy that this many VGPRs allow, or 0 if one wave is too much.
func (u *computeUnit) wavesByVGPRs(count int) int {
	return min(u.vgprs.Total/roundUp(max(count, 1), u.vgprs.Granule), u.limits.WavesPerSIMD)
}

// vgprsFor is the most VGPRs that allow this occupancy.
func (u *computeUnit) vgprsFor(waves int) int {
	return min(u.vgprs.Total/waves/u.vgprs.Granule*u.vgprs.Granule, u.vgprs.PerWave)
}

// sgprSteps lists the most SGPRs for 10 waves, then for 9, and so on; above the last
// step there is one wave fewer. From gfx10 on every wave has its own SGPRs.
func (u *computeUnit) sgprSteps() []int {
	switch {
	case u.major < 8:
		return []int{48, 56, 64, 72, 80}
	case u.major < 10:
		return []int{80, 88, 100}
	}
	return nil
}

const wavesAtFirstSGPRStep = 10

// wavesBySGPRs is the occupancy that this many SGPRs allow.
func (u *computeUnit) wavesBySGPRs(count int) int {
	steps := u.sgprSteps()
	if steps == nil {
		return u.limits.WavesPerSIMD
	}
	waves := wavesAtFirstSGPRStep
	for _, step := range steps {
		if count > step {
			waves--
		}
	}
	return min(waves, u.limits.WavesPerSIMD)
}

// excessSGPRs is how many of count SGPRs stand in the way of this occupancy.
func (u *computeUnit) excessSGPRs(count, waves int) int {
	if u.wavesBySGPRs(count) >= waves {
		return 0
	}
	return count - u.sgprSteps()[wavesAtFirstSGPRStep-waves]
}

// blocksBySlots is the number of resident blocks that the wave slots and barriers allow.
func (u *computeUnit) blocksBySlots(block int) int {
	if waves := u.wavesIn(block); waves > 1 {
		return min(u.slots()/waves, u.barriers)
	}
	return u.slots()
}

// wavesByBlocks is LLVM's limit from LDS and block size: the best case, on the fullest
// SIMD, over the sizes from smallest to largest.
func (u *computeUnit) wavesByBlocks(smallest, largest, ldsBytes int) int {
	fit := u.ldsPool / max(ldsBytes, 1)
	if fit == 0 {
		return 1
	}
	waves := u.wavesIn(largest) * min(fit, u.blocksBySlots(largest))
	if small := min(fit, u.blocksBySlots(smallest)); waves < u.wavesIn(smallest)*small {
		waves = small * min(u.slots()/small, u.wavesIn(largest))
	}
	return min(max(ceilDiv(waves, u.simds), 1), u.limits.WavesPerSIMD)
}

func ceilDiv(n, by int) int { return (n + by - 1) / by }

func roundUp(n, step int) int { return ceilDiv(n, step) * step }
