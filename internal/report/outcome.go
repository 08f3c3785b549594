package report

import (
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/inventory"
)

// Outcome is a command's answer as a script sees it.
type Outcome int

const (
	// Yes means that the software runs, that nothing got worse, or that a listing is complete.
	Yes Outcome = iota
	// No means that the software fails, that something got worse, or that a launch is impossible.
	No
	// NoAnswer means that something could not be read, or that the files do not tell.
	NoAnswer
)

// outcomeOfReading is the outcome of a command that only lists what it read.
func outcomeOfReading(problems []inventory.Problem) Outcome {
	if len(problems) > 0 {
		return NoAnswer
	}
	return Yes
}

// Tone says how good or bad a piece of news is. Each output format has a colour for it.
type Tone int

// The tones run from good news to bad. Neutral is for what is not judged.
const (
	Neutral Tone = iota
	Good
	Caution
	Bad
)

// Label is a word that sums up a result, such as "FAILS" or "better".
type Label struct {
	Text string
	Tone Tone
}

// VerdictLabel spells a verdict as headlines do: "NO CODE".
func VerdictLabel(v compat.Verdict) Label {
	label := Label{Text: strings.ToUpper(strings.ReplaceAll(string(v), "_", " ")), Tone: Bad}
	switch v {
	case compat.OK:
		label.Tone = Good
	case compat.Limited, compat.Unknown:
		label.Tone = Caution
	}
	return label
}
