// Package html writes a result as one HTML file that needs nothing else. All that comes
// from a file travels as JSON, and the page's script puts it in place as text.
package html

import (
	"crypto/sha256"
	_ "embed" // for the page's files
	"encoding/base64"
	"encoding/json"
	"html"
	"io"
	"strings"

	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/internal/output/text"
	"github.com/gfxkit/gfxkit/inventory"
)

var (
	//go:embed assets/page.html
	skeleton string
	//go:embed assets/page.css
	style string
	//go:embed assets/summary.js
	summaryScript string
	//go:embed assets/curves.js
	curvesScript string
	//go:embed assets/kernels.js
	kernelsScript string
)

// Page is what a report shows. A section without data is left out.
type Page struct {
	// Command is the command that made the page, and Subject what it was given.
	Command string `json:"command"`
	Subject string `json:"subject"`
	Verdict mark   `json:"verdict,omitzero"`
	Summary string `json:"summary"`

	Figures  []figure            `json:"figures,omitempty"`
	Findings []finding           `json:"findings,omitempty"`
	Grid     *grid               `json:"grid,omitempty"`
	Bars     []bar               `json:"bars,omitempty"`
	Kernels  *kernelData         `json:"kernels,omitempty"`
	Notes    []string            `json:"notes,omitempty"`
	Problems []inventory.Problem `json:"problems,omitempty"`
}

// tone is a class of the style sheet.
type tone string

const (
	good    tone = "good"
	caution tone = "caution"
	bad     tone = "bad"
	held    tone = "held" // there is code, and nothing is judged
)

// mark is a few words in a colour, with more to say on them.
type mark struct {
	Text   string `json:"text"`
	Tone   tone   `json:"tone,omitzero"`
	Detail string `json:"detail,omitzero"`
}

func markOf(span text.Span) mark {
	tones := map[text.Style]tone{text.Good: good, text.Caution: caution, text.Bad: bad}
	return mark{Text: span.Text, Tone: tones[span.Style]}
}

type figure struct {
	Value int    `json:"value"`
	Label string `json:"label"`
	// Tone applies if the value is not 0.
	Tone tone `json:"tone,omitzero"`
}

// counted labels a figure with a word that takes an s in the plural, and what follows it.
func counted(n int, word, rest string, t tone) figure {
	return figure{n, strings.TrimSpace(english.Plural(n, word, word+"s") + " " + rest), t}
}

// finding is a verdict on one GPU or target, with what to do.
type finding struct {
	Mark  mark   `json:"mark"`
	Title string `json:"title"`
	Steps []step `json:"steps,omitempty"`
}

type step struct {
	Text   string   `json:"text"`
	Code   []string `json:"code,omitempty"`
	Remark string   `json:"remark,omitzero"`
}

type grid struct {
	Title   string    `json:"title"`
	Columns []mark    `json:"columns"`
	Rows    []gridRow `json:"rows"`
}

type gridRow struct {
	Part  mark   `json:"part"`
	Cells []mark `json:"cells"`
}

type bar struct {
	Label string `json:"label"`
	Bytes int64  `json:"bytes"`
	// OldBytes is set in a comparison.
	OldBytes *int64 `json:"old_bytes,omitzero"`
	Value    mark   `json:"value"`
}

// Write writes the page.
func (p *Page) Write(w io.Writer) error {
	// A checkout may have CRLF, which a browser turns into LF before it checks the hashes.
	script := strings.ReplaceAll(summaryScript+curvesScript+kernelsScript, "\r\n", "\n")
	sheet := strings.ReplaceAll(style, "\r\n", "\n")
	fill := strings.NewReplacer(
		"{{policy}}", "default-src 'none'; img-src data:; script-src "+hashSource(script)+"; style-src "+hashSource(sheet),
		"{{title}}", html.EscapeString(text.Safe("gfxkit "+p.Command+": "+p.Subject)),
		"{{summary}}", html.EscapeString(text.Safe(strings.TrimSpace(p.Verdict.Text+" "+p.Summary))),
		"{{style}}", sheet,
		"{{script}}", script,
	)
	before, after, _ := strings.Cut(skeleton, "{{data}}")
	if _, err := fill.WriteString(w, before); err != nil {
		return err
	}
	// The encoder escapes "<", so no name can end the element.
	if err := json.NewEncoder(w).Encode(p); err != nil {
		return err
	}
	_, err := fill.WriteString(w, after)
	return err
}

// hashSource lets the page run exactly this text, and no other.
func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
