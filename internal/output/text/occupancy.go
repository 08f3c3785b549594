package text

import (
	"fmt"
	"strconv"

	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/launch"
	"github.com/gfxkit/gfxkit/target"
)

// Occupancy prints the compiler's occupancy of one kernel, and that of its launches.
func (p *Printer) Occupancy(o *report.Occupancy) {
	p.line(strong(string(o.Processor)),
		plain(fmt.Sprintf(": %s; blocks of up to %d", describeResources(o.Row), o.MaxBlock)))
	p.blankLine()
	t := &table{}
	addOccupancyRows(t, o.Row, o.Launch)
	p.table(t)
	if len(o.Launches) > 0 {
		p.blankLine()
		p.table(launchTable(o))
	}
}

func launchTable(o *report.Occupancy) *table {
	t := &table{rightAligned: []int{0, 1, 2}}
	t.faintRow("BLOCK", "RESIDENT", "WAVES", "LIMIT", "FOR ONE MORE BLOCK")
	for _, l := range o.Launches {
		waves := plain(wavesOutOfMax(l.WavesPerSIMD, o.Processor))
		if l.Refused() {
			waves = bad("cannot launch")
		}
		t.row(plain(strconv.Itoa(l.Size)), plain(strconv.Itoa(l.Blocks)), waves,
			plain(limitName(l.LimitedBy)), plain(l.ToGain.String()))
	}
	return t
}

func describeResources(r *kernels.Row) string {
	text := english.Count(r.VGPRs, "VGPR")
	if r.AGPRs > 0 {
		text += " (with " + english.Count(r.AGPRs, "AGPR") + ")"
	}
	if r.ReservesExtraVGPRs() {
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

// addOccupancyRows adds the compiler's occupancy, and that of the launch unless it is nil.
func addOccupancyRows(t *table, r *kernels.Row, l *kernels.Launch) {
	if r.Compiler.WavesPerSIMD == 0 {
		t.plainRow("compiler",
			fmt.Sprintf("the occupancy of waves of %d on %s is not known", r.WaveSize, r.Target.Processor))
		return
	}
	t.plainRow("compiler", describeOccupancy(r, float64(r.Compiler.WavesPerSIMD), r.Compiler.LimitedBy))
	if gain := r.Advice().Gain.String(); gain != "" {
		t.plainRow("", gain+" would gain a wave")
	}
	if l != nil {
		addLaunchRows(t, r, l)
	}
}

func addLaunchRows(t *table, r *kernels.Row, l *kernels.Launch) {
	title := "block " + strconv.Itoa(l.Size)
	unit := "CU"
	if r.Target.Processor.Has(target.WGP) && !r.CUMode {
		unit = "WGP"
	}
	if l.Refused() {
		t.row(plain(title), bad("cannot launch: "+l.Refusal))
	} else {
		occupancy := describeOccupancy(r, l.WavesPerSIMD, l.LimitedBy)
		t.plainRow(title, fmt.Sprintf("%s; %s on each %s", occupancy, english.Count(l.Blocks, "block"), unit))
	}
	switch gain := r.Achievable(l.ToGain).String(); {
	case gain == "":
	case l.Blocks == 0:
		t.plainRow("", gain+" would make room for a block")
	default:
		t.plainRow("", gain+" would make room for another block")
	}
}

func describeOccupancy(r *kernels.Row, waves float64, limit launch.Limiter) string {
	text := fmt.Sprintf("%g of %d waves per SIMD", waves, r.Target.Processor.Limits().WavesPerSIMD)
	switch limit {
	case launch.Unlimited:
		return text
	case launch.ByReservedVGPRs:
		return fmt.Sprintf("%s, limited by the %d VGPRs that the kernel reserves (as with amdgpu_waves_per_eu)",
			text, r.ReservedVGPRs)
	}
	return text + ", limited by " + limitName(limit)
}

// wavesOutOfMax returns an occupancy beside the most that there can be: "6/10".
func wavesOutOfMax(waves float64, p target.Processor) string {
	if waves == 0 {
		return "?"
	}
	return fmt.Sprintf("%g/%d", waves, p.Limits().WavesPerSIMD)
}

// noLimit is the [limitName] of a kernel that nothing is known to limit.
const noLimit = "-"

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
	return noLimit
}
