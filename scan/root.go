package scan

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
)

// root is the file system that a binary sees: this machine's, an image's, or a folder
// that holds one. Its methods take and return names of the tree, not names below the root.
type root struct {
	tree vfs.FS
	dir  string
	// host is set for this machine's own file system, where the user's variables apply.
	host bool
	// outer is set for an unpacked package, which has no C library of its own and so takes
	// what it lacks from the system around it.
	outer *root
	// unpacked is set for any unpacked package, also one that was named as a whole.
	unpacked bool
	// around is set for a system that a named path lies in. Only a variable can lead there.
	around *root

	realDirs sync.Map // folder name to resolved

	systemOnce sync.Once
	system     []string
	wholeOnce  sync.Once
	whole      bool
}

type resolved struct {
	name  string
	entry vfs.Entry
	err   error
}

// maxLinks is Linux's limit on the links in one path.
const maxLinks = 40

var (
	errLinkLoop  = errors.New("too many levels of symbolic links")
	errNotFolder = errors.New("not a folder")
)

// abs returns the tree's name for a path as software inside the root would write it.
func (r *root) abs(inside string) string {
	return strings.TrimSuffix(r.dir, "/") + "/" + strings.TrimPrefix(inside, "/")
}

// resolve follows every link in name. Neither an absolute link nor ".." leads out of the root.
func (r *root) resolve(name string) (string, vfs.Entry, error) {
	cut := strings.LastIndexByte(name, '/')
	start, rest := r.resolveDir(name[:max(cut, 0)]), name[cut+1:]
	if start.err != nil {
		return "", vfs.Entry{}, start.err
	}
	end := r.follow(start, rest)
	return end.name, end.entry, end.err
}

func (r *root) resolveDir(dir string) resolved {
	if dir == "" || dir == r.dir {
		return resolved{name: path.Join("/", dir), entry: vfs.Entry{Type: vfs.Dir}}
	}
	if known, ok := r.realDirs.Load(dir); ok {
		return known.(resolved)
	}
	var result resolved
	result.name, result.entry, result.err = r.resolve(dir)
	r.realDirs.Store(dir, result)
	return result
}

func (r *root) follow(at resolved, rest string) resolved {
	folder := vfs.Entry{Type: vfs.Dir}
	for links := 0; rest != ""; {
		if at.entry.Type != vfs.Dir {
			return resolved{err: errNotFolder}
		}
		var element string
		element, rest, _ = strings.Cut(rest, "/")
		if element == "" || element == "." || element == ".." && at.name == r.dir {
			continue
		}
		next := path.Join(at.name, element)
		if element == ".." {
			at = resolved{name: next, entry: folder}
			continue
		}
		entry, err := r.tree.Lstat(next)
		switch {
		case err != nil:
			return resolved{err: err}
		case entry.Type != vfs.Symlink:
			at = resolved{name: next, entry: entry}
			continue
		case links == maxLinks:
			return resolved{err: errLinkLoop}
		case path.IsAbs(entry.Link):
			at = resolved{name: r.topFor(next, entry.Link), entry: folder}
		}
		links++
		rest = strings.TrimSuffix(entry.Link+"/"+rest, "/")
	}
	return at
}

// topFor returns the folder at which an absolute link starts. A package's own links lead to where
// packages install. One that leads elsewhere was made on this machine, as by cp -s or a package store.
func (r *root) topFor(link, target string) string {
	top, _, _ := strings.Cut(strings.TrimLeft(target, "/"), "/")
	if r.unpacked && !r.isVirtual(r.dir, top) && (!within(link, r.dir) || !packageFolders.match(top)) {
		return "/"
	}
	return r.dir
}

// find returns the real name of a file or folder of the given type, or "".
func (r *root) find(name string, want vfs.Type) string {
	found, entry, err := r.resolve(name)
	if err != nil || entry.Type != want {
		return ""
	}
	return found
}

func (r *root) exists(name string) bool {
	_, _, err := r.resolve(name)
	return err == nil
}

// list returns a folder's entries, or none if it cannot be read.
func (r *root) list(dir string) []vfs.Entry {
	found := r.find(dir, vfs.Dir)
	if found == "" {
		return nil
	}
	entries, _ := r.tree.ReadDir(found)
	return entries
}

