// Package text prints results as text and JSON. It decides nothing.
package text

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/fatih/color"
)

// Style is the look of a piece of text on a terminal.
type Style color.Attribute

// The styles.
const (
	Normal  = Style(color.Reset)
	Strong  = Style(color.Bold)
	Faint   = Style(color.Faint)
	Good    = Style(color.FgGreen)
	Caution = Style(color.FgYellow)
	Bad     = Style(color.FgRed)
)

// Printer writes lines of text. Everything passes through [Safe], so a name from
// a file can never drive the terminal. Errors surface in Flush.
type Printer struct {
	out    *bufio.Writer
	colour bool
}

// NewPrinter returns a printer that colours its output only if asked to.
func NewPrinter(w io.Writer, colour bool) *Printer {
	return &Printer{bufio.NewWriter(w), colour}
}

// Span is text in one style.
type Span struct {
	Text  string
	Style Style
}

// Plain returns text in the normal style.
func Plain(text string) Span { return Span{Text: text} }

// Linef prints one line.
func (p *Printer) Linef(format string, args ...any) { p.Line(Plain(fmt.Sprintf(format, args...))) }

// Line prints the spans as one line; with none, an empty line.
func (p *Printer) Line(spans ...Span) {
	for _, span := range spans {
		text := Safe(span.Text)
		if p.colour && span.Style != Normal {
			paint := color.New(color.Attribute(span.Style))
			paint.EnableColor()
			text = paint.Sprint(text)
		}
		_, _ = p.out.WriteString(text) // the writer keeps its first error for Flush
	}
	_ = p.out.WriteByte('\n')
}

// Flush writes what is buffered, and returns the first error of any write.
func (p *Printer) Flush() error { return p.out.Flush() }

// Safe escapes control characters, invisible formatting and invalid UTF-8.
func Safe(text string) string {
	unsafe := func(r rune) bool { return r == utf8.RuneError || !unicode.IsGraphic(r) }
	if !strings.ContainsFunc(text, unsafe) {
		return text
	}
	var safe strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		piece := text[:size]
		if unsafe(r) {
			piece = strings.Trim(strconv.QuoteToASCII(piece), `"`)
		}
		safe.WriteString(piece)
		text = text[size:]
	}
	return safe.String()
}

func capitalize(text string) string {
	if text == "" || text[0] < 'a' || text[0] > 'z' || strings.HasPrefix(text, "gfx") {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}
