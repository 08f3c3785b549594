package text

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Schema is the version of every JSON object that the command prints.
const Schema = 1

// JSON prints one indented object. Its type must have a "schema" field, and no nil list.
func JSON[T any](w io.Writer, object T) error {
	var text bytes.Buffer
	encoder := newEncoder(&text)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(object); err != nil {
		return err
	}
	_, err := w.Write(safeJSON(text.Bytes()))
	return err
}

// newEncoder leaves the angle brackets of C++ names as they are.
func newEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

// safeJSON escapes the control and formatting characters that encoding/json lets through,
// since JSON too ends up on terminals. They can only be inside strings.
func safeJSON(text []byte) []byte {
	const del = 0x7f
	var all uint64
	rest := text
	for ; len(rest) >= 8; rest = rest[8:] {
		word := binary.LittleEndian.Uint64(rest)
		all |= word | (word + 0x0101010101010101) // the top bit of a byte is set from del up
	}
	if all&0x8080808080808080 == 0 && !slices.ContainsFunc(rest, func(b byte) bool { return b >= del }) {
		return text
	}
	safe := make([]byte, 0, len(text))
	for _, r := range string(text) {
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
