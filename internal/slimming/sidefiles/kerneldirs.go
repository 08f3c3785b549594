package sidefiles

import (
	"path"
	"path/filepath"
	"slices"

	"github.com/gfxkit/gfxkit/internal/install/kerneldir"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/target"
)

// findKernelDirs adds a set for each kernel directory, whether the scan found it in use or not.
func (f *finder) findKernelDirs() {
	// A directory is told by its whole path, which may begin above the tree.
	skippedPaths := map[string]string{}
	for _, install := range f.Inventory.Installs {
		for _, skipped := range install.Skipped {
			if name, ok := f.NameOf(skipped.Path); ok {
				skippedPaths[name] = filepath.ToSlash(skipped.Path)
			}
		}
	}
	var visit func(dir string)
	visit = func(dir string) {
		fullPath, isSkipped := skippedPaths[dir]
		if !isSkipped {
			fullPath = path.Join("/", dir)
		}
		if library := f.libraryOf(dir, fullPath); library != nil {
			f.addKernelDir(dir, library)
		}
		for _, entry := range f.children[dir] {
			if entry.Mode.IsDir() && f.groupOf[entry.Name] == nil {
				visit(entry.Name)
			}
		}
	}
	visit(".")
}

// libraryOf returns the library whose kernel directory this is, or nil.
func (f *finder) libraryOf(dir, fullPath string) *rocm.Library {
	if part := f.parts[dir]; part != nil && rocm.LibraryOf(part.Side) != nil {
		return rocm.LibraryOf(part.Side)
	}
	entries := make([]vfs.Entry, len(f.children[dir]))
	for i, entry := range f.children[dir] {
		entries[i].Name = path.Base(entry.Name)
		if entry.Mode.IsDir() {
			entries[i].Type = vfs.Dir
		} else if isLink(entry) {
			entries[i].Type = vfs.Symlink
		}
	}
	// An interrupted run may have deleted the files that showed it.
	if earlier := f.markers[dir]; earlier != nil {
		for _, set := range earlier.Sets {
			if set.Pattern == "" {
				return kerneldir.RecognizeMarked(fullPath, entries, rocm.LibraryOfKind(set.Kind))
			}
		}
	}
	return kerneldir.Recognize(fullPath, entries)
}

func (f *finder) addKernelDir(dir string, library *rocm.Library) {
	s := f.setIn(dir, library.Kind(), "")
	for _, entry := range f.below(dir) {
		owner, ok := kerneldir.OwnerOf(library.KernelDir, s.relative(entry.Name), entry.Mode)
		if !ok {
			continue
		}
		if g := s.group(owner.Name); g != nil {
			f.add(s, owner.Name, entry, nil)
			continue
		}
		f.add(s, owner.Name, entry, f.builtOf(s, entry.Name, owner), withVariants(owner.Processors)...)
	}
}

// builtOf returns the targets that a group has kernels for, given its first entry.
// For a family's subdirectory, the scan may have found out which members those are.
func (f *finder) builtOf(s *set, name string, owner kerneldir.Owner) []target.ID {
	if part := f.parts[s.dir]; part != nil && part.Side != nil && len(owner.Processors) > 1 {
		for _, choice := range part.Side.Choices {
			if chosen, _ := f.NameOf(choice.Path); chosen == name {
				return choice.Targets
			}
		}
	}
	ids := make([]target.ID, len(owner.Processors))
	for i, p := range owner.Processors {
		ids[i].Processor = p
	}
	return ids
}

// withVariants adds the other name that the same chip can be reported under. The libraries
// go by its revision too, and keep files of the one name in the subdirectory of the other.
func withVariants(processors []target.Processor) []target.Processor {
	all := slices.Clone(processors)
	for _, p := range target.Processors() {
		strict := rocm.StrictVariant(p)
		if strict != "" && (slices.Contains(processors, p) || slices.Contains(processors, strict)) {
			all = append(all, p, strict)
		}
	}
	return all
}
