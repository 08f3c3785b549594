// Package scanfs is the file system under a scan, as every stage of the scan sees it.
//
// [FS] adds to a [vfs.FS] what all stages share: cancellation, progress, paths as the user wrote
// them, and the lists of what could not be read and of what was skipped.
// [Env] turns the environment variables of the scanned software into names of that file system.
package scanfs

import (
	"context"
	"errors"
	"path"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/internal/util/pathutil"
	"github.com/gfxkit/gfxkit/inventory"
)

// ErrNoCode is the problem with a file that a library would load as GPU code, and that has none.
var ErrNoCode = errors.New("holds no GPU code")

// progressInterval is the number of files between two reports of progress.
const progressInterval = 16

// FS is a file system that is being scanned. It is safe for concurrent use, except for [FS.AddArg].
type FS struct {
	ctx       context.Context
	files     vfs.FS
	progress  func(dir string)
	filesRead atomic.Int64

	// args maps the real name of each argument to the name that the user gave.
	args vfs.TreeMap[string]

	mu       sync.Mutex
	problems []inventory.Problem
	skipped  []Skip
}

// New starts a scan of files. If progress is not nil, it is called now and then,
// from any goroutine, with the directory that is being read.
func New(ctx context.Context, files vfs.FS, progress func(dir string)) *FS {
	return &FS{ctx: ctx, files: files, progress: progress}
}

// Cancelled reports whether the scan should stop.
func (f *FS) Cancelled() bool { return f.ctx.Err() != nil }

// ReadDir lists a directory, given by its real name. It leaves out the unfinished files of an interrupted
// slim, which no program loads.
func (f *FS) ReadDir(realDir string) ([]vfs.Entry, error) {
	entries, err := f.files.ReadDir(realDir)
	isTemporary := func(entry vfs.Entry) bool { return pathutil.IsTemporary(entry.Name) }
	if slices.ContainsFunc(entries, isTemporary) {
		entries = slices.DeleteFunc(slices.Clone(entries), isTemporary)
	}
	return entries, err
}

// Read returns what a file holds, given its real name. Failures are in the result's Err.
func (f *FS) Read(realName string) *filescan.File {
	if err := f.ctx.Err(); err != nil {
		return &filescan.File{Err: err}
	}
	if f.progress != nil && f.filesRead.Add(1)%progressInterval == 1 {
		f.progress(f.Display(path.Dir(realName)))
	}
	return f.files.Content(realName)
}

// Size returns the length of a file, or 0 if that cannot be read.
func (f *FS) Size(realName string) int64 {
	entry, _ := f.files.Lstat(realName)
	return entry.Size
}

// AddArg records that the user named a file or directory, which [FS.Display] then spells as they did.
// Of several names for the same thing, the first counts.
func (f *FS) AddArg(realName, given string) { f.args.Add(realName, given) }

// ArgOf returns the real name of the innermost argument that is name or holds it, or "".
func (f *FS) ArgOf(name string) string {
	arg, _ := f.args.Innermost(name)
	return arg
}

// Display returns a name as the user would write it.
func (f *FS) Display(name string) string {
	if arg, given := f.args.Innermost(name); arg != "" && arg != given {
		name = path.Join(given, name[len(arg):])
	}
	return f.files.Display(name)
}

// AddProblem records that a file or directory, which belongs to no part, could not be read.
func (f *FS) AddProblem(name string, err error) {
	f.add(inventory.Problem{Path: f.Display(name), Message: err.Error()})
}

// AddPartProblem is [FS.AddProblem] for an error that the caller also records in a part.
func (f *FS) AddPartProblem(name string, err error) {
	f.add(inventory.Problem{Path: f.Display(name), Message: err.Error(), InPart: true})
}

func (f *FS) add(problem inventory.Problem) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.problems = append(f.problems, problem)
}

// Problems returns the problems so far, in no particular order.
func (f *FS) Problems() []inventory.Problem {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.problems
}
