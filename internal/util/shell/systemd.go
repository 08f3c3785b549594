package shell

import (
	"fmt"
	"strings"
)

// QuoteForSystemd returns a word as a unit file's Environment= takes it literally.
// That setting expands specifiers such as %h, and C's escapes, but not $NAME.
func QuoteForSystemd(word string) string {
	var quoted strings.Builder
	for _, b := range []byte(word) {
		switch {
		case b == '%':
			quoted.WriteString("%%")
		case b == '"', b == '\\':
			quoted.Write([]byte{'\\', b})
		case b < ' ', b == 0x7f:
			fmt.Fprintf(&quoted, `\x%02x`, b)
		default:
			quoted.WriteByte(b)
		}
	}
	return `"` + quoted.String() + `"`
}
