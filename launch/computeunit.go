package launch

import (
	"cmp"
	"fmt"
	"math"

	"github.com/gfxkit/gfxkit/target"
)

// computeUnit is the hardware that the waves of one work-group share: a compute unit, or a
// work-group processor in WGP mode. In its methods, "waves" are those on one SIMD.
type computeUnit struct {
	limits   target.Limits
	isaMajor int
	waveSize int
	vgprs    target.RegisterFile
	simds    int
	// barriers limits the resident work-groups: each that has several waves needs one.
	barriers int
	// ldsTotal is the bytes of LDS that the resident work-groups share.
	ldsTotal int
}

// newComputeUnit takes a wave size of 0 as the processor's default.
func newComputeUnit(p target.Processor, waveSize int, cuMode bool) (computeUnit, error) {
	limits := p.Limits()
	if limits.WavesPerSIMD == 0 {
		return computeUnit{}, fmt.Errorf("the occupancy rule of %s is not known", p)
	}
	waveSize = cmp.Or(waveSize, p.WaveSize())
	u := computeUnit{
		limits:   limits,
		isaMajor: p.ISA().Major,
		waveSize: waveSize,
		vgprs:    limits.VGPRs(waveSize),
		simds:    4,
		barriers: 16,
		ldsTotal: limits.LDSBytes,
	}
	switch {
	case u.vgprs.Total == 0:
		return computeUnit{}, fmt.Errorf("%s has no waves of %d work-items", p, waveSize)
	case p.Has(target.WGP) && cuMode: // one of the two compute units
		u.simds /= 2
		u.ldsTotal = limits.WGPLDSBytes / 2
		u.limits.LDSBytes = min(limits.LDSBytes, u.ldsTotal)
	case p.Has(target.WGP): // both
		u.barriers *= 2
		u.ldsTotal = limits.WGPLDSBytes
	}
	return u, nil
}

// waveSlots returns the number of waves that all the SIMDs hold together.
func (u *computeUnit) waveSlots() int { return u.limits.WavesPerSIMD * u.simds }

// wavesInBlock returns the number of waves in a work-group of this many work-items.
func (u *computeUnit) wavesInBlock(block int) int { return ceilDiv(block, u.waveSize) }

// wavesByVGPRs returns the occupancy that this many VGPRs allow, or 0 if not even one wave fits.
func (u *computeUnit) wavesByVGPRs(count int) int {
	return min(u.vgprs.Total/roundUp(max(count, 1), u.vgprs.Granule), u.limits.WavesPerSIMD)
}

// vgprShare returns the VGPRs that each of this many waves gets of the register file.
func (u *computeUnit) vgprShare(waves int) int {
	return roundDown(u.vgprs.Total/waves, u.vgprs.Granule)
}

// maxVGPRsFor returns the largest number of VGPRs that allows this occupancy.
func (u *computeUnit) maxVGPRsFor(waves int) int { return min(u.vgprShare(waves), u.vgprs.PerWave) }

// paddedVGPRsFor returns the count to which LLVM pads a kernel to keep it to this occupancy.
func (u *computeUnit) paddedVGPRsFor(waves int) int {
	waves = max(waves, u.wavesByVGPRs(u.vgprs.PerWave))
	if u.vgprShare(waves) == u.vgprShare(u.limits.WavesPerSIMD) {
		return 0
	}
	maxForMoreWaves := min(u.vgprShare(waves)-u.vgprs.Granule, u.vgprShare(waves+1))
	return min(maxForMoreWaves+1, u.vgprs.PerWave)
}

// excessVGPRs returns how many of count VGPRs a kernel must save to reach this occupancy.
func (u *computeUnit) excessVGPRs(count, waves int) int { return max(count-u.maxVGPRsFor(waves), 0) }

// wavesAtFirstSGPRStep is the occupancy that the first of sgprSteps allows.
const wavesAtFirstSGPRStep = 10

// sgprSteps lists the most SGPRs that allow 10 waves, then 9, and so on; above the last step
// there is one wave fewer. It is nil from gfx10 on, where every wave has its own SGPRs.
func (u *computeUnit) sgprSteps() []int {
	switch {
	case u.isaMajor < 8:
		return []int{48, 56, 64, 72, 80}
	case u.isaMajor < 10:
		return []int{80, 88, 100}
	}
	return nil
}

// wavesBySGPRs returns the occupancy that this many SGPRs allow.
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

// excessSGPRs returns how many of count SGPRs a kernel must save to reach this occupancy.
func (u *computeUnit) excessSGPRs(count, waves int) int {
	if u.wavesBySGPRs(count) >= waves {
		return 0
	}
	return count - u.sgprSteps()[wavesAtFirstSGPRStep-waves]
}

// blocksByLDS returns the number of resident work-groups that this much LDS for each allows.
func (u *computeUnit) blocksByLDS(bytes int) int {
	switch {
	case bytes == 0:
		return math.MaxInt
	case bytes > u.limits.LDSBytes:
		return 0
	}
	return u.ldsTotal / roundUp(bytes, u.limits.LDSGranule)
}

// excessLDS returns how many of its bytes of LDS a work-group must save for this many to be resident.
func (u *computeUnit) excessLDS(bytes, blocks int) int {
	available := min(roundDown(u.ldsTotal/blocks, u.limits.LDSGranule), u.limits.LDSBytes)
	return max(bytes-available, 0)
}

// blocksBySlots returns the number of resident work-groups that the wave slots and barriers allow.
func (u *computeUnit) blocksBySlots(block int) int {
	if waves := u.wavesInBlock(block); waves > 1 {
		return min(u.waveSlots()/waves, u.barriers)
	}
	return u.waveSlots()
}

// wavesByBlocks returns LLVM's limit on occupancy from LDS and work-group size: the best case,
// on the fullest SIMD, over the sizes from minBlock to maxBlock.
func (u *computeUnit) wavesByBlocks(minBlock, maxBlock, ldsBytes int) int {
	byLDS := u.ldsTotal / max(ldsBytes, 1) // unlike the hardware, LLVM does not round to the granule
	if byLDS == 0 {
		return 1
	}
	largeBlocks := min(byLDS, u.blocksBySlots(maxBlock))
	smallBlocks := min(byLDS, u.blocksBySlots(minBlock))
	totalWaves := largeBlocks * u.wavesInBlock(maxBlock)
	if totalWaves < smallBlocks*u.wavesInBlock(minBlock) {
		// Small work-groups do better. Let them grow as far as the wave slots allow.
		totalWaves = smallBlocks * min(u.waveSlots()/smallBlocks, u.wavesInBlock(maxBlock))
	}
	return min(max(ceilDiv(totalWaves, u.simds), 1), u.limits.WavesPerSIMD)
}

func ceilDiv(n, divisor int) int { return (n + divisor - 1) / divisor }

func roundUp(n, step int) int { return ceilDiv(n, step) * step }

func roundDown(n, step int) int { return n / step * step }
