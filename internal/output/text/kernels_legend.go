package text

import (
	"slices"

	"github.com/gfxkit/gfxkit/internal/report/kernels"
)

// kernelLegend explains the columns that are shown.
func (p *Printer) kernelLegend(columns []kernelColumn) {
	const width, gap = 120, "  "
	var line []span
	used := 0
	for _, column := range columns {
		if column.legend == "" {
			continue
		}
		entry := column.title + ": " + column.legend + "."
		if used > 0 && used+len(gap+entry) > width {
			p.line(line...)
			line, used = nil, 0
		}
		if used > 0 {
			entry = gap + entry
		}
		line = append(line, faint(entry))
		used += len(entry)
	}
	p.line(line...)
}

// spillNotes explains, once each, the causes of VGPR spills that the rows have.
func (p *Printer) spillNotes(rows []kernels.Row) {
	var notes [][2]string
	for i := range rows {
		if spill := rows[i].Advice().Spills.VGPRs; spill != nil {
			if note := spillNote(spill.Cause); note != [2]string{} && !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	if len(notes) > 0 {
		p.blankLine()
	}
	for _, note := range notes {
		p.note(note[0])
		p.itemLine(note[1])
	}
}

// spillNote returns the cause and what follows from it, as two lines.
func spillNote(cause kernels.SpillCause) [2]string {
	switch cause {
	case kernels.BlockBound, kernels.RequiredBlock:
		return [2]string{
			"VGPRs are capped so that the largest block fits, which in HIP is 1024 threads by default.",
			"A lower bound lifts the cap, but larger blocks then fail to launch and occupancy can fall. -v says more.",
		}
	case kernels.BelowCap:
		return [2]string{
			"VGPRs that are held below their cap point to amdgpu_waves_per_eu, the second argument of",
			"__launch_bounds__, amdgpu_num_vgpr, or a build with -O0. -v says more.",
		}
	case kernels.HardwareLimit:
		return [2]string{
			"At the hardware's limit of VGPRs, no launch bound helps.",
			"Keep fewer values live at once: unroll less, use smaller tiles, or split the kernel.",
		}
	}
	return [2]string{}
}
