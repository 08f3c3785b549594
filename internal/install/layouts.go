package install

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/inventory"
)

// layout is the way in which one library keeps kernels in a folder.
type layout struct {
	kind inventory.SideKind
	// library is the key of the library that reads the folder.
	library patterns
	// variable names the folder. Without it, the first of places that exists beside the library is used.
	variable string
	places   []string
	// is recognises the folder in a walk.
	is func(dir string, entries []vfs.Entry) bool
	// choices sorts the folder's files by GPU.
	choices func(*shelf) []inventory.Choice
}

var layouts = [...]layout{
	{
		kind: inventory.HipSPARSELt, library: "hipsparselt", variable: "HIPSPARSELT_TENSILE_LIBPATH",
		places: []string{"hipsparselt/library", "../hipsparselt/library", "library"},
		is:     func(dir string, entries []vfs.Entry) bool { return isTensileOf(dir, "hipsparselt", entries) }, choices: tensileChoices,
	},
	{
		kind: inventory.HipBLASLt, library: "hipblaslt", variable: "HIPBLASLT_TENSILE_LIBPATH",
		places: []string{"hipblaslt/library", "hipblaslt/[0-9]*/library", "../hipblaslt/library", "../Tensile/library", "library"},
		is:     func(dir string, entries []vfs.Entry) bool { return isTensileOf(dir, "hipblaslt", entries) }, choices: tensileChoices,
	},
	{
		kind: inventory.RocBLAS, library: "rocblas", variable: "ROCBLAS_TENSILE_LIBPATH",
		places: []string{"rocblas/[0-9]*/library", "../../Tensile/library", "library", "../rocblas/library", "../Tensile/library", "rocblas/library"},
		is: func(dir string, entries []vfs.Entry) bool {
			return isTensileOf(dir, "rocblas", entries) || holdsTensile(entries) && !slices.ContainsFunc(entries, mayBeSoftware)
		},
		choices: tensileChoices,
	},
	{
		kind: inventory.AOTriton, library: "aotriton*", places: []string{"aotriton.images"},
		is: func(dir string, _ []vfs.Entry) bool { return path.Base(dir) == "aotriton.images" }, choices: aotritonChoices,
	},
	{
		kind: inventory.Aiter,
		is:   func(dir string, entries []vfs.Entry) bool { return path.Base(dir) == "hsa" && hasGPUFolder(entries) }, choices: aiterChoices,
	},
	{
		kind: inventory.MIOpen, library: "miopen", variable: "MIOPEN_SYSTEM_DB_PATH", places: []string{"../share/miopen/db", "../../share/miopen/db"},
		is: func(dir string, _ []vfs.Entry) bool { return strings.HasSuffix(dir, "/miopen/db") }, choices: cacheChoices,
	},
	{
		kind: inventory.RocFFT, library: "rocfft", places: []string{"rocfft/[0-9]*", "rocfft"},
		is: func(dir string, entries []vfs.Entry) bool {
			return isBelow(dir, "rocfft") && !slices.ContainsFunc(entries, isLibraryEntry) &&
				slices.ContainsFunc(entries, func(e vfs.Entry) bool { return strings.HasPrefix(e.Name, "rocfft_kernel_cache") })
		},
		choices: cacheChoices,
	},
}

func layoutOf(dir string, entries []vfs.Entry) *layout {
	for i := range layouts {
		if layouts[i].is(dir, entries) {
			return &layouts[i]
		}
	}
	return nil
}

func isLibraryEntry(e vfs.Entry) bool {
	return isLibraryName(e.Name) && !strings.HasPrefix(e.Name, "Kernels.so")
}

// mayBeSoftware reports whether an entry could be a binary, or a folder of them, that a folder of kernels would hide.
func mayBeSoftware(e vfs.Entry) bool {
	return isLibraryEntry(e) || path.Ext(e.Name) == ".exe" || (e.Type == vfs.Dir || path.Ext(e.Name) == "") && !strings.HasPrefix(e.Name, "gfx")
}

// isBelow reports whether one of the last three elements of dir has this name.
func isBelow(dir, name string) bool {
	for range 3 {
		if strings.EqualFold(path.Base(dir), name) {
			return true
		}
		dir = path.Dir(dir)
	}
	return false
}

func isTensileOf(dir, library string, entries []vfs.Entry) bool {
	return (holdsTensile(entries) || path.Base(dir) == "library" && hasGPUFolder(entries)) && isBelow(dir, library) &&
		!slices.ContainsFunc(entries, isLibraryEntry)
}

func holdsTensile(entries []vfs.Entry) bool {
	return slices.ContainsFunc(entries, func(e vfs.Entry) bool {
		return e.Type != vfs.Dir && strings.HasPrefix(e.Name, "TensileLibrary") && slices.Contains([]string{".dat", ".zlib", ".yaml", ".co", ".hsaco"}, path.Ext(e.Name))
	})
}

