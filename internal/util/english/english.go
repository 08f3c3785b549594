// Package english formats numbers, sizes, plurals and lists for messages, so that every command
// writes them in the same way.
package english

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Number returns n with thousands separators: "88,137".
func Number[N ~int | ~int64](n N) string {
	text := strconv.FormatInt(int64(n), 10)
	firstDigit := 0
	if n < 0 {
		firstDigit = len("-")
	}
	for i := len(text) - 3; i > firstDigit; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// Count returns "1 file" or "2 files", for nouns whose plural adds an s.
func Count(n int, noun string) string { return Number(n) + " " + Plural(n, noun, noun+"s") }

// Plural returns one if n is 1, and many otherwise.
func Plural(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// Bytes returns a size in decimal units: "1.3 GB".
func Bytes(n int64) string {
	if -1000 < n && n < 1000 {
		return strconv.FormatInt(n, 10) + " B"
	}
	const prefixes = "kMGTPE"
	const roundsTo1000 = 999.95
	size, prefix := float64(n)/1000, 0
	for math.Abs(size) >= roundsTo1000 {
		size /= 1000
		prefix++
	}
	return fmt.Sprintf("%.1f %cB", size, prefixes[prefix])
}

// List joins up to limit items: "a", "a and b", "a, b and 3 more". A limit of 0 shows all.
// It never writes "and 1 more": the item itself is shown instead.
func List[T any](items []T, limit int) string {
	shown := len(items)
	if limit > 0 && shown > limit+1 {
		shown = limit
	}
	words := make([]string, shown, shown+1)
	for i := range words {
		words[i] = fmt.Sprint(items[i])
	}
	if shown < len(items) {
		words = append(words, Number(len(items)-shown)+" more")
	}
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}

// Join formats every item, with a separator between them and no "and".
func Join[T any](items []T, separator string) string {
	words := make([]string, len(items))
	for i := range items {
		words[i] = fmt.Sprint(items[i])
	}
	return strings.Join(words, separator)
}
