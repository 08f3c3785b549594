// Package archive reads archives, packages and images into in-memory file systems.
//
// Each is normally read once. Every member goes by, package filescan takes the facts of those that matter, and
// their bytes are dropped. Nothing is unpacked, so a member's name never reaches the disk. A member
// that is a container itself is read in the same pass, and kept for [Nested].
//
// The formats are parsed by the packages under internal/format. This package has a short adapter for
// each, in a file of the format's name, which puts its members into a [memfs.FS]; formats.go lists
// them. member.go decides what to do with a member's bytes. Package budget holds the limits on the
// whole. image.go finds the images among the members, and package oci puts them together.
package archive

import (
	"context"
	"errors"
	"io"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/format/container"
	"github.com/gfxkit/gfxkit/internal/source/memfs"
)

// Options steers the reading of one container, with all that is nested in it.
type Options struct {
	// Facts says what to read of each member.
	Facts filescan.Options
	// DropKernelNames is for kernels that are only to be counted. Their names are most of their memory.
	DropKernelNames bool
	// Requested holds what will be given to [ResolveMember].
	// Containers on those paths are opened even where they are data.
	Requested []string
	// Progress, if set, gets the bytes of input that are done, and their total or 0.
	Progress func(done, total int64)
}

// ErrNotContainer is returned for a file of none of the formats.
var ErrNotContainer = errors.New("not an archive, package or image of a known format")

// Open reads a container on this machine, which is shown as display.
// It returns one file system, or one for each image of a file that holds several.
func Open(ctx context.Context, display string, file io.ReaderAt, size int64, opts Options) ([]*memfs.FS, error) {
	return withPartialCopies(ctx, opts, func(s scope) ([]*memfs.FS, error) { return openFile(s, display, file, size) })
}

func openFile(s scope, display string, file io.ReaderAt, size int64) ([]*memfs.FS, error) {
	in, err := fileInput(display, file, size)
	if err != nil {
		return nil, err
	}
	if !isContainer(in.head) {
		return openAppended(s, in)
	}
	s.budget.ExpectInput(size)
	in.file = s.budget.MeterAt(s.ctx, file)
	contents, err := readContainer(s, in)
	return memfs.WithPath(display, contents), container.WrapEOF(err)
}
