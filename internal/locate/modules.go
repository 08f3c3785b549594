package locate

import (
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/install/pyenv"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/pkgdb"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
)

// modulePath is the directories in which Python looks for modules, in its order.
type modulePath struct {
	*finder
	dirs            []moduleDir
	standardLibrary []string
	// distributions has the first of each name.
	distributions []*distribution
}

type moduleDir struct {
	name string
	// modules has the files and directories of each top-level module, with the libraries that a wheel bundles for it.
	modules map[string][]string
	// isSite is set if all that lies there was installed.
	isSite bool
}

// add appends a directory, and returns its entries.
func (m *modulePath) add(name string) []vfs.Entry {
	if slices.ContainsFunc(m.dirs, func(dir moduleDir) bool { return dir.name == name }) {
		return nil
	}
	dir := moduleDir{name: name, modules: map[string][]string{}, isSite: rocm.IsSiteDir(name)}
	entries := m.root.List(name)
	for _, entry := range entries {
		module, ending, _ := strings.Cut(entry.Name, ".")
		switch ext := path.Ext(entry.Name); {
		case ext == rocm.DistInfoSuffix, ext == ".egg-info":
			project, _, _ := strings.Cut(strings.TrimSuffix(entry.Name, ext), "-")
			if m.distribution(project) == nil {
				m.distributions = append(m.distributions,
					&distribution{name: normalize(project), metadata: path.Join(name, entry.Name)})
			}
		case ending == "" && entry.Type != vfs.Regular, ending == "py", ending == "libs", isCompiled(entry.Name):
			dir.modules[module] = append(dir.modules[module], path.Join(name, entry.Name))
		}
	}
	if len(entries) > 0 || dir.isSite { // a check reports a site directory that cannot be read
		m.dirs = append(m.dirs, dir)
	}
	return entries
}

// isCompiled reports whether a file's name is that of a library, of an extension or of GPU code.
func isCompiled(base string) bool {
	const endings rocm.Patterns = ".so .pyd .dll .hsaco .co .hipfb .fatbin " + rocm.KpackExt
	ext := path.Ext(base)
	return ext != ".py" && ext != ".pyc" && (endings.Match(ext) || strings.Contains(base, ".so."))
}

// find returns the files and directories of a top-level module. The first directory that has it wins,
// but a directory without __init__.py is a part of a namespace package only if none does.
func (m *modulePath) find(module string) []string {
	var portions []string
	for _, dir := range m.dirs {
		names := dir.modules[module]
		if slices.ContainsFunc(names, m.isRegularModule) {
			return names
		}
		portions = append(portions, names...)
	}
	isStandard := func(dir string) bool { return m.isFile(dir+"/"+module+".py") || m.isRegularModule(dir+"/"+module) }
	if len(portions) > 0 && slices.ContainsFunc(m.standardLibrary, isStandard) {
		return nil
	}
	return portions
}

func (m *modulePath) isRegularModule(name string) bool {
	return m.isFile(name+"/__init__.py") || m.isFile(name) ||
		pyenv.IsRuntimePackage(m.root, path.Dir(name), path.Base(name))
}

// matching returns the top-level modules whose names satisfy match, sorted.
func (m *modulePath) matching(match func(module string) bool) []string {
	var modules []string
	for _, dir := range m.dirs {
		for module := range dir.modules {
			if match(module) {
				modules = append(modules, module)
			}
		}
	}
	slices.Sort(modules)
	return slices.Compact(modules)
}

