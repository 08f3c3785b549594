package source

import (
	"context"
	"io"
	"slices"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/target"
)

// Options says how to open arguments, and what to read of their files.
// The fields that scan.Options has too mean the same.
type Options struct {
	Targets []target.Processor
	// Wants reports whether code for a processor could serve one of those of interest.
	Wants    func(target.Processor) bool
	Kernels  bool
	AllFiles bool
	Indexes  bool
	Environ  []string
	// Fetch opens a URL. It may be nil, as may the next two.
	Fetch func(ctx context.Context, url string) (Remote, error)
	Cache *Cache
	// Progress gets the bytes of a container that are done, and their total or 0.
	Progress func(path string, done, total int64)
}

// Remote is a file or an image on another machine. It has the fields of scan.Remote, which documents them.
type Remote struct {
	Size   int64
	Ranges bool
	Read   func(offset, length int64) (io.ReadCloser, error)

	Manifest func(digest string) (io.ReadCloser, error)
	Blob     func(digest string) (io.ReadCloser, error)
}

// diskFacts says what to read of each file on the disk.
func (o Options) diskFacts() filescan.Options {
	return filescan.Options{
		Wants:        o.Wants,
		Kernels:      o.Kernels,
		AllFiles:     o.AllFiles,
		Indexes:      o.Indexes,
		SkipUnwanted: len(o.Targets) > 0 && !o.AllFiles,
	}
}

// memberFacts says what to read of each member of a container. With a cache, the one reading has to serve
// the search for fixes too: an override may run the code of any processor of the same family, and its
// risk is judged by the kernels of one that has more registers.
func (o Options) memberFacts() filescan.Options {
	facts := o.diskFacts()
	if o.Cache == nil {
		return facts
	}
	var withMoreRegisters []target.Processor
	for _, gpu := range o.Targets {
		for _, relative := range gpu.Generic().Members() {
			if rocm.HasMoreRegisters(relative, gpu) {
				withMoreRegisters = append(withMoreRegisters, relative)
			}
		}
	}
	facts.Wants = func(p target.Processor) bool {
		if o.Wants(p) {
			return true
		}
		return p.Generic() != "" && o.Wants(p.Generic())
	}
	facts.Kernels = o.Kernels || len(withMoreRegisters) > 0
	facts.KernelsOf = func(p target.Processor) bool {
		if o.Kernels && o.Wants(p) {
			return true
		}
		return slices.Contains(withMoreRegisters, p)
	}
	return facts
}
