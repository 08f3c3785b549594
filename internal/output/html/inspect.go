package html

import (
	"github.com/gfxkit/gfxkit/internal/output/text"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/internal/report/listing"
	"github.com/gfxkit/gfxkit/internal/util/english"
)

// Inspect returns the page of a listing, with all its kernels.
func Inspect(subject string, i *report.Inspect) *Page {
	table := i.Kernels()
	p := &Page{Command: "inspect", Subject: subject, Details: text.InspectRemarks(i), Problems: table.Problems}
	if len(i.Files) == 0 {
		return p
	}
	p.Summary = english.Bytes(listing.Total(i.Targets).Bytes) + " of GPU code, uncompressed, for " +
		english.Count(len(i.Targets), "target") + " in " + english.Count(len(i.Files), "part")

	dir := listing.CommonDir(i.Files)
	parts := make([]sizedPart, len(i.Files))
	for n, file := range i.Files {
		parts[n] = sizedPart{name: file.Path[len(dir):], targets: file.Targets}
	}
	p.addSizes(parts, i.Targets)
	if dir != "" {
		p.Grid.Note = "In " + dir
	}
	p.addKernels(table, kernels.Block{})
	if len(table.Rows) == 0 {
		p.Notes = append(p.Notes, report.WhyNoKernels(table))
	}
	return p
}
