package compat

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/english"
)

func overrideRiskText(r *overrideRisk) string {
	experience := rocm.OverrideExperience(r.gpu, r.as)
	reports := [...]string{
		rocm.WidelyWorks:       "It is unofficial, but widely reported to work.",
		rocm.SometimesReported: "It is unofficial, but a few report that it works.",
		rocm.MixedReports:      "It is unofficial, and reported to work for some and to crash for others.",
		rocm.Unconfirmed:       "It is unofficial, and no report confirms that it works.",
	}[experience]
	d := rocm.Compare(r.gpu, r.as)
	if harms := differenceTexts(r, &d); len(harms) > 0 {
		return "Risky: " + strings.Join(harms, " ") + " " + reports
	}
	likeness := "both have the same instruction set"
	if d.HasMore {
		likeness = fmt.Sprintf("%s has all the instructions of %s", r.gpu, r.as)
	}
	if experience == rocm.WidelyWorks {
		return english.Capitalize(likeness) + ". " + reports
	}
	return "Risky, although " + likeness + ". " + reports
}

// numberingTexts explains the number in the name of an override for one KFD node, which is not the GPU's elsewhere.
func numberingTexts(r *remedy, s *step) []string {
	if s.Kind != FixOverride || !s.override.perNode {
		return nil
	}
	visible := ""
	for i := range r.steps {
		visible = cmp.Or(r.steps[i].Env[rocm.EnvHIPVisible], visible)
	}
	const why = "HIP numbers the GPUs from 0, while an override ends in the KFD node, which counts CPUs too."
	names := slices.Collect(maps.Keys(s.Env))
	switch {
	case visible == "":
		return []string{"The variable ends in the GPU's KFD node, which counts CPUs too."}
	case len(names) == 1 && !strings.Contains(visible, ","):
		return []string{fmt.Sprintf("%s=%s and %s mean the same GPU: %s", rocm.EnvHIPVisible, visible, names[0], why)}
	}
	return []string{"The variables number the GPUs differently: " + why}
}

// differenceTexts returns a sentence for each difference that can do harm. Each starts with a processor's name.
func differenceTexts(r *overrideRisk, d *rocm.Differences) []string {
	const percent, kib = 100, 1024
	var texts []string
	add := func(format string, args ...any) { texts = append(texts, fmt.Sprintf(format, args...)) }
	if len(d.Lacks) > 0 {
		add("%s has %s instructions that %s lacks, and a kernel that uses one crashes.",
			r.as, english.List(d.Lacks, 0), r.gpu)
	}
	if d.OtherFP8 {
		add("%s has other FP8 formats than %s, so kernels that use FP8 give wrong results.", r.gpu, r.as)
	}
	if len(d.Hazards) > 0 {
		add("%s needs the compiler's workarounds for %s, which code for %s lacks, so results can be wrong.",
			r.gpu, english.List(d.Hazards, 0), r.as)
	}
	if d.OtherRounding {
		add("%s rounds mixed-precision multiply-adds differently from %s, so results can differ slightly.", r.gpu, r.as)
	}
	has, assumed := r.gpu.Limits(), r.as.Limits()
	if d.FewerRegisters {
		more := (assumed.VGPRs32.Total - has.VGPRs32.Total) * percent / has.VGPRs32.Total
		add("%s has %d%% more vector registers than %s. %s", r.as, more, r.gpu, kernelsText(r, "registers"))
	}
	if d.LessLDS {
		add("%s has %d KiB of LDS, and %s only %d. %s",
			r.as, assumed.LDSBytes/kib, r.gpu, has.LDSBytes/kib, kernelsText(r, "LDS"))
	}
	return texts
}

func kernelsText(r *overrideRisk, resource string) string {
	if r.kernels == 0 {
		return "A kernel that needs the extra " + resource + " cannot start."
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
