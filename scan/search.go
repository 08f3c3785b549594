package scan

import (
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/content"
	"github.com/gfxkit/gfxkit/internal/tree"
	"github.com/gfxkit/gfxkit/target"
)

// This file finds one library, in the order of the dynamic linker.

type lookup struct{ dir, name string }

// searchPath is the folders in which one binary's needs are looked for.
type searchPath struct {
	// own come from the binaries and from the variables; the system's follow them.
	own []string
	// inherited is the part that the binary passes on to what it loads.
	inherited []string
}

func (s *scanner) searchPathOf(it *item, inherited []string) searchPath {
	host, r := it.file.Host, it.scope.root
	// The kernel resolves a program's links before the linker sees its path; a library's stay.
	origin := path.Dir(it.name)
	if host.Program {
		origin = path.Dir(it.real)
	}
	if host.OS == target.Windows {
		inherited = append(slices.Clip(inherited), origin)
		return searchPath{slices.Concat(inherited, s.pathVariable(r, "PATH")), inherited}
	}
	variable := s.pathVariable(r, "LD_LIBRARY_PATH")
	if len(host.RunPath) > 0 {
		return searchPath{slices.Concat(variable, s.expand(r, host.RunPath, origin)), inherited}
	}
	inherited = slices.Concat(s.expand(r, host.RPath, origin), inherited)
	return searchPath{slices.Concat(inherited, variable), inherited}
}

// expand turns the folders of an RPATH or RUNPATH into names of the tree.
func (s *scanner) expand(r *root, list []string, origin string) []string {
	var dirs []string
	for _, dir := range list {
		dir = strings.ReplaceAll(dir, "${ORIGIN}", "$ORIGIN")
		variants := []string{dir}
		if dir = strings.ReplaceAll(dir, "${LIB}", "$LIB"); strings.Contains(dir, "$LIB") {
			variants = nil
			for _, lib := range []string{"lib/x86_64-linux-gnu", "lib64", "lib"} {
				variants = append(variants, strings.ReplaceAll(dir, "$LIB", lib))
			}
		}
		for _, dir := range variants {
			if rest, ok := strings.CutPrefix(dir, "$ORIGIN"); ok {
				dirs = append(dirs, origin+rest)
			} else {
				dirs = append(dirs, s.nameIn(r, dir)...)
			}
		}
	}
	return dirs
}

// nameIn returns the tree's names for a path that a binary or a variable gives.
func (s *scanner) nameIn(r *root, given string) []string {
	switch {
	case r.host && !path.IsAbs(given):
		// As for the linker, it starts at the working folder, which an empty one stands for.
		if name, err := tree.DiskName(filepath.Clean(given)); err == nil {
			return []string{name}
		}
		return nil
	case !path.IsAbs(given):
		return nil
	case r.outer != nil:
		return append([]string{r.abs(given)}, s.nameIn(r.outer, given)...)
	}
	return []string{r.abs(given)}
}

// pathVariable returns the names in a variable that lists files or folders.
func (s *scanner) pathVariable(r *root, variable string) []string {
	if r.outer != nil {
		return s.pathVariable(r.outer, variable)
	}
	if r != s.top {
		// The user's libraries are not those of another system, but they can point one of its files to kernels.
		return slices.DeleteFunc(s.pathVariable(s.top, variable), func(name string) bool {
			return !within(name, r.dir) && (r.around == nil || variable == "LD_LIBRARY_PATH" || variable == "PATH")
		})
	}
	value, _ := s.getenv(r, variable)
	onWindows := r.host && runtime.GOOS == "windows"
	if value == "" || variable == "PATH" && !onWindows {
		return nil
	}
	// A target ID in a kpack archive's name has colons of its own.
	list := strings.Split(strings.NewReplacer(":xnack", "\x00xnack", ":sramecc", "\x00sramecc", ";", ":").Replace(value), ":")
	if onWindows {
		list = filepath.SplitList(value)
	}
	var names []string
	for _, element := range list {
		names = append(names, s.nameIn(r, strings.ReplaceAll(element, "\x00", ":"))...)
	}
	return names
}

