package scan

import (
	"context"
	"io"

	"github.com/gfxkit/gfxkit/internal/source"
)

// Cache lets several scans of the same paths share one reading of each archive, image and download.
//
// The first scan decides what is read. Besides the facts for its own targets, it reads those that a search
// for fixes may need: the code headers of the other processors in the targets' families, and the kernels of
// those that have more registers. It keeps the names of kernels only with [Options.Kernels]. Whatever a
// later scan asks for beyond that stays unread.
//
// The zero Cache is empty. It serves one scan at a time.
type Cache struct {
	containers source.Cache
}

// Fetcher opens a URL. The scan cancels ctx when it has read what it needs.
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

// forSource returns the options that apply to opening the arguments.
func (o Options) forSource() source.Options {
	opts := source.Options{
		Targets:  o.Targets,
		Wants:    o.wants,
		Kernels:  o.Kernels,
		AllFiles: o.AllFiles,
		Indexes:  o.Indexes,
		Environ:  o.Environ,
	}
	if o.Fetch != nil {
		opts.Fetch = func(ctx context.Context, url string) (source.Remote, error) {
			remote, err := o.Fetch(ctx, url)
			return source.Remote(remote), err
		}
	}
	if o.Cache != nil {
		opts.Cache = &o.Cache.containers
	}
	if o.Progress != nil {
		opts.Progress = func(path string, done, total int64) {
			o.Progress(Progress{Path: path, Done: done, Total: total})
		}
	}
	return opts
}
