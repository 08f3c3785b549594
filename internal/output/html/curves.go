package html

import (
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/launch"
	"github.com/gfxkit/gfxkit/target"
)

// curve is a staircase: each step is its last x and its waves per SIMD. The curves are
// computed here so that the occupancy rule is written once.
type curve [][2]float64

type axis int

const (
	vgprAxis axis = iota
	ldsAxis
	blockAxis
)

// curveKey holds only what shapes a curve, so that most kernels share theirs.
type curveKey struct {
	axis      axis
	processor target.Processor
	resources launch.Resources
	// ceiling is what the resources that the key leaves out allow.
	ceiling int
}

// curvesOf returns the places of a kernel's curves against VGPRs, LDS and block size.
func (d *kernelData) curvesOf(row *kernels.Row) []int {
	p, r := row.Target.Processor, row.Resources
	if _, err := r.Occupancy(p); err != nil || !row.Compiled() {
		return nil
	}
	// Other registers or LDS mean another compilation, which pads the descriptor afresh.
	noVGPRs, noLDS, anyBlock := r, r, r
	noVGPRs.VGPRs, noVGPRs.ReservedVGPRs = 0, 0
	noLDS.LDSBytes = 0
	if row.Compiler.LimitedBy == launch.ByLDS {
		noLDS.ReservedVGPRs = 0
	}
	anyBlock.MaxBlock, anyBlock.RequiredBlock = 0, [3]int{}
	blocks := launch.Resources{WaveSize: r.WaveSize, CUMode: r.CUMode, MaxBlock: r.MaxBlock, RequiredBlock: r.RequiredBlock}
	keys := []curveKey{
		{vgprAxis, p, launch.Resources{WaveSize: r.WaveSize}, compilerWaves(p, noVGPRs)},
		{ldsAxis, p, blocks, compilerWaves(p, noLDS)},
		{blockAxis, p, anyBlock, 0},
	}
	found := make([]int, len(keys))
	for i, key := range keys {
		found[i] = placeOf(&d.curvePlaces, &d.Curves, key, func() curve { return key.trace(d.block.DynamicLDS) })
	}
	return found
}

func compilerWaves(p target.Processor, r launch.Resources) int {
	o, _ := r.Occupancy(p) // curvesOf has made sure that there is a figure
	return o.WavesPerSIMD
}

func (k curveKey) trace(dynamicLDS int) curve {
	const smallestWave = 32
	var c curve
	add := func(x int, waves float64) {
		if last := len(c) - 1; last >= 0 && c[last][1] == waves {
			c = c[:last]
		}
		c = append(c, [2]float64{float64(x), waves})
	}
	r, limits := k.resources, k.processor.Limits()
	if k.axis == blockAxis {
		for block := smallestWave; block <= target.MaxBlock; block += smallestWave {
			res, _ := r.Residency(k.processor, block, dynamicLDS)
			add(block, res.WavesPerSIMD)
		}
		return c
	}
	varied, end := &r.VGPRs, limits.VGPRs(r.WaveSize).PerWave
	if k.axis == ldsAxis {
		varied, end = &r.LDSBytes, limits.LDSBytes
	}
	wavesAt := func(x int) int {
		*varied = x
		return min(compilerWaves(k.processor, r), k.ceiling)
	}
	// The figure only falls as x grows, so halving finds every step.
	var cover func(from, to int)
	cover = func(from, to int) {
		if waves := wavesAt(to); waves == wavesAt(from) {
			add(to, float64(waves))
			return
		}
		cover(from, (from+to)/2)
		cover((from+to)/2+1, to)
	}
	cover(0, end)
	return c
}
