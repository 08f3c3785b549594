package text

import (
	"fmt"
	"strconv"

	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/launch"
	"github.com/gfxkit/gfxkit/target"
)

// Occupancy prints the figures of one kernel. With no block given, it lists the launches.
func (p *Printer) Occupancy(r *kernels.Row, block kernels.Block, launches []*kernels.Launch) {
	p.Line(Span{string(r.Target.Processor), Strong}, Plain(fmt.Sprintf(": %s; blocks of up to %d", describeResources(r), r.MaxBlock)))
	p.Line()
	var figures Table
	addOccupancy(&figures, r, block)
	p.Table(&figures)
	if len(launches) == 0 {
		return
	}
	p.Line()
	table := Table{Right: []int{0, 1, 2}}
	table.Header("BLOCK", "RESIDENT", "WAVES", "LIMIT", "FOR ONE MORE BLOCK")
	for _, l := range launches {
		waves := Plain(wavesOf(l.WavesPerSIMD, r.Target.Processor))
		if l.Refusal != "" {
			waves = Span{"no launch", Bad}
		}
		table.Spans(Plain(strconv.Itoa(l.Size)), Plain(strconv.Itoa(l.Blocks)), waves, Plain(limitName(l.LimitedBy)), Plain(l.ToGain.String()))
	}
	p.Table(&table)
}

func describeResources(r *kernels.Row) string {
	text := english.Count(r.VGPRs, "VGPR")
	if r.AGPRs > 0 {
		text += " (with " + english.Count(r.AGPRs, "AGPR") + ")"
	}
	if unit := r.Target.Processor.Limits().VGPRs(r.WaveSize).DescriptorUnit; r.ReservedVGPRs-max(r.VGPRs, 1) >= max(unit, 1) {
		text += fmt.Sprintf(" of %d reserved", r.ReservedVGPRs)
	}
	if r.SGPRs > 0 {
		text += ", " + english.Count(r.SGPRs, "SGPR")
	}
	text += fmt.Sprintf(", %s of LDS, waves of %d", english.Count(r.LDSBytes, "byte"), r.WaveSize)
	if r.CUMode && r.Target.Processor.Has(target.WGP) {
		text += ", CU mode"
	}
	return text
}

func describeBlock(block kernels.Block) string {
	text := "a block of " + strconv.Itoa(block.Size)
	if block.DynamicLDS > 0 {
		text += " and " + english.Count(block.DynamicLDS, "byte") + " of dynamic LDS"
	}
	return text
}

// addOccupancy adds rows for the compiler's figure, and for the launch if there is one.
func addOccupancy(table *Table, r *kernels.Row, block kernels.Block) {
	p, o := r.Target.Processor, r.Compiler
	if o.WavesPerSIMD == 0 {
		table.Row("compiler", fmt.Sprintf("the occupancy of waves of %d on %s is not known", r.WaveSize, p))
		return
	}
	sentence := func(waves float64, limit launch.Limiter) string {
		text := fmt.Sprintf("%g of %d waves per SIMD", waves, p.Limits().WavesPerSIMD)
		switch limit {
		case launch.Unlimited:
			return text
		case launch.ByReservedVGPRs:
			return fmt.Sprintf("%s, limited by the %d VGPRs that its descriptor reserves, as amdgpu_waves_per_eu does", text, r.ReservedVGPRs)
		}
		return text + ", limited by " + limitName(limit)
	}
	table.Row("compiler", sentence(float64(o.WavesPerSIMD), o.LimitedBy))
	if gain := o.ToGain.String(); gain != "" {
		table.Row("", gain+" would gain a wave")
	}
	l := r.Launch(block)
	if l == nil {
		return
	}
	label, unit := "block "+strconv.Itoa(block.Size), "CU"
	if p.Has(target.WGP) && !r.CUMode {
		unit = "WGP"
	}
	if l.Refusal != "" {
		table.Spans(Plain(label), Span{"cannot launch: " + l.Refusal, Bad})
	} else {
		table.Row(label, fmt.Sprintf("%s; %s on each %s", sentence(l.WavesPerSIMD, l.LimitedBy), english.Count(l.Blocks, "block"), unit))
	}
	if gain := l.ToGain.String(); gain != "" {
		table.Row("", gain+" would make room for "+english.Plural(l.Blocks+1, "a block", "another block"))
	}
}

// wavesOf returns an occupancy beside the most that there can be: "6/10".
func wavesOf(waves float64, p target.Processor) string {
	if waves == 0 {
		return "?"
	}
	return fmt.Sprintf("%g/%d", waves, p.Limits().WavesPerSIMD)
}

func limitName(limit launch.Limiter) string {
	switch limit {
	case launch.ByVGPRs:
		return "VGPRs"
	case launch.BySGPRs:
		return "SGPRs"
	case launch.ByLDS:
		return "LDS"
	case launch.ByBlockSize:
		return "block size"
	case launch.ByReservedVGPRs:
		return "reserved VGPRs"
	}
	return "-"
}
