package text

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gfxkit/gfxkit/internal/util/escape"
)

// table is rows of cells in aligned columns. It pads before it colours, which
// text/tabwriter cannot: that counts escape sequences as width.
type table struct {
	indent string
	// rightAligned lists columns, counted from 0.
	rightAligned []int
	rows         [][]span
}

// faintRow adds column titles, or a row of totals.
func (t *table) faintRow(cells ...string) { t.styledRow(faint, cells) }

func (t *table) plainRow(cells ...string) { t.styledRow(plain, cells) }

func (t *table) styledRow(style func(string) span, cells []string) {
	spans := make([]span, len(cells))
	for i, cell := range cells {
		spans[i] = style(cell)
	}
	t.row(spans...)
}

// row adds a row. Empty cells at its end are dropped, so that no line ends in spaces.
func (t *table) row(cells ...span) {
	for len(cells) > 0 && cells[len(cells)-1].text == "" {
		cells = cells[:len(cells)-1]
	}
	t.rows = append(t.rows, cells)
}

func (t *table) columnWidths() []int {
	var widths []int
	for _, row := range t.rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], cell.width())
		}
	}
	return widths
}

func (s span) width() int { return utf8.RuneCountInString(escape.Text(s.text)) }

func (p *Printer) table(t *table) {
	if p.recorder != nil {
		p.recorder.addTable(t)
		return
	}
	const columnGap = "  "
	widths := t.columnWidths()
	for _, row := range t.rows {
		var line []span
		space := t.indent // what comes before the next cell
		for i, cell := range row {
			padding := strings.Repeat(" ", widths[i]-cell.width())
			if slices.Contains(t.rightAligned, i) {
				line = append(line, plain(space+padding), cell)
				space = columnGap
			} else {
				line = append(line, plain(space), cell)
				space = padding + columnGap
			}
		}
		p.line(line...)
	}
}
