package walk

import (
	"slices"

	"github.com/gfxkit/gfxkit/internal/format/marker"
	"github.com/gfxkit/gfxkit/internal/install/kerneldir"
	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/install/slimmed"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
)

// SlimmedSet is a set of files, other than a kernel directory, that slimming took files from.
type SlimmedSet struct {
	slimmed.Set
	Scope *scope.Scope
	// RelPath is the path of its directory below the one that the user named.
	RelPath string
}

// recognize returns the library whose kernel directory this is, or nil. It collects the sets of a marker there.
func (w *walker) recognize(dir position, entries []vfs.Entry) *rocm.Library {
	if !slices.ContainsFunc(entries, func(e vfs.Entry) bool { return e.Name == marker.Name }) {
		return kerneldir.Recognize(dir.name, entries)
	}
	var emptied *rocm.Library
	for _, set := range slimmed.In(dir.scope.Root, dir.name) {
		if set.Pattern != "" {
			appendLocked(&w.mu, &w.result.Slimmed, SlimmedSet{Set: set, Scope: dir.scope, RelPath: dir.relPath})
		} else if set.IsEmptied() {
			emptied = rocm.LibraryOfKind(set.Kind)
		}
	}
	return kerneldir.RecognizeMarked(dir.name, entries, emptied)
}
