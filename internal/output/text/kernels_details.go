package text

import (
	"fmt"
	"strings"

	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/internal/util/english"
)

// kernelDetails prints all details of one kernel.
func (p *Printer) kernelDetails(r *kernels.Row, block kernels.Block) {
	t := &table{indent: "  "}
	if r.Name != r.Demangled {
		t.plainRow("symbol", r.Name)
	}
	t.plainRow("code", r.Target.String()+" in "+r.RealFile)
	t.plainRow("launch", describeLaunchLimits(r))
	if r.IsMachineCode() {
		scratch := scratchCell(r)
		spills := english.Count(r.VGPRSpills, "VGPR") + ", " + english.Count(r.SGPRSpills, "SGPR")
		t.plainRow("uses", describeResources(r))
		t.row(plain("scratch"), scratch.withText(scratch.text+" bytes for each work-item"))
		t.row(plain("spills"), spillCell(r).withText(spills))
		for _, sentence := range r.Advice().SpillSentences() {
			t.plainRow("", sentence)
		}
		addOccupancyRows(t, r, r.Launch(block))
	}
	p.blankLine()
	p.line(strong(r.Demangled))
	p.table(t)
}

func describeLaunchLimits(r *kernels.Row) string {
	var limits []string
	switch {
	case r.HasRequiredBlock():
		limits = append(limits, "blocks of exactly "+r.RequiredShape())
	case r.MaxBlock == 0:
		limits = append(limits, "no stated limit on blocks")
	default:
		limits = append(limits, fmt.Sprintf("blocks of up to %d", r.MaxBlock))
	}
	for axis, limit := range r.MaxGrid {
		if limit > 0 {
			limits = append(limits, fmt.Sprintf("at most %d in %c", limit, "xyz"[axis]))
		}
	}
	return strings.Join(limits, ", ")
}
