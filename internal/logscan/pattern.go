package logscan

import (
	"bytes"
	"regexp"
	"regexp/syntax"
	"strings"
)

// A pattern is one wording of a message or a sign. Each of its forms is compiled when it is first needed.
type pattern struct {
	source       string
	compiled     *regexp.Regexp
	exact, loose *dfa
	repeats      bool
	// tries counts the hits of its keyword.
	tries int
	// lastMiss is the text of the last near miss, which a log often repeats.
	lastMiss []byte
}

// expression is the source, changed so that it also matches a text whose first letter was not copied,
// and the two halves of a wrapped line.
func (p *pattern) expression() string {
	source := strings.ReplaceAll(p.source, " ", `\s*`)
	if first := source[0]; classOf(first) != 0 {
		source = "(?:^|" + string(first) + ")" + source[1:]
	}
	return "(?i)" + source
}

func (p *pattern) matches(line []byte) bool {
	if p.exact == nil {
		p.exact = newDFA(p.expression(), false)
	}
	return p.exact.matches(line)
}

// isNearMiss reports whether the pattern cannot match at a hit of its keyword. It saves cleaning the lines.
func (p *pattern) isNearMiss(b *block, at int) bool {
	// The first hits are all cleaned, for the rare paste that has words of its own inside a message.
	const cleanedAnyway = 16
	p.tries++
	if p.tries <= cleanedAnyway {
		return false
	}
	if p.loose == nil {
		p.loose, p.repeats = newDFA(p.expression(), true), strings.ContainsAny(p.source, "*+{")
	}
	// A match is no longer than its pattern, unless that repeats. A wrapped line adds a little.
	const wrap, longest = 4, 48
	near := min(len(p.source)+wrap, longest)
	start, end := max(at-near, 0), min(at+near, len(b.text))
	if p.repeats || near == longest {
		lineStart, lineEnd := b.lineAt(at)
		start, end = min(start, lineStart), max(end, lineEnd)
	}
	text := b.text[start:end]
	if bytes.Equal(text, p.lastMiss) {
		return true
	}
	if p.loose.matches(text) {
		return false
	}
	p.lastMiss = append(p.lastMiss[:0], text...)
	return true
}

func parse(source string) *syntax.Regexp {
	parsed, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		panic(err) // the patterns are the program's own
	}
	return parsed
}

// keyword returns the longest run of letters and digits that every match holds, folded.
func (p *pattern) keyword() []uint8 {
	// Each letter of a keyword is a state of the automaton, which is built at every start.
	const long, longest = 8, 20
	parsed := parse(p.source)
	parts := []*syntax.Regexp{parsed}
	if parsed.Op == syntax.OpConcat {
		parts = parsed.Sub
	}
	var keyword []uint8
	for _, part := range parts {
		if literal := fold(string(part.Rune)); part.Op == syntax.OpLiteral && len(literal) > len(keyword) {
			keyword = literal
		}
	}
	if len(keyword) >= long {
		keyword = keyword[1:] // it may be the letter that was lost
	}
	return keyword[:min(len(keyword), longest)]
}

// find returns where the pattern starts in a line, and what it captures as the operand.
func (p *pattern) find(line string) (start int, operand string, ok bool) {
	if !p.matches([]byte(line)) {
		return 0, "", false
	}
	if p.compiled == nil {
		p.compiled = regexp.MustCompile(p.expression())
	}
	found := p.compiled.FindStringSubmatchIndex(line)
	if found == nil {
		return 0, "", false
	}
	return found[0], string(p.compiled.ExpandString(nil, "${operand}", line, found)), true
}
