package locate

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/install/hipruntime"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
)

// findPackage returns the package with a name under which it is imported, installed or known. p can be nil.
func (p *python) findPackage(name string) (Software, bool) {
	if p == nil {
		return Software{}, false
	}
	t := newTracer(p.modulePath(""))
	modules := t.modulesNamed(name)
	if len(modules) == 0 {
		return Software{}, false
	}
	found := single(Package, t.find(modules[0])[0])
	found.Name, found.Environment = name, vfs.DiskPath(p.prefix)
	var own []string
	for _, module := range modules {
		t.importModule(module, true)
		own = append(own, t.find(module)...)
	}
	found.Packages = t.packages()
	found.Paths = diskPaths(sliceutil.AppendUnique(withoutSources(own), t.paths...))
	if len(found.Paths) == 0 {
		found.Paths = []string{found.Path}
	}
	return found, true
}

func (m *modulePath) modulesNamed(name string) []string {
	isThere := func(module string) bool { return len(m.find(module)) > 0 }
	if isThere(name) {
		return []string{name}
	}
	if d := m.distribution(name); d != nil {
		publicFirst := func(a, b string) int {
			return sliceutil.FalseFirst(strings.HasPrefix(a, "_"), strings.HasPrefix(b, "_"))
		}
		modules := sliceutil.Filter(slices.Sorted(maps.Keys(m.modulesOf(d))), isThere)
		return slices.SortedStableFunc(slices.Values(modules), publicFirst)
	}
	return m.matching(func(module string) bool {
		return normalize(module) == normalize(name) || rocm.IsNameOfPackage(name, module)
	})
}

// runFile returns what a script loads.
func (p *python) runFile(script string) Software {
	dir := path.Dir(p.root.Find(script, vfs.Regular))
	return p.runSource(single(Script, script), p.read(script, maxText), dir)
}

// runSource adds what some Python code loads to found. dir is where Python looks for its modules first.
func (p *python) runSource(found Software, source, dir string) Software {
	found.Environment = vfs.DiskPath(p.prefix)
	t := newTracer(p.modulePath(dir))
	t.importAll(source, true)
	// The code may load any package, in ways that only running it would show.
	found.Guessed = len(t.compiled) == 0
	if t.budget <= 0 && !found.Guessed {
		for _, framework := range t.matching(rocm.IsFramework) {
			t.importModule(framework, false)
		}
	}
	found.Packages = t.packages()
	// Beside packages without GPU code, the script itself makes the verdict unknown.
	if isInterpreter(found.Path) {
		found.Paths = nil
	}
	if found.Guessed {
		found.Paths = append(p.whole("").Paths, found.Paths...)
	} else {
		found.Paths = append(diskPaths(t.paths), found.Paths...)
	}
	return found
}

// tracer follows imports to the compiled files that they can load.
//
// Of an installed package it believes the metadata, since its source names every package that it can work with.
// Of any other module it reads the source. It stops at a framework.
type tracer struct {
	*modulePath
	// paths are the files and directories of the modules in compiled.
	paths, compiled []string
	seen            map[string]bool
	// budget is how many more files and directories may be read of modules that are not installed.
	budget int
}

func newTracer(m *modulePath) *tracer {
	return &tracer{modulePath: m, seen: map[string]bool{}, budget: 5000}
}

// isNew reports whether this is the first call for a key.
func (t *tracer) isNew(key string) bool {
	seen := t.seen[key]
	t.seen[key] = true
	return !seen
}

func (t *tracer) packages() []string {
	var names []string
	for _, module := range t.compiled {
		names = sliceutil.AppendUnique(names, rocm.PackageName(module))
	}
	return names
}

func (t *tracer) importAll(source string, isDirect bool) {
	for _, module := range importsOf(source) {
		t.importModule(module, isDirect)
	}
}

