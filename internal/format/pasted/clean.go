package pasted

import (
	"strings"

	"golang.org/x/text/width"

	"github.com/gfxkit/gfxkit/internal/util/lazy"
)

// escapeByte matches ESC as pagers, consoles and logs write it.
const escapeByte = `(?:\x1b|ESC|\^\[|←|␛|\x{FFFD}|\\e|\\033|#033|\\x1[bB]|\\u001[bB])`

// ansiCode matches an ANSI control sequence, or a color code that has lost its escape byte.
var ansiCode = lazy.Regexp{Pattern: escapeByte + `\[[0-9;?]*[A-Za-z]|\[[0-9;]+m`}

// The prefixes that mail, Markdown, comments and logs put before each line.
const (
	quotePrefix     = `[\s>]|&gt;`
	markerPrefix    = `(?:#+|//|[-*+•]|\d+:)\s` // a comment, a list item, or a line number from grep -n
	timestampPrefix = `\d{4}-\d\d-\d\d[T ][\d:.,]+Z?\s`
	bracketPrefix   = `\[[^\]]*\]\s`
	composePrefix   = `[\w.-]+[-_]\d+\s+\|\s`
	syslogPrefix    = `[A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d \S+ \S+:\s`
)

var linePrefix = lazy.Regexp{Pattern: `^(?:` + quotePrefix + `|` + markerPrefix + `|` + timestampPrefix + `|` +
	bracketPrefix + `|` + composePrefix + `|` + syslogPrefix + `)*`}

// replacements holds pairs of old and new text.
var replacements = [...]string{
	// Line ends.
	"\r\n", "\n",
	"\r", "\n",
	// Invisible characters. ASCII text that was saved as UTF-16 without a byte order mark, or appended
	// to a file by PowerShell's ">>", has a NUL beside each character.
	"\x00", "",
	"\ufeff", "",
	"\u200b", "",
	// Typography.
	"\u00a0", " ",
	"“", `"`,
	"”", `"`,
	// Markdown.
	"`", "",
	"**", "",
	// HTML.
	"&nbsp;", " ",
	"&quot;", `"`,
	"<br>", "\n",
	"<pre>", "\n",
	"</pre>", "\n",
}

// Clean returns text as the tool printed it, but for indentation: with "\n" after each line, and
// without color codes, quoting, log prefixes and code fences. Each byte that is not valid UTF-8
// becomes U+FFFD.
func Clean(text string) string { return withoutPrefixes(normalizedLines(text)) }

// normalizedLines returns the lines of text, without color codes and markup.
func normalizedLines(text string) []string {
	text = strings.Map(func(r rune) rune { return r }, text) // replaces the invalid bytes
	// An input method for Chinese or Japanese types full-width punctuation.
	text = width.Fold.String(text)
	lines := strings.Split(strings.NewReplacer(replacements[:]...).Replace(text), "\n")
	for i, line := range lines {
		if strings.Contains(line, "[") {
			lines[i] = ansiCode.Get().ReplaceAllString(line, "")
		}
	}
	return lines
}

func withoutPrefixes(lines []string) string {
	var clean strings.Builder
	for _, line := range lines {
		clean.WriteString(strings.TrimSpace(TrimPrefixes(line)))
		clean.WriteByte('\n')
	}
	return clean.String()
}

// TrimPrefixes returns a line without what mail, Markdown, comments and logs put before it.
func TrimPrefixes(line string) string {
	line = strings.TrimLeft(line, " \t") // the pattern is slow on indentation
	return line[len(linePrefix.Get().FindString(line)):]
}

// Unquote returns text without the indentation and the ">" before its lines, and changes nothing else.
func Unquote(text string) string {
	var unquoted strings.Builder
	for line := range strings.Lines(text) {
		unquoted.WriteString(strings.TrimLeft(line, "> \t"))
	}
	return unquoted.String()
}
