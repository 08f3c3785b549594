package text

import (
	"fmt"
	"strings"

	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
)

func (p *Printer) kernelCard(r *kernels.Row, block kernels.Block) {
	p.Line()
	p.Line(Span{r.Demangled, Strong})
	table := Table{Indent: "  "}
	if r.Name != r.Demangled {
		table.Row("symbol", r.Name)
	}
	table.Row("code", r.Target.String()+" in "+r.File.Path)
	limits := []string{"blocks of up to " + blockLimit(r)}
	if r.RequiredBlock != [3]int{} {
		limits[0] = "blocks of exactly " + blockLimit(r)
	} else if r.MaxBlock == 0 {
		limits[0] = "no stated limit on blocks"
	}
	for i, most := range r.MaxGrid {
		if most > 0 {
			limits = append(limits, fmt.Sprintf("at most %d in %c", most, "xyz"[i]))
		}
	}
	table.Row("launch", strings.Join(limits, ", "))
	if r.Compiled() {
		table.Row("uses", describeResources(r))
		table.Spans(Plain("scratch"), Span{scratchCell(r).Text + " bytes for each work-item", scratchCell(r).Style})
		table.Spans(Plain("spills"), Span{english.Count(r.VGPRSpills, "VGPR") + ", " + english.Count(r.SGPRSpills, "SGPR"), spillCell(r).Style})
		addOccupancy(&table, r, block)
	}
	p.Table(&table)
}
