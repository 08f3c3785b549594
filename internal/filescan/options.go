package filescan

import (
	"io"

	"github.com/gfxkit/gfxkit/internal/format/offload"
	"github.com/gfxkit/gfxkit/target"
)

// Options says which of the costly facts to read.
type Options struct {
	// Wants reports whether code for this processor is of interest. Other entries of
	// a compressed bundle are marked unread. Nil wants none.
	Wants func(target.Processor) bool
	// SkipUnwanted marks those entries unread in a large file's plain bundles too,
	// unless they are for a relative of a wanted processor.
	SkipUnwanted bool
	// Kernels asks for the kernels of the wanted entries.
	Kernels bool
	// KernelsOf, if set, narrows Kernels to some of the wanted processors.
	KernelsOf func(target.Processor) bool
	// AllFiles reads for a listing of all code, and not for a verdict. It adds the code that
	// no verdict needs and, unless Kernels or Indexes is set too, leaves out Tensile's indexes.
	AllFiles, Indexes bool
	// Registrations asks for [File.Registered], which takes reading all the relocations.
	Registrations bool
	// RandomAccess is set for a file on disk, where reading backwards costs nothing.
	RandomAccess bool
	// Reopen, if set, opens a file again by its name. The strings of a binary are then read only if they are needed.
	Reopen func(name string) (ReadAtCloser, error)
}

// ReadAtCloser is an open file.
type ReadAtCloser interface {
	io.ReaderAt
	io.Closer
}

// purpose is what a file is read for.
type purpose uint8

const (
	// forVerdict reads what decides whether the software runs on the wanted processors.
	forVerdict purpose = iota
	// forCodeListing reads every code object's header, and no index.
	forCodeListing
	// forFullListing also reads the indexes, and what else tells which targets a build has.
	forFullListing
)

func (o Options) purpose() purpose {
	switch {
	case !o.AllFiles:
		return forVerdict
	case o.Kernels || o.Indexes:
		return forFullListing
	}
	return forCodeListing
}

func (o Options) wants(p target.Processor) bool { return o.Wants != nil && o.Wants(p) }

// asksForKernels reports whether to list the kernels of code that is being read.
func (o Options) asksForKernels(p target.Processor) bool {
	if o.KernelsOf == nil {
		return o.Kernels
	}
	return o.Kernels && o.KernelsOf(p)
}

func (o Options) newOffloadReader() offload.Reader {
	return offload.Reader{
		Wants:        o.Wants,
		SkipUnwanted: o.SkipUnwanted,
		Kernels:      o.Kernels,
		KernelsOf:    o.KernelsOf,
		RandomAccess: o.RandomAccess,
	}
}