func hasGPUFolder(entries []vfs.Entry) bool {
	return slices.ContainsFunc(entries, func(e vfs.Entry) bool {
		if e.Type == vfs.Regular || !strings.HasPrefix(e.Name, "gfx") {
			return false
		}
		_, before, _, ok := filescan.TargetInName(e.Name)
		return ok && before == ""
	})
}

// folder is a folder of kernels.
type folder struct {
	*layout
	dir   string
	scope *scope
	below string
	role  inventory.Role
	// absent is set if a library looks for the folder in vain, and setBy if a variable named it.
	absent bool
	setBy  string
}

// addFolders gives each library its folder, and then finds a home for those that the walk met and no library claims.
func (g *grouping) addFolders() {
	claimed, outranked := map[string]bool{}, map[string]string{}
	for _, gr := range g.groups {
		for _, m := range gr.members {
			f, passedOver := g.folderOf(m)
			if f == nil {
				continue
			}
			claimed[f.dir] = true
			if passedOver != "" {
				outranked[passedOver] = f.variable + " names another folder"
			}
			if g.opts.NoDeps && !g.walked[f.dir] && (!f.absent || m.named) {
				continue
			}
			g.addFolder(gr, f, m.role)
		}
	}
	for _, f := range g.folders {
		if claimed[f.dir] {
			continue
		}
		_, unused := tableRole(f.below, true)
		if g.servesAbsentTorch(f.scope, f.dir, nil) {
			unused = unusedByTorch
		}
		if unused = cmp.Or(outranked[f.dir], unused); unused != "" && !g.opts.AllFiles && g.userRole(f.dir) == "" {
			g.addSkipped(f.dir, unused)
			continue
		}
		role, _ := tableRole(f.below, false)
		if f.kind == inventory.Aiter {
			role = cmp.Or(role, inventory.Alternative)
		}
		gr := g.groupNear(f.scope, f.dir)
		gr.starts = append(gr.starts, f.dir)
		g.addFolder(gr, f, cmp.Or(role, inventory.Required))
	}
}

func (g *grouping) addFolder(gr *group, f *folder, role inventory.Role) {
	if (f.kind == inventory.MIOpen || f.kind == inventory.RocFFT) && role != inventory.Ignored {
		role = inventory.Optional
	}
	f.role = cmp.Or(g.userRole(f.dir), role)
	switch i := slices.IndexFunc(gr.folders, func(other *folder) bool { return other.dir == f.dir }); {
	case f.role == inventory.Ignored:
		g.addSkipped(f.dir, "ignored by a role rule")
	case i < 0:
		gr.folders = append(gr.folders, f)
	case strength(f.role) > strength(gr.folders[i].role):
		gr.folders[i] = f
	}
}

// folderOf returns the folder that a library would read, or nil, and the one that a variable makes it pass over.
func (g *grouping) folderOf(m *member) (f *folder, passedOver string) {
	key := m.key()
	i := slices.IndexFunc(layouts[:], func(l layout) bool { return l.library.match(key) })
	if i < 0 || m.file.Host == nil || m.file.Host.DebugOnly || m.file.Loading == inventory.LinkInput {
		return nil, ""
	}
	f = &folder{layout: &layouts[i], scope: m.scope}
	r := m.scope.root.For(m.real)
	// Libraries differ on whether they resolve their own path first.
	for _, from := range slices.Compact([]string{path.Dir(m.name), path.Dir(m.real)}) {
		for _, place := range f.places {
			if f.dir == "" {
				f.dir = findFolder(r, from, place, m.real)
			}
		}
	}
	if named := g.pathVariable(m.scope.root, f.variable); len(named) > 0 {
		passedOver, f.dir, f.setBy, f.absent = f.dir, path.Clean(named[0]), f.variable, true
		for _, name := range slices.Backward(named) {
			if dir := m.scope.root.For(name).Find(name, vfs.Dir); dir != "" {
				f.dir, f.absent = dir, false
			}
		}
	}
	if f.dir == "" {
		f.dir, f.absent = path.Join(path.Dir(m.real), key, "library"), true
	}
	if f.absent && !m.file.UsesTensile && (f.setBy == "" || passedOver == "" || f.kind == inventory.MIOpen) {
		return nil, ""
	}
	return f, passedOver
}

func findFolder(r *sysroot.Root, from, place, library string) string {
	if dirs := r.Glob(from, place); len(dirs) > 0 {
		return r.Find(ownVersion(dirs, library), vfs.Dir)
	}
	return ""
}

// ownVersion picks, among folders such as rocblas/4.4.1/library, the one that goes with a library.
func ownVersion(dirs []string, library string) string {
	_, version, _ := strings.Cut(path.Base(library), ".so.")
	numbers := strings.Split(version, ".")
	for n := len(numbers); n > 0; n-- {
		for _, dir := range dirs {
			if strings.HasPrefix(path.Base(path.Dir(dir))+".", strings.Join(numbers[:n], ".")+".") {
				return dir
			}
		}
	}
	// Old libraries are all version 0, and the oldest folder is theirs.
	return dirs[0]
}
