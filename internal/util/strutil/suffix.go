package strutil

import "strings"

// HasSuffixFold is [strings.HasSuffix] without regard to the case of an ASCII suffix.
func HasSuffixFold(text, suffix string) bool {
	start := len(text) - len(suffix)
	if start < 0 {
		return false
	}
	// A walk asks this of every file and extension. The dot rules out most without a call.
	if suffix != "" && suffix[0] == '.' && text[start] != '.' {
		return false
	}
	return strings.EqualFold(text[start:], suffix)
}
