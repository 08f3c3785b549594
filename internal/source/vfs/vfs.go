// Package vfs shows a disk, an archive and an image as the same thing: a tree of
// files whose facts can be asked for. A scan written against it gives one answer for all.
package vfs

import (
	"path"

	"github.com/gfxkit/gfxkit/internal/filescan"
)

// FS is a read-only file system, safe for concurrent use. Names are absolute,
// clean and slash-separated. The caller resolves symbolic links, so that none leads out.
type FS interface {
	// Lstat describes name without following a link in its last element.
	Lstat(name string) (Entry, error)
	// ReadDir lists a folder, sorted by name.
	ReadDir(name string) ([]Entry, error)
	// Content returns the facts of a regular file. Failures are in the result's Err.
	// It returns the same pointer for every name of one file.
	Content(name string) *filescan.File
	// Display returns the path to show to people, such as "outer.whl!inner/path".
	Display(name string) string
}

// Has reports whether there is something of that name below dir.
func Has(t FS, dir, name string) bool {
	_, err := t.Lstat(path.Join(dir, name))
	return err == nil
}

// Type is the kind of an entry.
type Type uint8

// The types.
const (
	Regular Type = iota
	Dir
	Symlink
	Special // a device, socket or pipe, which is never opened
)

// Entry is one name in a folder.
type Entry struct {
	Name string
	Type Type
	// Link is the text of a symbolic link.
	Link string
	// Size is the length of a regular file. ReadDir may leave it out.
	Size int64
}
