package html

import (
	"github.com/gfxkit/gfxkit/internal/report/listing"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/target"
)

// sizedPart is a part with its code for each target.
type sizedPart struct {
	name    string
	targets []listing.Code
}

// addSizes adds the grid and the bars of sizes, each with the largest first.
func (p *Page) addSizes(parts []sizedPart, totals []listing.Code) {
	if len(parts) == 0 {
		return
	}
	total := listing.Total(totals).Bytes
	for _, code := range listing.LargestFirst(totals, func(c listing.Code) int64 { return c.Bytes }) {
		p.Bars = append(p.Bars, bar{
			Label: code.Target.String(),
			Bytes: code.Bytes,
			Value: badge{Text: english.Bytes(code.Bytes)},
			Share: listing.Share(code.Bytes, total),
		})
	}

	p.Grid = &grid{Title: "Parts and targets", Columns: []badge{{Text: "Total"}}}
	for _, code := range totals {
		p.Grid.Columns = append(p.Grid.Columns, targetColumn(code.Target))
	}
	bytesOf := func(part sizedPart) int64 { return listing.Total(part.targets).Bytes }
	for _, part := range listing.LargestFirst(parts, bytesOf) {
		size := bytesOf(part)
		cells := []badge{{Text: english.Bytes(size), Detail: listing.Share(size, total) + " of the GPU code"}}
		for _, code := range totals {
			cells = append(cells, codeCell(part.targets, code.Target))
		}
		p.Grid.Rows = append(p.Grid.Rows, gridRow{Part: badge{Text: part.name}, Cells: cells})
	}
}

func targetColumn(id target.ID) badge {
	return badge{Text: id.String(), Detail: string(id.Processor.Family())}
}

func codeCell(targets []listing.Code, id target.ID) badge {
	code, found := listing.Find(targets, id)
	switch {
	case !found:
		return badge{}
	case code.Incomplete:
		detail := english.Bytes(code.Bytes) + ", but some of the code for this target is missing"
		return badge{Text: "incomplete", Tone: caution, Detail: detail}
	case code.CodeObjects == 0:
		return badge{Text: "yes", Tone: present, Detail: "Files that are not code objects"}
	}
	return badge{Text: english.Bytes(code.Bytes), Tone: present, Detail: english.Count(code.CodeObjects, "code object")}
}
