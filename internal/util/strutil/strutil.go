// Package strutil has the string helpers that package strings lacks.
package strutil

import "strings"

// ContainsOneOf reports whether any of the substrings is in text.
func ContainsOneOf(text string, substrings ...string) bool {
	for _, substring := range substrings {
		if strings.Contains(text, substring) {
			return true
		}
	}
	return false
}
