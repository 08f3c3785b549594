package kerneldir

import (
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/install/scanfs"
	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/inventory"
)

// Locate returns the kernel directory that a binary would use, or nil if it needs none.
// If an environment variable names the directory, overridden is the one that it would use otherwise, or "".
func Locate(binary *scope.File, env scanfs.Env) (dir *Dir, overridden string) {
	if !binary.IsBinary() || binary.Content.Loading == inventory.LinkInput {
		return nil, ""
	}
	library := rocm.LibraryWithKey(binary.Key())
	if library == nil || library.KernelDir == nil {
		return nil, ""
	}
	facts := library.KernelDir

	dir = &Dir{Library: library, Name: searchBeside(binary, facts.SearchPaths), Scope: binary.Scope}
	if facts.Experimental != nil {
		_, dir.Version, _ = strings.Cut(binary.Host().Soname, ".so.")
	}
	if listed := env.Paths(binary.Scope.Root, facts.PathVariable); len(listed) > 0 {
		overridden = dir.Name
		dir.Variable = facts.PathVariable
		dir.Name, dir.Absent = firstExisting(binary.Scope.Root, listed)
	} else if dir.Name == "" {
		dir.Name = path.Join(path.Dir(binary.RealName), binary.Key(), tensileDirName)
		dir.Absent = true
	}

	// A library can be built to need no directory. It does need one if it says so itself,
	// or if it came with one that is more than a cache.
	cameWithKernels := overridden != "" && facts.Layout != rocm.LayoutCache
	if dir.Absent && !binary.Content.UsesTensile && !cameWithKernels {
		return nil, ""
	}
	return dir, overridden
}

// searchBeside returns the real name of the first of a library's search paths that exists, or "".
func searchBeside(library *scope.File, searchPaths []string) string {
	root := library.Scope.Root.For(library.RealName)
	// Libraries differ on whether they resolve their own path first.
	for _, from := range slices.Compact([]string{path.Dir(library.Name), path.Dir(library.RealName)}) {
		for _, pattern := range searchPaths {
			matches := root.Glob(from, pattern)
			if len(matches) == 0 {
				continue
			}
			if dir := root.Find(matchingVersion(matches, library.RealName), vfs.Dir); dir != "" {
				return dir
			}
		}
	}
	return ""
}

// matchingVersion picks, among directories such as rocblas/4.4.1/library, the one whose version
// has most in common with that in the library's name.
func matchingVersion(dirs []string, library string) string {
	_, version, _ := strings.Cut(path.Base(library), ".so.")
	numbers := strings.Split(version, ".")
	for n := len(numbers); n > 0; n-- {
		prefix := strings.Join(numbers[:n], ".") + "."
		for _, dir := range dirs {
			if strings.HasPrefix(path.Base(path.Dir(dir))+".", prefix) {
				return dir
			}
		}
	}
	// Old libraries are all version 0, and the oldest directory is theirs.
	return dirs[0]
}

// firstExisting returns the real name of the first directory that exists, or else the first name.
func firstExisting(root *sysroot.Root, names []string) (dir string, absent bool) {
	for _, name := range names {
		if dir := root.For(name).Find(name, vfs.Dir); dir != "" {
			return dir, false
		}
	}
	return path.Clean(names[0]), true
}
