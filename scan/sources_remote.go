package scan

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/gfxkit/gfxkit/internal/redact"
	"github.com/gfxkit/gfxkit/internal/source/archive"
)

// Fetcher opens an address. The scan cancels ctx when it has read what it needs.
type Fetcher func(ctx context.Context, address string) (Remote, error)

// Remote is a file or an image on another machine. Set Read for a file, or Manifest and Blob
// for an image. They are called from several goroutines, and the scan checks all digests.
type Remote struct {
	// Size is the length of the file, or -1 if that is not known.
	Size int64
	// Ranges is set if Read can start anywhere. If not, it is called only with 0 and Size.
	Ranges bool
	// Read opens a range of the file.
	Read func(offset, length int64) (io.ReadCloser, error)

	// Manifest opens an OCI index or manifest. The digest "" stands for the one that was named.
	Manifest func(digest string) (io.ReadCloser, error)
	// Blob opens a configuration or a layer.
	Blob func(digest string) (io.ReadCloser, error)
}

func (o *opener) remote(address string) ([]*archive.Tree, error) {
	return o.cache.once(o.ctx, address, nil, func() ([]*archive.Tree, error) { return o.fetch(address) })
}

func (o *opener) fetch(address string) ([]*archive.Tree, error) {
	if o.opts.Fetch == nil {
		return nil, errors.New("this program does not read addresses; download the file first")
	}
	ctx, cancel := context.WithCancel(o.ctx)
	defer cancel()
	label := redact.URL(address)
	options := o.archiveOptions(label)
	if options.Progress != nil {
		options.Progress(0, 0)
	}
	remote, err := o.opts.Fetch(ctx, address)
	switch {
	case err != nil:
		return nil, err
	case remote.Manifest != nil:
		return archive.OpenImages(ctx, label, archive.Store{Manifest: remote.Manifest, Blob: remote.Blob}, options)
	}
	return archive.OpenDownload(ctx, label, archive.Download{Size: remote.Size, Ranges: remote.Ranges, Read: remote.Read}, options)
}

// isDescriptor knows the names of what this process was handed open. Opening any other pipe could wait for ever.
func isDescriptor(arg string) bool {
	return arg == "/dev/stdin" || strings.HasPrefix(arg, "/dev/fd/") || strings.HasPrefix(arg, "/proc/self/fd/")
}

// pipe reads a pipe as it would a download without ranges.
func (o *opener) pipe(arg string) ([]*archive.Tree, error) {
	file, err := os.Open(arg)
	if err != nil {
		return nil, err
	}
	defer file.Close()                                            //nolint:errcheck // opened for reading
	defer context.AfterFunc(o.ctx, func() { _ = file.Close() })() // ends a read that waits
	started := false
	return archive.OpenDownload(o.ctx, arg, archive.Download{Size: -1, Read: func(_, _ int64) (io.ReadCloser, error) {
		if started {
			return nil, archive.ErrNotContainer
		}
		started = true
		return io.NopCloser(file), nil
	}}, o.archiveOptions(arg))
}
