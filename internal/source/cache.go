package source

import (
	"context"
	"errors"
	"io/fs"

	"github.com/gfxkit/gfxkit/internal/source/archive"
	"github.com/gfxkit/gfxkit/internal/source/memfs"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
)

// Cache holds the containers that have been read, and the errors of those that could not be.
// The zero Cache is empty. It is not safe for concurrent use.
type Cache struct {
	streams map[string]cached
	files   vfs.FileMap[cached]
}

type cached struct {
	contents []*memfs.FS
	err      error
}

type readFunc func() ([]*memfs.FS, error)

// stream returns what read gave for a URL or a pipe.
func (c *Cache) stream(ctx context.Context, arg string, read readFunc) ([]*memfs.FS, error) {
	if earlier, ok := c.streams[arg]; ok {
		return earlier.contents, earlier.err
	}
	contents, err := read()
	if ctx.Err() == nil {
		if c.streams == nil {
			c.streams = map[string]cached{}
		}
		c.streams[arg] = cached{contents: contents, err: err}
	}
	return contents, err
}

// file returns what read gave for a file, under any of its names.
func (c *Cache) file(ctx context.Context, info fs.FileInfo, read readFunc) ([]*memfs.FS, error) {
	if earlier, ok := c.files.Get(info); ok {
		return earlier.contents, earlier.err
	}
	contents, err := read()
	if ctx.Err() == nil && !errors.Is(err, archive.ErrNotContainer) {
		c.files.Add(info, cached{contents: contents, err: err})
	}
	return contents, err
}
