package escape_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/util/escape"
)

func TestText(t *testing.T) {
	for text, want := range map[string]string{
		`lib\foo "é" 日本.so`: `lib\foo "é" 日本.so`,
		"\x1b[2Ja\nb\t":     `\x1b[2Ja\nb\t`,
		"a\u202eb\u009b":    `a\u202eb\u009b`,
		"\xff\x7f":          `\xff\x7f`,
	} {
		if got := escape.Text(text); got != want {
			t.Errorf("Text(%q) = %s, want %s", text, got, want)
		}
	}
}

// The fast path reads eight bytes at a time, so each character is tried at every offset.
func TestJSONKeepsTheValue(t *testing.T) {
	for char, want := range map[string]string{
		"~": "~", "é": "é", "\x7f": `\u007f`, "\u009b": `\u009b`, "\u202e": `\u202e`, "\U000e0001": `\udb40\udc01`,
	} {
		for offset := range 18 {
			before, after := strings.Repeat("a", offset), strings.Repeat("b", 17-offset)
			got := escape.JSON([]byte(`"` + before + char + after + `"`))
			if string(got) != `"`+before+want+after+`"` {
				t.Errorf("%q at offset %d gives %s", char, offset, got)
			}
			var decoded string
			if err := json.Unmarshal(got, &decoded); err != nil || decoded != before+char+after {
				t.Errorf("%s decodes as %q, %v", got, decoded, err)
			}
		}
	}
}
