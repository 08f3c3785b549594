// Package shell writes command lines that a user can paste, whatever the words in them hold.
package shell

import (
	"strings"

	"github.com/gfxkit/gfxkit/target"
)

// Join returns the command line of some words, for the shell of an operating system.
func Join(system target.OS, words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(system, word)
	}
	return strings.Join(quoted, " ")
}

// Quote returns a word as a POSIX shell takes it literally or, on Windows, as cmd and PowerShell do.
// Those two share no way to escape anything, so on Windows a character that either would act on
// inside double quotes becomes a question mark.
func Quote(system target.OS, word string) string {
	switch {
	case word != "" && !strings.ContainsFunc(word, func(r rune) bool { return !isPlain(system, r) }):
		return word
	case system == target.Windows:
		return `"` + strings.Map(inertOnWindows, word) + `"`
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

func isPlain(system target.OS, r rune) bool {
	isAlphanumeric := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
	punctuation := "_-+=./:,"
	if system == target.Windows {
		punctuation = `_-+=./:\`
	}
	return isAlphanumeric || strings.ContainsRune(punctuation, r)
}

func inertOnWindows(r rune) rune {
	if r < ' ' || strings.ContainsRune("\"%!$`“”„", r) { // PowerShell takes typographic quotes for plain ones
		return '?'
	}
	return r
}
