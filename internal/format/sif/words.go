package sif

import "strings"

const (
	// maxExpansionDepth bounds the nesting of quotes and expansions, and maxWordSize a word after expansion.
	maxExpansionDepth = 16
	maxWordSize       = 64 << 10

	nameCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
)

// word is a shell word after expansion.
type word struct {
	text string
	// unknown is set if the text, or whether the word takes effect, depends on running something.
	unknown bool
}

// nameLength returns the length of the variable name that text starts with.
func nameLength(text string) int { return len(text) - len(strings.TrimLeft(text, nameCharacters)) }

// readStatement splits off the words up to the next semicolon or line end. Those after && or || are unknown.
func (e *Environment) readStatement(script string) (words []word, rest string) {
	chained := false
	for {
		script = strings.TrimLeft(script, " \t\r")
		switch {
		case script == "":
			return words, ""
		case script[0] == '\n' || script[0] == ';':
			return words, script[1:]
		case script[0] == '#':
			_, rest, _ = strings.Cut(script, "\n")
			return words, rest
		case strings.HasPrefix(script, "\\\n"):
			script = script[2:]
			continue
		}
		var w word
		w, script = e.readWord(script, " \t\r\n;", 0)
		chained = chained || w.text == "&&" || w.text == "||"
		w.unknown = w.unknown || chained
		words = append(words, w)
	}
}

// readWord reads up to one of the delimiters that is not quoted.
func (e *Environment) readWord(script, delimiters string, depth int) (w word, rest string) {
	inDoubleQuotes := delimiters == `"`
	var text strings.Builder
	for script != "" && !strings.Contains(delimiters, script[:1]) {
		var part word
		switch c := script[0]; {
		case depth > maxExpansionDepth:
			return word{unknown: true}, ""
		case c == '\\' && len(script) > 1:
			part.text = strings.TrimPrefix(script[1:2], "\n")
			script = script[2:]
		case c == '\'' && !inDoubleQuotes:
			part.text, script, _ = strings.Cut(script[1:], "'")
		case c == '"':
			part, script = e.readWord(script[1:], `"`, depth+1)
			script = strings.TrimPrefix(script, `"`)
		case c == '`':
			_, script, _ = strings.Cut(script[1:], "`")
			part.unknown = true
		case c == '$':
			part, script = e.readExpansion(script[1:], depth+1)
		default:
			part.text, script = script[:1], script[1:]
		}
		tooLong := text.Len() > maxWordSize
		w.unknown = w.unknown || part.unknown || tooLong
		if !tooLong {
			text.WriteString(part.text)
		}
	}
	w.text = text.String()
	return w, script
}

// readExpansion reads what follows a dollar sign: (command), NAME, {NAME}, {NAME:-default} or {NAME:+alternative}.
func (e *Environment) readExpansion(script string, depth int) (w word, rest string) {
	if command, ok := strings.CutPrefix(script, "("); ok {
		_, rest = e.readWord(command, ")", depth)
		return word{unknown: true}, strings.TrimPrefix(rest, ")")
	}
	script, braced := strings.CutPrefix(script, "{")
	name := script[:nameLength(script)]
	rest = script[len(name):]
	value, isSet := e.values[name]
	w = word{text: value, unknown: e.unknown[name] || name == ""}
	if !braced {
		return w, rest
	}
	modifier, rest := e.readWord(rest, "}", depth)
	return applyModifier(w, isSet, modifier), strings.TrimPrefix(rest, "}")
}

// applyModifier applies what stands between a variable's name and the closing brace.
func applyModifier(value word, isSet bool, modifier word) word {
	if modifier.text == "" {
		return value
	}
	operation, emptyIsUnset := strings.CutPrefix(modifier.text, ":")
	if emptyIsUnset && value.text == "" {
		isSet = false
	}
	var substitute bool
	switch {
	case strings.HasPrefix(operation, "-"):
		substitute = !isSet
	case strings.HasPrefix(operation, "+"):
		substitute = isSet
	default:
		value.unknown = true
	}
	if substitute {
		return word{text: operation[1:], unknown: value.unknown || modifier.unknown}
	}
	return value
}
