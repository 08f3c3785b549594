package target

import (
	"slices"
	"strings"
)

// suggest returns the few known names that are nearest to a lower-case name, if any is near.
func suggest(name string) []string {
	const most, longestKey = 4, 40
	key := productKey(name)
	if len(key) < 3 || len(key) > longestKey || isCPU(name) {
		return nil
	}
	var nearest []string
	best := 2 * min(2, (len(key)+2)/4)
	consider := func(known, shown string) {
		// An unfinished name is nearer than a slip of one letter.
		cost := 2 * editDistance(key, known)
		if strings.HasPrefix(known, key) {
			cost = 1
		}
		if cost < best {
			best, nearest = cost, nil
		}
		if cost == best && !slices.Contains(nearest, shown) {
			nearest = append(nearest, shown)
		}
	}
	// The newest come first, as they are the likeliest to be meant.
	for _, r := range slices.Backward(table) {
		for _, known := range append([]string{string(r.name)}, r.aliases...) {
			consider(letters(known), known)
			if digits := strings.TrimPrefix(known, "gfx"); digits == key {
				return []string{known}
			}
		}
	}
	for _, k := range slices.Backward(productKeys(func(string) bool { return true })) {
		consider(k.key, k.product.Name)
		consider(shortKey(k.key), k.product.Name)
	}
	for _, c := range slices.Backward(chipRows()) {
		consider(letters(c.codeNames[0]), c.codeNames[0])
	}
	return nearest[:min(len(nearest), most)]
}

// isCPU picks the names that get no suggestion: CPUs whose numbers are one apart often have different graphics.
func isCPU(name string) bool { return strings.Contains(strings.ToLower(name), "ryzen") }

// editDistance counts the letters to add, drop, change or swap to turn a into b.
func editDistance(a, b string) int {
	twoAbove, above, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range above {
		above[j] = j
	}
	for i := range len(a) {
		row[0] = i + 1
		for j := range len(b) {
			change := above[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, above[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], twoAbove[j-1]+1)
			}
		}
		twoAbove, above, row = above, row, twoAbove
	}
	return above[len(b)]
}
