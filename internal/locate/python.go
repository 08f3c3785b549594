package locate

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/install/hipruntime"
	"github.com/gfxkit/gfxkit/internal/install/pyenv"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
)

// python is an interpreter, and where it looks for modules.
//
// Source: measured with virtual environments of CPython 3.11, of Debian 12's build and of conda-forge's 3.12.
// Fedora's and Windows's directories have not been confirmed.
type python struct {
	*finder
	// prefix is the top of a virtual environment, or else of the installation.
	prefix string
	// base is the top of the installation. isolated is set for a virtual environment that does not see its packages.
	base     string
	isolated bool
	// version matches what follows "python" in the name of its directory in lib, such as "3.12".
	version string
	// options has the letters of the options that it was started with.
	options string
}

func pythonNames() []string { return []string{"python", "python3"} }

// pythonOf returns the interpreter that a program is, or nil.
func (f *finder) pythonOf(program string) *python {
	if !isInterpreter(program) {
		return nil
	}
	realName := f.root.Find(program, vfs.Regular)
	version := cmp.Or(versionInName(realName), versionInName(program))
	// A virtual environment's interpreter is a link, and what lies beside the link counts.
	dir := path.Dir(program)
	for _, prefix := range [...]string{dir, path.Dir(dir)} {
		if f.isEnvironment(prefix) {
			return f.pythonAt(prefix, version)
		}
	}
	if realName == "" || !isInterpreter(realName) { // a broken link or a wrapper, beside packages or not
		return f.pythonAt(prefixOf(dir), version)
	}
	return f.pythonAt(cmp.Or(f.name(f.getenv("PYTHONHOME")), prefixOf(path.Dir(realName))), version)
}

func isInterpreter(program string) bool {
	base := strings.TrimSuffix(strings.ToLower(path.Base(program)), ".exe")
	stem := strings.TrimRight(base, "0123456789.tw")
	return stem == "python" || stem == "pypy"
}

// versionInName returns the "3.12" of a program named python3.12, or "".
func versionInName(program string) string {
	version, ok := strings.CutPrefix(path.Base(program), "python")
	if !ok || !strings.HasPrefix(version, "3.") {
		return ""
	}
	return version
}

// prefixOf returns the top of the installation whose interpreter lies in a directory. On Windows it is that directory.
func prefixOf(dir string) string {
	if path.Base(dir) == "bin" {
		return path.Dir(dir)
	}
	return dir
}

// pythonAt returns the interpreter of an environment or installation, or nil if there is no sign of one.
// version can be "".
func (f *finder) pythonAt(prefix, version string) *python {
	p := &python{finder: f, prefix: prefix, base: prefix, version: cmp.Or(version, "[0-9]*")}
	// An environment outlives an upgrade of the interpreter that it links to.
	if own := f.root.Glob(prefix, "lib/python3*/"+rocm.SitePackages); len(own) == 1 && f.isEnvironment(prefix) {
		p.version = strings.TrimPrefix(path.Base(path.Dir(own[0])), "python")
	}
	if marker := path.Join(prefix, rocm.VenvMarker); f.isFile(marker) {
		config := pyenv.Assignments(f.read(marker, maxText))
		p.base = cmp.Or(prefixOf(f.name(config["home"])), prefix)
		p.isolated = !strings.EqualFold(config["include-system-site-packages"], "true")
		return p
	}
	if len(p.sitesBelow(prefix)) == 0 && len(p.standardLibrary()) == 0 {
		return nil
	}
	return p
}

// standardLibrary returns the directories that may be that of the standard library.
func (p *python) standardLibrary() []string {
	var dirs []string
	for _, dir := range [...]string{"lib/python" + p.version, "lib64/python" + p.version, "Lib"} {
		for _, landmark := range p.root.Glob(p.base, dir+"/os.py") {
			dirs = append(dirs, path.Dir(landmark))
		}
	}
	return dirs
}

func (f *finder) isEnvironment(prefix string) bool {
	return f.isFile(path.Join(prefix, rocm.VenvMarker)) || f.isDir(path.Join(prefix, rocm.CondaMarker))
}

// sitesBelow returns the site directories of an installation, in Python's order.
func (p *python) sitesBelow(prefix string) []string {
	lib := "/python" + p.version + "/"
	patterns := []string{"lib" + lib + rocm.SitePackages, "lib64" + lib + rocm.SitePackages, "Lib/" + rocm.SitePackages}
	if path.Base(prefix) == "usr" {
		// Debian's and Fedora's pip install below /usr/local, and Debian's own packages serve every version.
		patterns = slices.Concat([]string{
			"local/lib" + lib + rocm.DistPackages, "local/lib64" + lib + rocm.SitePackages,
			"local/lib" + lib + rocm.SitePackages, "lib/python3/" + rocm.DistPackages,
		}, patterns)
	}
	var sites []string
	for _, pattern := range patterns {
		sites = append(sites, p.root.Glob(prefix, pattern)...)
	}
	return sites
}

