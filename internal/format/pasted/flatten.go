package pasted

import (
	"encoding/csv"
	"encoding/json"
	"iter"
	"strings"

	"github.com/gfxkit/gfxkit/internal/util/lazy"
)

// minLineLength is the length of the shortest line that holds a label and a value.
const minLineLength = len("x 1")

// flatten yields the lines of text, and rewrites JSON and CSV as the "label: value" lines that the
// same tools print by default. Each comes with the index of the line of text that it is from.
func flatten(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		var table *csvTable
		for i, line := range strings.Split(text, "\n") {
			if len(line) < minLineLength {
				continue
			}
			if header := parseCSVHeader(line); header != nil {
				table = header
				continue
			}
			for _, flat := range flattenLine(line, table) {
				if !yield(i, flat) {
					return
				}
			}
		}
	}
}

func flattenLine(line string, table *csvTable) []string {
	if row := table.flattenRow(line); row != nil {
		return row
	}
	if !strings.Contains(line, `":`) && !strings.Contains(line, `" :`) {
		return []string{line}
	}
	lines := flattenJSON(line)
	// A message may quote a name before a colon, too.
	if strings.ContainsAny(line[:1], `{["`) || strings.Contains(line, `{"`) {
		return lines
	}
	return append(lines, line)
}

// jsonMember matches a key and its value, which is a string or a bare word. A JSON parser would not
// do, because people often paste only a part of a document.
var jsonMember = lazy.Regexp{Pattern: `"([^"]+)"\s*:\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,{}\[\]"]*))`}

// flattenJSON returns a line for each member of an object in line.
func flattenJSON(line string) []string {
	var lines []string
	for _, match := range jsonMember.Get().FindAllStringSubmatch(line, -1) {
		key, quoted, value := match[1], match[2], match[3]
		switch value {
		case "":
			value = unescapeJSON(quoted)
		case "null":
			value = ""
		}
		lines = append(lines, strings.TrimSpace(key+": "+value))
	}
	return lines
}

// unescapeJSON decodes the inside of a JSON string. It returns a malformed one unchanged.
func unescapeJSON(escaped string) string {
	var text string
	if err := json.Unmarshal([]byte(`"`+escaped+`"`), &text); err != nil {
		return escaped
	}
	return text
}

// csvTable is the CSV output of rocm-smi or amd-smi.
type csvTable struct {
	separator rune
	columns   []string
}

// parseCSVHeader returns the table that line is the header of, or nil. The first column is
// "device" in rocm-smi's table, and "gpu" in amd-smi's.
func parseCSVHeader(line string) *csvTable {
	end := strings.IndexAny(line, ",;\t")
	if end < 0 {
		return nil
	}
	first := strings.ToLower(strings.Trim(line[:end], `" `))
	if first != "device" && first != "gpu" {
		return nil
	}
	t := &csvTable{separator: rune(line[end])}
	t.columns = t.cells(line)
	return t
}

func (t *csvTable) cells(line string) []string {
	reader := csv.NewReader(strings.NewReader(line))
	reader.Comma = t.separator
	reader.LazyQuotes = true
	reader.TrimLeadingSpace = t.separator != '\t'
	cells, _ := reader.Read() // a line that is not CSV has no cells
	return cells
}

// flattenRow returns the tool's heading for a GPU, and then a line for each cell. It returns nil
// if line is not a row of t, or t is nil.
func (t *csvTable) flattenRow(line string) []string {
	if t == nil || !strings.ContainsRune(line, t.separator) {
		return nil
	}
	cells := t.cells(line)
	if len(cells) < 2 {
		return nil
	}
	first := strings.ToLower(strings.TrimSpace(cells[0]))
	number, isROCmSMI := strings.CutPrefix(first, "card")
	if number == "" || strings.Trim(number, "0123456789") != "" {
		return nil
	}
	heading := "GPU: " + number
	if isROCmSMI {
		heading = first + ":"
	}
	lines := []string{heading}
	for i := 1; i < min(len(cells), len(t.columns)); i++ {
		lines = append(lines, strings.TrimSpace(t.columns[i])+": "+cells[i])
	}
	return lines
}
