package text

import (
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/internal/util/english"
)

// KernelsOptions say how to print a list of kernels.
type KernelsOptions struct {
	// SortedBy is the order as the user gave it, or "" for the worst first.
	SortedBy string
	// Verbose prints all details and the full name of each kernel, in place of a table.
	Verbose bool
}

// Kernels prints a summary and the rows, and says what it left out.
func (p *Printer) Kernels(k *report.Kernels, opts KernelsOptions) {
	all, byTarget := k.Table.Summarise()
	if all.Kernels == 0 {
		p.line(plain(report.WhyNoKernels(k.Table)))
		return
	}
	p.line(strong(kernelsHeadline(k.Table, len(byTarget))))
	p.spillSummary(k.Table, all)
	if refused := k.RefusedLaunches(); refused > 0 {
		p.line(bad(english.Count(refused, "kernel") + " cannot be launched with " + describeBlock(k.Block) + "."))
	}

	leftOut := k.LeftOut()
	if leftOut > 0 {
		p.blankLine()
		p.table(summaryTable(byTarget))
		p.blankLine()
		if opts.SortedBy == "" {
			p.linef("The worst %s, by spills, scratch and occupancy:", english.Number(len(k.Rows)))
		} else {
			p.linef("The first %s by %s:", english.Number(len(k.Rows)), opts.SortedBy)
		}
	}

	names := &nameShortener{}
	if opts.Verbose {
		for i := range k.Rows {
			p.kernelDetails(&k.Rows[i], k.Block)
		}
	} else {
		names = namesOfRows(k.Rows)
		columns := kernelColumns(k, names)
		p.blankLine()
		p.table(kernelTable(k, columns))
		p.blankLine()
		p.kernelLegend(columns)
		p.spillNotes(k.Rows)
	}

	if leftOut > 0 || names.truncated {
		p.blankLine()
	}
	if leftOut > 0 {
		p.line(faint(fmt.Sprintf("%s more %s not shown. --top N shows more; --json, --csv and --html give all.",
			english.Number(leftOut), english.Plural(leftOut, "is", "are"))))
	}
	p.truncationNote(names)
}

func kernelsHeadline(t *kernels.Table, targets int) string {
	where := english.Count(len(t.Files), "file")
	if len(t.Files) == 1 {
		where = t.Files[0].Path
	}
	headline := fmt.Sprintf("%s in %s, for %s",
		english.Count(t.Total, "kernel"), where, english.Count(targets, "target"))
	if !t.Filter.IsZero() {
		headline += " (" + t.Filter.Flags() + ")"
	}
	if len(t.Rows) < t.Total {
		headline = english.Number(len(t.Rows)) + " of " + headline
	}
	return headline
}

// spillSummary prints a sentence such as "1 spills VGPRs, none spills SGPRs, 2 use scratch."
func (p *Printer) spillSummary(t *kernels.Table, all kernels.Summary) {
	if !slices.ContainsFunc(t.Rows, func(r kernels.Row) bool { return r.IsMachineCode() }) {
		p.line(plain("Registers for SPIR-V are allocated at load time, so only launch limits are known."))
		return
	}
	clause := func(count int, verb, object string, style func(string) span) span {
		if count == 0 {
			return plain("none " + verb + "s " + object)
		}
		return style(english.Number(count) + " " + english.Plural(count, verb+"s", verb) + " " + object)
	}
	vgprs := clause(all.SpillVGPRs, "spill", "VGPRs", bad)
	sgprs := clause(all.SpillSGPRs, "spill", "SGPRs", caution)
	scratch := clause(all.UseScratch, "use", "scratch", caution)
	p.line(vgprs.withText(english.Capitalize(vgprs.text)), plain(", "), sgprs, plain(", "), scratch, plain("."))
}

func summaryTable(byTarget []kernels.Summary) *table {
	t := &table{rightAligned: []int{1, 2, 3, 4, 5}}
	t.faintRow("TARGET", "KERNELS", "SPILL VGPRS", "SPILL SGPRS", "USE SCRATCH", "FULL OCCUPANCY")
	for _, s := range byTarget {
		t.row(
			plain(s.Target.String()),
			number(s.Kernels),
			highlightNonZero(s.SpillVGPRs, bad),
			highlightNonZero(s.SpillSGPRs, caution),
			highlightNonZero(s.UseScratch, caution),
			number(s.AtFullOccupancy),
		)
	}
	return t
}

func number(n int) span { return plain(english.Number(n)) }

func highlightNonZero(n int, style func(string) span) span {
	if n == 0 {
		return number(n)
	}
	return style(english.Number(n))
}
