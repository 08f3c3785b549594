package compat

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// experience is what users have reported of an override, from the best to the worst.
type experience uint8

const (
	widelyWorks experience = iota
	mixedReports
	unconfirmed
)

// overrideReports sums up threads in the public trackers of ROCm, PyTorch, Ollama and
// llama.cpp; the grades are model-labelled. A pair that is not here is unconfirmed.
var overrideReports = []struct {
	gpu, as    target.Processor
	experience experience
}{
	{"gfx90c", "gfx900", mixedReports},
	{"gfx1031", "gfx1030", widelyWorks},
	{"gfx1032", "gfx1030", widelyWorks},
	{"gfx1033", "gfx1030", mixedReports},
	{"gfx1035", "gfx1030", mixedReports},
	{"gfx1036", "gfx1030", mixedReports},
	{"gfx1101", "gfx1100", widelyWorks},
	{"gfx1102", "gfx1100", mixedReports},
	{"gfx1103", "gfx1100", mixedReports},
	{"gfx1150", "gfx1100", mixedReports},
	{"gfx1150", "gfx1151", mixedReports},
	{"gfx1151", "gfx1100", widelyWorks},
	{"gfx1152", "gfx1150", widelyWorks},
}

// extraInstructions lists what some members of a family have beyond the rest, after LLVM's feature lists.
var extraInstructions = []struct {
	kind       string
	processors []target.Processor
}{
	{"dot-product", []target.Processor{"gfx906", "gfx1011", "gfx1012"}},
	{"ray-tracing", []target.Processor{"gfx1013"}},
	{"scalar floating-point", []target.Processor{"gfx1150", "gfx1151", "gfx1152", "gfx1153"}},
	{"matrix", []target.Processor{"gfx950"}},
}

// sameFamily reports whether two processors are members of one generic target.
func sameFamily(a, b target.Processor) bool { return a.Generic() != "" && a.Generic() == b.Generic() }

func experienceOf(gpu, as target.Processor) experience {
	for _, row := range overrideReports {
		if row.gpu == gpu && row.as == as {
			return row.experience
		}
	}
	return unconfirmed
}

// lackedInstructions returns the kind of instruction that code for as may use and gpu lacks.
func lackedInstructions(gpu, as target.Processor) string {
	for _, row := range extraInstructions {
		if slices.Contains(row.processors, as) && !slices.Contains(row.processors, gpu) {
			return row.kind
		}
	}
	return ""
}

func hasMoreRegisters(as, gpu target.Processor) bool {
	return as.Limits().VGPRs32.Total > gpu.Limits().VGPRs32.Total
}

// overrideChoices returns the relatives of a GPU that every required part names, the safest first.
func (s scenario) overrideChoices(gpu target.Processor) []target.Processor {
	if s.os == target.Windows || len(s.parts) == 0 {
		return nil
	}
	choices := slices.DeleteFunc(gpu.Generic().Members(), func(as target.Processor) bool {
		return as == gpu || slices.ContainsFunc(s.parts, func(p part) bool {
			return p.Role != inventory.Optional && len(p.targets) > 0 &&
				!slices.ContainsFunc(p.targets, func(id target.ID) bool { return id.Processor == as || id.Processor == as.Generic() })
		})
	})
	danger := func(as target.Processor) int {
		danger := int(experienceOf(gpu, as))
		if hasMoreRegisters(as, gpu) {
			danger += 10
		}
		if lackedInstructions(gpu, as) != "" {
			danger += 100
		}
		return danger
	}
	slices.SortStableFunc(choices, func(a, b target.Processor) int { return cmp.Compare(danger(a), danger(b)) })
	return choices
}

// overrideRisk grades running code for as on gpu.
func (s scenario) overrideRisk(gpu, as target.Processor) (RiskLevel, string) {
	experience := experienceOf(gpu, as)
	reports := [...]string{
		widelyWorks:  "widely reported to work",
		mixedReports: "reported to work for some and to crash for others",
		unconfirmed:  "and no report confirms it",
	}[experience]
	switch lacked := lackedInstructions(gpu, as); {
	case lacked != "":
		return HighRisk, fmt.Sprintf("Risky: %s has %s instructions that %s lacks, and a kernel that uses one crashes. Unofficial, %s.", as, lacked, gpu, reports)
	case hasMoreRegisters(as, gpu):
		return HighRisk, fmt.Sprintf("Risky: %s has half again as many registers as %s%s. Unofficial, %s.", as, gpu, s.countUnfit(gpu, as), reports)
	case experience == widelyWorks:
		return LowRisk, "Same instruction set; unofficial, " + reports + "."
	}
	return MediumRisk, "Risky: same instruction set, but unofficial, " + reports + "."
}

// countUnfit words how many of the kernels that were built for as cannot fit on gpu.
func (s scenario) countUnfit(gpu, as target.Processor) string {
	total, unfit, complete := 0, 0, true
	count := func(bundles []inventory.Bundle) {
		for b := range bundles {
			for e := range bundles[b].Entries {
				entry := &bundles[b].Entries[e]
				if entry.Target.Processor != as {
					continue
				}
				complete = complete && entry.KernelDamage == ""
				for k := range entry.Kernels {
					total++
					if !entry.Kernels[k].Fits(as, gpu) {
						unfit++
					}
				}
			}
		}
	}
	for _, part := range s.parts {
		count(part.Bundles)
	}
	switch {
	case total == 0:
		s.wanted.Kernels = addNew(s.wanted.Kernels, as)
		return ", and a kernel that needs them cannot start"
	case unfit == 0 && complete:
		return ", though that stops 0 of " + english.Count(total, "kernel") + " here"
	}
	counted := fmt.Sprintf(", and %s of %s cannot fit at full block size", english.Number(unfit), english.Count(total, "kernel"))
	if !complete {
		counted += " (others could not be read)"
	}
	return counted
}
