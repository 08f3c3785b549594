package target

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gfxkit/gfxkit/internal/format/triple"
	"github.com/gfxkit/gfxkit/internal/util/strutil"
)

// SplitList returns the names in a list, for [Find] or [FindFamily]. Commas, semicolons and line ends separate
// them, except in brackets. So do spaces, where they stand between known names: "RX 7900 XT gfx1030 780M" has
// three. Text that it cannot split into known names stays whole, so that Find reports it. So does a shop's title
// with commas in it: "Radeon RX 7800 XT Graphics Card, 16GB GDDR6, AMD RDNA 3".
func SplitList(list string) []string {
	// lspci's name for AMD has a comma.
	list = strings.ReplaceAll(plainText(list), "Devices, Inc", "Devices Inc")
	// Python and JSON put a list in brackets.
	inner, hasBracket := strings.CutPrefix(strings.TrimSpace(list), "[")
	if hasBracket && strings.IndexAny(inner, "[]") == len(inner)-1 {
		list = strings.TrimSuffix(inner, "]")
	}
	var names []string
	for _, line := range splitOutsideBrackets(list, func(r rune) bool { return strings.ContainsRune(";\r\n", r) }) {
		first := len(names)
		for _, item := range splitOutsideBrackets(line, func(r rune) bool { return r == ',' }) {
			for _, name := range splitAtSpaces(item) {
				if last := len(names) - 1; last >= first && describesSameGPU(names[last], name) {
					names[last] += ", " + name
				} else {
					names = append(names, name)
				}
			}
		}
	}
	return names
}

// describesSameGPU reports whether the text after a name goes on about that name's GPU, and is no item of its own.
func describesSameGPU(name, next string) bool {
	name, next = strings.ToLower(name), strings.ToLower(next)
	words := splitWords(name)
	isTitle := slices.Contains(words, "card")
	var mayGoOn bool
	switch {
	case strings.Contains(next, "dna"):
		// "RX 7900 XT, RDNA3" is left a list: to judge too many GPUs is the smaller fault.
		namesAMD := strings.HasPrefix(next, "amd ") && len(words) > 1
		mayGoOn = isTitle || slices.ContainsFunc(words, makers.has) || namesAMD
	case isCPUName(name): // "Ryzen 7 5700G Vega 8", "Ryzen 5 5600X RX 6800"
		mayGoOn = strutil.ContainsOneOf(next, "radeon", "vega", "rx")
	case isTitle:
		mayGoOn = !isOneName(next)
	}
	if !mayGoOn {
		return false
	}
	_, _, err := Find(name + ", " + next)
	return err == nil
}

// splitOutsideBrackets returns the fields of text that are not empty, without spaces and quotes around them.
func splitOutsideBrackets(text string, isSeparator func(rune) bool) []string {
	var fields []string
	add := func(field string) {
		field = strings.Trim(field, " \t\"'`“”‘’")
		if field != "" {
			fields = append(fields, field)
		}
	}
	var depth, start int
	for i, r := range text {
		switch {
		case r == '(' || r == '[':
			depth++
		case r == ')' || r == ']':
			depth--
		case depth <= 0 && isSeparator(r):
			add(text[start:i])
			start = i + utf8.RuneLen(r)
		}
	}
	add(text[start:])
	return fields
}

// splitAtSpaces splits text that has no other separator.
func splitAtSpaces(text string) []string {
	tokens := splitOutsideBrackets(text, unicode.IsSpace)
	if len(tokens) < 2 || isOneName(text) {
		return []string{text}
	}
	// A target is a name of its own even if it is mistyped, so that the error is about it alone.
	var names []string
	for len(tokens) > 0 {
		length := slices.IndexFunc(tokens, looksLikeTarget)
		switch length {
		case -1:
			length = len(tokens)
		case 0:
			length = 1
			for length < len(tokens) && startsWithBracket(tokens[length]) {
				length++
			}
		}
		names = append(names, segment(tokens[:length])...)
		tokens = tokens[length:]
	}
	return names
}

func looksLikeTarget(token string) bool {
	version, ok := strings.CutPrefix(triple.TrimHSA(strings.ToLower(token)), "gfx")
	return ok && version != "" && isNumber(version[:1])
}

func startsWithBracket(token string) bool { return token[0] == '(' || token[0] == '[' }

// segment joins tokens into known names, each as long as the rest allows. If there is no way to, it joins them all.
func segment(tokens []string) []string {
	const maxTokens = 16
	// hasFailed marks the positions from which the rest is not a list of names.
	hasFailed := make([]bool, len(tokens))
	var names []string
	var from func(start int) bool
	from = func(start int) bool {
		if start == len(tokens) || hasFailed[start] {
			return start == len(tokens)
		}
		for end := min(len(tokens), start+maxTokens); end > start; end-- {
			name := strings.Join(tokens[start:end], " ")
			mayEnd := end == len(tokens) || maySplit(tokens[end-1], tokens[end])
			if mayEnd && isListItem(name) && from(end) {
				names = append(names, name)
				return true
			}
		}
		hasFailed[start] = true
		return false
	}
	if len(tokens) == 1 || !from(0) {
		return []string{strings.Join(tokens, " ")}
	}
	slices.Reverse(names)
	return names
}

// maySplit reports whether one name can end with the token before, and the next start with the token after.
func maySplit(before, after string) bool {
	// A word such as "laptop" could belong to either name.
	last, first := normalize(before), normalize(after)
	if isLocation(last) && !startsWithBracket(before) || isLocation(first) {
		return false
	}
	return !brandWords.has(last) && !makers.has(last) && !startsWithBracket(after)
}

// isListItem reports whether text is a name that may stand beside another with only a space between them.
func isListItem(text string) bool {
	if !isOneName(text) {
		return false
	}
	pn := parseName(strings.ToLower(text))
	// Unless a maker starts the name, an unknown word may belong to its neighbour: "RX 6800 MT RX 7600".
	hasStrayWords := len(pn.contextWords) > 0 && !makers.has(splitWords(text)[0])
	isCardLine := func(m match) bool { return codeNameLines.has(m.name) } // "RX 580 Strix"
	return !hasStrayWords && !slices.ContainsFunc(pn.names, isCardLine)
}

// isOneName reports whether text names one GPU, CPU or family, even if ambiguously.
func isOneName(text string) bool {
	text = strings.ToLower(text)
	if _, ok := parsePCIName(text); ok || len(FindFamily(text)) > 0 {
		return true
	}
	if _, ok := targetIDProcessor(text); ok {
		return !strings.ContainsFunc(text, unicode.IsSpace)
	}
	pn := parseName(text)
	return len(pn.names) > 0 && !pn.mayBeList && pn.isComplete()
}
