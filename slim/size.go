package slim

import "github.com/gfxkit/gfxkit/internal/slimming/tree"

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
		if file := firstName(entry); entry.Mode.IsRegular() && !isGone[entry.Name] && !isCounted[file] {
			isCounted[file] = true
			total += entry.Size
		}
	}
	return total
}

// firstName returns the same name for all hard links to a file.
func firstName(entry tree.Entry) string {
	if entry.SameAs != "" {
		return entry.SameAs
	}
	return entry.Name
}
