package install

import (
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
)

// scope is a stretch of a file system whose libraries belong together.
type scope struct {
	scopeKey
	// sites are the folders that hold a Python environment's packages.
	sites []string
	// libraries maps file names and sonames to the libraries that the walk found here.
	libraries map[string][]*item
	items     map[*filescan.File]*item
	found     map[lookup]*item
	// preloadedDirs and torch are nil until they are first needed.
	preloadedDirs []string
	torch         *torchBuild
}

type scopeKey struct {
	root *sysroot.Root
	kind scopeKind
	// dir is "" for a loose scope.
	dir string
}

type scopeKind uint8

const (
	// loose is all that lies in a root and in no other scope.
	loose scopeKind = iota
	python
	rocmRelease
)

func (s *scanner) scopeFor(key scopeKey) *scope {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.scopes[key] == nil {
		s.scopes[key] = &scope{scopeKey: key, libraries: map[string][]*item{}, items: map[*filescan.File]*item{}, found: map[lookup]*item{}}
	}
	return s.scopes[key]
}

func (s *scanner) addSite(in *scope, dir string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i, found := slices.BinarySearch(in.sites, dir); !found {
		in.sites = slices.Insert(in.sites, i, dir)
	}
}

// scopeAround returns the scope that a named path lies in.
func (s *scanner) scopeAround(r *sysroot.Root, name string) *scope {
	for child, dir := name, path.Dir(name); dir != r.Dir && dir != "/"; child, dir = dir, path.Dir(dir) {
		if isSiteName(dir) || isGPUPackage(r, dir, path.Base(child)) {
			in := s.scopeFor(scopeKey{r, python, environmentOf(r, dir)})
			s.addSite(in, dir)
			return in
		}
		if isRelease(r, dir) {
			return s.scopeFor(scopeKey{r, rocmRelease, dir})
		}
	}
	return s.scopeFor(scopeKey{root: r})
}

// enter returns the scope of a folder, given that of its parent.
func (s *scanner) enter(at place, entries []vfs.Entry) *scope {
	has := func(name string) bool {
		_, found := slices.BinarySearchFunc(entries, name, func(e vfs.Entry, name string) int { return strings.Compare(e.Name, name) })
		return found
	}
	in, r := at.scope, at.scope.root
	if nested := r.Nested(at.dir, entries); nested != nil {
		r = nested
		in = s.scopeFor(scopeKey{root: r})
	}
	isSite := isSiteName(at.dir) || in.kind != python && slices.ContainsFunc(entries, func(e vfs.Entry) bool {
		return strings.HasSuffix(e.Name, ".dist-info") || isGPUPackage(r, at.dir, e.Name)
	})
	switch {
	case has("pyvenv.cfg") || has("conda-meta"):
		in = s.scopeFor(scopeKey{r, python, at.dir})
	case isSite && in.kind != python:
		in = s.scopeFor(scopeKey{r, python, environmentOf(r, at.dir)})
	case in.kind != python && (has(".info") || strings.Contains(strings.ToLower(at.dir), "rocm")) && isRelease(r, at.dir):
		return s.scopeFor(scopeKey{r, rocmRelease, at.dir})
	}
	if isSite {
		s.addSite(in, at.dir)
	}
	return in
}

func isSiteName(dir string) bool {
	return strings.HasSuffix(dir, "/site-packages") || strings.HasSuffix(dir, "/dist-packages")
}

// isGPUPackage reports whether an entry of dir is a Python package that brings a runtime. It marks
// the folders of packages that have no telling name: an unpacked wheel, or the target of pip install.
func isGPUPackage(r *sysroot.Root, dir, name string) bool {
	if name != "torch" {
		return strings.HasPrefix(name, "_rocm_sdk_")
	}
	dir = path.Join(dir, name)
	return !isEnvironment(r, dir) && (r.Exists(dir+"/version.py") || len(r.Glob(dir, "lib/*torch_*")) > 0)
}

func isEnvironment(r *sysroot.Root, dir string) bool {
	return r.Exists(path.Join(dir, "pyvenv.cfg")) || r.Exists(path.Join(dir, "conda-meta"))
}

// environmentOf returns the virtual or conda environment that a folder of packages belongs to, or else that folder.
func environmentOf(r *sysroot.Root, site string) string {
	dir := site
	for range 3 { // lib/python3.12/site-packages
		if dir = path.Dir(dir); sysroot.Within(dir, r.Dir) && isEnvironment(r, dir) {
			return dir
		}
	}
	return site
}

// isRelease reports whether dir is the top of one ROCm release.
func isRelease(r *sysroot.Root, dir string) bool {
	return !releaseInName(dir).IsZero() || r.Exists(path.Join(dir, ".info/version"))
}

// offer lets other binaries of the scope find a library by its file name and its soname.
func (in *scope) offer(it *item) {
	if in.items[it.file] == nil {
		in.items[it.file] = it
	}
	host := it.file.Host
	if host != nil && host.DebugOnly || host == nil && it.file.Err == nil {
		return
	}
	names := []string{strings.ToLower(path.Base(it.name))}
	if host != nil && host.Soname != "" && !strings.EqualFold(host.Soname, names[0]) {
		names = append(names, strings.ToLower(host.Soname))
	}
	for _, name := range names {
		in.libraries[name] = append(in.libraries[name], in.items[it.file])
	}
}

// site returns the folder of packages that holds a file, and the file's top folder in it.
func (in *scope) site(name string) (site, top string) {
	for _, site := range in.sites {
		if sysroot.Within(name, site) {
			top, _, _ = strings.Cut(strings.TrimPrefix(name[len(site):], "/"), "/")
			return site, top
		}
	}
	return "", ""
}

// distribution returns the version of the installed Python distribution whose name matches a pattern.
func (in *scope) distribution(pattern string) string {
	for _, site := range in.sites {
		for _, dir := range in.root.Glob(site, pattern+"-*.dist-info") {
			_, version, _ := strings.Cut(strings.TrimSuffix(path.Base(dir), ".dist-info"), "-")
			return version
		}
	}
	return ""
}
