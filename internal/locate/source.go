package locate

import (
	"slices"
	"strings"
	"unicode"

	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
)

// importsOf returns the dotted names that Python source imports, also in functions and under conditions.
// It skips long strings, which hold examples.
func importsOf(source string) []string {
	var modules []string
	quotes := ""
	joined := strings.NewReplacer("\\\r\n", " ", "\\\n", " ", "\t", " ").Replace(source)
	for line := range strings.Lines(joined) {
		if quotes == "" && strings.Contains(line, "import") {
			code, _, _ := strings.Cut(line, "#")
			for statement := range strings.FieldsFuncSeq(code, func(r rune) bool { return r == ';' || r == ':' }) {
				modules = append(modules, importedBy(strings.TrimSpace(strings.TrimPrefix(statement, "\ufeff")))...)
			}
		}
		quotes = openQuotes(line, quotes)
	}
	return modules
}

// openQuotes returns the quotes of the long string that is open after a line, given those before it.
func openQuotes(line, quotes string) string {
	for i := 0; i < len(line); i++ {
		switch rest := line[i:]; {
		case rest[0] == '\\':
			i++
		case quotes != "":
			if strings.HasPrefix(rest, quotes) {
				quotes, i = "", i+len(quotes)-1
			}
		case rest[0] == '#':
			return ""
		case strings.HasPrefix(rest, `"""`), strings.HasPrefix(rest, "'''"):
			quotes, i = rest[:3], i+2
		case rest[0] == '"', rest[0] == '\'':
			quotes = rest[:1]
		}
	}
	if len(quotes) == 1 { // a short string ends with its line
		return ""
	}
	return quotes
}

func importedBy(statement string) []string {
	for _, call := range [...]string{"import_module(", "__import__("} {
		if _, argument, ok := strings.Cut(statement, call); ok && strings.IndexAny(argument, `"'`) == 0 {
			module, _, _ := strings.Cut(argument[1:], argument[:1])
			return sliceutil.Filter([]string{module}, isDottedName)
		}
	}
	from, list, ok := strings.Cut(" "+strings.Replace(statement, " import(", " import (", 1), " import ")
	prefix, isFrom := strings.CutPrefix(from, " from ")
	if !ok || from != "" && !isFrom {
		return nil
	}
	var modules []string
	if isFrom {
		modules, prefix = []string{strings.TrimSpace(prefix)}, strings.TrimSpace(prefix)+"."
	}
	for item := range strings.SplitSeq(list, ",") {
		name, _, _ := strings.Cut(strings.Trim(item, " \t()"), " ")
		modules = append(modules, prefix+name)
	}
	return sliceutil.Filter(modules, isDottedName)
}

func isDottedName(text string) bool {
	return !slices.ContainsFunc(strings.Split(text, "."), func(element string) bool { return !isIdentifier(element) })
}

func isIdentifier(text string) bool {
	isOther := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return text != "" && !strings.ContainsFunc(text, isOther)
}
