package strutil

import "strings"

// HasSuffixFold is [strings.HasSuffix] without regard to the case of an ASCII suffix.
func HasSuffixFold(text, suffix string) bool {
	return len(text) >= len(suffix) && strings.EqualFold(text[len(text)-len(suffix):], suffix)
}
