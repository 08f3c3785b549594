// Package escape makes text from untrusted files safe to print. A file name or a kernel name can hold
// escape sequences that drive a terminal, or invisible characters that reorder the text around them.
// Every output format passes what it prints through this package.
package escape

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Text replaces control characters, invisible formatting characters and invalid UTF-8 with Go's escapes.
func Text(text string) string {
	if !strings.ContainsFunc(text, needsEscape) {
		return text
	}
	var safe strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		char := text[:size]
		if needsEscape(r) {
			char = strings.Trim(strconv.QuoteToASCII(char), `"`)
		}
		safe.WriteString(char)
		text = text[size:]
	}
	return safe.String()
}

func needsEscape(r rune) bool { return r == utf8.RuneError || !unicode.IsGraphic(r) }

// del is the first character that encoding/json lets through although it is not printable.
const del = 0x7f

// JSON escapes the control and formatting characters that are left in the output of encoding/json.
// They can only be inside strings. If there are none, the result may be encoded itself.
func JSON(encoded []byte) []byte {
	if allBelowDEL(encoded) {
		return encoded
	}
	safe := make([]byte, 0, len(encoded))
	for _, r := range string(encoded) {
		if r < del || unicode.IsGraphic(r) {
			safe = utf8.AppendRune(safe, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			safe = fmt.Appendf(safe, `\u%04x`, unit)
		}
	}
	return safe
}

// allBelowDEL tests eight bytes at a time, since JSON output can be hundreds of megabytes.
func allBelowDEL(text []byte) bool {
	const (
		wordSize = 8
		ones     = 0x0101010101010101
		topBits  = 0x8080808080808080
	)
	var seen uint64
	for ; len(text) >= wordSize; text = text[wordSize:] {
		word := binary.LittleEndian.Uint64(text)
		seen |= word | (word + ones) // sets the top bit of each byte from DEL up
	}
	return seen&topBits == 0 && !slices.ContainsFunc(text, func(b byte) bool { return b >= del })
}