// all returns the paths that cover every module, and none that another hides. A site directory is given whole
// where it can be. Any other can hold anything, such as a user's home, and gives only its packages and extensions.
func (m *modulePath) all() []string {
	var paths []string
	for i, dir := range m.dirs {
		var visible []string
		isWhole := dir.isSite
		for module, names := range dir.modules {
			hasIt := func(other moduleDir) bool { return other.modules[module] != nil }
			switch {
			case slices.ContainsFunc(m.dirs[:i], hasIt) && !slices.Contains(m.find(module), names[0]):
				isWhole = false
			case dir.isSite || dir.name == "" || rocm.IsKnownPackage(module) ||
				slices.ContainsFunc(names, m.isRegularModule):
				visible = append(visible, withoutSources(names)...)
			}
		}
		if isWhole {
			visible = []string{dir.name}
		}
		slices.Sort(visible)
		paths = append(paths, visible...)
	}
	return paths
}

// withoutSources drops the modules that are one file of Python, which a check would take for scripts.
func withoutSources(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return path.Ext(name) == ".py" })
}

// distribution is an installed project, as pip knows it.
type distribution struct {
	name string
	// metadata is its .dist-info or .egg-info.
	metadata string
	// modules is nil until it is read. It says of each top-level module whether the project lists compiled files there.
	modules map[string]bool
	// isListed is set if the project's record lists the files of those modules, as that of an editable one does not.
	isListed bool
}

// normalize returns the spelling that all of a project's names share.
func normalize(project string) string {
	return strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(project), "-", "_"), ".", "_")
}

func (m *modulePath) distribution(project string) *distribution {
	project = normalize(project)
	for _, d := range m.distributions {
		if d.name == project {
			return d
		}
	}
	return nil
}

// modulesOf returns [distribution.modules].
func (m *modulePath) modulesOf(d *distribution) map[string]bool {
	if d.modules != nil {
		return d.modules
	}
	d.modules = map[string]bool{}
	for line := range strings.Lines(m.read(path.Join(d.metadata, pkgdb.WheelFiles), maxText)) {
		file, _, _ := strings.Cut(strings.TrimSpace(line), ",")
		top, _, _ := strings.Cut(file, "/")
		module, _, _ := strings.Cut(top, ".")
		if isIdentifier(module) && !strings.HasPrefix(module, "__") && path.Ext(top) != ".pth" {
			d.modules[module] = d.modules[module] || isCompiled(path.Base(file))
		}
	}
	d.isListed = len(d.modules) > 0
	if !d.isListed {
		for _, module := range append(strings.Fields(m.read(d.metadata+"/top_level.txt", maxText)), d.name) {
			d.modules[module] = false
		}
	}
	return d.modules
}

// ownersOf returns the distributions that a top-level module belongs to. Most have its name.
func (m *modulePath) ownersOf(module string) []*distribution {
	owns := func(d *distribution) bool {
		_, ok := m.modulesOf(d)[module]
		return ok
	}
	if d := m.distribution(module); d != nil && owns(d) {
		return []*distribution{d}
	}
	return sliceutil.Filter(m.distributions, owns)
}

// requirementsOf returns the projects that a distribution requires. Of those that only an extra requires,
// it returns the frameworks: transformers imports torch if that is there.
func (m *modulePath) requirementsOf(d *distribution) []string {
	var projects []string
	add := func(requirement string, isExtra bool) {
		requirement = strings.TrimSpace(requirement)
		project := requirement[:strings.IndexAny(requirement+" ", " [(<>=!~;@")]
		if !isExtra || rocm.IsFramework(project) {
			projects = append(projects, project)
		}
	}
	header, _, _ := strings.Cut(m.read(d.metadata+"/METADATA", maxText), "\n\n")
	for line := range strings.Lines(header) {
		if requirement, ok := strings.CutPrefix(line, "Requires-Dist:"); ok {
			_, marker, _ := strings.Cut(requirement, ";")
			add(requirement, strings.Contains(marker, "extra"))
		}
	}
	inExtra := false
	for line := range strings.Lines(m.read(d.metadata+"/requires.txt", maxText)) { // an egg's
		if strings.HasPrefix(line, "[") {
			inExtra = !strings.HasPrefix(line, "[:")
		}
		add(line, inExtra)
	}
	return projects
}