// facts returns what a file says, which is nothing if it is not there.
func (r *root) facts(name string) *filescan.File {
	if found := r.find(name, vfs.Regular); found != "" {
		return r.tree.Content(found)
	}
	return &filescan.File{}
}

// glob returns the names below dir that match a pattern with wildcards in any of its elements.
func (r *root) glob(dir, pattern string) []string {
	names := []string{dir}
	for element := range strings.SplitSeq(strings.Trim(pattern, "/"), "/") {
		var next []string
		for _, name := range names {
			name = strings.TrimSuffix(name, "/") + "/"
			if !strings.ContainsAny(element, "*?[") {
				if r.exists(name + element) {
					next = append(next, name+element)
				}
				continue
			}
			for _, entry := range r.list(name) {
				if ok, _ := path.Match(element, entry.Name); ok {
					next = append(next, name+entry.Name)
				}
			}
		}
		names = next
	}
	return names
}

// isSystem reports whether dir is the top of a whole Linux system.
func (r *root) isSystem(dir string) bool {
	// A prefix such as a conda environment can have an etc of its own, but no usr.
	if _, err := r.tree.Lstat(path.Join(dir, "usr")); err != nil {
		return false
	}
	inner := &root{tree: r.tree, dir: dir}
	marks := []string{"etc/ld.so.conf", "etc/ld.so.cache", "etc/passwd", "etc/os-release", "usr/lib/os-release", "var/lib/dpkg/status",
		"lib64/ld-linux-x86-64.so.2", "usr/lib64/ld-linux-x86-64.so.2"}
	return slices.ContainsFunc(marks, func(mark string) bool { return inner.exists(inner.abs(mark)) }) ||
		inner.exists(inner.abs("etc/ld.so.conf.d")) && !isPackage(inner.list(dir)) // a package can add a file there too
}

const packageFolders patterns = "usr opt bin sbin etc lib lib32 lib64 var DEBIAN"

// isPackage reports whether a folder's entries are those of an unpacked system package.
func isPackage(entries []vfs.Entry) bool {
	return slices.ContainsFunc(entries, func(e vfs.Entry) bool { return e.Name == "usr" || e.Name == "opt" }) &&
		!slices.ContainsFunc(entries, func(e vfs.Entry) bool { return !packageFolders.match(e.Name) })
}

// rootOf returns the file system that a named path lies in, and the path's name once
// the links that lead into that file system are followed.
func (r *root) rootOf(name string) (*root, string) {
	current, at := r, "/"
	elements := strings.Split(strings.Trim(name, "/"), "/")
	for i, element := range elements[:len(elements)-1] {
		step := current.resolveDir(path.Join(at, element))
		if step.err != nil || step.entry.Type != vfs.Dir {
			return current, name
		}
		at = step.name
		next := elements[i+1]
		switch {
		case at == current.dir:
		case current.isSystem(at):
			current = &root{tree: r.tree, dir: at, around: current}
		case (next == "usr" || next == "opt") && isPackage(current.list(at)):
			current = &root{tree: r.tree, dir: at, outer: current, unpacked: true}
		}
	}
	return current, path.Join(at, elements[len(elements)-1])
}

// within reports whether name is dir or lies below it.
func within(name, dir string) bool {
	rest, ok := strings.CutPrefix(name, dir)
	return ok && (rest == "" || rest[0] == '/' || dir == "/")
}

// absent reports whether an error means that nothing has this name.
func absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, errNotFolder) || errors.Is(err, errLinkLoop)
}

// isVirtual reports whether a folder is one that the kernel makes up, where a read can hang.
func (r *root) isVirtual(dir, name string) bool {
	return dir == r.dir && (name == "proc" || name == "sys" || name == "dev")
}

func (r *root) inVirtual(name string) bool {
	top, _, _ := strings.Cut(strings.TrimPrefix(name[min(len(r.dir), len(name)):], "/"), "/")
	return r.isVirtual(r.dir, top) && !within(name, r.abs("dev/shm"))
}

// isWhole reports whether the root is a whole system, and not just a package or an archive.
func (r *root) isWhole() bool {
	r.wholeOnce.Do(func() { r.whole = r.isSystem(r.dir) })
	return r.whole
}

// holding returns the root that a name lies in: r, or the system around it.
func (r *root) holding(name string) *root {
	for cmp.Or(r.outer, r.around) != nil && !within(name, r.dir) {
		r = cmp.Or(r.outer, r.around)
	}
	return r
}
