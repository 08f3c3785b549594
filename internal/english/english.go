// Package english words counts, sizes and lists the same way everywhere.
package english

import (
	"fmt"
	"strconv"
	"strings"
)

// Number returns n with thousands separators: "88,137".
func Number[N ~int | ~int64](n N) string {
	text := strconv.FormatInt(int64(n), 10)
	first := len(text) - len(strings.TrimPrefix(text, "-"))
	for i := len(text) - 3; i > first; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// Count returns "1 file" or "2 files", for nouns whose plural adds an s.
func Count(n int, noun string) string { return Number(n) + " " + Plural(n, noun, noun+"s") }

// Plural picks the form that goes with n.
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
	size, units := float64(n)/1000, "kMGTPE"
	for size >= 999.95 || size <= -999.95 {
		size, units = size/1000, units[1:]
	}
	return fmt.Sprintf("%.1f %cB", size, units[0])
}

// List joins up to limit items: "a", "a and b", "a, b and 3 more". A limit of 0 shows all.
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

// PCIAddress spells a slot as Linux does: "0000:03:00.0".
func PCIAddress(domain, bus, slot, function int) string {
	return fmt.Sprintf("%04x:%02x:%02x.%x", domain, bus, slot, function)
}
