package kernels

import (
	"fmt"
	"strings"

	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/target"
)

// Short returns the most important advice as a phrase for a table's cell, or "" if there is none.
func (a Advice) Short() string {
	if phrase := a.ShortSpill(); phrase != "" {
		return phrase
	}
	if gain := a.Gain.String(); gain != "" {
		return "+1 wave with " + gain
	}
	return ""
}

// ShortSpill is [Advice.Short] for the spills alone.
func (a Advice) ShortSpill() string {
	s, registers := a.Spills.Main(), "VGPRs"
	if s == nil {
		return ""
	}
	if s == a.Spills.SGPRs {
		registers = "SGPRs"
	}
	switch s.Cause {
	case BlockBound:
		return fmt.Sprintf("VGPR cap %d -> %d with __launch_bounds__(%d)", s.Cap, s.Lift.Cap, s.Lift.Block)
	case RequiredBlock:
		return fmt.Sprintf("VGPR cap %d -> %d with a required size of %d", s.Cap, s.Lift.Cap, s.Lift.Block)
	case BelowCap:
		return fmt.Sprintf("%s held below their cap of %d", registers, s.Cap)
	case HardwareLimit:
		return registers + " at the hardware's limit"
	}
	return "cause of spills not known"
}

// String returns all the advice as a paragraph, or "" if there is none.
func (a Advice) String() string {
	sentences := a.SpillSentences()
	if gain := a.Gain.String(); gain != "" {
		sentences = append(sentences, gain+" would gain a wave.")
	}
	return strings.Join(sentences, " ")
}

// SpillSentences returns the cause of the spills, what to do, and what that costs.
func (a Advice) SpillSentences() []string {
	var sentences []string
	if s := a.Spills.VGPRs; s != nil {
		sentences = a.vgprSentences(s)
		if s.InAGPRs {
			sentences = append(sentences, "The spills go to AGPRs and not to memory, which costs little.")
		}
	}
	if s := a.Spills.SGPRs; s != nil {
		sentences = append(sentences, a.sgprSentences(s)...)
	}
	return sentences
}

func (a Advice) vgprSentences(s *Spill) []string {
	r := a.row
	switch s.Cause {
	case BlockBound, RequiredBlock:
		return a.liftSentences(s)
	case BelowCap:
		minimum := "a minimum of waves"
		if s.MinWaves > 0 {
			minimum = fmt.Sprintf("a minimum of about %d waves", s.MinWaves)
		}
		return []string{
			fmt.Sprintf("It spills with only %d of the %s that blocks of %d allow, so that size is not the cause.",
				r.VGPRs, a.vgprCap(s.Cap), r.blockBound()),
			"Lower or remove " + minimum + " in amdgpu_waves_per_eu or __launch_bounds__'s second argument.",
			"If it has none, look for amdgpu_num_vgpr, a build with -O0, or a compiler too old for the GPU.",
		}
	case HardwareLimit:
		return []string{
			fmt.Sprintf("It needs more than the %s that a wave can have on %s, so no launch bound helps.",
				a.hardwareCap(s), r.Target.Processor),
			"Keep fewer values live at once: unroll less, use smaller tiles, or split the kernel.",
		}
	}
	return []string{
		fmt.Sprintf("It has more than the %s that LLVM gives blocks of %d, so the cause of its spills is not known.",
			a.vgprCap(s.Cap), r.blockBound()),
	}
}

func (a Advice) liftSentences(s *Spill) []string {
	r := a.row
	cause := fmt.Sprintf("Its bound of %d threads a block", r.blockBound())
	cure := fmt.Sprintf("__launch_bounds__(%d)", s.Lift.Block)
	switch {
	case s.Cause == RequiredBlock:
		cause = "Its required block of " + r.RequiredShape()
		cure = fmt.Sprintf("A reqd_work_group_size of %d work-items in all", s.Lift.Block)
	case r.blockBound() == target.MaxBlock:
		cause += ", which is HIP's default,"
	}
	cost := fmt.Sprintf("A block of more than %d then fails to launch", s.Lift.Block)
	if waves := r.Compiler.WavesPerSIMD; s.Lift.WavesPerSIMD < waves {
		cost += fmt.Sprintf(", and occupancy can fall from %s per SIMD to %d",
			english.Count(waves, "wave"), s.Lift.WavesPerSIMD)
	}
	lift := fmt.Sprintf("%s lifts the cap to %d", cure, s.Lift.Cap)
	if s.Lift.Cap > maxRegistersOfOneKind && r.sharesFileWithAGPRs() {
		lift += " (half of them AGPRs)"
	}
	if s.Lift.Cap == r.maxVGPRs() {
		lift += ", the most that a wave can have"
	}
	sentences := []string{fmt.Sprintf("%s caps it at %s.", cause, a.vgprCap(s.Cap)), lift + ".", cost + "."}
	if added := s.Lift.Cap - s.Cap; r.VGPRSpills > added+a.separateAGPRs(added) {
		sentences = append(sentences, "It spills more than that adds, so some spills may remain.")
	}
	if next := s.SmallerLift; next.Block > 0 {
		sentences = append(sentences,
			fmt.Sprintf("If it needs larger blocks, a size of %d gives it %d.", next.Block, next.Cap))
	}
	if s.WGPCap > 0 {
		sentences = append(sentences,
			fmt.Sprintf("Or build without -mcumode, which lifts the cap to %d for the same blocks.", s.WGPCap))
	}
	return sentences
}

// separateAGPRs returns the AGPRs that come on top of a cap, as on gfx908.
func (a Advice) separateAGPRs(limit int) int {
	if a.row.Target.Processor.Has(target.AGPRs) && !a.row.sharesFileWithAGPRs() {
		return limit
	}
	return 0
}

// vgprCap words a cap on vector registers, with the part that AGPRs have in it.
func (a Advice) vgprCap(limit int) string {
	switch r := a.row; {
	case a.separateAGPRs(limit) > 0:
		return fmt.Sprintf("%d VGPRs and %[1]d AGPRs", limit)
	case r.AGPRs > 0 && r.sharesFileWithAGPRs():
		return fmt.Sprintf("%d VGPRs (up to half of them AGPRs)", limit)
	}
	return fmt.Sprintf("%d VGPRs", limit)
}

// hardwareCap words the hardware's limit, which holds for VGPRs and for AGPRs apart.
func (a Advice) hardwareCap(s *Spill) string {
	switch {
	case s.InAGPRs:
		return fmt.Sprintf("%d VGPRs", maxRegistersOfOneKind)
	case a.row.Target.Processor.Has(target.AGPRs):
		return fmt.Sprintf("%d VGPRs and %[1]d AGPRs", maxRegistersOfOneKind)
	}
	return fmt.Sprintf("%d VGPRs", s.Cap)
}

func (a Advice) sgprSentences(s *Spill) []string {
	if s.Cause == BelowCap {
		return []string{
			fmt.Sprintf("It spills SGPRs with only %d of the %d that a wave can have.", a.row.SGPRs, s.Cap),
			"Look for a high minimum of waves, amdgpu_num_sgpr, or a build with -O0.",
		}
	}
	return []string{
		"It needs more SGPRs than a wave can have, which no launch bound changes.",
		"SGPRs mostly spill to VGPRs, which costs little; fewer arguments, pointers and nested branches need fewer.",
	}
}
