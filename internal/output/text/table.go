package text

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Table is rows of cells in aligned columns. It pads before it colours, which
// text/tabwriter cannot: that counts escape sequences as width.
type Table struct {
	Indent string
	// Right lists the columns, from 0, that are aligned to the right.
	Right []int
	rows  [][]Span
}

// Header adds a row of column titles.
func (t *Table) Header(titles ...string) { t.styledRow(Faint, titles) }

// Row adds a row of plain cells.
func (t *Table) Row(cells ...string) { t.styledRow(Normal, cells) }

// Spans adds a row whose cells have their own styles.
func (t *Table) Spans(cells ...Span) {
	for len(cells) > 0 && cells[len(cells)-1].Text == "" {
		cells = cells[:len(cells)-1]
	}
	t.rows = append(t.rows, cells)
}

func (t *Table) styledRow(style Style, cells []string) {
	spans := make([]Span, len(cells))
	for i, cell := range cells {
		spans[i] = Span{cell, style}
	}
	t.Spans(spans...)
}

// Table prints t.
func (p *Printer) Table(t *Table) {
	width := func(cell Span) int { return utf8.RuneCountInString(Safe(cell.Text)) }
	var widths []int
	for _, row := range t.rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], width(cell))
		}
	}
	for _, row := range t.rows {
		line, gap := []Span{}, t.Indent
		for i, cell := range row {
			padding := strings.Repeat(" ", widths[i]-width(cell))
			if slices.Contains(t.Right, i) {
				gap, padding = gap+padding, ""
			}
			line = append(line, Plain(gap), cell)
			gap = padding + "  "
		}
		p.Line(line...)
	}
}
