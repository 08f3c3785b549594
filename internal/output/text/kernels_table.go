package text

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/launch"
	"github.com/gfxkit/gfxkit/target"
)

// kernelColumn is a column of the table of kernels.
type kernelColumn struct {
	title string
	// Figures are aligned to the right. SPIR-V has none of the machine code's.
	figure, machineCode bool
	// needed, if set, must hold for some row, or else the column is left out.
	needed func(*kernels.Row) bool
	cell   func(*kernels.Row) Span
}

func kernelColumns(l KernelListing, names *shortNames) []kernelColumn {
	type row = kernels.Row
	count := func(title string, figure func(*row) int) kernelColumn {
		return kernelColumn{title, true, true, nil, func(r *row) Span { return Plain(english.Number(figure(r))) }}
	}
	agprs := count("AGPR", func(r *row) int { return r.AGPRs })
	agprs.needed = func(r *row) bool { return r.Target.Processor.Has(target.AGPRs) }
	return []kernelColumn{
		{"TARGET", false, false, nil, func(r *row) Span { return Plain(r.Target.String()) }},
		count("VGPR", func(r *row) int { return r.VGPRs }),
		agprs,
		count("SGPR", func(r *row) int { return r.SGPRs }),
		count("LDS", func(r *row) int { return r.LDSBytes }),
		{"SCRATCH", true, true, nil, scratchCell},
		{"SPILL V/S", true, true, nil, spillCell},
		count("WAVE", func(r *row) int { return r.WaveSize }),
		{"BLOCK", true, false, nil, func(r *row) Span { return Plain(blockLimit(r)) }},
		{"WAVES", true, true, nil, func(r *row) Span { return Plain(wavesOf(float64(r.Compiler.WavesPerSIMD), r.Target.Processor)) }},
		{"LIMIT", false, true, nil, func(r *row) Span { return Plain(limitName(r.Compiler.LimitedBy)) }},
		{
			"TO GAIN A WAVE", false, true, func(r *row) bool { return r.Compiler.ToGain != launch.Savings{} },
			func(r *row) Span { return Plain(cmp.Or(r.Compiler.ToGain.String(), "-")) },
		},
		{
			"AT BLOCK " + strconv.Itoa(l.Block.Size), false, true, func(*row) bool { return l.Block.Size > 0 },
			func(r *row) Span { return launchCell(r, l.Block) },
		},
		{"FILE", false, false, func(*row) bool { return len(l.Table.Files) > 1 }, func(r *row) Span { return Plain(tellingName(r.File.Path)) }},
		{"KERNEL", false, false, nil, func(r *row) Span { return Plain(names.of(r.Name)) }},
	}
}

func (p *Printer) kernelTable(l KernelListing, names *shortNames) {
	columns := slices.DeleteFunc(kernelColumns(l, names), func(c kernelColumn) bool {
		return c.needed != nil && !slices.ContainsFunc(l.Rows, func(r kernels.Row) bool { return c.needed(&r) })
	})
	var table Table
	titles := make([]string, len(columns))
	for i, column := range columns {
		if titles[i] = column.title; column.figure {
			table.Right = append(table.Right, i)
		}
	}
	table.Header(titles...)
	for i := range l.Rows {
		cells := make([]Span, len(columns))
		for j, column := range columns {
			if cells[j] = Plain("-"); !column.machineCode || l.Rows[i].Compiled() {
				cells[j] = column.cell(&l.Rows[i])
			}
		}
		table.Spans(cells...)
	}
	p.Table(&table)
}

func scratchCell(r *kernels.Row) Span {
	if r.DynamicStack {
		return Span{english.Number(r.ScratchBytes) + "+", Caution}
	}
	return flagged(r.ScratchBytes, Caution)
}

func spillCell(r *kernels.Row) Span {
	cell := Plain(fmt.Sprintf("%d/%d", r.VGPRSpills, r.SGPRSpills))
	if r.VGPRSpills > 0 {
		cell.Style = Bad
	} else if r.SGPRSpills > 0 {
		cell.Style = Caution
	}
	return cell
}

func blockLimit(r *kernels.Row) string {
	switch b := r.RequiredBlock; {
	case b != [3]int{}:
		return fmt.Sprintf("%dx%dx%d", b[0], b[1], b[2])
	case r.MaxBlock == 0:
		return "-"
	}
	return strconv.Itoa(r.MaxBlock)
}

func launchCell(r *kernels.Row, block kernels.Block) Span {
	switch l := r.Launch(block); {
	case l == nil:
		return Plain("?")
	case l.Refusal == "":
		return Plain(strings.TrimSuffix(wavesOf(l.WavesPerSIMD, r.Target.Processor)+" "+limitName(l.LimitedBy), " -"))
	case l.LimitedBy == launch.ByBlockSize && block.Size > r.MaxBlock:
		return Span{"block too large", Bad}
	case l.LimitedBy == launch.ByBlockSize:
		return Span{"block not allowed", Bad}
	default:
		return Span{"too few " + strings.Replace(limitName(l.LimitedBy), "LDS", "LDS bytes", 1), Bad}
	}
}

// shortNames shortens kernel names for a table, and remembers whether it had to cut one.
type shortNames struct {
	known map[string]string
	cut   bool
}

func (s *shortNames) of(name string) string {
	const head, tail = 50, 27 // the end tells a template's instances apart
	short, ok := s.known[name]
	if ok {
		return short
	}
	short = kernels.ShortName(name)
	if letters := []rune(Safe(short)); len(letters) > head+len("...")+tail {
		short, s.cut = string(letters[:head])+"..."+string(letters[len(letters)-tail:]), true
	}
	if s.known == nil {
		s.known = map[string]string{}
	}
	s.known[name] = short
	return short
}
