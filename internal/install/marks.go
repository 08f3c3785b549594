package install

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/install/ldso"
	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/inventory"
)

// markParts sets what the parts of a group owe to their place in it.
func (d describer) markParts(parts []inventory.Part, g *group) {
	edit := func(name string, change func(*inventory.Part)) {
		byPath := func(part inventory.Part, path string) int { return cmp.Compare(part.Path, path) }
		if i, found := slices.BinarySearchFunc(parts, d.fsys.Display(name), byPath); found {
			change(&parts[i])
		}
	}
	for _, name := range spareNames(g) {
		edit(name, func(part *inventory.Part) { part.Spare = part.Role == inventory.Optional })
	}
	markSpace := func(part *inventory.Part) { part.SpaceInPath = true }
	for _, object := range g.objects {
		if hasSpaceInPath(object.File) {
			edit(object.File.ReportName(), markSpace)
		}
	}
	for _, set := range g.sets {
		if hasSpaceInPath(set.Members[0].File) {
			edit(set.Pattern, markSpace)
		}
	}
}

// hasSpaceInPath reports whether HIP would cut a file's path at white space, and find nothing there.
// It goes by the path that a process would see, so the directory that holds a whole system does not count.
func hasSpaceInPath(file *scope.File) bool {
	const whiteSpace = " \t\n"
	if !strings.ContainsAny(file.RealName, whiteSpace) {
		return false
	}
	root, start := file.Scope.Root.For(file.RealName), 0
	if root.IsWholeSystem() {
		start = len(root.Dir)
	}
	at := strings.IndexAny(file.RealName[start:], whiteSpace)
	if at < 0 {
		return false
	}
	before := file.RealName[:start+at]
	_, entry, err := root.For(before).Resolve(before)
	return err != nil || (entry.Type != vfs.Dir && entry.Size == 0)
}

// spareNames returns the files and kernel directories of a group that no process would miss. They are
// reached only through a library that has a fallback for them, as hipBLASLt is through rocBLAS.
func spareNames(g *group) []string {
	isOptional := func(object *ldso.Object) bool { return object.Role == inventory.Optional }
	if !slices.ContainsFunc(g.objects, isOptional) {
		return nil
	}
	mains := make([]*ldso.Object, len(g.processes))
	for i, process := range g.processes {
		mains[i] = process.Objects[0]
	}
	isUsed := loadedBy(mains, func(loader, loaded *scope.File) bool { return !doesWithout(loader, loaded) })

	var names []string
	for _, object := range g.objects {
		if file := object.File; !isUsed[file.Content] {
			names = append(names, file.ReportName())
			if dir := g.dirOf[file.Content]; dir != nil {
				names = append(names, dir.Name)
			}
		}
	}
	return names
}

// doesWithout reports whether a binary silently does without a library that it links.
// A library that the user asked about, by its name or as one of a release, always counts.
func doesWithout(caller, file *scope.File) bool {
	if file.IsArg() || isLibraryOfRelease(file) {
		return false
	}
	library := rocm.LibraryWithKey(file.Key())
	return library != nil && library.QuietCallers.Match(caller.Key())
}
