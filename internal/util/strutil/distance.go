package strutil

import "strings"

// EditDistance counts the insertions, deletions, substitutions and swaps of adjacent letters that
// turn a into b: the optimal string alignment distance. It keeps three rows of the usual matrix.
func EditDistance(a, b string) int {
	width := len(b) + 1
	twoAbove, above, row := make([]int, width), make([]int, width), make([]int, width)
	for j := range above {
		above[j] = j
	}
	for i := range len(a) {
		row[0] = i + 1
		for j := range len(b) {
			substitution := above[j]
			if a[i] != b[j] {
				substitution++
			}
			row[j+1] = min(substitution, above[j+1]+1, row[j]+1)
			swapped := i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j]
			if swapped {
				row[j+1] = min(row[j+1], twoAbove[j-1]+1)
			}
		}
		twoAbove, above, row = above, row, twoAbove
	}
	return above[len(b)]
}

// Closest returns the known name of which name may be a misspelling, or "". Case does not count.
func Closest(name string, known []string) string {
	const minLengthForTwoEdits = 6
	best, limit := "", 1
	if len(name) >= minLengthForTwoEdits {
		limit = 2
	}
	for _, candidate := range known {
		if max(len(name)-len(candidate), len(candidate)-len(name)) > limit {
			continue
		}
		if distance := EditDistance(strings.ToLower(name), strings.ToLower(candidate)); distance <= limit {
			best, limit = candidate, distance-1
		}
	}
	return best
}
