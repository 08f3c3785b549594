package install

import (
	"slices"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/install/ldso"
	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/inventory"
)

// spareNames returns the files and kernel directories of a group that no process would miss. They are
// reached only through a library that has a fallback for them, as hipBLASLt is through rocBLAS.
func spareNames(g *group) []string {
	isOptional := func(object *ldso.Object) bool { return object.Role == inventory.Optional }
	if !slices.ContainsFunc(g.objects, isOptional) {
		return nil
	}
	isUsed := map[*filescan.File]bool{}
	var use func(object *ldso.Object)
	use = func(object *ldso.Object) {
		if isUsed[object.File.Content] {
			return
		}
		isUsed[object.File.Content] = true
		for _, loaded := range object.Loads {
			if !doesWithout(object.File, loaded.File) {
				use(loaded)
			}
		}
	}
	for _, process := range g.processes {
		use(process.Objects[0])
	}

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