// importModule follows a dotted name. Where the user's own code imports it, the files that the name stands for are
// read too, for what their project does not declare.
func (t *tracer) importModule(dotted string, isDirect bool) {
	module, below, _ := strings.Cut(dotted, ".")
	names := t.find(module)
	if len(names) == 0 {
		return
	}
	t.visit(module, names)
	if !isDirect || rocm.IsKnownPackage(module) {
		return
	}
	for _, name := range names {
		name = strings.TrimSuffix(name, ".py")
		for element := range strings.SplitSeq("."+below, ".") {
			name = path.Join(name, element)
			t.readSource(name+".py", false)
			if !t.isDir(name) {
				break
			}
			t.readSource(name+"/__init__.py", false)
		}
	}
}

func (t *tracer) readSource(name string, isDirect bool) {
	if t.isNew(name) {
		t.importAll(t.read(name, maxText), isDirect)
	}
}

// visit adds a top-level module and what it requires.
func (t *tracer) visit(module string, names []string) {
	if !t.isNew(module) {
		return
	}
	if rocm.IsFramework(module) {
		t.addFramework(module, names)
		return
	}
	var owners []*distribution
	if dir := path.Dir(names[0]); rocm.IsSiteDir(dir) || t.distribution(module) != nil {
		owners = t.ownersOf(module)
	}
	isListed := func(d *distribution) bool { return d.isListed && path.Dir(d.metadata) == path.Dir(names[0]) }
	switch {
	case rocm.IsKnownPackage(module) && t.isDir(names[0]):
		t.addCompiled(module, names)
	case slices.ContainsFunc(owners, isListed):
		if slices.ContainsFunc(owners, func(d *distribution) bool { return d.modules[module] }) {
			t.addCompiled(module, names)
		}
	default:
		for _, name := range names {
			t.walk(name, func() { t.addCompiled(module, names) })
		}
	}
	for _, d := range owners {
		t.require(d)
	}
	if patterns := rocm.LoadedWith(module); patterns != "" {
		// The pattern for an extension module is that of its file.
		matches := func(other string) bool { return patterns.Match(other) || patterns.Match(other+".so") }
		for _, companion := range t.matching(matches) {
			t.importModule(companion, false)
		}
	}
}

// addFramework adds a framework, and the packages with ROCm's libraries if it has none of its own.
// It need not link those that it loads.
func (t *tracer) addFramework(framework string, names []string) {
	t.addCompiled(framework, names)
	hasHIP := func(name string) bool { return hipruntime.FindIn(t.root, name+"/lib") != "" }
	if slices.ContainsFunc(names, hasHIP) {
		return
	}
	for _, module := range t.matching(func(module string) bool { return rocm.IsPreloadedBy(module, framework) }) {
		t.addCompiled(module, t.find(module))
	}
}

func (t *tracer) addCompiled(module string, names []string) {
	t.compiled = sliceutil.AppendUnique(t.compiled, module)
	t.paths = sliceutil.AppendUnique(t.paths, withoutSources(names)...)
}

// require adds the modules of a distribution, and those of the distributions that it requires.
func (t *tracer) require(d *distribution) {
	if !t.isNew(d.metadata) {
		return
	}
	if rocm.IsFramework(d.name) {
		t.importModule(d.name, false)
		return
	}
	for _, module := range slices.Sorted(maps.Keys(t.modulesOf(d))) {
		if d.modules[module] || !d.isListed {
			t.importModule(module, false)
		}
	}
	for _, project := range t.requirementsOf(d) {
		if required := t.distribution(project); required != nil {
			t.require(required)
		} else { // it can be there without metadata, on PYTHONPATH
			t.importModule(normalize(project), false)
		}
	}
}

// walk follows the imports of the source files at and below a name, and calls foundCompiled for each compiled file.
func (t *tracer) walk(name string, foundCompiled func()) {
	switch base := path.Base(name); {
	case isCompiled(base):
		foundCompiled()
	case t.budget <= 0:
	case path.Ext(base) == ".py":
		t.budget--
		t.readSource(name, !rocm.InSiteDir(name))
	case base != "__pycache__" && rocm.AuxiliaryKind(base) == 0:
		t.budget--
		for _, entry := range t.root.List(name) {
			isPackage := entry.Type == vfs.Dir && isIdentifier(entry.Name)
			if isPackage || path.Ext(entry.Name) == ".py" || isCompiled(entry.Name) {
				t.walk(path.Join(name, entry.Name), foundCompiled)
			}
		}
	}
}
