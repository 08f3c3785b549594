// Package walk lists the binaries, the files of GPU code and the kernel directories below some paths.
//
// It reads directories and files on every core, and returns them in an order that does not depend on
// timing. Symbolic links are followed last, so a file that can be reached without one keeps its own name.
// The walk does not enter kernel directories, archives, or the kernel's virtual file systems.
package walk

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/gfxkit/gfxkit/internal/install/kerneldir"
	"github.com/gfxkit/gfxkit/internal/install/scanfs"
	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/archive"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/internal/util/parallel"
)

var errSpecial = errors.New("is a pipe, socket or device, not a file or directory")

// Result is what a walk found.
type Result struct {
	// Files has the binaries, the files of GPU code and the files that could not be read.
	// Each occurs once in a scope, under the best of its names.
	Files []*scope.File
	// AllNames is Files with one element for each name that a file was found under.
	AllNames []*scope.File
	// OtherArgs are the files that the user named and that are not among Files.
	OtherArgs []*scope.File
	// KernelDirs are sorted by name.
	KernelDirs []*kerneldir.Dir
	// Slimmed are sorted by directory.
	Slimmed []SlimmedSet
	// Containers are the real names of the archives, packages and images, sorted.
	Containers []string
	// FirstScope is the scope of the first argument that exists, or nil.
	FirstScope *scope.Scope

	visited map[string]bool
}

// Visited reports whether the walk listed a directory, given by its real name.
func (r *Result) Visited(realDir string) bool { return r.visited[realDir] }

// Walk reads the files among args, and all below the directories among them.
// It adds the scopes that it meets to scopes, and records problems and skipped files in fsys.
func Walk(fsys *scanfs.FS, root *sysroot.Root, scopes *scope.Table, args []string) *Result {
	w := &walker{fsys: fsys, scopes: scopes, result: &Result{visited: map[string]bool{}}}
	files, dirs := w.resolveArgs(root, args)
	parallel.Each(len(files), func(i int) { w.visitArg(files[i]) })

	// Outer directories come first, so that the order of the arguments does not matter.
	slices.SortStableFunc(dirs, func(a, b position) int { return cmp.Compare(a.name, b.name) })
	for _, dir := range dirs {
		w.walkTree(dir)
	}
	w.followLinks()
	w.result.finish()
	return w.result
}

type walker struct {
	fsys   *scanfs.FS
	scopes *scope.Table
	pool   parallel.Pool

	mu     sync.Mutex // guards result and links
	result *Result
	links  []link
}

// position is a directory or a symbolic link that the walk has come to.
type position struct {
	// name has no symbolic link before its last element.
	name  string
	scope *scope.Scope
	// arg is the real name of the directory that the user named, and relPath the path below it.
	arg, relPath string
}

func (p position) child(entry string) position {
	p.name = vfs.Child(p.name, entry)
	p.relPath = vfs.Child(p.relPath, entry)
	return p
}

// resolveArgs sorts the arguments into files, which are not read yet, and directories.
func (w *walker) resolveArgs(outermost *sysroot.Root, args []string) (files []*scope.File, dirs []position) {
	framework := frameworkAmong(outermost, args)
	for _, arg := range args {
		root, name := outermost.Locate(arg)
		realName, entry, err := root.Resolve(name)
		if err == nil && entry.Type == vfs.Special {
			err = errSpecial
		}
		if err != nil {
			w.fsys.AddProblem(arg, err)
			continue
		}
		w.fsys.AddArg(realName, arg)
		if root == outermost && realName != name { // a symbolic link may lead into another system
			root, _ = root.Locate(realName)
		}

		var in *scope.Scope
		if entry.Type == vfs.Dir {
			in = w.scopeOfArg(root, realName, framework)
			dirs = append(dirs, position{name: realName, scope: in, arg: realName})
		} else {
			in = w.scopeOfArg(root, name, framework)
			files = append(files, &scope.File{
				Name: name, RealName: realName, RelPath: path.Base(name), Scope: in, Origin: scope.Argument,
			})
		}
		w.result.FirstScope = cmp.Or(w.result.FirstScope, in)
	}
	return files, dirs
}

// walkTree visits all below a directory that can be reached without a symbolic link.
func (w *walker) walkTree(dir position) {
	w.visitDir(dir)
	w.pool.Wait()
}

func (w *walker) visitDir(dir position) {
	if !w.markVisited(dir.name) || w.fsys.Cancelled() {
		return
	}
	entries, err := w.fsys.ReadDir(dir.name)
	if errors.Is(err, vfs.ErrVirtual) && dir.name != dir.arg {
		w.fsys.Skip(dir.name, scanfs.SkipReason{Cause: scanfs.VirtualDir})
	} else if err != nil {
		w.fsys.AddProblem(dir.name, err)
	}
	dir.scope = w.scopes.Enter(dir.scope, dir.name, entries)
	if library := w.recognize(dir, entries); library != nil {
		found := &kerneldir.Dir{Library: library, Name: dir.name, RelPath: dir.relPath, Scope: dir.scope}
		appendLocked(&w.mu, &w.result.KernelDirs, found)
		return
	}

	var files []string
	for _, entry := range entries {
		switch entry.Type {
		case vfs.Dir:
			if !dir.scope.Root.IsVirtual(dir.name, entry.Name) {
				subdir := dir.child(entry.Name)
				w.pool.Go(func() { w.visitDir(subdir) })
			}
		case vfs.Regular:
			files = append(files, entry.Name)
		case vfs.Symlink:
			appendLocked(&w.mu, &w.links, link{dir: dir, entry: entry.Name})
		case vfs.Special:
			w.fsys.Skip(path.Join(dir.name, entry.Name), scanfs.SkipReason{Cause: scanfs.SpecialFile})
		}
	}
	w.pool.GoEach(len(files), func(i int) {
		name := strings.TrimSuffix(dir.name, "/") + "/" + files[i]
		w.visitFile(name, name, dir.relPath+"/"+files[i], dir.scope)
	})
}

// markVisited reports whether this is the first visit of a directory.
func (w *walker) markVisited(realDir string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	first := !w.result.visited[realDir]
	w.result.visited[realDir] = true
	return first
}

// visitArg reads a file that the user named.
func (w *walker) visitArg(file *scope.File) {
	file.Content = w.fsys.Read(file.RealName)
	if isOfInterest(file) {
		appendLocked(&w.mu, &w.result.AllNames, file)
	} else {
		appendLocked(&w.mu, &w.result.OtherArgs, file)
	}
}

// visitFile reads a file that was found in a directory.
func (w *walker) visitFile(name, realName, relPath string, in *scope.Scope) {
	file := &scope.File{Name: name, RealName: realName, RelPath: relPath, Scope: in, Origin: scope.Walked}
	file.Content = w.fsys.Read(realName)
	isContainer := file.Content.Container || archive.HasArchiveExt(name)
	if isContainer {
		appendLocked(&w.mu, &w.result.Containers, realName)
	}
	hasPayload := file.Content.Container && file.Host() != nil // a self-extracting program is both
	if hasPayload || !isContainer && isOfInterest(file) {
		file.Auxiliary = rocm.AuxiliaryKind(relPath)
		appendLocked(&w.mu, &w.result.AllNames, file)
	}
}

func isOfInterest(file *scope.File) bool {
	return file.Host() != nil || file.Content.Err != nil || file.HasCode()
}

func appendLocked[T any](mu *sync.Mutex, list *[]T, element T) {
	mu.Lock()
	defer mu.Unlock()
	*list = append(*list, element)
}
