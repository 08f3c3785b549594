package html

import (
	"fmt"

	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/internal/report/listing"
	"github.com/gfxkit/gfxkit/target"
)

// Kernels returns the page of a list of kernels. It has all that pass the filter, whichever the text shows.
func Kernels(subject string, k *report.Kernels) *Page {
	return tablePage("kernels", subject, k.Table, k.Block)
}

// Inspect returns the page of a listing, with all its kernels.
func Inspect(subject string, i *report.Inspect) *Page {
	return tablePage("inspect", subject, i.Kernels(), kernels.Block{})
}

func tablePage(command, subject string, t *kernels.Table, block kernels.Block) *Page {
	p := &Page{Command: command, Subject: subject, Summary: tableSummary(t), Grid: sizeGrid(t), Problems: t.Problems}
	p.addCode(t, block)
	if !t.Filter.IsZero() {
		p.Notes = append(p.Notes, "The kernels are those that match "+t.Filter.Flags()+".")
	}
	return p
}

func tableSummary(t *kernels.Table) string {
	if len(t.Files) == 0 {
		return report.WhyNoKernels(t)
	}
	targets := t.Targets()
	summary := fmt.Sprintf("%s of code for %s in %s", english.Bytes(listing.Total(targets).Bytes),
		english.Count(len(targets), "target"), english.Count(len(t.Files), "part"))
	if len(t.Rows) == 0 {
		summary += ". " + report.WhyNoKernels(t)
	}
	return summary
}

// addCode adds the sizes and the kernels.
func (p *Page) addCode(t *kernels.Table, block kernels.Block) {
	for _, code := range t.Targets() {
		size := badge{Text: english.Bytes(code.Bytes)}
		p.Bars = append(p.Bars, bar{Label: code.Target.String(), Bytes: code.Bytes, Value: size})
	}
	if len(t.Rows) == 0 {
		return
	}
	all, _ := t.Summarise()
	p.Counters = []counter{
		nounCounter(all.Kernels, "kernel", "", ""),
		{Value: all.SpillVGPRs, Label: "with VGPR spills", Tone: bad},
		{Value: all.SpillSGPRs, Label: "with SGPR spills", Tone: caution},
		{Value: all.UseScratch, Label: "with scratch", Tone: caution},
		{Value: all.AtFullOccupancy, Label: "at full occupancy"},
	}
	builder := &kernelDataBuilder{block: block}
	rows := t.Top(0, kernels.WorstFirst())
	for i := range rows {
		builder.addRow(&rows[i])
	}
	p.Kernels = builder.finish()
}

// sizeGrid has the size of each part's code for each target. It is nil if there are no parts.
func sizeGrid(t *kernels.Table) *grid {
	if len(t.Files) == 0 {
		return nil
	}
	g := &grid{Title: "Parts and targets"}
	totals := t.Targets()
	for _, total := range totals {
		g.Columns = append(g.Columns, targetColumn(total.Target))
	}
	for _, file := range t.Files {
		row := gridRow{Part: badge{Text: file.Path}, Cells: make([]badge, len(totals))}
		for i, total := range totals {
			if code, ok := listing.Find(file.Targets, total.Target); ok {
				row.Cells[i] = codeCell(code)
			}
		}
		g.Rows = append(g.Rows, row)
	}
	return g
}

func targetColumn(id target.ID) badge {
	return badge{Text: id.String(), Detail: string(id.Processor.Family())}
}

func codeCell(code listing.Code) badge {
	switch {
	case code.Incomplete:
		return badge{Text: "incomplete", Tone: caution, Detail: "Some of the code for this target is missing"}
	case code.CodeObjects == 0:
		return badge{Text: "yes", Tone: present, Detail: "Files that are not code objects"}
	}
	return badge{Text: english.Bytes(code.Bytes), Tone: present, Detail: english.Count(code.CodeObjects, "code object")}
}