func (p *python) userSites() []string {
	if strings.ContainsAny(p.options, "sI") || p.variable("PYTHONNOUSERSITE") != "" {
		return nil
	}
	base := p.name(p.getenv("PYTHONUSERBASE"))
	if p.windows {
		// The directory is named for the version, as is the interpreter's library.
		var sites []string
		for _, dll := range p.root.Glob(p.base, "python3?*.dll") {
			version := strings.TrimSuffix(strings.TrimPrefix(path.Base(dll), "python"), ".dll")
			dir := cmp.Or(base, p.name(p.getenv("APPDATA"))+"/Python")
			sites = append(sites, p.root.Glob(dir, "Python"+version+"/"+rocm.SitePackages)...)
		}
		return sites
	}
	if base == "" && p.home() == "" {
		return nil
	}
	return p.root.Glob(cmp.Or(base, p.home()+"/.local"), "lib/python"+p.version+"/"+rocm.SitePackages)
}

// variable returns one of the environment variables that an option can make Python ignore.
func (p *python) variable(name string) string {
	if strings.ContainsAny(p.options, "EI") {
		return ""
	}
	return p.getenv(name)
}

// sites returns the site directories, each once.
func (p *python) sites() []string {
	var sites []string
	if p.base != p.prefix || p.isolated {
		sites = p.sitesBelow(p.prefix)
	}
	if !p.isolated {
		sites = slices.Concat(sites, p.userSites(), p.sitesBelow(p.base))
	}
	var realNames []string
	return slices.DeleteFunc(sites, func(site string) bool {
		known := len(realNames)
		realNames = sliceutil.AppendUnique(realNames, p.root.Find(site, vfs.Dir))
		return len(realNames) == known
	})
}

// modulePath returns sys.path without the standard library. first is the directory of the script, or "".
func (p *python) modulePath(first string) *modulePath {
	m := &modulePath{finder: p.finder, standardLibrary: p.standardLibrary()}
	if first != "" && !strings.ContainsAny(p.options, "PI") {
		m.add(first)
	}
	for _, dir := range p.dirsIn(p.variable("PYTHONPATH")) {
		m.add(dir)
	}
	for _, site := range p.sites() {
		for _, entry := range m.add(site) {
			switch name := path.Join(site, entry.Name); {
			case strings.HasSuffix(entry.Name, ".pth"):
				m.addPathFile(name)
			case rocm.Match("__editable___*_finder.py", entry.Name):
				m.addEditables(name)
			}
		}
	}
	return m
}

// maxPathFile is the most that is read of a file that lists directories. Each costs a look at the disk.
const maxPathFile = 64 << 10

// addPathFile adds the directories that a .pth file lists.
func (m *modulePath) addPathFile(name string) {
	for line := range strings.Lines(m.read(name, maxPathFile)) {
		line = strings.TrimSpace(line)
		switch {
		case line == "", strings.HasPrefix(line, "#"), strings.HasPrefix(line, "import "):
		case filepath.IsAbs(line):
			m.add(m.name(line))
		default:
			m.add(path.Join(path.Dir(name), filepath.ToSlash(line)))
		}
	}
}

// addEditables adds the packages of the import hook that setuptools writes for an editable install.
func (m *modulePath) addEditables(name string) {
	_, mapping, _ := strings.Cut(m.read(name, maxPathFile), "\nMAPPING")
	mapping, _, _ = strings.Cut(mapping, "}")
	for _, pair := range regexp.MustCompile(`'(\w+)': '([^']+)'`).FindAllStringSubmatch(mapping, -1) {
		target := m.name(strings.ReplaceAll(pair[2], `\\`, `\`))
		if !m.isDir(target) {
			target += ".py"
		}
		m.dirs = append(m.dirs, moduleDir{modules: map[string][]string{pair[1]: {target}}})
	}
}

// run returns what the interpreter loads when it is given some arguments.
func (p *python) run(program string, args []string) Software {
	for len(args) > 0 && strings.HasPrefix(args[0], "-") && args[0] != "-" {
		options, rest := cutOptions(args, []string{"-c", "-m", "-W", "-X", "--check-hash-based-pycs"})
		for _, o := range options {
			if len(o.name) == len("-x") {
				p.options += o.name[1:]
			}
		}
		switch last := options[len(options)-1]; last.name {
		case "-c":
			return p.runSource(single(Script, program), last.value, p.name("."))
		case "-m":
			found := single(Script, program)
			found.Name = last.value
			return p.runSource(found, "import "+last.value+".__main__", p.name("."))
		}
		args = rest
	}
	if len(args) > 0 && p.isFile(p.name(args[0])) {
		return p.runFile(p.name(args[0]))
	}
	found := p.whole(path.Base(program))
	found.Guessed = true
	return found
}

// whole returns all the packages of the environment.
func (p *python) whole(name string) Software {
	found := single(Environment, p.prefix)
	found.Name, found.Environment = name, found.Path
	names := p.modulePath("").all()
	// conda keeps the libraries of its packages apart from their modules, which may open them when they run.
	hasHIP := func(dir string) bool { return hipruntime.FindIn(p.root, dir) != "" }
	isBase := p.isDir(path.Join(p.prefix, rocm.CondaBaseMarker))
	if !isBase && slices.ContainsFunc(pyenv.CondaLibraryDirs(p.root, p.prefix), hasHIP) {
		names = slices.Insert(names, 0, p.prefix)
	}
	if len(names) == 0 && !p.isEnvironment(p.prefix) { // the prefix can be /usr
		names = p.standardLibrary()
	}
	if len(names) == 0 {
		names = []string{p.prefix}
	}
	found.Paths = diskPaths(names)
	return found
}

func diskPaths(names []string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = vfs.DiskPath(name)
	}
	return paths
}
