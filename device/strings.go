package device

import (
	"slices"
	"strings"
)

func containsAny(text string, substrings ...string) bool {
	return slices.ContainsFunc(substrings, func(s string) bool { return strings.Contains(text, s) })
}
