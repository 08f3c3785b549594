package html

import (
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/output/text"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/internal/report/listing"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/target"
)

// Diff returns the page of a comparison.
func Diff(d *report.Diff) *Page {
	label, reason := d.Headline()
	p := &Page{
		Command:  "diff",
		Subject:  d.OldName + " → " + d.NewName,
		Verdict:  newBadge(label, ""),
		Summary:  reason,
		Details:  text.DiffTargetChanges(d),
		Counters: diffCounters(d),
		Grid:     diffGrid(d),
		Notes:    d.Notes(),
		Problems: d.Problems,
	}
	for _, size := range d.Sizes {
		value := newBadge(report.GrowthLabel(size), "")
		value.Text = strings.TrimSpace(english.Bytes(size.NewBytes) + " " + value.Text)
		p.Bars = append(p.Bars,
			bar{Label: variantsLabel(size.Variants), Bytes: size.NewBytes, OldBytes: &size.OldBytes, Value: value})
	}
	if len(d.Kernels) > 0 {
		builder := &kernelDataBuilder{}
		for _, change := range d.Kernels {
			builder.addChange(change)
		}
		p.Kernels = builder.finish()
	}
	return p
}

// diffCounters returns the counts of the headline, and then the others that are not 0.
func diffCounters(d *report.Diff) []counter {
	var counters []counter
	for _, loss := range d.Losses() {
		colour := newBadge(report.Label{Tone: loss.Tone()}, "").Tone
		counters = append(counters, counter{Value: loss.Total, Label: loss.Words, Tone: colour})
	}
	c := &d.Counts
	counters = append(counters,
		nounCounter(c.FeatureChanges, "feature change", "", ""),
		nounCounter(c.TargetsGained, "target", "gained", good),
		nounCounter(c.Better, "kernel", "better", good),
		nounCounter(c.Matched, "kernel", "in both builds", ""),
		nounCounter(c.Added, "new kernel", "", ""),
		nounCounter(c.Removed, "kernel", "gone", ""),
	)
	return slices.DeleteFunc(counters, func(c counter) bool { return c.Value == 0 })
}

func variantsLabel(v kernels.Variants) string {
	if !v.Changed() {
		return v.String()
	}
	return english.Join(v.Old, ", ") + " → " + english.Join(v.New, ", ")
}

// diffGrid says for each part and target whether the code was kept, changed, gained or lost.
// It has the same columns as there are sizes, so a changed feature setting takes one.
func diffGrid(d *report.Diff) *grid {
	g := &grid{Title: "Parts and targets"}
	columnOf := map[target.ID]int{}
	for i, size := range d.Sizes {
		all := size.All()
		for _, id := range all {
			columnOf[id] = i
		}
		column := targetColumn(all[0])
		if len(all) > 1 {
			column = targetColumn(target.ID{Processor: all[0].Processor})
		}
		g.Columns = append(g.Columns, column)
	}
	cellsOf := map[string][]badge{}
	for _, pair := range d.Files {
		cells := make([]badge, len(d.Sizes))
		for i, size := range d.Sizes {
			cells[i] = presenceCell(hasAny(pair.Old, size.Old), hasAny(pair.New, size.New))
		}
		cellsOf[pair.Path()] = cells
		g.Rows = append(g.Rows, gridRow{Part: badge{Text: pair.Path()}, Cells: cells})
	}

	// A file can have several changes in the column of a feature change. A regression is never covered up.
	mark := func(path string, id target.ID, label report.Label, details ...string) {
		if column, shown := columnOf[id]; shown && (cellsOf[path][column].Tone != bad || label.Tone == report.Bad) {
			details = slices.DeleteFunc(details, func(detail string) bool { return detail == "" })
			cellsOf[path][column] = newBadge(label, strings.Join(details, ": "))
		}
	}
	for _, c := range kernels.WithoutFeatureChanges(d.Gained) {
		mark(c.Path, c.Target, report.Label{Text: "gained", Tone: report.Good}, report.TargetChangeRemark(c))
	}
	for _, c := range d.FeatureChanges {
		mark(c.Path, c.Old[0], report.FeatureChangeLabel(c), variantsLabel(c.Variants), report.FeatureChangeRemark(c))
	}
	for _, c := range kernels.WithoutFeatureChanges(d.Lost) {
		mark(c.Path, c.Target, report.LossLabel(c), report.TargetChangeRemark(c))
	}
	return g
}

// presenceCell is the cell of a file whose code was not lost, changed or gained, although the file may be.
func presenceCell(before, after bool) badge {
	switch {
	case before && after:
		return badge{Text: "kept", Tone: present}
	case before:
		return badge{Text: "gone", Tone: caution}
	case after:
		return badge{Text: "new", Tone: present}
	}
	return badge{}
}

func hasAny(file *kernels.File, ids []target.ID) bool {
	isAmong := func(code listing.Code) bool { return slices.Contains(ids, code.Target) }
	return file != nil && slices.ContainsFunc(file.Targets, isAmong)
}
