package sysroot

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
)

// maxLinks is Linux's limit on the symbolic links in one path.
const maxLinks = 40

// ErrLinkLoop is the error for a path with more than maxLinks symbolic links.
var ErrLinkLoop = errors.New("too many levels of symbolic links")

var errNotDir = errors.New("not a directory")

// IsAbsent reports whether an error from resolving a name means that nothing has that name.
func IsAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, errNotDir) || errors.Is(err, ErrLinkLoop)
}

// resolution is a real name and what is there, or why a path has no real name.
type resolution struct {
	name  string
	entry vfs.Entry
	err   error
}

func atDir(name string) resolution { return resolution{name: name, entry: vfs.Entry{Type: vfs.Dir}} }

// Resolve follows every symbolic link in name, and returns the real name and what is there.
func (r *Root) Resolve(name string) (string, vfs.Entry, error) {
	slash := strings.LastIndexByte(name, '/')
	dir := r.resolveDir(name[:max(slash, 0)])
	if dir.err != nil {
		return "", vfs.Entry{}, dir.err
	}
	end := r.follow(dir, name[slash+1:])
	return end.name, end.entry, end.err
}

// ResolveIn is [Root.Resolve] for an entry of a directory whose real name is known.
func (r *Root) ResolveIn(realDir, entry string) (string, vfs.Entry, error) {
	end := r.follow(atDir(realDir), entry)
	return end.name, end.entry, end.err
}

// ResolveDir returns the real name of a path that is used as a directory. Its results are cached.
func (r *Root) ResolveDir(dir string) (string, error) {
	end := r.resolveDir(dir)
	return end.name, end.err
}

func (r *Root) resolveDir(dir string) resolution {
	if dir == "" || dir == r.Dir {
		return atDir(path.Join("/", dir))
	}
	if cached, ok := r.resolvedDirs.Load(dir); ok {
		return cached.(resolution)
	}
	var result resolution
	result.name, result.entry, result.err = r.Resolve(dir)
	r.resolvedDirs.Store(dir, result)
	return result
}

// follow resolves the relative path rest, one element at a time, starting at a real name.
func (r *Root) follow(at resolution, rest string) resolution {
	for links := 0; rest != ""; {
		if at.entry.Type != vfs.Dir {
			return resolution{err: errNotDir}
		}
		var element string
		element, rest, _ = strings.Cut(rest, "/")
		if element == "" || element == "." {
			continue
		}
		if element == ".." {
			if at.name != r.Dir {
				at = atDir(vfs.Parent(at.name))
			}
			continue
		}
		next := vfs.Child(at.name, element)
		entry, err := r.FS.Lstat(next)
		switch {
		case err != nil:
			return resolution{err: err}
		case entry.Type != vfs.Symlink:
			at = resolution{name: next, entry: entry}
			continue
		case links == maxLinks:
			return resolution{err: ErrLinkLoop}
		case path.IsAbs(entry.Link):
			at = atDir(r.startOfLink(next, entry.Link))
		}
		links++
		rest = strings.TrimSuffix(entry.Link+"/"+rest, "/")
	}
	return at
}

// startOfLink returns the directory at which an absolute symbolic link starts.
// A package's own links lead to where packages install. One that leads elsewhere was made on
// this machine, as by cp -s or a package store, and so starts at this machine's root.
func (r *Root) startOfLink(link, destination string) string {
	top, _, _ := strings.Cut(strings.TrimLeft(destination, "/"), "/")
	if !r.unpacked || isVirtualDir(top) {
		return r.Dir
	}
	if Within(link, r.Dir) && IsPackageDir(top) {
		return r.Dir
	}
	return "/"
}

// Find returns the real name of a file or directory of the wanted type, or "".
func (r *Root) Find(name string, want vfs.Type) string {
	found, entry, err := r.Resolve(name)
	if err != nil || entry.Type != want {
		return ""
	}
	return found
}

// Exists reports whether name leads to anything.
func (r *Root) Exists(name string) bool {
	_, _, err := r.Resolve(name)
	return err == nil
}

// List returns a directory's entries, or none if it cannot be read.
func (r *Root) List(dir string) []vfs.Entry {
	found := r.Find(dir, vfs.Dir)
	if found == "" {
		return nil
	}
	entries, _ := r.FS.ReadDir(found)
	return entries
}

// Content returns what a file holds. For a file that is not there, the result is empty.
func (r *Root) Content(name string) *filescan.File {
	if found := r.Find(name, vfs.Regular); found != "" {
		return r.FS.Content(found)
	}
	return &filescan.File{}
}

// Glob returns the names below dir that match a pattern, which can have wildcards in any element.
// Where very many paths lead to one directory, it follows only the first.
func (r *Root) Glob(dir, pattern string) []string {
	// A pattern can come from a file, and "*/../*/.." multiplies the paths with each element.
	const maxPaths = 1024
	names := []string{dir}
	for element := range strings.SplitSeq(strings.Trim(pattern, "/"), "/") {
		if len(names) > maxPaths {
			names = r.distinctDirs(names)
		}
		var next []string
		for _, name := range names {
			next = r.appendMatches(next, strings.TrimSuffix(name, "/")+"/", element)
		}
		names = next
	}
	return names
}

// distinctDirs keeps the first name of each directory, and drops the names of anything else.
func (r *Root) distinctDirs(names []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(names, func(name string) bool {
		dir := r.resolveDir(name)
		isNew := dir.err == nil && dir.entry.Type == vfs.Dir && !seen[dir.name]
		seen[dir.name] = true
		return !isNew
	})
}

// appendMatches appends the names in dir, which ends in a slash, that match one element of a pattern.
func (r *Root) appendMatches(names []string, dir, element string) []string {
	if !strings.ContainsAny(element, "*?[") {
		if r.Exists(dir + element) {
			names = append(names, dir+element)
		}
		return names
	}
	for _, entry := range r.List(dir) {
		if ok, _ := path.Match(element, entry.Name); ok {
			names = append(names, dir+entry.Name)
		}
	}
	return names
}
