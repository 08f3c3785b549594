package text

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/launch"
	"github.com/gfxkit/gfxkit/target"
)

// kernelColumn is a column of the table of kernels.
type kernelColumn struct {
	title string
	// legend explains the title, unless that is plain enough.
	legend string
	cell   func(*kernels.Row) span
	// numeric columns are aligned to the right.
	numeric bool
	// forSPIRV is set if SPIR-V kernels have a value too.
	forSPIRV bool
	// hidden is set if the column would say nothing.
	hidden bool
}

func kernelColumns(k *report.Kernels, names *nameShortener) []kernelColumn {
	type row = kernels.Row
	hasAGPRs := slices.ContainsFunc(k.Rows, func(r row) bool { return r.Target.Processor.Has(target.AGPRs) })
	hasAdvice := slices.ContainsFunc(k.Rows, func(r row) bool { return r.Advice().Short() != "" })
	figure := func(title, legend string, cell func(*row) span) kernelColumn {
		return kernelColumn{title: title, legend: legend, numeric: true, cell: cell}
	}
	vgprLegend := "vector registers"
	if hasAGPRs {
		vgprLegend += ", AGPRs included"
	}
	columns := []kernelColumn{
		{title: "TARGET", forSPIRV: true, cell: func(r *row) span { return plain(r.Target.String()) }},
		figure("VGPR", vgprLegend, func(r *row) span { return number(r.VGPRs) }),
		{
			title: "AGPR", legend: "accumulation registers", numeric: true, hidden: !hasAGPRs,
			cell: func(r *row) span { return number(r.AGPRs) },
		},
		figure("SGPR", "scalar registers", func(r *row) span { return number(r.SGPRs) }),
		figure("LDS", "bytes of shared memory a block", func(r *row) span { return number(r.LDSBytes) }),
		figure("SCRATCH", scratchLegend(k.Rows), scratchCell),
		figure("SPILL V/S", "VGPRs/SGPRs that did not fit", spillCell),
		figure("WAVE", "threads in a wave", func(r *row) span { return number(r.WaveSize) }),
		{title: "BLOCK", legend: "the most threads in a block", numeric: true, forSPIRV: true, cell: blockCell},
		figure("WAVES", "occupancy, in waves per SIMD out of the most", wavesCell),
		{
			title: "LIMIT", legend: "what limits occupancy",
			cell: func(r *row) span { return plain(limitName(r.Compiler.LimitedBy)) },
		},
		{title: "ADVICE", hidden: !hasAdvice, cell: adviceCell},
		{
			title: "AT BLOCK " + strconv.Itoa(k.Block.Size), legend: "WAVES and LIMIT of that launch",
			hidden: k.Block.Size == 0, cell: func(r *row) span { return launchCell(r, k.Block) },
		},
		{
			title: "FILE", forSPIRV: true, hidden: len(k.Table.Files) <= 1,
			cell: func(r *row) span { return plain(shortFileName(r.File.Path)) },
		},
		{title: "KERNEL", forSPIRV: true, cell: func(r *row) span { return plain(names.shorten(r.Name)) }},
	}
	return slices.DeleteFunc(columns, func(c kernelColumn) bool { return c.hidden })
}

func scratchLegend(rows []kernels.Row) string {
	const legend = "bytes of private memory a thread"
	if slices.ContainsFunc(rows, func(r kernels.Row) bool { return r.DynamicStack }) {
		return legend + " (+: more at run time)"
	}
	return legend
}

func kernelTable(k *report.Kernels, columns []kernelColumn) *table {
	t := &table{}
	titles := make([]string, len(columns))
	for i, column := range columns {
		titles[i] = column.title
		if column.numeric {
			t.rightAligned = append(t.rightAligned, i)
		}
	}
	t.faintRow(titles...)
	for i := range k.Rows {
		r := &k.Rows[i]
		cells := make([]span, len(columns))
		for j, column := range columns {
			if column.forSPIRV || r.IsMachineCode() {
				cells[j] = column.cell(r)
			} else {
				cells[j] = plain("-")
			}
		}
		t.row(cells...)
	}
	return t
}

// scratchCell has a "+" if the kernel takes more at run time.
func scratchCell(r *kernels.Row) span {
	if r.DynamicStack {
		return caution(english.Number(r.ScratchBytes) + "+")
	}
	return highlightNonZero(r.ScratchBytes, caution)
}

func spillCell(r *kernels.Row) span {
	text := fmt.Sprintf("%d/%d", r.VGPRSpills, r.SGPRSpills)
	switch {
	case r.VGPRSpills > 0:
		return bad(text)
	case r.SGPRSpills > 0:
		return caution(text)
	}
	return plain(text)
}

func blockCell(r *kernels.Row) span {
	switch {
	case r.HasRequiredBlock():
		return plain(r.RequiredShape())
	case r.MaxBlock == 0:
		return plain("-")
	}
	return plain(strconv.Itoa(r.MaxBlock))
}

func wavesCell(r *kernels.Row) span {
	return plain(wavesOutOfMax(float64(r.Compiler.WavesPerSIMD), r.Target.Processor))
}

func adviceCell(r *kernels.Row) span { return plain(cmp.Or(r.Advice().Short(), "-")) }

func launchCell(r *kernels.Row, block kernels.Block) span {
	l := r.Launch(block)
	switch {
	case l == nil:
		return plain("?")
	case l.Refused():
		return bad(shortRefusal(r, l))
	}
	text := wavesOutOfMax(l.WavesPerSIMD, r.Target.Processor)
	if limit := limitName(l.LimitedBy); limit != noLimit {
		text += " " + limit
	}
	return plain(text)
}

func shortRefusal(r *kernels.Row, l *kernels.Launch) string {
	switch {
	case l.LimitedBy == launch.ByBlockSize && l.Size > r.MaxBlock:
		return "block too large"
	case l.LimitedBy == launch.ByBlockSize:
		return "block not allowed"
	case l.LimitedBy == launch.ByLDS:
		return "not enough LDS"
	}
	return "not enough " + limitName(l.LimitedBy)
}
