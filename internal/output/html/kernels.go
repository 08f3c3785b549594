package html

import (
	"fmt"

	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/internal/report/listing"
	"github.com/gfxkit/gfxkit/internal/util/english"
)

// kernelKind is a choice of the filter above the table. Each is an option in page.html.
type kernelKind string

const (
	spillsVGPRs  kernelKind = "vgpr"
	spillsSGPRs  kernelKind = "sgpr"
	usesScratch  kernelKind = "scratch"
	cannotLaunch kernelKind = "refused"
)

// Kernels returns the page of a list of kernels. It has all that pass the filter, whichever the text shows.
func Kernels(subject string, k *report.Kernels) *Page {
	t := k.Table
	p := &Page{Command: "kernels", Subject: subject, Summary: tableSummary(t), Problems: t.Problems}
	parts := make([]sizedPart, len(t.Files))
	for i, file := range t.Files {
		parts[i] = sizedPart{name: file.Path, targets: file.Targets}
	}
	p.addSizes(parts, t.Targets())
	p.addKernels(t, k.Block)
	if p.Kernels != nil && k.Block.Size > 0 {
		label := fmt.Sprintf("cannot launch with a block of %d", k.Block.Size)
		refused := counter{Value: k.RefusedLaunches(), Label: label, Tone: bad, Shows: cannotLaunch}
		p.Counters = append(p.Counters, refused)
	}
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

// addKernels adds the table of kernels, and their counts.
func (p *Page) addKernels(t *kernels.Table, block kernels.Block) {
	if len(t.Rows) == 0 {
		return
	}
	all, _ := t.Summarise()
	p.Counters = []counter{
		nounCounter(all.Kernels, "kernel", "", ""),
		{Value: all.SpillVGPRs, Label: "with VGPR spills", Tone: bad, Shows: spillsVGPRs},
		{Value: all.SpillSGPRs, Label: "with SGPR spills", Tone: caution, Shows: spillsSGPRs},
		{Value: all.UseScratch, Label: "with scratch", Tone: caution, Shows: usesScratch},
		{Value: all.AtFullOccupancy, Label: "at full occupancy"},
	}
	builder := &kernelDataBuilder{block: block}
	rows := t.Top(0, kernels.WorstFirst())
	for i := range rows {
		builder.addRow(&rows[i])
	}
	p.Kernels = builder.finish()
}
