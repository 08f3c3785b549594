package html

import (
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/internal/output/text"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/internal/report/listing"
	"github.com/gfxkit/gfxkit/target"
)

// Diff returns the page of a comparison.
func Diff(subject string, d *kernels.Diff) *Page {
	word, detail := text.DiffHeadline(d)
	regressions := d.Regressions()
	p := &Page{
		Command: "diff", Subject: subject, Verdict: markOf(word), Summary: detail,
		Notes: text.DiffNotes(d), Problems: d.Problems, Grid: diffGrid(d),
		Figures: []figure{
			counted(regressions.Lost, "target", "lost", bad), counted(len(kernels.DistinctTargets(d.Gained)), "target", "gained", good),
			counted(regressions.Kernels, "kernel", "worse than allowed", bad), counted(len(d.Kernels), "kernel", "changed", ""),
			counted(d.Matched, "kernel", "in both", ""),
		},
	}
	for _, size := range d.Sizes {
		value := mark{Text: strings.TrimSpace(english.Bytes(size.NewBytes) + " " + text.DescribeGrowth(size))}
		if size.Regression {
			value.Tone = bad
		}
		p.Bars = append(p.Bars, bar{size.Target.String(), size.NewBytes, &size.OldBytes, value})
	}
	if len(d.Kernels) == 0 {
		return p
	}
	data := &kernelData{}
	for _, change := range d.Kernels {
		data.add(change.New)
		old, label := -1, markOf(text.DescribeKernelChange(change))
		if change.Old != nil {
			old = data.profileOf(change.Old)
		}
		data.Old = append(data.Old, old)
		data.Change = append(data.Change, placeOf(&data.changePlaces, &data.Changes, label, func() mark { return label }))
	}
	p.Kernels = data
	return p
}

func diffGrid(d *kernels.Diff) *grid {
	g := &grid{Title: "Parts and targets"}
	for _, size := range d.Sizes {
		g.Columns = append(g.Columns, targetColumn(size.Target))
	}
	type cell struct {
		path   string
		target target.ID
	}
	lost := map[cell]kernels.TargetChange{}
	for _, change := range d.Lost {
		lost[cell{change.Path, change.Target}] = change
	}
	has := func(file *kernels.File, id target.ID) bool {
		return file != nil && slices.ContainsFunc(file.Targets, func(c listing.Code) bool { return c.Target == id })
	}
	for _, pair := range d.Files {
		row := gridRow{Part: mark{Text: pair.Path()}, Cells: make([]mark, len(d.Sizes))}
		for i, size := range d.Sizes {
			before, after := has(pair.Old, size.Target), has(pair.New, size.Target)
			switch loss, isLost := lost[cell{pair.Path(), size.Target}]; {
			case isLost && loss.Regression:
				row.Cells[i] = mark{"lost", bad, text.DescribeTargetChange(loss)}
			case isLost || before && !after:
				row.Cells[i] = mark{"gone", caution, text.DescribeTargetChange(loss)}
			case before:
				row.Cells[i] = mark{Text: "kept", Tone: held}
			case after:
				row.Cells[i] = mark{Text: "gained", Tone: good}
			}
		}
		g.Rows = append(g.Rows, row)
	}
	return g
}
