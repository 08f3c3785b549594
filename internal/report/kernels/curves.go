package kernels

import (
	"github.com/gfxkit/gfxkit/launch"
	"github.com/gfxkit/gfxkit/target"
)

// Curve is occupancy as a step function of one resource. Each step is its last x and its waves per SIMD.
type Curve [][2]float64

// extend continues the curve up to x.
func (c Curve) extend(x int, waves float64) Curve {
	if last := len(c) - 1; last >= 0 && c[last][1] == waves {
		c = c[:last]
	}
	return append(c, [2]float64{float64(x), waves})
}

// axis is the resource that varies along a curve.
type axis int

const (
	vgprAxis axis = iota
	ldsAxis
	blockAxis
)

// CurveSpec holds only what shapes a curve. It is comparable, so that most kernels can share their curves.
type CurveSpec struct {
	axis      axis
	processor target.Processor
	resources launch.Resources
	// ceiling is the occupancy that the resources which are left out allow.
	ceiling int
}

// CurveSpecs describes a kernel's curves against VGPRs, LDS and block size, in that order.
// It returns nil if the kernel's occupancy is not known.
func (r *Row) CurveSpecs() []CurveSpec {
	p, used := r.Target.Processor, r.Resources
	if _, err := used.Occupancy(p); err != nil || !r.IsMachineCode() {
		return nil
	}
	// Other registers or LDS mean another compilation, which pads the descriptor afresh.
	noVGPRs := used
	noVGPRs.VGPRs = 0
	noVGPRs.ReservedVGPRs = 0
	noLDS := used
	noLDS.LDSBytes = 0
	if r.Compiler.LimitedBy == launch.ByLDS {
		noLDS.ReservedVGPRs = 0
	}
	anyBlock := used
	anyBlock.MaxBlock = 0
	anyBlock.RequiredBlock = [3]int{}

	onlyWave := launch.Resources{WaveSize: used.WaveSize}
	onlyBlock := launch.Resources{
		WaveSize: used.WaveSize, CUMode: used.CUMode, MaxBlock: used.MaxBlock, RequiredBlock: used.RequiredBlock,
	}
	return []CurveSpec{
		{axis: vgprAxis, processor: p, resources: onlyWave, ceiling: compilerWaves(p, noVGPRs)},
		{axis: ldsAxis, processor: p, resources: onlyBlock, ceiling: compilerWaves(p, noLDS)},
		{axis: blockAxis, processor: p, resources: anyBlock},
	}
}

func compilerWaves(p target.Processor, r launch.Resources) int {
	occupancy, _ := r.Occupancy(p) // CurveSpecs has made sure that it is known
	return occupancy.WavesPerSIMD
}

// Compute returns the curve. Only that against block size, which is of a launch, depends on dynamicLDS.
func (s CurveSpec) Compute(dynamicLDS int) Curve {
	limits := s.processor.Limits()
	switch s.axis {
	case vgprAxis:
		maxVGPRs := limits.VGPRs(s.resources.WaveSize).PerWave
		return s.compilerCurve(maxVGPRs, func(r *launch.Resources, x int) { r.VGPRs = x })
	case ldsAxis:
		return s.compilerCurve(limits.LDSBytes, func(r *launch.Resources, x int) { r.LDSBytes = x })
	}
	const smallestWave = 32
	var c Curve
	for block := smallestWave; block <= target.MaxBlock; block += smallestWave {
		residency, _ := s.resources.Residency(s.processor, block, dynamicLDS)
		c = c.extend(block, residency.WavesPerSIMD)
	}
	return c
}

// compilerCurve returns the compiler's occupancy as set varies one resource from 0 to end.
func (s CurveSpec) compilerCurve(end int, set func(r *launch.Resources, x int)) Curve {
	wavesAt := func(x int) int {
		set(&s.resources, x)
		return min(compilerWaves(s.processor, s.resources), s.ceiling)
	}
	// Occupancy only falls as x grows, so bisection finds every step.
	var c Curve
	var bisect func(from, to int)
	bisect = func(from, to int) {
		if waves := wavesAt(to); waves == wavesAt(from) {
			c = c.extend(to, float64(waves))
			return
		}
		middle := (from + to) / 2
		bisect(from, middle)
		bisect(middle+1, to)
	}
	bisect(0, end)
	return c
}
