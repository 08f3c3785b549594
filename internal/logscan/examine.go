package logscan

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gfxkit/gfxkit/internal/format/pasted"
	"github.com/gfxkit/gfxkit/internal/rocm"
)

// examine matches a pattern at a hit of its keyword.
func (s *scanner) examine(b *block, k keyword, at int) {
	if k.search.done || k.pattern.isNearMiss(b, at) {
		return
	}
	start, end := b.lineAt(at)
	line := b.text[start:end]
	if k.search.excludes(line) || k.search.isForUnknown() && s.isKnown(line) {
		return
	}
	lines := cleanLines(line)
	// What looks like a prefix, such as [gfxhub] or [ERROR], can be part of the message.
	match := k.firstMatch(append(lines, strings.TrimSpace(string(line))))
	if match == nil && len(lines) > 0 && !k.search.isForUnknown() {
		match = k.matchWrapped(b, lines, start, end)
	}
	if match == nil || k.search.isForUnknown() && s.isKnown([]byte(match.Text)) {
		return
	}
	match.Row, match.Line = k.search.row, b.lineNumber(at)
	if match.Row != nil && k.search.match == nil {
		s.facts.wantAround(b, at)
	}
	s.record(k.search, match)
}

func (s *scanner) record(search *search, match *Match) {
	search.done = true
	switch {
	case search.isForUnknown():
		// A traceback names its error at the end.
		if s.log.Unknown == nil || search.sign == rocm.SignOfError {
			s.log.Unknown = match
		}
	case search.sign != nil:
		s.log.Signs[search.sign] = true
		if search.sign.Telling {
			s.log.Telling[search.sign] = match
		}
	case search.match != nil:
		*search.match = *match
	default:
		// A traceback shows the statement that raises an error before the error itself.
		search.match, search.done = match, !strings.HasPrefix(match.Text, "raise ")
		s.found, s.log.Matches = append(s.found, search), append(s.log.Matches, match)
		s.hasFailure = s.hasFailure || alwaysNamesFailure(search.row)
	}
}

func alwaysNamesFailure(row *rocm.Error) bool {
	saysLittle := func(c rocm.Case) bool { return c.Meaning.Rank <= rocm.Exit }
	return row.Meaning.Rank > rocm.Exit && !slices.ContainsFunc(row.Cases, saysLittle)
}

// matchWrapped joins the line text[start:end] with its neighbors, for a message that is on none of them alone.
func (k keyword) matchWrapped(b *block, lines []string, start, end int) *Match {
	neighbor := func(start, end int) []string { return cleanLines(b.text[start:end]) }
	all := slices.Concat(neighbor(b.lineBefore(start)), lines, neighbor(b.lineAfter(end)))
	if slices.ContainsFunc(all, func(line string) bool { return k.pattern.matches([]byte(line)) }) {
		return nil // that line has its own turn, or is excluded
	}
	// A line is wrapped at a space, or by a terminal at any character.
	return k.firstMatch([]string{strings.Join(all, " "), strings.Join(all, "")})
}

// firstMatch takes forms of one line. A form that is excluded rules out those after it.
func (k keyword) firstMatch(lines []string) *Match {
	for _, line := range lines {
		if start, operand, ok := k.pattern.find(line); ok {
			if k.search.excludes([]byte(line)) {
				return nil
			}
			return &Match{Text: excerpt(line, start), Operand: operand}
		}
	}
	return nil
}

// examineEnd looks for the softer words for a failure, on the last lines.
func (s *scanner) examineEnd(b *block) {
	const lastLines = 3
	var hits []int
	for start, end := b.lineBefore(b.to); start < end && len(hits) < lastLines; start, end = b.lineBefore(start) {
		hits = append(hits, end-1)
	}
	failure := newSearch(nil, rocm.SignOfFailure)
	for _, at := range slices.Backward(hits) {
		for i := range failure.patterns {
			s.examine(b, keyword{failure, &failure.patterns[i]}, at)
		}
	}
}

// isKnown reports whether a line is one of the messages that were found.
func (s *scanner) isKnown(line []byte) bool {
	for _, search := range s.found {
		for i := range search.patterns {
			if search.patterns[i].matches(line) {
				return true
			}
		}
	}
	return false
}

// cleanLines returns the lines of some text as the program printed them.
func cleanLines(text []byte) []string {
	var lines []string
	for line := range strings.SplitSeq(pasted.Clean(string(text)), "\n") {
		// Python's rich puts a frame around a traceback.
		line = strings.Trim(line, "│ ")
		if line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// excerpt cuts a long line to the part from a little before start.
func excerpt(line string, start int) string {
	const length, lead = 320, 100
	if len(line) <= length {
		return line
	}
	from := min(max(start-lead, 0), len(line)-length)
	to := from + length
	for from > 0 && !utf8.RuneStart(line[from]) {
		from--
	}
	for to < len(line) && !utf8.RuneStart(line[to]) {
		to++
	}
	text := line[from:to]
	if from > 0 {
		text = "..." + text
	}
	if to < len(line) {
		text += "..."
	}
	return text
}
