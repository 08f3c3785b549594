package english

import "strings"

// Capitalize returns text with its first letter in upper case, unless it starts with a processor's name.
func Capitalize(text string) string {
	if text == "" || text[0] < 'a' || text[0] > 'z' || strings.HasPrefix(text, "gfx") {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}
