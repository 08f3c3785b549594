package text

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
)

// CheckView says how much of a report to print.
type CheckView struct {
	// Verbose lists every part, and not only those that block.
	Verbose bool
	// NoGPU says why the report has no machine, if it has none.
	NoGPU string
}

// gpusOnScreen is how many GPUs are shown in detail without -v.
const gpusOnScreen = 3

// Check prints a report: the verdicts, then what blocks, then the fixes.
func (p *Printer) Check(report *compat.Report, view CheckView) {
	several := len(report.Installs) > 1
	if several && len(report.Machines) > 0 {
		p.Line(verdictSpan(report.Verdict), Plain(fmt.Sprintf("  the worst of %d installs, which are judged apart", len(report.Installs))))
	}
	for i := range report.Installs {
		install := &report.Installs[i]
		if several {
			p.Line()
			p.Line(Span{"== " + install.Root, Strong})
		}
		switch {
		case len(report.Machines) == 0:
			p.coverage(install, len(report.Problems) > 0)
		case isFleet(report):
			p.fleet(report, install, view)
		default:
			p.verdicts(report, install, view)
		}
		p.installNotes(install, view)
		p.judgedFor(report, install)
	}
	p.checkProblems(report.Problems, view)
	if view.NoGPU != "" {
		p.Line()
		for line := range strings.SplitSeq(view.NoGPU, "\n") {
			p.Line(Plain(capitalize(line)))
		}
	}
	if slices.ContainsFunc(report.GPUs, func(gpu compat.GPU) bool { return gpu.Verdict.Runs() }) {
		claim := "The runtime would load this code."
		if !report.Verdict.Runs() {
			claim = "Where it passes, the runtime would load the code."
		}
		p.Line(Span{claim + " Nothing was run: the program's own checks and the driver are out of sight.", Faint})
	}
}

func verdictSpan(v compat.Verdict) Span {
	style := Bad
	switch v {
	case compat.OK:
		style = Good
	case compat.Limited, compat.Unknown:
		style = Caution
	}
	return Span{VerdictWord(v), style}
}

// VerdictWord spells a verdict as headlines do: "NO CODE".
func VerdictWord(v compat.Verdict) string {
	return strings.ToUpper(strings.ReplaceAll(string(v), "_", " "))
}

func (p *Printer) labelled(label string, style Style, text string) {
	const width = len("Best fix:  ")
	p.Line(Span{label, style}, Plain(strings.Repeat(" ", max(1, width-len(label)))+text))
}
