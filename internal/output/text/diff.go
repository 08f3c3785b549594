package text

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
)

// DiffHeadline sums a diff up: a word, and then what it rests on.
func DiffHeadline(d *kernels.Diff) (word Span, detail string) {
	var found []string
	add := func(n int, noun, what string) {
		if n > 0 {
			found = append(found, english.Count(n, noun)+" "+what)
		}
	}
	r := d.Regressions()
	add(r.Lost, "target", "lost")
	add(r.Kernels, "kernel", "worse")
	add(r.Grown, "target", "larger than allowed")
	switch {
	case len(d.Problems) > 0:
		return Span{"UNKNOWN", Caution}, "some code could not be read, so this comparison is not whole"
	case r.Any():
		return Span{"REGRESSION", Bad}, english.List(found, 0)
	case len(d.Lost) > 0 || slices.ContainsFunc(d.Kernels, func(c kernels.KernelChange) bool { return c.Worse }):
		return Span{"OK", Good}, "nothing is worse than allowed"
	}
	return Span{"OK", Good}, "no target lost and no kernel worse"
}

// Diff prints a comparison with at most top of its kernels, or all for 0.
func (p *Printer) Diff(d *kernels.Diff, top int, verbose bool) {
	word, detail := DiffHeadline(d)
	p.Line(word, Plain("  "+detail))
	p.diffTargets(d, verbose)
	p.diffSizes(d)
	shown := d.Kernels
	if top > 0 && len(shown) > top {
		shown = shown[:top]
	}
	names := shortNames{}
	if len(shown) > 0 {
		p.Line()
		p.diffKernels(shown, len(d.Files) > 1, func(r *kernels.Row) string {
			if verbose {
				return r.Demangled
			}
			return names.of(r.Name)
		})
	}
	p.Line()
	for _, note := range DiffNotes(d) {
		p.Line(Plain(note))
	}
	if leftOut := len(d.Kernels) - len(shown); leftOut > 0 {
		p.Line(Span{fmt.Sprintf("%s not shown. --top N shows more; --json and --html give all.", english.Count(leftOut, "more change")+english.Plural(leftOut, " is", " are")), Faint})
	}
	if names.cut {
		p.Line(Span{"Long names are cut; -v shows them whole.", Faint})
	}
}

