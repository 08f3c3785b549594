package text

import (
	"bufio"
	"context"
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"unicode"
)

// KernelsCSV streams the rows. A figure that is not known is an empty cell.
func KernelsCSV(ctx context.Context, w io.Writer, l KernelListing) error {
	out := csv.NewWriter(bufio.NewWriterSize(w, 256<<10))
	cells := strings.Fields(`path target name demangled vgprs agprs sgprs lds_bytes scratch_bytes dynamic_stack vgpr_spills
		sgpr_spills wave_size max_flat_workgroup_size reqd_workgroup_size waves_per_simd limited_by to_gain`)
	if l.Block.Size > 0 {
		cells = append(cells, "launch_waves_per_simd", "launch_limited_by", "launch_refusal")
	}
	if err := out.Write(cells); err != nil {
		return err
	}
	known := map[string]string{}
	text := func(raw string) string {
		cell, ok := known[raw]
		if !ok {
			cell = textCell(raw)
			known[raw] = cell
		}
		return cell
	}
	for i := range l.Rows {
		r := &l.Rows[i]
		when := func(known bool, cell string) string {
			if known {
				return cell
			}
			return ""
		}
		figure := func(n int) string { return when(r.Compiled(), strconv.Itoa(n)) }
		cells = append(cells[:0], text(r.File.Path), text(r.Target.String()), text(r.Name), text(r.Demangled),
			figure(r.VGPRs), figure(r.AGPRs), figure(r.SGPRs), figure(r.LDSBytes), figure(r.ScratchBytes),
			when(r.Compiled(), strconv.FormatBool(r.DynamicStack)), figure(r.VGPRSpills), figure(r.SGPRSpills), figure(r.WaveSize),
			when(r.MaxBlock > 0, strconv.Itoa(r.MaxBlock)), when(r.RequiredBlock != [3]int{}, blockLimit(r)),
			when(r.Compiler.WavesPerSIMD > 0, strconv.Itoa(r.Compiler.WavesPerSIMD)), string(r.Compiler.LimitedBy), r.Compiler.ToGain.String())
		if launch := r.Launch(l.Block); launch != nil {
			cells = append(cells, strconv.FormatFloat(launch.WavesPerSIMD, 'f', -1, 64), string(launch.LimitedBy), launch.Refusal)
		} else if l.Block.Size > 0 {
			cells = append(cells, "", "", "")
		}
		if err := out.Write(cells); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// textCell keeps a spreadsheet from taking a name for a formula, by putting an apostrophe
// before it. Where the list separator is a semicolon, a cell can start after one too.
func textCell(text string) string {
	pieces := strings.Split(Safe(text), ";")
	for i, piece := range pieces {
		start := strings.TrimLeftFunc(piece, func(r rune) bool { return r == '"' || unicode.IsSpace(r) })
		if strings.IndexAny(start, "=+-@＝＋－＠") == 0 {
			pieces[i] = "'" + piece
		}
	}
	return strings.Join(pieces, ";")
}
