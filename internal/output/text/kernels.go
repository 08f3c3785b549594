package text

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// KernelListing is the rows to show of a table.
type KernelListing struct {
	Table *kernels.Table
	// Rows have their names demangled.
	Rows []kernels.Row
	// SortedBy is the order as the user gave it, or "" for the worst first.
	SortedBy string
	Block    kernels.Block
	// Verbose asks for every fact and the whole name of each kernel.
	Verbose bool
}

// Kernels prints a summary and the rows, and says what it left out.
func (p *Printer) Kernels(l KernelListing) {
	t := l.Table
	all, byTarget := t.Summarise()
	if all.Kernels == 0 {
		p.Line(Plain(NoKernels(t)))
		return
	}
	p.kernelHeadline(t, all, len(byTarget))
	if l.Block.Size > 0 {
		p.refusedLaunches(t, l.Block)
	}
	leftOut := len(t.Rows) - len(l.Rows)
	if leftOut > 0 {
		p.Line()
		p.kernelSummary(byTarget)
		p.Line()
		if l.SortedBy == "" {
			p.Linef("The worst %s, by spills, scratch and occupancy:", english.Number(len(l.Rows)))
		} else {
			p.Linef("The first %s by %s:", english.Number(len(l.Rows)), l.SortedBy)
		}
	}
	names := shortNames{}
	if l.Verbose {
		for i := range l.Rows {
			p.kernelCard(&l.Rows[i], l.Block)
		}
	} else {
		p.Line()
		p.kernelTable(l, &names)
	}
	if leftOut > 0 || names.cut {
		p.Line()
	}
	if leftOut > 0 {
		p.Line(Span{fmt.Sprintf("%s more %s not shown. --top N shows more; --json, --csv and --html give all.",
			english.Number(leftOut), english.Plural(leftOut, "is", "are")), Faint})
	}
	if names.cut {
		p.Line(Span{"Long names are cut; -v shows them whole.", Faint})
	}
}

// NoKernels says why a table has no rows.
func NoKernels(t *kernels.Table) string {
	var held []target.ID
	for _, code := range t.Targets() {
		held = append(held, code.Target)
	}
	switch {
	case len(t.Problems) > 0 && t.Total == 0:
		return "No kernels could be read."
	case len(held) == 0 && slices.ContainsFunc(t.Builds, func(b inventory.Build) bool { return b.Kind == inventory.RunTimeBuild }):
		return "No kernels to list: this software compiles them when it runs."
	case len(held) == 0:
		return "No AMD GPU code."
	case t.Total == 0 && t.Bitcode > 0:
		return "No kernels to list: the code is LLVM bitcode, which gets its registers when it is linked."
	case t.Filter.IsZero():
		return "No kernels in the code for " + english.List(held, 8) + "."
	case len(t.Filter.GPUs) > 0 && !slices.ContainsFunc(held, t.Filter.WantsTarget):
		return "No code for " + english.List(t.Filter.GPUs, 0) + "; there is code for " + english.List(held, 8) + "."
	}
	return fmt.Sprintf("No kernel matches %s, of %s read.", FilterFlags(t.Filter), english.Number(t.Total))
}

// FilterFlags spells a filter as it would be typed.
func FilterFlags(f kernels.Filter) string {
	var flags []string
	for _, gpu := range f.GPUs {
		flags = append(flags, "--gpu "+gpu.String())
	}
	if f.Name != nil {
		flags = append(flags, "--name '"+f.Name.String()+"'")
	}
	if f.Spills != "" {
		flags = append(flags, strings.TrimSuffix("--spills="+string(f.Spills), "="+string(kernels.AnySpills)))
	}
	return strings.Join(flags, " ")
}

func (p *Printer) kernelHeadline(t *kernels.Table, all kernels.Summary, targets int) {
	where := english.Count(len(t.Files), "file")
	if len(t.Files) == 1 {
		where = t.Files[0].Path
	}
	headline := fmt.Sprintf("%s in %s, for %s", english.Count(t.Total, "kernel"), where, english.Count(targets, "target"))
	if !t.Filter.IsZero() {
		headline += " (" + FilterFlags(t.Filter) + ")"
	}
	if all.Kernels < t.Total {
		headline = english.Number(all.Kernels) + " of " + headline
	}
	p.Line(Span{headline, Strong})
	clause := func(n int, verb, object string, style Style) Span {
		if n == 0 {
			return Plain("none " + verb + "s " + object)
		}
		return Span{english.Number(n) + " " + english.Plural(n, verb+"s", verb) + " " + object, style}
	}
	first := clause(all.SpillVGPRs, "spill", "VGPRs", Bad)
	first.Text = strings.Replace(first.Text, "none", "None", 1)
	if slices.ContainsFunc(t.Rows, func(r kernels.Row) bool { return r.Compiled() }) {
		p.Line(first, Plain(", "), clause(all.SpillSGPRs, "spill", "SGPRs", Caution), Plain(", "), clause(all.UseScratch, "use", "scratch", Caution), Plain("."))
	} else {
		p.Linef("SPIR-V gets its registers when it is loaded, so only launch limits are known.")
	}
}

func (p *Printer) refusedLaunches(t *kernels.Table, block kernels.Block) {
	refused := 0
	for i := range t.Rows {
		if l := t.Rows[i].Launch(block); l != nil && l.Refusal != "" {
			refused++
		}
	}
	if refused > 0 {
		p.Line(Span{fmt.Sprintf("%s cannot be launched with %s.", english.Count(refused, "kernel"), describeBlock(block)), Bad})
	}
}

func (p *Printer) kernelSummary(byTarget []kernels.Summary) {
	table := Table{Right: []int{1, 2, 3, 4, 5}}
	table.Header("TARGET", "KERNELS", "SPILL VGPRS", "SPILL SGPRS", "USE SCRATCH", "FULL OCCUPANCY")
	for _, s := range byTarget {
		table.Spans(Plain(s.Target.String()), Plain(english.Number(s.Kernels)), flagged(s.SpillVGPRs, Bad),
			flagged(s.SpillSGPRs, Caution), flagged(s.UseScratch, Caution), Plain(english.Number(s.AtFullOccupancy)))
	}
	p.Table(&table)
}

// flagged returns a count that stands out unless it is 0.
func flagged(n int, style Style) Span {
	if n == 0 {
		style = Normal
	}
	return Span{english.Number(n), style}
}
