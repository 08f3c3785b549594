package listing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// LargestFirst returns a sorted copy of a list. Elements of equal size keep their order.
func LargestFirst[T any](list []T, size func(T) int64) []T {
	sorted := slices.Clone(list)
	slices.SortStableFunc(sorted, func(a, b T) int { return cmp.Compare(size(b), size(a)) })
	return sorted
}

// Share returns a part of a total in per cent, or "-" if the total is 0.
func Share(part, total int64) string {
	if total == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(total))
}

// CommonDir returns the longest proper prefix of all paths that ends a directory or names an archive, or "".
func CommonDir(files []File) string {
	dir := files[0].Path
	for i := range files {
		path := files[i].Path
		isProperPrefix := func() bool { return dir != path && strings.HasPrefix(path, dir) }
		for dir != "" && !isProperPrefix() {
			dir = dir[:strings.LastIndexAny(dir[:len(dir)-1], `/\!`)+1]
		}
	}
	return dir
}
