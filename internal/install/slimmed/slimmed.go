// Package slimmed applies the markers that slimming leaves to the side files that a scan finds.
package slimmed

import (
	"path"
	"slices"

	"github.com/gfxkit/gfxkit/internal/format/marker"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Set is one set of a marker, and the directory that it describes.
type Set struct {
	*marker.Set
	Root *sysroot.Root
	// Dir is the directory's real name.
	Dir string
}

// In returns the sets of the marker in a directory. A marker that cannot be read has none: no verdict needs it.
func In(root *sysroot.Root, dir string) []Set {
	root = root.For(dir)
	realDir, err := root.ResolveDir(dir)
	if err != nil {
		return nil
	}
	found := root.Content(path.Join(realDir, marker.Name)).Marker()
	if found == nil {
		return nil
	}
	sets := make([]Set, len(found.Sets))
	for i := range sets {
		sets[i] = Set{Set: &found.Sets[i], Root: root, Dir: realDir}
	}
	return sets
}

func (s Set) stat(name string) (int64, bool) {
	entry, err := s.Root.FS.Lstat(path.Join(s.Dir, name))
	if entry.Type != vfs.Regular {
		entry.Size = 0
	}
	return entry.Size, err == nil
}

// IsEmptied reports whether the set lost all its files, so that only the marker may show it.
func (s Set) IsEmptied() bool { return s.StandsAlone(s.stat) }

// Gone returns the removals that have not been undone.
func (s Set) Gone() []marker.Removal {
	if s.Set == nil {
		return nil
	}
	return sliceutil.Filter(s.Removed, func(r marker.Removal) bool { return r.HasBegun(s.stat) })
}

// Apply records in side files which targets slimming removed, and takes out the choices that are only
// what it left of them. The zero Set changes nothing.
func (s Set) Apply(side *inventory.SideFiles) {
	var removed []target.ID
	for _, removal := range s.Gone() {
		isUnfinished := removal.IsUnfinished(s.stat)
		side.Choices = slices.DeleteFunc(side.Choices, func(choice inventory.Choice) bool {
			return (isUnfinished || len(choice.Missing) > 0) && isRemnantOf(choice, removal)
		})
		for _, id := range removal.Targets {
			// Another version of the software may have brought the GPU back under other names.
			offers := func(choice inventory.Choice) bool { return hasProcessor(choice.Targets, id.Processor) }
			if !slices.ContainsFunc(side.Choices, offers) {
				removed = append(removed, id)
			}
		}
	}
	if len(removed) == 0 {
		return
	}
	if side.Slimmed != nil {
		removed = append(removed, side.Slimmed.Removed...)
	}
	slices.SortFunc(removed, target.ID.Compare)
	side.Slimmed = &inventory.Slimmed{For: s.For, Removed: slices.Compact(removed)}
}

// isRemnantOf reports whether a choice is only what remains of a removal: all its processors were removed.
// For a family one is enough, because its remaining files do not tell which members it was built for.
func isRemnantOf(choice inventory.Choice, removal marker.Removal) bool {
	removed := sliceutil.Filter(choice.Targets, func(id target.ID) bool {
		return hasProcessor(removal.Targets, id.Processor)
	})
	return len(removed) > 0 && (choice.Family || len(removed) == len(choice.Targets))
}

func hasProcessor(ids []target.ID, p target.Processor) bool {
	return slices.ContainsFunc(ids, func(id target.ID) bool { return id.Processor == p })
}
