package text

import (
	"github.com/fatih/color"

	"github.com/gfxkit/gfxkit/internal/report"
)

// Block is one piece of an answer, as a [Printer] lays it out. A page shows blocks where a terminal shows lines,
// so that the two say the same.
type Block struct {
	Kind BlockKind `json:"kind"`
	// Lead is the heading of an item, such as "Note:". An item without one continues the last.
	Lead  Span     `json:"lead,omitzero"`
	Spans []Span   `json:"spans,omitempty"`
	Rows  [][]Span `json:"rows,omitempty"`
}

// BlockKind says how a block is laid out.
type BlockKind string

// A TableBlock has Rows, a BreakBlock nothing, and the others have Spans.
const (
	LineBlock    BlockKind = "line"
	BreakBlock   BlockKind = "break"
	HeadingBlock BlockKind = "heading"
	ItemBlock    BlockKind = "item"
	// CommandBlock is a line to paste into a shell.
	CommandBlock BlockKind = "command"
	TableBlock   BlockKind = "table"
)

// Span is text in one style.
type Span struct {
	Text string `json:"text"`
	// Style is "strong", "faint", "good", "caution", "bad", or "" for plain text.
	Style string `json:"style,omitzero"`
	// IsLabel is set for a word that sums up a result, such as "FAILS".
	IsLabel bool `json:"label,omitzero"`
}

// Limits say how much of a long answer is shown without -v.
type Limits struct {
	// Explained is how many GPUs, or groups of machines, have their causes and fixes shown.
	Explained int
	// Installs is how many installs are shown, or 0 for all.
	Installs int
}

// terminalLimits keep the answer within a screen or two.
var terminalLimits = Limits{Explained: 3}

// CheckBlocks returns what [Printer.Check] prints.
func CheckBlocks(c *report.Check, verbose bool, limits Limits) []Block {
	p := &Printer{recorder: &recorder{}, limits: limits}
	p.Check(c, verbose)
	return p.recorder.blocks
}

// InspectRemarks returns what [Printer.Inspect] prints besides its headline and its tables.
func InspectRemarks(l *report.Inspect) []Block {
	p := &Printer{recorder: &recorder{}}
	p.inspectRemarks(l, true)
	return p.recorder.blocks
}

// DiffTargetChanges returns what [Printer.Diff] prints about the targets and files that were lost, changed or gained.
func DiffTargetChanges(d *report.Diff) []Block {
	p := &Printer{recorder: &recorder{}}
	p.table(targetChangeTable(d, false))
	return p.recorder.blocks
}

// recorder collects the blocks of a printer that writes to no terminal.
type recorder struct {
	blocks []Block
}

func (r *recorder) add(kind BlockKind, lead span, spans ...span) {
	block := Block{Kind: kind, Spans: exportSpans(spans)}
	if lead.text != "" {
		block.Lead = lead.export()
	}
	r.blocks = append(r.blocks, block)
}

func (r *recorder) addTable(t *table) {
	if len(t.rows) == 0 {
		return
	}
	block := Block{Kind: TableBlock}
	for _, row := range t.rows {
		block.Rows = append(block.Rows, exportSpans(row))
	}
	r.blocks = append(r.blocks, block)
}

func exportSpans(spans []span) []Span {
	var exported []Span
	for _, s := range spans {
		exported = append(exported, s.export())
	}
	return exported
}

func (s span) export() Span {
	exported := Span{Text: s.text, IsLabel: s.isLabel}
	switch s.style {
	case color.Bold:
		exported.Style = "strong"
	case color.Faint:
		exported.Style = "faint"
	case color.FgGreen:
		exported.Style = "good"
	case color.FgYellow:
		exported.Style = "caution"
	case color.FgRed:
		exported.Style = "bad"
	}
	return exported
}
