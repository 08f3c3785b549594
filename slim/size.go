package slim

import (
	"cmp"

	"github.com/gfxkit/gfxkit/internal/slimming/tree"
)

// sizeAfter returns the size of all files after some changes. Hard links count once.
func sizeAfter(entries []tree.Entry, changes []tree.Change) int64 {
	var total int64
	isGone := map[string]bool{}
	isCounted := map[string]bool{}
	for _, change := range changes {
		isGone[change.Name] = true
		if change.Contents != nil {
			total += change.Contents.Size()
			isCounted[change.Name] = true
		}
	}
	for _, entry := range entries {
		file := cmp.Or(entry.SameAs, entry.Name) // the same for all hard links
		if entry.Mode.IsRegular() && !isGone[entry.Name] && !isCounted[file] {
			isCounted[file] = true
			total += entry.Size
		}
	}
	return total
}
