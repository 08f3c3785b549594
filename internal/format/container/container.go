// Package container holds what the readers of archive, package and image formats have in common:
// the description of a member, the limits that a caller passes in, and the kinds of error.
//
// A format's package turns bytes into a series of [Member] values. It does not know what becomes
// of them, and trusts no size or count in its input beyond the [Limits] that it was given.
package container

import "path"

// Member describes one file, directory or link in a container.
type Member struct {
	// Name is absolute, clean and slash-separated, as [CleanName] returns it.
	Name string
	Type Type
	// Size is the length of a regular file.
	Size int64
	// Link is the text of a symbolic link, or the Name of the member that a hard link refers to.
	Link string
}

// Type says what unpacking a member would create.
type Type uint8

// The types of member.
const (
	Regular Type = iota
	Dir
	Symlink
	HardLink
	// Special is a device, socket or named pipe.
	Special
	// Metadata is a record that creates nothing by itself, such as a tar file's volume label.
	Metadata
)

// CleanName makes a name from a container absolute and clean. No ".." leads above "/".
func CleanName(raw string) string { return path.Clean("/" + raw) }
