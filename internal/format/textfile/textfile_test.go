package textfile_test

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/gfxkit/gfxkit/internal/format/textfile"
)

func TestDecoding(t *testing.T) {
	for _, c := range []struct{ name, data, want string }{
		{"empty", "", ""},
		{"UTF-8", "a\xe2\x84\xa2\r\n", "a™\r\n"},
		{"UTF-8 with a mark", "\xef\xbb\xbfa\xe2\x84\xa2", "a™"},
		{"UTF-16LE", "\xff\xfea\x00\x22\x21", "a™"},
		{"UTF-16BE", "\xfe\xff\x00a\x21\x22", "a™"},
		{"a surrogate pair", "\xff\xfe\x3d\xd8\x00\xde", "\U0001f600"},
		{"only a mark", "\xff\xfe", ""},
		{"truncated UTF-16", "\xff\xfea\x00b", "a\ufffd"},
		{"Windows-1252 is not guessed", "a\x99b", "a\x99b"},
		{"UTF-16 without a mark is not guessed", "a\x00b\x00", "a\x00b\x00"},
	} {
		got, err := textfile.Decode([]byte(c.data))
		if err != nil || string(got) != c.want {
			t.Errorf("%s: Decode = %q, %v; want %q", c.name, got, err, c.want)
		}
		got, err = io.ReadAll(textfile.NewReader(iotest.OneByteReader(strings.NewReader(c.data))))
		if err != nil || string(got) != c.want {
			t.Errorf("%s: NewReader gave %q, %v; want %q", c.name, got, err, c.want)
		}
	}
}
