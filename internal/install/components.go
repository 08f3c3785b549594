package install

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/install/kerneldir"
	"github.com/gfxkit/gfxkit/internal/install/ldso"
	"github.com/gfxkit/gfxkit/internal/install/scanfs"
	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
)

// components divides an install into what can be used apart.
//
// In a Python environment, those are the packages. Elsewhere they are the binaries that nothing
// else loads, and every library of a ROCm release. Only those that lead to GPU code are returned.
func (d describer) components(install *inventory.Install, g *group) []inventory.Component {
	b := componentBuilder{
		fsys: d.fsys, group: g, roles: map[string]inventory.Role{}, byName: map[string]*inventory.Component{},
		paths: map[*scope.File][]string{},
	}
	for _, part := range install.Parts {
		if !rocm.LibraryOf(part.Side).HasLayout(rocm.LayoutCache) { // nothing fails for want of a cache
			b.roles[part.Path] = part.Role
		}
	}
	for _, refusal := range install.Refused {
		b.roles[refusal.Path] = cmp.Or(b.roles[refusal.Path], refusal.Role)
	}
	b.addProcesses()
	b.addSideFiles()

	var components []inventory.Component
	for _, name := range slices.Sorted(maps.Keys(b.byName)) {
		if component := b.finish(b.byName[name]); len(component.Own)+len(component.Loads)+len(component.Missing) > 0 {
			components = append(components, component)
		}
	}
	return components
}

type componentBuilder struct {
	fsys  *scanfs.FS
	group *group
	// roles has the role of each part and refused binary, by its path.
	roles  map[string]inventory.Role
	byName map[string]*inventory.Component
	// paths caches pathsOf, because many binaries load the same library.
	paths map[*scope.File][]string
}

func (b *componentBuilder) named(name string) *inventory.Component {
	if b.byName[name] == nil {
		b.byName[name] = &inventory.Component{Name: name, Role: inventory.Optional}
	}
	return b.byName[name]
}

func (b *componentBuilder) addProcesses() {
	isAdded := map[*filescan.File]bool{}
	for _, process := range b.group.processes {
		for i, object := range process.Objects {
			known := b.group.byContent[object.File.Content] // nil for a member of a set
			name := componentName(object.File, i == 0 && known != nil)
			if name == "" || isAdded[object.File.Content] || object.Role == inventory.Ignored {
				continue
			}
			isAdded[object.File.Content] = true
			b.addObject(b.named(name), object, process)
		}
	}
}

// addObject makes a binary one of a component's own, and adds all that it loads.
func (b *componentBuilder) addObject(component *inventory.Component, own *ldso.Object, process *ldso.Process) {
	component.Own = append(component.Own, b.pathsOf(own)...)
	if known := b.group.byContent[own.File.Content]; known != nil && known.Role != inventory.Optional {
		component.Role = inventory.Required
	}
	reached := []*ldso.Object{own}
	isReached := map[*ldso.Object]bool{own: true}
	for i := 0; i < len(reached); i++ {
		for _, loaded := range reached[i].Loads {
			if !isReached[loaded] {
				isReached[loaded] = true
				reached = append(reached, loaded)
				component.Loads = append(component.Loads, b.pathsOf(loaded)...)
			}
		}
	}
	for _, missing := range process.Missing {
		if isReached[missing.NeededBy] {
			component.Missing = sliceutil.AppendUnique(component.Missing, missing.Name)
		}
	}
	if hip := process.HIP.Library; hip != nil { // it has no code, but it can be refused
		component.Loads = append(component.Loads, b.fsys.Display(hip.ReportName()))
	}
}

// pathsOf returns the paths under which the install lists an object and its kernel directory.
func (b *componentBuilder) pathsOf(object *ldso.Object) []string {
	paths, isCached := b.paths[object.File]
	if isCached {
		return paths
	}
	file := cmp.Or(b.group.byContent[object.File.Content], object).File
	paths = []string{b.fsys.Display(file.ReportName())}
	if dir := b.group.dirOf[file.Content]; dir != nil {
		paths = append(paths, b.fsys.Display(dir.Name))
	}
	b.paths[object.File] = sliceutil.Filter(paths, b.isListed)
	return b.paths[object.File]
}

func (b *componentBuilder) isListed(path string) bool { return b.roles[path] != "" }

// addSideFiles adds the sets, and the kernel directories that no library reads.
func (b *componentBuilder) addSideFiles() {
	add := func(in *scope.Scope, name, otherwise string) {
		component := b.named(cmp.Or(packageAt(in, name), otherwise))
		component.Own = append(component.Own, b.fsys.Display(name))
	}
	for _, set := range b.group.sets {
		add(set.Scope, set.Pattern, path.Base(set.Pattern))
	}
	read := slices.Collect(maps.Values(b.group.dirOf))
	for _, k := range b.group.kernelDirs {
		if !slices.ContainsFunc(read, func(dir *kerneldir.Dir) bool { return dir.Name == k.dir.Name }) {
			add(k.dir.Scope, k.dir.Name, k.dir.Library.Name)
		}
	}
}

// finish keeps the paths that the install lists, each once, and settles the component's role.
func (b *componentBuilder) finish(component *inventory.Component) inventory.Component {
	listed := func(paths []string) []string {
		paths = sliceutil.Filter(paths, b.isListed)
		slices.Sort(paths)
		return slices.Compact(paths)
	}
	finished := *component
	finished.Own = listed(component.Own)
	finished.Loads = slices.DeleteFunc(listed(component.Loads), func(path string) bool {
		_, isOwn := slices.BinarySearch(finished.Own, path)
		return isOwn
	})
	if slices.ContainsFunc(finished.Own, func(path string) bool { return b.roles[path] != inventory.Optional }) {
		finished.Role = inventory.Required
	}
	return finished
}

// componentName returns the name of the component that a binary belongs to,
// or "" if it only serves those that load it.
func componentName(file *scope.File, isEntryPoint bool) string {
	if pkg := packageOf(file); pkg != "" && file.Origin != scope.Dependency {
		return pkg
	}
	if !isEntryPoint && !isLibraryOfRelease(file) {
		return ""
	}
	name := path.Base(file.Name)
	if library, _, isVersioned := strings.Cut(name, ".so."); isVersioned {
		return library + ".so"
	}
	return name
}

// isLibraryOfRelease reports whether a file is a library with GPU code in a ROCm release that the user named.
func isLibraryOfRelease(file *scope.File) bool {
	hasKernels := file.HasCode() || file.Content.UsesTensile
	return hasKernels && file.Scope.Kind == scope.Release && file.Origin == scope.Walked
}

// packageOf returns the Python package that a file belongs to, or "".
func packageOf(file *scope.File) string { return packageAt(file.Scope, file.Name) }

func packageAt(in *scope.Scope, name string) string {
	_, entry := in.Packages.Locate(name)
	return rocm.PackageName(entry)
}
