package install

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/target"
)

// This file finds one library, in the order of the dynamic linker.

type lookup struct{ dir, name string }

// findLibrary returns the library that a binary gets for a name, or nil.
func (s *scanner) findLibrary(by *item, name string, search searchPath) *item {
	if strings.Contains(name, "/") {
		return s.findIn(by, s.expand(by.scope.root, []string{path.Dir(name)}, path.Dir(by.name)), path.Base(name))
	}
	in := by.scope
	found := s.findIn(by, search.own, name)
	if in.kind == python && (found == nil || !sysroot.Within(found.name, in.dir)) {
		// An extension gets the copy that the package it imports has already loaded. That package
		// itself has no such luck: LD_LIBRARY_PATH can come before its own RUNPATH.
		if own := s.findPreloaded(by, name); own != nil && (found == nil || path.Dir(own.name) != path.Dir(by.name)) {
			return own
		}
	}
	// What was given beside a binary is what its launcher would point the linker to. A whole
	// system has no launcher, and there only the linker's own rules count.
	if found == nil && (in.kind != loose || in.root.Host || !in.root.IsWholeSystem()) {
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
				in.preloadedDirs = append(in.preloadedDirs, in.root.Glob(site, pattern)...)
			}
		}
	}
	return in.preloadedDirs
}

// nearest returns the given library of this name whose path has most in common with the binary's.
func (in *scope) nearest(by *item, name string) *item {
	var best *item
	for _, it := range in.libraries[strings.ToLower(name)] {
		if suits(it, by) && (best == nil || len(sysroot.CommonDir(it.name, by.name)) > len(sysroot.CommonDir(best.name, by.name))) {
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
	r := in.root.For(dir)
	realDir, err := r.ResolveDir(dir)
	if err != nil {
		return nil
	}
	if anyCase && !r.Exists(path.Join(realDir, name)) {
		for _, entry := range r.List(realDir) {
			if strings.EqualFold(entry.Name, name) {
				name = entry.Name
			}
		}
	}
	name = path.Join(realDir, name)
	target := r.Find(name, vfs.Regular)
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
			return it.name, in.root.For(it.name).Host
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
