package kernels

import "github.com/gfxkit/gfxkit/launch"

// Advice is what a kernel's author can do about its spills and its occupancy.
// [Advice.Short] and [Advice.String] word it.
type Advice struct {
	Spills SpillAdvice
	// Gain is what to save for one more wave. It is zero if that asks for registers that the kernel spills.
	Gain launch.Savings

	row *Row
}

// SpillAdvice explains a kernel's spills. A field is nil if none of those registers are spilled,
// or if the processor is not known.
type SpillAdvice struct {
	VGPRs *Spill `json:"vgprs,omitzero"`
	SGPRs *Spill `json:"sgprs,omitzero"`
}

// Main returns the spill that costs most, or nil.
func (s SpillAdvice) Main() *Spill {
	if s.VGPRs != nil {
		return s.VGPRs
	}
	return s.SGPRs
}

// Advice returns the advice for the kernel. It depends only on the target and on what a [Record] saves.
func (r *Row) Advice() Advice {
	a := Advice{Gain: r.Achievable(r.Compiler.ToGain), row: r}
	if r.VGPRSpills <= 0 && r.SGPRSpills <= 0 || !r.IsMachineCode() {
		return a
	}
	if _, err := r.Occupancy(r.Target.Processor); err != nil {
		return a
	}
	if r.VGPRSpills > 0 {
		a.Spills.VGPRs = r.vgprSpill()
	}
	if r.SGPRSpills > 0 {
		a.Spills.SGPRs = r.sgprSpill()
	}
	return a
}

// Achievable returns the savings, or zero if they include registers of a kind that the kernel spills:
// it would first have to save all that it spills, and fewer registers only make it spill more.
func (r *Row) Achievable(s launch.Savings) launch.Savings {
	savesSpilledVGPRs := s.VGPRs > 0 && r.VGPRSpills > 0
	savesSpilledSGPRs := s.SGPRs > 0 && r.SGPRSpills > 0
	if savesSpilledVGPRs || savesSpilledSGPRs {
		return launch.Savings{}
	}
	return s
}
