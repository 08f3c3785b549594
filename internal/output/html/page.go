// Package html writes a command's answer as one HTML file that needs nothing else.
//
// [Check], [Inspect], [Kernels] and [Diff] lay out a model from package report as a [Page].
// The page's data is embedded as JSON, and the scripts in assets draw it. They insert all of it as text,
// never as markup, and a content security policy lets nothing else run or load.
//
// A page follows the system's light or dark theme, fits a phone's screen, and works with the keyboard alone. Its
// filters, order and selected row survive Back and Reload. The page of a check has no sizes, because a check reads
// only the files of a kernel directory that its GPUs need.
package html

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	_ "embed" // for the page's files
	"encoding/base64"
	"encoding/json"
	"html"
	"io"
	"strings"

	"github.com/gfxkit/gfxkit/internal/output/text"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/escape"
	"github.com/gfxkit/gfxkit/inventory"
)

var (
	//go:embed assets/page.html
	pageTemplate string
	//go:embed assets/page.css
	styleSheet string
	//go:embed assets/helpers.js
	helpersScript string
	//go:embed assets/summary.js
	summaryScript string
	//go:embed assets/details.js
	detailsScript string
	//go:embed assets/grid.js
	gridScript string
	//go:embed assets/curves.js
	curvesScript string
	//go:embed assets/columns.js
	columnsScript string
	//go:embed assets/kernels.js
	kernelsScript string
)

// Page is the data that the scripts draw. A section without data is left out.
type Page struct {
	// Command is the command that made the page, and Subject what it was given.
	Command string `json:"command"`
	Subject string `json:"subject"`
	Verdict badge  `json:"verdict,omitzero"`
	Summary string `json:"summary"`

	Counters []counter `json:"figures,omitempty"`
	// Details are the blocks of the command's text.
	Details  []text.Block        `json:"details,omitempty"`
	Grid     *grid               `json:"grid,omitempty"`
	Bars     []bar               `json:"bars,omitempty"`
	Kernels  *kernelData         `json:"kernels,omitempty"`
	Notes    []string            `json:"notes,omitempty"`
	Problems []inventory.Problem `json:"problems,omitempty"`
}

// tone is a class of the style sheet, which gives a colour.
type tone string

const (
	good    tone = "good"
	caution tone = "caution"
	bad     tone = "bad"
	present tone = "held" // there is code, and nothing is judged
)

// badge is a few words in a colour, with a longer explanation.
type badge struct {
	Text   string `json:"text"`
	Tone   tone   `json:"tone,omitzero"`
	Detail string `json:"detail,omitzero"`
}

func newBadge(label report.Label, detail string) badge {
	b := badge{Text: label.Text, Detail: detail}
	switch label.Tone {
	case report.Good:
		b.Tone = good
	case report.Caution:
		b.Tone = caution
	case report.Bad:
		b.Tone = bad
	}
	return b
}

// counter is one of the large numbers at the top of the page.
type counter struct {
	Value int    `json:"value"`
	Label string `json:"label"`
	// Tone applies if the value is not 0.
	Tone tone `json:"tone,omitzero"`
	// Shows, if set, is the choice of the table's filter that lists what is counted.
	Shows kernelKind `json:"shows,omitzero"`
}

// nounCounter labels a number with a noun that takes an s in the plural, and the words that follow it.
func nounCounter(n int, noun, rest string, t tone) counter {
	return counter{Value: n, Label: strings.TrimSpace(english.Plural(n, noun, noun+"s") + " " + rest), Tone: t}
}

// grid has a row for each part, and a column for each GPU or target.
type grid struct {
	Title   string    `json:"title"`
	Columns []badge   `json:"columns"`
	Rows    []gridRow `json:"rows"`
	// Note says what the grid leaves out.
	Note string `json:"note,omitzero"`
}

type gridRow struct {
	Part  badge   `json:"part"`
	Cells []badge `json:"cells"`
}

// bar is the size of one target's code.
type bar struct {
	Label string `json:"label"`
	Bytes int64  `json:"bytes"`
	// OldBytes is set in a comparison.
	OldBytes *int64 `json:"old_bytes,omitzero"`
	Value    badge  `json:"value"`
	// Share is its part of all the code, in per cent.
	Share string `json:"share,omitzero"`
}

// Write writes the page.
func (p *Page) Write(w io.Writer) error {
	// A checkout may have CRLF, which a browser turns into LF before it checks the hashes.
	script := strings.ReplaceAll(p.script(), "\r\n", "\n")
	style := strings.ReplaceAll(styleSheet, "\r\n", "\n")
	policy := "default-src 'none'; img-src data:; script-src " + hashSource(script) + "; style-src " + hashSource(style)
	placeholders := strings.NewReplacer(
		"{{policy}}", policy,
		"{{title}}", html.EscapeString(escape.Text("gfxkit "+p.Command+": "+p.Subject)),
		"{{summary}}", html.EscapeString(escape.Text(strings.TrimSpace(p.Verdict.Text+" "+p.Summary))),
		"{{style}}", style,
		"{{script}}", script,
	)
	before, after, _ := strings.Cut(pageTemplate, "{{data}}")
	if _, err := placeholders.WriteString(w, before); err != nil {
		return err
	}
	if err := p.writeData(w); err != nil {
		return err
	}
	_, err := placeholders.WriteString(w, after)
	return err
}

// writeData writes the page as JSON. The encoder escapes "<", so no name can end the element.
// Kernels' names are most of a large page, and are written one by one, so as not to be in memory twice.
func (p *Page) writeData(w io.Writer) error {
	if p.Kernels == nil {
		return json.NewEncoder(w).Encode(p)
	}
	page, table := *p, *p.Kernels
	page.Kernels, table.Names = &table, []kernelName{}
	encoded, err := json.Marshal(&page)
	if err != nil {
		return err
	}
	const namesKey = `"names":[` // inside a string, the quotes would be escaped
	before, after, _ := bytes.Cut(encoded, []byte(namesKey))
	out := bufio.NewWriter(w) // it keeps its first error for Flush
	_, _ = out.Write(before)
	_, _ = out.WriteString(namesKey)
	encoder := json.NewEncoder(out)
	for i := range p.Kernels.Names {
		if i > 0 {
			_ = out.WriteByte(',')
		}
		if err := encoder.Encode(&p.Kernels.Names[i]); err != nil {
			return err
		}
	}
	_, _ = out.Write(after)
	return out.Flush()
}

// script joins the scripts that the page needs.
func (p *Page) script() string {
	script := helpersScript + summaryScript + detailsScript + gridScript
	if p.Kernels != nil {
		script += curvesScript + columnsScript + kernelsScript
	}
	return script
}

// hashSource returns the source expression of a content security policy that allows exactly this code.
func hashSource(code string) string {
	sum := sha256.Sum256([]byte(code))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
