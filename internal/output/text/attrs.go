package text

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gfxkit/gfxkit/internal/kernelname"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/escape"
)

// SourceAttrs prints the IR, one item a line, and then what it means.
func (p *Printer) SourceAttrs(a *report.SourceAttrs) {
	items := a.IR().Items()
	if len(items) == 0 {
		p.line(faint("; no launch attributes on " + string(a.Triple)))
	}
	for _, item := range items {
		p.line(plain(item))
	}
	if len(a.Budgets) > 0 {
		p.blankLine()
		p.table(budgetTable("", a.Budgets))
	}
	if len(a.Warnings) > 0 || len(a.Lost) > 0 {
		p.blankLine()
	}
	p.attrWarnings("", a.Warnings)
	for _, lost := range a.Lost {
		if !slices.Contains(a.Warnings, lost) {
			p.line(faint("Note: "), plain(lost))
		}
	}
}

// FileAttrs prints the attributes of the first top kernels, or of all for 0.
func (p *Printer) FileAttrs(a *report.FileAttrs, top int) {
	if len(a.Kernels) == 0 && len(a.Problems) == 0 {
		if a.Filtered {
			p.line(plain("No kernels match --name or --gpu."))
			return
		}
		p.line(plain("No kernels."))
	}
	groups := a.Groups()
	shown := firstN(groups, top)
	var formatNotes []string
	for i, k := range shown {
		if i == 0 || k.Path != shown[i-1].Path {
			p.line(strong(k.Path))
		}
		p.kernelAttrs(k)
		if note := formatNote(k.KernelAttrs); !slices.Contains(formatNotes, note) {
			formatNotes = append(formatNotes, note)
		}
	}
	if len(shown) > 0 {
		p.blankLine()
	}
	if leftOut := len(groups) - len(shown); leftOut > 0 {
		p.linef("%s more not shown. Select kernels with --name, or list all with --top 0 or --json.",
			english.Number(leftOut))
	}
	p.attrWarnings("", a.Warnings)
	for _, note := range formatNotes {
		p.line(faint(note))
	}
}

func (p *Printer) kernelAttrs(k report.KernelGroup) {
	const indent = "    "
	title := []span{plain("  " + kernelname.Short(k.Name))}
	if len(k.Targets) > 0 {
		title = append(title, faint("  ("+strings.Join(k.Targets, ", ")+")"))
	}
	p.line(title...)
	items := k.IR().Items()
	if len(items) == 0 {
		p.line(faint(indent + "no launch attributes"))
	}
	for _, item := range items {
		p.line(plain(indent + item))
	}
	if len(k.Budgets) > 0 {
		p.table(budgetTable(indent, k.Budgets))
	}
	p.attrWarnings(indent, k.Warnings)
}

// formatNote says which attributes a kernel's file format cannot hold.
func formatNote(k *report.KernelAttrs) string {
	if len(k.Unrecorded) == 0 {
		return k.FormatName + " records every attribute."
	}
	return k.FormatName + " cannot record: " + strings.Join(k.Unrecorded, ", ") + "."
}

func (p *Printer) attrWarnings(indent string, warnings []string) {
	for _, warning := range warnings {
		p.line(caution(indent+"Warning: "), plain(warning))
	}
}

func budgetTable(indent string, budgets []report.Budget) *table {
	between := func(low, high int) string {
		if low == high {
			return strconv.Itoa(low)
		}
		return fmt.Sprintf("%d to %d", low, high)
	}
	t := &table{indent: indent, rightAligned: []int{1, 3, 4}}
	t.faintRow("GPU", "WAVE", "BLOCK", "VGPRS", "SGPRS", "WAVES PER SIMD")
	for _, b := range budgets {
		t.plainRow(
			b.Target.String(),
			strconv.Itoa(b.WaveSize),
			between(b.MinBlock, b.MaxBlock),
			strconv.Itoa(b.VGPRs),
			strconv.Itoa(b.SGPRs),
			fmt.Sprintf("%s (of %d)", between(b.MinWaves, b.MaxWaves), b.Target.Processor.Limits().WavesPerSIMD),
		)
	}
	return t
}

// Excerpt returns two lines that point at the position of an error, as a compiler does.
func Excerpt(err *report.SourceError) []string {
	const maxContext = 60
	printable := func(chars []rune) string { return escape.Text(strings.ReplaceAll(string(chars), "\t", " ")) }
	line := []rune(err.Line)
	at := min(err.Column-1, len(line))
	before := printable(line[max(at-maxContext, 0):at])
	after := printable(line[at:min(at+maxContext, len(line))])
	return []string{"  " + before + after, "  " + strings.Repeat(" ", utf8.RuneCountInString(before)) + "^"}
}
