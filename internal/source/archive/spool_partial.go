package archive

import (
	"context"
	"errors"
	"io"
	"sort"
	"sync/atomic"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/format/container"
	"github.com/gfxkit/gfxkit/internal/source/memfs"
)

// Writing a large member to a temporary file takes as long as inflating it, and few of its bytes are read back.
// So a copy leaves out what a filescan.Predictor calls unneeded. If such bytes are asked for after all, the whole
// container is read again with complete copies, so the result is always that of the complete file.
// Pipes and downloads cannot be read twice, and get complete copies from the start.

var errNotCopied = errors.New("these bytes were left out of the temporary file")

// withPartialCopies calls read for a container on this machine, a second time if partial copies were not enough.
func withPartialCopies(ctx context.Context, opts Options, read func(scope) ([]*memfs.FS, error)) ([]*memfs.FS, error) {
	s := newScope(ctx, opts)
	s.readAgain = new(atomic.Bool)
	contents, err := read(s)
	if s.readAgain.Load() {
		return read(newScope(ctx, opts))
	}
	return contents, err
}

// usePartialCopy calls use with a temporary file that has a predictor.
func usePartialCopy(s scope, temp *tempFile, use func(contents io.ReaderAt, size int64) error) error {
	err := use(partialCopy{file: temp.file, omitted: temp.predictor.Unneeded(), missed: s.readAgain}, temp.size)
	if s.readAgain.Load() { // use may have ignored the error, and the rest of this reading would be wasted
		return container.Fatalf("%v", errNotCopied)
	}
	return err
}

// partialCopy is a file that lacks some ranges.
type partialCopy struct {
	file io.ReaderAt
	// omitted is in order.
	omitted []filescan.Range
	// missed is set by a read that reaches into one of them.
	missed *atomic.Bool
}

func (c partialCopy) ReadAt(p []byte, offset int64) (int, error) {
	next := sort.Search(len(c.omitted), func(i int) bool { return c.omitted[i].End > offset })
	if next < len(c.omitted) && c.omitted[next].Start < offset+int64(len(p)) {
		c.missed.Store(true)
		return 0, errNotCopied
	}
	return c.file.ReadAt(p, offset)
}
