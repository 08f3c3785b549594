package text

import (
	"slices"

	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/internal/util/english"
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
	if d.TargetsOnly || slices.ContainsFunc(d.Sizes, sizeMatters) {
		p.blankLine()
		p.table(sizeTable(d.Sizes))
	}

	shown := firstN(d.Kernels, top)
	names := &nameShortener{}
	if !verbose {
		names = namesOfChanges(shown)
	}
	if len(shown) > 0 {
		p.blankLine()
		p.table(kernelChangeTable(shown, len(d.Files) > 1, verbose, names))
		p.blankLine()
		p.kernelChangeLegend(shown)
	}
	if verbose && len(d.Renames) > 0 {
		p.blankLine()
		p.table(renameTable(d.Renames, top))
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

func sizeMatters(s kernels.SizeChange) bool { return s.OldBytes != s.NewBytes }

// targetChangeTable lists the targets and the files that were lost, changed or gained.
func targetChangeTable(d *report.Diff, verbose bool) *table {
	const usualPaths = 2
	maxPaths := listLimit(usualPaths, verbose)
	label := func(text string, tone report.Tone) span { return labelSpan(report.Label{Text: text, Tone: tone}) }
	var rows targetRows
	for _, c := range kernels.WithoutFeatureChanges(d.Lost) {
		rows.add(targetRow{labelSpan(report.LossLabel(c)), c.Target.String(), report.TargetChangeRemark(c)}, c.Path)
	}
	for _, c := range d.FeatureChanges {
		rows.add(targetRow{labelSpan(report.FeatureChangeLabel(c)), c.String(), report.FeatureChangeRemark(c)}, c.Path)
	}
	for _, c := range kernels.WithoutFeatureChanges(d.Gained) {
		rows.add(targetRow{label("gained", report.Good), c.Target.String(), report.TargetChangeRemark(c)}, c.Path)
	}
	t := &table{indent: "  "}
	for _, row := range rows.order {
		where := english.List(rows.paths[row], maxPaths)
		if row.remark != "" {
			where += ": " + row.remark
		}
		t.row(row.heading, plain(row.targets), plain(where))
	}
	added, removed := d.UnpairedFiles()
	if len(removed) > 0 {
		t.row(label("gone", report.Caution), plain(english.Count(len(removed), "file")),
			plain(english.List(removed, maxPaths)))
	}
	if len(added) > 0 {
		t.row(label("new", report.Neutral), plain(english.Count(len(added), "file")),
			plain(english.List(added, maxPaths)))
	}
	return t
}

// targetRow is what happened to a target, in any number of files.
type targetRow struct {
	heading         span
	targets, remark string
}

// targetRows merges the changes that differ only in their file. The zero value is ready to use.
type targetRows struct {
	order []targetRow
	paths map[targetRow][]string
}

func (r *targetRows) add(row targetRow, path string) {
	if r.paths == nil {
		r.paths = map[targetRow][]string{}
	}
	if r.paths[row] == nil {
		r.order = append(r.order, row)
	}
	r.paths[row] = append(r.paths[row], path)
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
		t.row(plain(s.String()), sizeCell(s.OldBytes), sizeCell(s.NewBytes), labelSpan(report.GrowthLabel(s)))
	}
	return t
}
