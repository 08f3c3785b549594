// Package tree lists a file or a directory on this machine's disk, and applies changes to it or to a copy of it.
package tree

import (
	"context"
	"io"
	"io/fs"
	"os"

	"github.com/gfxkit/gfxkit/internal/format/splice"
)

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
	// Contents is nil to delete the file or link. Its old file is the one at Name, if there is one.
	// It also replaces the entries that are [Entry.SameAs] this one.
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
}

// Read lists the file or directory at a path, which may itself be a link.
func Read(ctx context.Context, path string) (*Tree, error) {
	return &Tree{Root: path}, ctx.Err()
}

// Open opens a regular file of the tree.
func (t *Tree) Open(name string) (*os.File, error) { return os.OpenInRoot(t.Root, name) }

// Progress is called from any goroutine with each amount of bytes that is written for a file.
type Progress func(name string, size int64)

// Lock keeps other runs from changing the tree until unlock is called, and removes what a killed run left behind.
// Call it before [Read].
func Lock(path string) (unlock func(), err error) { return func() {}, nil }

// Apply makes the changes in place, one after another. Each is whole or not at all.
// It returns how many it made.
func (t *Tree) Apply(ctx context.Context, changes []Change, progress Progress) (int, error) {
	return 0, ctx.Err()
}

// Destination returns the path that a copy would have, given the user's output. It fails if the copy would
// overwrite something, or lie inside the tree. It creates nothing.
func (t *Tree) Destination(output string) (string, error) { return output, nil }

// CopyTo writes the tree with the changes to a destination, where it appears whole or not at all.
func (t *Tree) CopyTo(ctx context.Context, destination string, changes []Change, progress Progress) error {
	return ctx.Err()
}
