package device

import (
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/internal/format/pasted"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/target"
)

// A name that fits more processors than this rules none out: a card that is newer than its driver
// shares "AMD Radeon Graphics" with the APUs.
const maxCandidates = 4

// resolveProcessor decides the GPU's real processor. The printed one may be missing, or be that of
// an override, so it is checked against the PCI ID and the name, which no override changes.
func (g *pastedGPU) resolveProcessor(tool *pasted.Tool, e *pasted.Entry, os target.OS) {
	// This comes first because the runtime counted multiprocessors as the printed processor has them.
	g.Device = g.withUnitCounts()

	candidates, source := g.candidateProcessors(g.system(tool, os))
	g.candidates = candidates
	g.printedAs = string(g.printed)
	if g.printed == "" && len(candidates) == 1 {
		g.checkCapability(e, candidates[0])
	}
	if tool.UsesRuntime {
		g.seenAs = g.printed
	}
	switch {
	case g.printed == "" && len(candidates) == 1:
		g.Target.Processor = candidates[0]
	case g.printed == "":
		g.whyUnknown = g.describeMissing(candidates, e.Target())
	case slices.Contains(candidates, g.printed):
		g.confirmed = true
	case !g.printed.Known() || g.printed.Retired():
		// No override can name an unknown processor, and early MI300s really were gfx940 and gfx941.
		g.confirmed = true
	case len(candidates) > 0:
		var actual target.Processor
		if len(candidates) == 1 {
			actual = candidates[0]
		}
		g.rejectPrinted(tool, actual, fmt.Sprintf("by its %s it is %s", source, english.Join(candidates, " or ")))
	case g.Integrated && isOnlyDiscrete(g.printed):
		g.rejectPrinted(tool, "", "it is an iGPU, and no iGPU has that processor")
	}
	g.Device = g.withProductInfo()
}

// checkCapability compares a compute capability, which is an ISA version without its stepping, with the
// actual processor. If they differ, it takes the printed processor to have stepping 0, as most overrides do.
func (g *pastedGPU) checkCapability(e *pasted.Entry, actual target.Processor) {
	const oldestMajor = 9 // ZLUDA gives 8.x for any GPU
	isa := target.ISA{Major: e.Int(pasted.Major), Minor: e.Int(pasted.Minor)}
	agrees := isa.Major == actual.ISA().Major && isa.Minor == actual.ISA().Minor
	if isa.Major >= oldestMajor && !agrees && isa.Processor().Known() {
		g.printed = isa.Processor()
		g.printedAs = fmt.Sprintf("compute capability %d.%d", isa.Major, isa.Minor)
	}
}

// isOnlyDiscrete reports whether p is known to be in no iGPU. The Instinct processors, which have
// AGPRs, do not count: the MI300A is an APU.
func isOnlyDiscrete(p target.Processor) bool {
	return !p.Integrated() && !p.Has(target.AGPRs) && len(p.Products()) > 0
}

// system returns the system that the tool saw the GPU on. os is the one that the text shows, if any.
func (g *pastedGPU) system(tool *pasted.Tool, os target.OS) target.OS {
	if tool.LinuxOnly || g.driver.isMesa {
		return target.Linux
	}
	return os
}

// candidateProcessors returns the processors that the GPU may have on a system by its PCI ID, or else
// by its name. source says which of the two it was, for a message.
func (g *pastedGPU) candidateProcessors(os target.OS) (candidates []target.Processor, source string) {
	candidates = g.processorsByPCIID(os)
	if len(candidates) > 0 {
		return candidates, fmt.Sprintf("chip ID (0x%04x)", g.PCIID.Device)
	}
	candidates = processorsForName(g.Name)
	if len(candidates) > maxCandidates && g.printed != "" {
		return nil, ""
	}
	return candidates, fmt.Sprintf("name (%s)", g.Name)
}

// rejectPrinted replaces the printed processor with the actual one, which is "" if it is not known.
func (g *pastedGPU) rejectPrinted(tool *pasted.Tool, actual target.Processor, evidence string) {
	g.Target = target.ID{Processor: actual}
	g.overridden = tool.UsesRuntime
	g.evidence = evidence
	g.whyUnknown = fmt.Sprintf("it is printed as %s, but %s; unset %s first", g.printedAs, evidence, EnvOverride)

	// These two followed from the wrong processor.
	g.Multiprocessors = 0
	if g.WarpSize != 0 {
		g.WarpSize = actual.WaveSize()
	}
}

// describeMissing says why nothing in the output gives the processor. targetText is what the tool
// printed in place of a valid one, if anything.
func (g *pastedGPU) describeMissing(candidates []target.Processor, targetText string) string {
	missing := "it has no gfx name and no PCI device ID"
	switch {
	case targetText != "":
		missing = fmt.Sprintf("%.40q is not a processor's name", targetText)
	case g.PCIID.Device != 0 && len(candidates) > 1:
		return fmt.Sprintf("it has no gfx name, and the PCI ID %s is %s, "+
			"depending on the card and the operating system", g.PCIID, english.Join(candidates, " or "))
	case g.PCIID.Device != 0:
		missing = fmt.Sprintf("it has no gfx name, and the PCI ID %s is not known", g.PCIID)
	}
	switch {
	case len(candidates) > 1:
		return fmt.Sprintf("%s, and the name %q fits %s", missing, g.Name, english.Join(candidates, ", "))
	case g.Name != "":
		return fmt.Sprintf("%s, and %.80q is not a known product", missing, g.Name)
	}
	return missing
}
