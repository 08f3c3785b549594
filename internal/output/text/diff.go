package text

import (
	"slices"

	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
)

// Diff prints a comparison with at most top of its kernels, or all for 0.
// With verbose it gives full names and every file.
func (p *Printer) Diff(d *report.Diff, top int, verbose bool) {
	label, reason := d.Headline()
	p.line(labelSpan(label), plain("  "+reason))
	if t := targetChangeTable(d, verbose); len(t.rows) > 0 {
		p.blankLine()
		p.table(t)
	}
	if slices.ContainsFunc(d.Sizes, func(s kernels.SizeChange) bool { return s.OldBytes != s.NewBytes }) {
		p.blankLine()
		p.table(sizeTable(d.Sizes))
	}

	names := &nameShortener{}
	nameOf := func(r *kernels.Row) string {
		if verbose {
			return r.Demangled
		}
		return names.shorten(r.Name)
	}
	shown := firstN(d.Kernels, top)
	if len(shown) > 0 {
		p.blankLine()
		p.table(kernelChangeTable(shown, len(d.Files) > 1, nameOf))
	}

	p.blankLine()
	for _, note := range d.Notes() {
		p.line(plain(note))
	}
	if leftOut := len(d.Kernels) - len(shown); leftOut > 0 {
		p.line(faint(english.Count(leftOut, "more change") + english.Plural(leftOut, " is", " are") +
			" not shown. --top N shows more; --json and --html give all."))
	}
	p.truncationNote(names)
}

// targetChangeTable lists the targets and the files that were lost or gained.
func targetChangeTable(d *report.Diff, verbose bool) *table {
	const usualPaths = 2
	maxPaths := listLimit(usualPaths, verbose)
	t := &table{indent: "  "}
	addTargetChanges(t, caution("lost"), d.Lost, maxPaths)
	addTargetChanges(t, good("gained"), d.Gained, maxPaths)
	added, removed := d.UnpairedFiles()
	if len(removed) > 0 {
		t.row(caution("gone"), plain(english.Count(len(removed), "file")), plain(english.List(removed, maxPaths)))
	}
	if len(added) > 0 {
		t.plainRow("new", english.Count(len(added), "file"), english.List(added, maxPaths))
	}
	return t
}

// addTargetChanges adds one row for each run of changes that differ only in their file.
func addTargetChanges(t *table, word span, changes []kernels.TargetChange, maxPaths int) {
	for len(changes) > 0 {
		first := changes[0]
		remark := report.TargetChangeRemark(first)
		var paths []string
		for len(changes) > 0 && changes[0].Target == first.Target && report.TargetChangeRemark(changes[0]) == remark {
			paths = append(paths, changes[0].Path)
			changes = changes[1:]
		}
		where := english.List(paths, maxPaths)
		if remark != "" {
			where += ": " + remark
		}
		heading := word
		if first.Regression {
			heading = bad(word.text)
		}
		t.row(heading, plain(first.Target.String()), plain(where))
	}
}

func sizeTable(sizes []kernels.SizeChange) *table {
	sizeCell := func(bytes int64) span {
		if bytes == 0 {
			return plain("-")
		}
		return plain(english.Bytes(bytes))
	}
	t := &table{rightAligned: []int{1, 2, 3}}
	t.faintRow("TARGET", "OLD", "NEW", "CHANGE")
	for _, s := range sizes {
		t.row(plain(s.Target.String()), sizeCell(s.OldBytes), sizeCell(s.NewBytes), labelSpan(report.GrowthLabel(s)))
	}
	return t
}

func kernelChangeTable(changes []kernels.KernelChange, withFile bool, nameOf func(*kernels.Row) string) *table {
	type row = kernels.Row
	t := &table{rightAligned: []int{2, 3, 4, 5, 6}}
	titles := []string{"", "TARGET", "VGPR SPILLS", "SGPR SPILLS", "SCRATCH", "WAVES", "VGPRS"}
	if withFile {
		titles = append(titles, "FILE")
	}
	t.faintRow(append(titles, "KERNEL")...)
	for _, c := range changes {
		cells := []span{
			labelSpan(report.KernelChangeLabel(c)),
			plain(c.New.Target.String()),
			changeCell(c, func(r *row) span { return number(r.VGPRSpills) }),
			changeCell(c, func(r *row) span { return number(r.SGPRSpills) }),
			changeCell(c, scratchCell),
			changeCell(c, func(r *row) span { return number(r.Compiler.WavesPerSIMD) }),
			changeCell(c, func(r *row) span { return number(r.VGPRs) }),
		}
		if withFile {
			cells = append(cells, plain(shortFileName(c.New.File.Path)))
		}
		t.row(append(cells, plain(nameOf(c.New)))...)
	}
	return t
}

// changeCell shows "old -> new", or just the one value if it did not change.
func changeCell(c kernels.KernelChange, cell func(*kernels.Row) span) span {
	after := cell(c.New).text
	if c.Old == nil || cell(c.Old).text == after {
		return plain(after)
	}
	return strong(cell(c.Old).text + " -> " + after)
}
