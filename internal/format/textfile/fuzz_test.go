package textfile_test

import (
	"bytes"
	"encoding/binary"
	"io"
	"testing"
	"testing/iotest"
	"unicode/utf16"

	"github.com/gfxkit/gfxkit/internal/format/textfile"
)

// Any bytes decode alike whole and as a stream, and any text comes back from the standard library's UTF-16.
func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"a™\r\n\U0001f600", "\xef\xbb\xbfa", "\xff\xfe\x3d\xd8\x00", "\xfe\xff\x00a"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		whole, err := textfile.Decode(data)
		streamed, streamErr := io.ReadAll(textfile.NewReader(iotest.OneByteReader(bytes.NewReader(data))))
		if err != nil || streamErr != nil || !bytes.Equal(whole, streamed) {
			t.Errorf("got %q (%v) whole, and %q (%v) as a stream", whole, err, streamed, streamErr)
		}

		text := bytes.Runes(data)
		marked := utf16.Encode(append([]rune{'\ufeff'}, text...))
		for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
			encoded, _ := binary.Append(nil, order, marked)
			if got, err := textfile.Decode(encoded); err != nil || string(got) != string(text) {
				t.Errorf("%s: got %q (%v), want %q", order, got, err, string(text))
			}
		}
	})
}
