package compat

import (
	"fmt"

	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/internal/rocm"
)

func overrideRiskText(r *overrideRisk) string {
	reports := [...]string{
		rocm.WidelyWorks:  "It is unofficial, but widely reported to work.",
		rocm.MixedReports: "It is unofficial, and reported to work for some and to crash for others.",
		rocm.Unconfirmed:  "It is unofficial, and no report confirms that it works.",
	}[r.experience]
	switch {
	case r.missingInstructions != "":
		return fmt.Sprintf("Risky: %s has %s instructions that %s lacks, and a kernel that uses one crashes. %s",
			r.as, r.missingInstructions, r.gpu, reports)
	case r.fewerRegisters:
		const percent = 100
		has, assumed := r.gpu.Limits().VGPRs32.Total, r.as.Limits().VGPRs32.Total
		return fmt.Sprintf("Risky: %s has %d%% more vector registers than %s. %s %s",
			r.as, (assumed-has)*percent/has, r.gpu, kernelsText(r), reports)
	case r.experience == rocm.WidelyWorks:
		return "Both have the same instruction set. " + reports
	}
	return "Risky, although both have the same instruction set. " + reports
}

func kernelsText(r *overrideRisk) string {
	if r.kernels == 0 {
		return "A kernel that needs the extra registers cannot start."
	}
	counted := fmt.Sprintf("%s of %s", english.Number(r.tooLarge), english.Count(r.kernels, "kernel"))
	if r.someUnreadable {
		return fmt.Sprintf("At full work-group size, %s cannot start; others could not be read.", counted)
	}
	if r.tooLarge == 0 {
		return fmt.Sprintf("That stops %s here.", counted)
	}
	return fmt.Sprintf("At full work-group size, %s cannot start.", counted)
}

func genericCostTexts(c *genericCosts) []string {
	var texts []string
	add := func(format string, args ...any) { texts = append(texts, fmt.Sprintf(format, args...)) }
	for _, row := range c.extra {
		add("It lacks the extra %s instructions of %s.", row.Kind, english.List(row.Processors, 0))
	}
	for _, kind := range c.absent {
		add("It has no %s instructions.", kind)
	}
	if len(c.moreRegisters) > 0 {
		add("The compiler plans for fewer registers than there are on %s.", english.List(c.moreRegisters, 0))
	}
	if len(c.moreLDS) > 0 {
		const kib = 1024
		add("A kernel gets at most %d KiB of LDS, less than there is on %s.",
			c.generic.Limits().LDSBytes/kib, english.List(c.moreLDS, 0))
	}
	add("The kernel directories of %s cannot use a generic target, and must still be built for %s.",
		english.List(c.libraries, 0), english.List(c.served, 0))
	return texts
}
