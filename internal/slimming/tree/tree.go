// Package tree lists a file or a directory on this machine's disk, and applies changes to it or to a copy of it.
//
// No file is ever opened for writing under its final name. Whatever stops a run, each name has either its old
// contents or its new ones, and the next run clears away the temporary files.
package tree

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/gfxkit/gfxkit/internal/format/splice"
	"github.com/gfxkit/gfxkit/internal/util/pathutil"
)

// ErrChanged means that something else changed a file after it was listed.
var ErrChanged = errors.New("it was changed by another process in the meantime")

// Entry is a file, a directory or a link.
type Entry struct {
	// Name is the slash-separated path below the root.
	Name string
	Mode fs.FileMode
	// Size is the length of a regular file.
	Size int64
	// Link is the text of a symbolic link.
	Link string
	// SameAs is the name of an earlier entry that is a hard link to the same file, or "".
	SameAs string
	// LinkedOutside is set for a file that has a hard link outside the tree.
	LinkedOutside bool
}

// Change replaces, creates or deletes one file.
type Change struct {
	Name string
	// Contents is nil to delete the file, link or empty directory. Its old file is the one at Name, if there is one.
	// It also replaces the entries that are [Entry.SameAs] this one, and have no change of their own.
	Contents *splice.List
	// Verify, if set, checks what was written before it takes the old file's place.
	Verify func(ctx context.Context, old, written io.ReaderAt) error
}

// Tree is a listing of a directory, or of one file in it.
type Tree struct {
	// Root is the real, absolute path of the directory. For a single file it is the directory that holds it.
	Root string
	// IsFile is set if Entries has only the file that was named.
	IsFile bool
	// Entries have each directory before what it holds. No symbolic link was followed.
	Entries []Entry

	// givenName is the last element of the path that was read, which may be a link's.
	givenName string
	// listed has the state of each entry when it was listed, and that of Root as ".".
	listed map[string]fs.FileInfo
	// leftovers are the temporary files of other runs.
	leftovers map[string]fs.FileInfo
}

// Progress is called from any goroutine with each amount of bytes that is written for a file. It may be nil.
type Progress func(name string, size int64)

func (p Progress) of(name string) func(int64) {
	return func(size int64) {
		if p != nil {
			p(name, size)
		}
	}
}

// Has reports whether there is an entry of a name.
func (t *Tree) Has(name string) bool { return t.listed[name] != nil }

// Open opens a regular file of the tree. It fails if the file is no longer as it was listed.
func (t *Tree) Open(name string) (*os.File, error) {
	// An os.Root would open each directory on the way. The file's identity proves as much.
	file, err := openListed(os.OpenFile, t.path(name), t.listed[name])
	return file, t.failed("read", name, err)
}

type openFunc func(name string, flag int, mode fs.FileMode) (*os.File, error)

// openListed opens a regular file. Should a pipe have taken its place, it does not wait.
func openListed(open openFunc, name string, listed fs.FileInfo) (*os.File, error) {
	if listed == nil || !listed.Mode().IsRegular() {
		return nil, fs.ErrNotExist
	}
	file, err := open(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if err := stillAsListed(file, listed); err != nil {
		release(file)
		return nil, err
	}
	return file, nil
}

func stillAsListed(file *os.File, listed fs.FileInfo) error {
	now, err := file.Stat()
	if err == nil && !unchanged(listed, now) {
		return ErrChanged
	}
	return err
}

func unchanged(listed, now fs.FileInfo) bool {
	if !os.SameFile(listed, now) || listed.Mode().Type() != now.Mode().Type() {
		return false
	}
	return now.IsDir() || listed.Size() == now.Size() && listed.ModTime().Equal(now.ModTime())
}

// openDir opens a directory of the tree. It fails if another one, or a link, has taken its place.
func (t *Tree) openDir(root *os.Root, name string) (*os.Root, error) {
	dir, err := root.OpenRoot(name + "/.") // a pipe in its place must not be opened
	if err != nil {
		return nil, err
	}
	now, err := dir.Stat(".")
	if err == nil && !unchanged(t.listed[name], now) {
		err = ErrChanged
	}
	if err != nil {
		release(dir)
		return nil, err
	}
	return dir, nil
}

// plan indexes a list of changes.
type plan struct {
	changes map[string]*Change
	// links has, by the first name of a file, those other names that have no change of their own.
	links map[string][]string
}

func (t *Tree) plan(changes []Change) plan {
	p := plan{changes: map[string]*Change{}, links: map[string][]string{}}
	for i, change := range changes {
		p.changes[change.Name] = &changes[i]
	}
	for _, entry := range t.Entries {
		if entry.SameAs != "" && p.changes[entry.Name] == nil {
			p.links[entry.SameAs] = append(p.links[entry.SameAs], entry.Name)
		}
	}
	return p
}

func (t *Tree) path(name string) string { return filepath.Join(t.Root, filepath.FromSlash(name)) }

func (t *Tree) failed(action, name string, err error) error { return failed(action, t.path(name), err) }

// failed names the user's file in an error, in place of a temporary one. It returns nil for nil.
func failed(action, path string, err error) error {
	if err == nil {
		return nil
	}
	if link, ok := errors.AsType[*os.LinkError](err); ok {
		err = link.Err
	}
	err = pathutil.UnwrapPathError(err)
	if call, ok := errors.AsType[*os.SyscallError](err); ok {
		err = call.Err
	}
	return fmt.Errorf("cannot %s %s: %w", action, path, err)
}

// release closes what has no data to lose.
func release(c io.Closer) { _ = c.Close() }
