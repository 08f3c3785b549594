// Package text prints a command's answer for a person at a terminal.
//
// A [Printer] has one method for each command, which takes that command's model from package report.
// The model says what is so. This package chooses only the layout, and how much of a long list to show.
// The same layout can be had as a list of [Block] values, from which the HTML pages are drawn.
// Everything is escaped on its way out, so a name from a file can never drive the terminal.
package text

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/fatih/color"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/util/escape"
)

// Printer writes lines of text. An error in writing is returned by Flush.
type Printer struct {
	out    *bufio.Writer
	colour bool
	limits Limits
	// recorder, if set, gets the blocks, and nothing is written.
	recorder *recorder
}

// NewPrinter returns a printer that colours its output only if asked to.
func NewPrinter(w io.Writer, colour bool) *Printer {
	return &Printer{out: bufio.NewWriter(w), colour: colour, limits: terminalLimits}
}

// Flush writes what is buffered, and returns the first error of any write.
func (p *Printer) Flush() error { return p.out.Flush() }

// Message prints a warning or an error after the program's name, and then any more lines.
func (p *Printer) Message(message string, more ...string) {
	p.line(plain("gfxkit: " + message))
	for _, line := range more {
		p.line(plain(line))
	}
}

// span is text in one style. The zero style is the terminal's normal one.
type span struct {
	text  string
	style color.Attribute
	// isLabel is set for a word that sums up a result.
	isLabel bool
}

func plain(text string) span   { return span{text: text} }
func strong(text string) span  { return span{text: text, style: color.Bold} }
func faint(text string) span   { return span{text: text, style: color.Faint} }
func good(text string) span    { return span{text: text, style: color.FgGreen} }
func caution(text string) span { return span{text: text, style: color.FgYellow} }
func bad(text string) span     { return span{text: text, style: color.FgRed} }

// withText returns other text in the same style.
func (s span) withText(text string) span { return span{text: text, style: s.style} }

func labelSpan(label report.Label) span {
	s := plain(label.Text)
	switch label.Tone {
	case report.Good:
		s = good(label.Text)
	case report.Caution:
		s = caution(label.Text)
	case report.Bad:
		s = bad(label.Text)
	}
	s.isLabel = true
	return s
}

func verdictSpan(v compat.Verdict) span { return labelSpan(report.VerdictLabel(v)) }

// line prints the spans as one line.
func (p *Printer) line(spans ...span) {
	if p.recorder != nil {
		p.recorder.add(LineBlock, span{}, spans...)
		return
	}
	for _, s := range spans {
		text := escape.Text(s.text)
		if p.colour && s.style != color.Reset {
			paint := color.New(s.style)
			paint.EnableColor()
			text = paint.Sprint(text)
		}
		_, _ = p.out.WriteString(text) // the writer keeps its first error for Flush
	}
	_ = p.out.WriteByte('\n')
}

func (p *Printer) linef(format string, args ...any) { p.line(plain(fmt.Sprintf(format, args...))) }

func (p *Printer) blankLine() {
	if p.recorder != nil {
		p.recorder.add(BreakBlock, span{})
		return
	}
	p.line()
}

// heading starts a section.
func (p *Printer) heading(text string) {
	if p.recorder != nil {
		p.recorder.add(HeadingBlock, span{}, plain(text))
		return
	}
	p.line(strong("== " + text))
}

// item prints text in a column to the right of a short heading, such as "Note:".
func (p *Printer) item(heading span, text string) {
	if p.recorder != nil {
		p.recorder.add(ItemBlock, heading, plain(text))
		return
	}
	const headingWidth = len("Best fix:  ")
	p.line(heading, plain(strings.Repeat(" ", max(1, headingWidth-len(heading.text)))+text))
}

// itemLine adds a further line to an item.
func (p *Printer) itemLine(text string) { p.item(plain(""), text) }

// command adds a line for a shell to an item.
func (p *Printer) command(line string) {
	if p.recorder != nil {
		p.offerCommands([]string{line})
		return
	}
	p.item(strong(""), line)
}

// offerCommands sets apart commands that a sentence has already spelled. A terminal does not repeat them.
func (p *Printer) offerCommands(lines []string) {
	if p.recorder == nil {
		return
	}
	for _, line := range lines {
		p.recorder.add(CommandBlock, span{}, plain(line))
	}
}

func (p *Printer) note(text string) { p.item(caution("Note:"), text) }