// DiffNotes says what was compared.
func DiffNotes(d *kernels.Diff) []string {
	worse := 0
	for i := range d.Kernels {
		if d.Kernels[i].Worse && d.Kernels[i].Old != nil {
			worse++
		}
	}
	better := len(slices.DeleteFunc(slices.Clone(d.Kernels), func(c kernels.KernelChange) bool { return c.Worse }))
	notes := []string{fmt.Sprintf("%s in both builds: %s worse, %s better. %s new, %s gone.", english.Count(d.Matched, "kernel"),
		english.Number(worse), english.Number(better), english.Number(d.Added), english.Number(d.Removed))}
	for _, filter := range d.Filters {
		if note := "Both sides were narrowed by " + FilterFlags(filter) + "."; !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	return notes
}

func (p *Printer) diffTargets(d *kernels.Diff, verbose bool) {
	limit := 2
	if verbose {
		limit = 0
	}
	table := Table{Indent: "  "}
	// One row tells of a target's like changes in all files.
	add := func(label string, changes []kernels.TargetChange, style Style) {
		for len(changes) > 0 {
			first := changes[0]
			var paths []string
			for len(changes) > 0 && changes[0].Target == first.Target && DescribeTargetChange(changes[0]) == DescribeTargetChange(first) {
				paths, changes = append(paths, changes[0].Path), changes[1:]
			}
			word := Span{label, style}
			if first.Regression {
				word.Style = Bad
			}
			table.Spans(word, Plain(first.Target.String()), Plain(strings.TrimSuffix(english.List(paths, limit)+": "+DescribeTargetChange(first), ": ")))
		}
	}
	add("lost", d.Lost, Caution)
	add("gained", d.Gained, Good)
	added, removed := unpairedFiles(d)
	if len(removed) > 0 {
		table.Spans(Span{"gone", Caution}, Plain(english.Count(len(removed), "file")), Plain(english.List(removed, limit)))
	}
	if len(added) > 0 {
		table.Row("new", english.Count(len(added), "file"), english.List(added, limit))
	}
	if len(table.rows) > 0 {
		p.Line()
		p.Table(&table)
	}
}

// DescribeTargetChange says what there is to add about a target that was gained or lost.
func DescribeTargetChange(c kernels.TargetChange) string {
	var remarks []string
	if c.Incomplete {
		remarks = append(remarks, "only part of its code is there")
	}
	if len(c.ServedBy) > 0 {
		remarks = append(remarks, "there is now "+english.List(c.ServedBy, 0))
	}
	return strings.Join(remarks, "; ")
}

func unpairedFiles(d *kernels.Diff) (added, removed []string) {
	added, removed = []string{}, []string{}
	for _, pair := range d.Files {
		if pair.Old == nil {
			added = append(added, pair.Path())
		} else if pair.New == nil {
			removed = append(removed, pair.Path())
		}
	}
	return added, removed
}

func (p *Printer) diffSizes(d *kernels.Diff) {
	if !slices.ContainsFunc(d.Sizes, func(s kernels.SizeChange) bool { return s.OldBytes != s.NewBytes }) {
		return
	}
	size := func(bytes int64) Span {
		if bytes == 0 {
			return Plain("-")
		}
		return Plain(english.Bytes(bytes))
	}
	table := Table{Right: []int{1, 2, 3}}
	table.Header("TARGET", "OLD", "NEW", "CHANGE")
	for _, s := range d.Sizes {
		change := Plain(DescribeGrowth(s))
		if s.Regression {
			change.Style = Bad
		}
		table.Spans(Plain(s.Target.String()), size(s.OldBytes), size(s.NewBytes), change)
	}
	p.Line()
	p.Table(&table)
}

// DescribeGrowth returns a change of size in per cent, or "" where one side has no code.
func DescribeGrowth(s kernels.SizeChange) string {
	switch {
	case s.OldBytes == 0 || s.NewBytes == 0:
		return ""
	case s.OldBytes == s.NewBytes:
		return "same"
	}
	return fmt.Sprintf("%+.1f%%", 100*float64(s.NewBytes-s.OldBytes)/float64(s.OldBytes))
}

func (p *Printer) diffKernels(changes []kernels.KernelChange, withFile bool, name func(*kernels.Row) string) {
	table := Table{Right: []int{2, 3, 4, 5, 6}}
	titles := []string{"", "TARGET", "VGPR SPILLS", "SGPR SPILLS", "SCRATCH", "WAVES", "VGPRS"}
	if withFile {
		titles = append(titles, "FILE")
	}
	table.Header(append(titles, "KERNEL")...)
	for _, c := range changes {
		cell := func(text func(*kernels.Row) string) Span {
			if c.Old != nil && text(c.Old) != text(c.New) {
				return Span{text(c.Old) + " -> " + text(c.New), Strong}
			}
			return Plain(text(c.New))
		}
		count := func(figure func(*kernels.Row) int) Span {
			return cell(func(r *kernels.Row) string { return english.Number(figure(r)) })
		}
		cells := []Span{
			DescribeKernelChange(c), Plain(c.New.Target.String()),
			count(func(r *kernels.Row) int { return r.VGPRSpills }), count(func(r *kernels.Row) int { return r.SGPRSpills }),
			cell(func(r *kernels.Row) string { return scratchCell(r).Text }),
			count(func(r *kernels.Row) int { return r.Compiler.WavesPerSIMD }), count(func(r *kernels.Row) int { return r.VGPRs }),
		}
		if withFile {
			cells = append(cells, Plain(tellingName(c.New.File.Path)))
		}
		table.Spans(append(cells, Plain(name(c.New)))...)
	}
	p.Table(&table)
}

// DescribeKernelChange returns one word for a change.
func DescribeKernelChange(c kernels.KernelChange) Span {
	switch {
	case c.Regression && c.Old == nil:
		return Span{"new", Bad}
	case c.Regression:
		return Span{"worse", Bad}
	case c.Worse:
		return Span{"allowed", Caution}
	}
	return Span{"better", Good}
}