// systemDirs returns the folders that the linker's configuration and its defaults name.
func (r *root) systemDirs() []string {
	r.systemOnce.Do(func() {
		read := map[*content.File]bool{}
		dirs := r.configuredDirs(r.abs("etc/ld.so.conf"), read)
		if len(dirs) == 0 { // an unpacked tree can lack the file that includes the others
			for _, name := range r.glob(r.dir, "etc/ld.so.conf.d/*.conf") {
				dirs = append(dirs, r.configuredDirs(name, read)...)
			}
		}
		for _, lib := range []string{"lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu", "lib/powerpc64le-linux-gnu", "lib64", "lib"} {
			dirs = append(dirs, r.abs(lib), r.abs("usr/"+lib))
		}
		for _, dir := range dirs {
			if found := r.resolveDir(dir); found.err == nil && !slices.Contains(r.system, found.name) {
				r.system = append(r.system, found.name)
			}
		}
	})
	return r.system
}

// configuredDirs reads one file of the linker's configuration, unless it is among those already read.
func (r *root) configuredDirs(conf string, read map[*content.File]bool) (dirs []string) {
	file := r.facts(conf)
	if read[file] {
		return nil
	}
	read[file] = true
	for line := range strings.Lines(file.Text) {
		line, _, _ = strings.Cut(line, "#")
		words := strings.Fields(line)
		switch {
		case len(words) > 1 && words[0] == "include":
			for _, pattern := range words[1:] {
				from := path.Dir(conf)
				if path.IsAbs(pattern) {
					from = r.dir
				}
				for _, name := range r.glob(from, pattern) {
					dirs = append(dirs, r.configuredDirs(name, read)...)
				}
			}
		case len(words) > 0 && path.IsAbs(words[0]):
			dirs = append(dirs, r.abs(path.Clean(strings.TrimSpace(line))))
		}
	}
	return dirs
}

// systemPath returns the system's folders for a binary, and those of the system around an unpacked package.
func (s *scanner) systemPath(it *item) []string {
	var dirs []string
	for r := it.scope.root; r != nil; r = r.outer {
		if it.file.Host.OS != target.Windows {
			dirs = append(dirs, r.systemDirs()...)
		} else if windows, ok := s.getenv(r, "SystemRoot"); ok {
			dirs = append(dirs, s.nameIn(r, filepath.Join(windows, "System32"))...)
		}
	}
	return dirs
}

// findLibrary returns the library that a binary gets for a name, or nil.
func (s *scanner) findLibrary(by *item, name string, search searchPath) *item {
	if strings.Contains(name, "/") {
		return s.findIn(by, s.expand(by.scope.root, []string{path.Dir(name)}, path.Dir(by.name)), path.Base(name))
	}
	in := by.scope
	found := s.findIn(by, search.own, name)
	if in.kind == python && (found == nil || !within(found.name, in.dir)) {
		// An extension gets the copy that the package it imports has already loaded. That package
		// itself has no such luck: LD_LIBRARY_PATH can come before its own RUNPATH.
		if own := s.findPreloaded(by, name); own != nil && (found == nil || path.Dir(own.name) != path.Dir(by.name)) {
			return own
		}
	}
	// What was given beside a binary is what its launcher would point the linker to. A whole
	// system has no launcher, and there only the linker's own rules count.
	if found == nil && (in.kind != loose || in.root.host || !in.root.isWhole()) {
		found = in.nearest(by, name)
	}
	if found == nil {
		found = s.findIn(by, s.systemPath(by), name)
	}
	return found
}

func (s *scanner) findPreloaded(by *item, name string) *item {
	dirs := by.scope.preloaded()
	found := s.findIn(by, dirs, name)
	// Older torch wheels drop the version from the file's name, and the linker matches the soname.
	if stem, _, versioned := strings.Cut(name, ".so."); found == nil && versioned {
		if bare := s.findIn(by, dirs, stem+".so"); bare != nil && bare.file.Host != nil && bare.file.Host.Soname == name {
			return bare
		}
	}
	return found
}

