package kernelname

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// word is a namespace, a template's name or an argument, with the punctuation that follows it.
type word struct {
	text string
	// start is the offset in the name.
	start int
}

// bare returns the word without its punctuation.
func (w word) bare() string {
	for end := len(w.text); end > 0; end-- {
		switch w.text[end-1] {
		case '<', '>', '(', ')', ',', ':', ' ', '_':
		default:
			return w.text[:end]
		}
	}
	return ""
}

// appendWords splits a name into words, which together spell it.
func appendWords(words []word, name string) []word {
	const longestWord = 48
	for start := 0; start < len(name); {
		text := name[start : start+wordLength(name[start:])]
		if len(text) > longestWord {
			words = appendPieces(words, text, start)
		} else {
			words = append(words, word{text: text, start: start})
		}
		start += len(text)
	}
	return words
}

// wordLength returns the length of the first word. A parenthesis at its start, as in
// "(char)78" or "(anonymous namespace)::", is part of it.
func wordLength(text string) int {
	from := 1
	if text[0] == '(' {
		from = max(from, strings.IndexByte(text, ')'))
	}
	end := strings.IndexAny(text[from:], "<(,:")
	if end < 0 {
		return len(text)
	}
	rest := strings.TrimLeft(text[from+end+1:], ": ")
	return len(text) - len(rest)
}

// appendPieces splits a long identifier, such as Tensile's names are, at its underscores, or else anywhere.
func appendPieces(words []word, text string, start int) []word {
	const longestPiece = 24
	for text != "" {
		size := min(len(text), longestPiece)
		if underscore := strings.IndexByte(text[:size], '_'); underscore >= 0 {
			size = underscore + 1
		}
		// A number continues the setting before it, as in MIWT3_13.
		for size < len(text) && text[size-1] == '_' && isDigit(text[size]) {
			size += len(text[size:]) - len(strings.TrimLeft(text[size:], "0123456789"))
			if strings.HasPrefix(text[size:], "_") {
				size++
			}
		}
		for size < len(text) && !utf8.RuneStart(text[size]) {
			size++
		}
		words = append(words, word{text: text[:size], start: start})
		text, start = text[size:], start+size
	}
	return words
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// functionWord returns the index of the function's own name, which follows its namespaces.
func functionWord(words []word) int {
	return max(0, slices.IndexFunc(words, func(w word) bool {
		return strings.HasSuffix(w.text, "<") || strings.HasSuffix(w.text, "(")
	}))
}

// wordAt returns the index of the word that holds an offset, or of the last word.
func wordAt(words []word, offset int) int {
	i, found := slices.BinarySearchFunc(words, offset, func(w word, offset int) int { return w.start - offset })
	if found {
		return i
	}
	return i - 1
}
