// Package sidefiles finds the side files that only other GPUs load.
//
// It knows three kinds of set: a library's kernel directory, kpack archives, and files or directories that
// differ only by the GPU in their names. Within a set, the files of one processor or family form a group,
// which goes whole or stays whole. A file that is in no group is never deleted.
package sidefiles

import (
	"io"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/marker"
	"github.com/gfxkit/gfxkit/internal/slimming/tree"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Input is the software to slim.
type Input struct {
	Entries []tree.Entry
	// Inventory is a scan of it. NameOf gives the entry for one of its paths, or false for a path outside.
	// The root is ".".
	Inventory *inventory.Inventory
	NameOf    func(path string) (string, bool)
	// Read calls use with the contents of a regular file.
	Read func(name string, use func(io.ReaderAt) error) error
	// Keep returns those of the processors, which one set of side files offers, that a kept GPU may load.
	Keep func(offered []target.Processor) []target.Processor
	// Locked reports whether an entry must not be changed.
	Locked func(name string) bool
	// For are the processors of the kept GPUs.
	For []target.Processor
}

// File is a side file whose name or directory says which GPUs it is for, or such a directory.
type File struct {
	Name string
	// Target is a processor, or a family such as "gfx11xx".
	Target string
	// Needed is set if a kept GPU may load it.
	Needed bool
	// Skipped says why a file that is not needed stays. It is a clause for people.
	Skipped string
}

// Plan is what becomes of the side files.
type Plan struct {
	// Files are in the order in which to delete those that are neither needed, skipped nor locked.
	// A directory is listed only to be deleted, after all that it holds.
	Files []File
	// Markers are the files to write first, which tell a later scan what was deleted.
	Markers []tree.Change
}

// Find works out the plan.
func Find(in Input) (*Plan, error) {
	if len(in.Entries) <= 1 { // a file that the user named is no set
		return &Plan{}, nil
	}
	f := newFinder(in)
	f.findKernelDirs()
	f.findKpackArchives()
	f.findPerGPUSets()
	f.decide()
	markers, err := f.writeMarkers()
	if err != nil {
		return nil, err
	}
	plan := &Plan{Markers: markers}
	for _, s := range f.sets {
		for _, g := range s.groups {
			plan.Files = append(plan.Files, f.filesOf(g)...)
		}
	}
	return plan, nil
}

// filesOf lists a group's files, and the directories that deleting them leaves empty.
func (f *finder) filesOf(g *group) []File {
	var files []File
	for _, entry := range g.files {
		files = append(files, File{Name: entry.Name, Target: g.name, Needed: g.isNeeded, Skipped: g.skipped})
	}
	for _, dir := range slices.Backward(g.dirs) {
		if !f.stays(dir) {
			files = append(files, File{Name: dir.Name, Target: g.name})
		}
	}
	return files
}

// IsMarker reports whether an entry is a marker.
func IsMarker(name string) bool { return path.Base(name) == marker.Name }

// Explains reports whether a file that is gone may have been deleted along with the writing of a marker:
// it lay beside the marker, or below it, under a name with a GPU in it.
func Explains(markerName, name string) bool {
	below, ok := strings.CutPrefix(name, strings.TrimSuffix(markerName, marker.Name))
	element, _, _ := strings.Cut(below, "/")
	return ok && startOfTarget(element) >= 0
}

// startOfTarget returns the index of the last processor or family in a name, or -1.
func startOfTarget(name string) int {
	i := strings.LastIndex(name, "gfx")
	if i < 0 || strings.IndexAny(name[i+len("gfx"):], "123456789") != 0 {
		return -1
	}
	return i
}
