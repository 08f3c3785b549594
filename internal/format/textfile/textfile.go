// Package textfile turns the bytes of a text file into UTF-8.
//
// A byte order mark selects UTF-16 or UTF-8, and is removed. Windows PowerShell writes one when
// output is redirected with ">". Input without a mark is taken to be UTF-8. Nothing is guessed
// from the content.
//
// UTF-8 is passed through as it is, invalid bytes included. encoding/json replaces those itself,
// and validating here too made parsing a machine file take 11% more instructions.
package textfile

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader returns a reader of the text in r.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, newDecoder())
}

// Decode returns the text in data. The result does not share memory with data.
func Decode(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(newDecoder(), data)
	return text, err
}

func newDecoder() transform.Transformer {
	return unicode.BOMOverride(transform.Nop)
}