func (in *scope) preloaded() []string {
	if in.preloadedDirs == nil {
		in.preloadedDirs = []string{}
		for _, site := range in.sites {
			for _, pattern := range preloadedDirs {
				in.preloadedDirs = append(in.preloadedDirs, in.root.glob(site, pattern)...)
			}
		}
	}
	return in.preloadedDirs
}

// nearest returns the given library of this name whose path has most in common with the binary's.
func (in *scope) nearest(by *item, name string) *item {
	var best *item
	for _, it := range in.libraries[strings.ToLower(name)] {
		if suits(it, by) && (best == nil || len(commonDir(it.name, by.name)) > len(commonDir(best.name, by.name))) {
			best = it
		}
	}
	return best
}

func (s *scanner) findIn(by *item, dirs []string, name string) *item {
	in := by.scope
	for _, dir := range dirs {
		it, known := in.found[lookup{dir, name}]
		if !known {
			it = s.open(in, dir, name, by.file.Host.OS == target.Windows)
			in.found[lookup{dir, name}] = it
		}
		if it != nil && suits(it, by) {
			return it
		}
	}
	return nil
}

// open returns the item for a file in a folder, or nil if there is no such file.
func (s *scanner) open(in *scope, dir, name string, anyCase bool) *item {
	r := in.root.holding(dir)
	folder := r.resolveDir(dir)
	if folder.err != nil {
		return nil
	}
	if anyCase && !r.exists(path.Join(folder.name, name)) {
		for _, entry := range r.list(folder.name) {
			if strings.EqualFold(entry.Name, name) {
				name = entry.Name
			}
		}
	}
	name = path.Join(folder.name, name)
	target := r.find(name, tree.Regular)
	if target == "" {
		return nil
	}
	file := s.read(target)
	if in.items[file] == nil {
		in.items[file] = &item{name: name, real: target, file: file, scope: in, below: path.Base(name)}
	}
	return in.items[file]
}

// suits reports whether the linker would stop its search at a file. It passes over those for
// another CPU, and over those that are no binaries, such as the linker scripts named like libraries.
func suits(library, by *item) bool {
	host := library.file.Host
	if host == nil {
		return library.file.Err != nil
	}
	return host.Machine == by.file.Host.Machine && host.OS == by.file.Host.OS
}

// otherMajor returns the path of a library that differs from name only in its version, and
// whether that is one of this machine's system libraries.
func (s *scanner) otherMajor(by *item, name string, search searchPath) (other string, ofHost bool) {
	key, in := libraryKey(name), by.scope
	isOther := func(candidate string) bool {
		return !strings.EqualFold(candidate, name) && libraryKey(candidate) == key && (strings.Contains(candidate, ".so.") || hipMajor(candidate) != 0)
	}
	for given, items := range in.libraries {
		if isOther(given) && !strings.HasPrefix(given, strings.ToLower(name)+".") && (other == "" || items[0].name < other) {
			other = items[0].name
		}
	}
	if other != "" {
		return other, false
	}
	// Listing a system's library folder takes longer than all the rest, so the near versions are tried by name.
	stem, version, _ := strings.Cut(name, ".so.")
	for _, candidate := range nearVersions(stem, version) {
		if it := s.findIn(by, slices.Concat(search.own, in.preloaded()), candidate); it != nil {
			return it.name, false
		}
		if it := s.findIn(by, s.systemPath(by), candidate); it != nil {
			return it.name, in.root.holding(it.name).host
		}
	}
	return "", false
}

func nearVersions(stem, version string) []string {
	major, err := strconv.Atoi(version)
	if err != nil {
		return nil
	}
	var names []string
	for _, step := range []int{1, -1, 2, -2, 3, -3, 4, -4} {
		if major+step >= 0 {
			names = append(names, stem+".so."+strconv.Itoa(major+step))
		}
	}
	return names
}

// commonDir returns the deepest folder that holds both names, or is one of them.
func commonDir(a, b string) string {
	for !within(b, a) && a != "/" {
		a = path.Dir(a)
	}
	return a
}
