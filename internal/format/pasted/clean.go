package pasted

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

const (
	composeMargin = `[\w.-]+[-_]\d+\s+\|\s`
	syslogMargin  = `[A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d \S+ \S+:\s`
)

var (
	// Pagers, consoles and logs each spell the escape byte in their own way, or lose it.
	colourCode = lazy(`(?:\x1b|ESC|\^\[|←|␛|\x{FFFD}|\\e|\\033|#033|\\x1[bB]|\\u001[bB])\[[0-9;?]*[A-Za-z]|\[[0-9;]+m`)
	// The margin is what mail, Markdown, a comment or a log puts before each line.
	margin   = lazy(`^(?:[\s>]|&gt;|(?:#+|//|[-*+•]|\d+:)\s|\d{4}-\d\d-\d\d[T ][\d:.,]+Z?\s|\[[^\]]*\]\s|` + composeMargin + `|` + syslogMargin + `)*`)
	jsonPair = lazy(`"([^"]+)"\s*:\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,{}\[\]"]*))`)
)

// Clean returns text as the tool printed it, less indentation: in UTF-8, with plain line
// ends, and without colour codes, quoting and code fences.
func Clean(data []byte) (string, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil || bytes.Contains(data, []byte{0, 0}) {
		return "", errors.New("this is not text; a machine is 'gfxkit detect --json' output, a KFD folder, or the output of a tool such as rocminfo")
	}
	// Single zero bytes are what remains of UTF-16 once its byte order mark is lost.
	text := strings.NewReplacer("\x00", "", "\r\n", "\n", "\r", "\n", "\u00a0", " ", "&nbsp;", " ", "\ufeff", "", "\u200b", "",
		"`", "", "**", "", "“", `"`, "”", `"`, "&quot;", `"`, "<br>", "\n", "<pre>", "\n", "</pre>", "\n").Replace(string(data))
	var clean strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		if strings.Contains(line, "[") {
			line = colourCode().ReplaceAllString(line, "")
		}
		clean.WriteString(strings.TrimSpace(line[len(margin().FindString(line)):]))
		clean.WriteByte('\n')
	}
	return clean.String(), nil
}

// flatten rewrites JSON and CSV as the "key: value" lines that the same tools print by default.
// JSON is not parsed, because what people paste of it is often trimmed.
func flatten(text string) []string {
	var lines []string
	var table *csvTable
	for line := range strings.SplitSeq(text, "\n") {
		if len(line) < len("x 1") { // the shortest line that says anything
			continue
		}
		if header := csvHeader(line); header != nil {
			table = header
			continue
		}
		if row := table.row(line); row != nil {
			lines = append(lines, row...)
			continue
		}
		if !strings.Contains(line, `":`) && !strings.Contains(line, `" :`) {
			lines = append(lines, line)
			continue
		}
		for _, pair := range jsonPair().FindAllStringSubmatch(line, -1) {
			lines = append(lines, strings.TrimSpace(pair[1]+": "+jsonText(pair[2]+pair[3], pair[3] == "")))
		}
	}
	return lines
}

func jsonText(value string, quoted bool) string {
	if quoted {
		_ = json.Unmarshal([]byte(`"`+value+`"`), &value) // a damaged string stays as it is
	} else if value == "null" {
		return ""
	}
	return value
}

type csvTable struct {
	comma  rune
	titles []string
}

// csvHeader knows rocm-smi's table by its first title, "device", and amd-smi's by "gpu".
func csvHeader(line string) *csvTable {
	end := strings.IndexAny(line, ",;\t")
	if end < 0 {
		return nil
	}
	if first := strings.ToLower(strings.Trim(line[:end], `" `)); first != "device" && first != "gpu" {
		return nil
	}
	t := &csvTable{comma: rune(line[end])}
	t.titles = t.cells(line)
	return t
}

func (t *csvTable) cells(line string) []string {
	reader := csv.NewReader(strings.NewReader(line))
	reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = t.comma, true, t.comma != '\t'
	cells, _ := reader.Read() // a line that is not CSV has no cells
	return cells
}

func (t *csvTable) row(line string) []string {
	if t == nil || !strings.ContainsRune(line, t.comma) {
		return nil
	}
	cells := t.cells(line)
	if len(cells) < 2 {
		return nil
	}
	first := strings.ToLower(strings.TrimSpace(cells[0]))
	number, isCard := strings.CutPrefix(first, "card")
	if number == "" || strings.Trim(number, "0123456789") != "" {
		return nil
	}
	lines := []string{"GPU: " + number}
	if isCard {
		lines[0] = first + ":"
	}
	for i := 1; i < min(len(cells), len(t.titles)); i++ {
		lines = append(lines, strings.TrimSpace(t.titles[i])+": "+cells[i])
	}
	return lines
}
