// Package csv prints a list of kernels as CSV that is safe to open in a spreadsheet.
package csv

import (
	"bufio"
	"context"
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/internal/util/escape"
)

// WriteKernels streams the rows. A number that is not known is an empty cell.
func WriteKernels(ctx context.Context, w io.Writer, k *report.Kernels) error {
	const bufferSize = 256 << 10
	out := csv.NewWriter(bufio.NewWriterSize(w, bufferSize))
	withLaunch := k.Block.Size > 0
	cells := []string{
		"path", "target", "name", "demangled",
		"vgprs", "agprs", "sgprs", "lds_bytes", "scratch_bytes", "dynamic_stack",
		"vgpr_spills", "sgpr_spills", "wave_size",
		"max_flat_workgroup_size", "reqd_workgroup_size", "waves_per_simd", "limited_by", "to_gain",
	}
	if withLaunch {
		cells = append(cells, "launch_waves_per_simd", "launch_limited_by", "launch_refusal")
	}
	// These come after the optional columns, so that a script which counts columns keeps working.
	cells = append(cells, "spill_cause", "spill_advice", "file")
	if err := out.Write(cells); err != nil {
		return err
	}
	text := textCells{}
	for i := range k.Rows {
		r := &k.Rows[i]
		advice := r.Advice()
		cells = append(cells[:0],
			text.of(r.File.Path), text.of(r.Target.String()), text.of(r.Name), text.of(r.Demangled))
		cells = appendResources(cells, r)
		cells = append(cells, ifKnown(r.MaxBlock), r.RequiredShape(),
			ifKnown(r.Compiler.WavesPerSIMD), string(r.Compiler.LimitedBy), advice.Gain.String())
		if withLaunch {
			cells = appendLaunch(cells, r.Launch(k.Block))
		}
		cells = append(appendSpill(cells, advice), text.of(r.RealFile))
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

// appendResources adds the columns from vgprs to wave_size, which are empty for SPIR-V.
func appendResources(cells []string, r *kernels.Row) []string {
	first := len(cells)
	cells = append(cells,
		strconv.Itoa(r.VGPRs), strconv.Itoa(r.AGPRs), strconv.Itoa(r.SGPRs),
		strconv.Itoa(r.LDSBytes), strconv.Itoa(r.ScratchBytes), strconv.FormatBool(r.DynamicStack),
		strconv.Itoa(r.VGPRSpills), strconv.Itoa(r.SGPRSpills), strconv.Itoa(r.WaveSize))
	if !r.IsMachineCode() {
		clear(cells[first:])
	}
	return cells
}

func appendLaunch(cells []string, l *kernels.Launch) []string {
	if l == nil {
		return append(cells, "", "", "")
	}
	return append(cells, strconv.FormatFloat(l.WavesPerSIMD, 'f', -1, 64), string(l.LimitedBy), l.Refusal)
}

func appendSpill(cells []string, advice kernels.Advice) []string {
	spill := advice.Spills.Main()
	if spill == nil {
		return append(cells, "", "")
	}
	return append(cells, string(spill.Cause), advice.ShortSpill())
}

// ifKnown formats a number for which 0 means unknown.
func ifKnown(n int) string {
	if n <= 0 {
		return ""
	}
	return strconv.Itoa(n)
}

// textCells caches the cells for text, since each name comes once for every target.
type textCells map[string]string

func (cache textCells) of(text string) string {
	cell, ok := cache[text]
	if !ok {
		cell = quoteFormulas(escape.Text(text))
		cache[text] = cell
	}
	return cell
}

// quoteFormulas keeps a spreadsheet from taking text for a formula, by putting an apostrophe
// before it. Where the list separator is a semicolon, a cell can start after one too.
func quoteFormulas(text string) string {
	const formulaStarts = "=+-@＝＋－＠"
	pieces := strings.Split(text, ";")
	for i, piece := range pieces {
		trimmed := strings.TrimLeftFunc(piece, func(r rune) bool { return r == '"' || unicode.IsSpace(r) })
		if strings.IndexAny(trimmed, formulaStarts) == 0 {
			pieces[i] = "'" + piece
		}
	}
	return strings.Join(pieces, ";")
}
