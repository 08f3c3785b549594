package html

import (
	"strings"

	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/internal/report/listing"
	"github.com/gfxkit/gfxkit/target"
)

// Diff returns the page of a comparison.
func Diff(d *report.Diff) *Page {
	label, reason := d.Headline()
	regressions := d.Regressions()
	p := &Page{
		Command: "diff",
		Subject: d.OldName + " → " + d.NewName,
		Verdict: newBadge(label, ""),
		Summary: reason,
		Counters: []counter{
			nounCounter(regressions.Lost, "target", "lost", bad),
			nounCounter(len(kernels.DistinctTargets(d.Gained)), "target", "gained", good),
			nounCounter(regressions.Kernels, "kernel", "worse than allowed", bad),
			nounCounter(len(d.Kernels), "kernel", "changed", ""),
			nounCounter(d.Matched, "kernel", "in both", ""),
		},
		Grid:     diffGrid(d),
		Notes:    d.Notes(),
		Problems: d.Problems,
	}
	for _, size := range d.Sizes {
		value := newBadge(report.GrowthLabel(size), "")
		value.Text = strings.TrimSpace(english.Bytes(size.NewBytes) + " " + value.Text)
		p.Bars = append(p.Bars,
			bar{Label: size.Target.String(), Bytes: size.NewBytes, OldBytes: &size.OldBytes, Value: value})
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

// diffGrid says for each part and target whether the code was kept, gained or lost.
func diffGrid(d *report.Diff) *grid {
	type cellKey struct {
		path   string
		target target.ID
	}
	losses := map[cellKey]*kernels.TargetChange{}
	for _, change := range d.Lost {
		losses[cellKey{path: change.Path, target: change.Target}] = &change
	}
	g := &grid{Title: "Parts and targets"}
	for _, size := range d.Sizes {
		g.Columns = append(g.Columns, targetColumn(size.Target))
	}
	for _, pair := range d.Files {
		row := gridRow{Part: badge{Text: pair.Path()}, Cells: make([]badge, len(d.Sizes))}
		for i, size := range d.Sizes {
			loss := losses[cellKey{path: pair.Path(), target: size.Target}]
			row.Cells[i] = diffCell(hasTarget(pair.Old, size.Target), hasTarget(pair.New, size.Target), loss)
		}
		g.Rows = append(g.Rows, row)
	}
	return g
}

func diffCell(before, after bool, loss *kernels.TargetChange) badge {
	switch {
	case loss != nil && loss.Regression:
		return badge{Text: "lost", Tone: bad, Detail: report.TargetChangeRemark(*loss)}
	case loss != nil:
		return badge{Text: "gone", Tone: caution, Detail: report.TargetChangeRemark(*loss)}
	case before && after:
		return badge{Text: "kept", Tone: present}
	case before:
		return badge{Text: "gone", Tone: caution}
	case after:
		return badge{Text: "gained", Tone: good}
	}
	return badge{}
}

func hasTarget(file *kernels.File, id target.ID) bool {
	if file == nil {
		return false
	}
	_, found := listing.Find(file.Targets, id)
	return found
}
