package logscan

import (
	"strings"
	"unicode/utf8"

	"github.com/gfxkit/gfxkit/internal/logfacts"
)

// allowForWrapping reads a text again with its lines joined, if a terminal or a mail program may have wrapped them.
// That is a guess, and tables look the same, so the second reading counts only where it makes more sense.
func (log *Log) allowForWrapping(text string) {
	joined, ok := unwrap(text)
	if !ok {
		return
	}
	s := newScanner()
	s.scan(&block{text: []byte(joined), to: len(joined), isFirst: true, isLast: true})
	count := func(f *logfacts.Facts) int { return len(f.Processors()) + len(f.Held) + len(f.Lacks) }
	if facts := s.facts.collector.Facts(); count(facts) > count(log.Facts) {
		log.Facts = facts
	}
	// What looked like an error was the rest of a known message.
	if s.log.Unknown == nil && len(log.Matches) > 0 {
		log.Unknown = nil
	}
}

// unwrap joins each line to the one before, if its first word did not fit there.
// It reports false if the text has no width at which text is usually wrapped, or too few full lines.
func unwrap(text string) (string, bool) {
	const leastFull = 2
	lines, width := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), 0
	for _, line := range lines {
		width = max(width, utf8.RuneCountInString(line))
	}
	isNear80 := 68 <= width && width <= 80
	if !isNear80 && width != 100 && width != 120 {
		return "", false
	}
	var joined strings.Builder
	// A warning that is printed twice makes two lines of one length, so only different ones count.
	previous, full := "", map[string]bool{}
	for _, line := range lines {
		length := utf8.RuneCountInString(previous)
		word, _, _ := strings.Cut(line, " ")
		startsError := strings.HasSuffix(strings.ToLower(word), "error:") || word == "ERROR" || word == "Traceback"
		if length == 0 || startsError || length+len(word) < width {
			joined.WriteByte('\n')
		} else {
			full[previous] = true
			if length < width && !strings.HasSuffix(previous, " ") {
				joined.WriteByte(' ')
			}
		}
		joined.WriteString(line)
		previous = line
	}
	return joined.String(), len(full) >= leastFull
}
