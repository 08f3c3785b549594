package archive

import (
	"context"
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/inventory"
)

// maxWorkers bounds the members that are read at once, and so memory and temporary disk.
const maxWorkers = 8

// inner is what is kept of a member besides its facts.
type inner struct {
	// trees is the contents of a nested container.
	trees []*Tree
	// An image's parts arrive in any order, and are put together at the end.
	layer    *layer
	document []byte
	err      error
	// open stands for trees where the member lies on a disk, and has not been read.
	open func() ([]*Tree, error)
}

func (i *inner) isContainer() bool {
	return i != nil && (i.trees != nil || i.err != nil || i.open != nil)
}

// examine learns what there is to know of a regular member. It may leave part of a stream unread.
func (r reader) examine(file *node, name string, in input) error {
	var found inner
	_, isContainer := formatOf(in.head)
	switch {
	case !r.flat && isDocument(name, in):
		if found.document, found.err = r.document(in.sequential()); found.err == nil {
			found.err = r.keep(len(found.document))
		}
	case !r.flat && isLayer(name, in.head):
		found.layer, found.err = r.layer(in.sequential(), blobDigest(name))
	case isContainer && r.opens(name) && HasArchiveExt(name):
		found.trees, found.err = r.container(in)
	case filescan.IsRelevant(name, in.contentHead()):
		return r.readFacts(file, name, in)
	case isContainer && (r.isAsked(name) || r.opens(name) && Sniff(name, in.head)):
		if found.trees, found.err = r.container(in); errors.Is(found.err, ErrNotContainer) {
			return nil
		}
	default:
		return nil
	}
	if isFatal(found.err) {
		return found.err
	}
	// Any other fault counts only if the scan comes to ask for this member.
	file.details = &details{inner: &found}
	return nil
}

// opens reports whether a container of this name would be software, and not data.
func (r reader) opens(name string) bool { return !r.flat && !IsData(name) }

func (r reader) isAsked(name string) bool {
	return slices.ContainsFunc(r.opts.Asked, func(shown string) bool { return strings.Contains(shown, "!"+name[1:]) })
}

func (r reader) examineStream(file *node, name string, stream io.Reader, size int64) error {
	in, err := inputStream(name, stream, size)
	if err != nil {
		return err
	}
	return r.examine(file, name, in)
}

func (r reader) examineAt(file *node, name string, at io.ReaderAt) error {
	in, err := inputAt(name, at, file.size)
	if err != nil {
		return err
	}
	return r.examine(file, name, in)
}

func (r reader) readFacts(file *node, name string, in input) error {
	return r.seekable(in, func(at io.ReaderAt, size int64) error {
		file.size, file.facts = size, filescan.Read(name, at, size, r.opts.Content)
		if r.opts.Nameless {
			for _, bundle := range file.facts.Bundles {
				dropKernelNames(bundle)
			}
			if kpack := file.facts.Kpack; kpack != nil {
				for _, bundle := range kpack.Bundles {
					dropKernelNames(bundle)
				}
			}
		}
		return r.ctx.Err()
	})
}

func dropKernelNames(bundle inventory.Bundle) {
	for e := range bundle.Entries {
		for k := range bundle.Entries[e].Kernels {
			bundle.Entries[e].Kernels[k].Name = ""
		}
	}
}

// isFatal tells the errors that end all reading from those of one member.
func isFatal(err error) bool {
	_, refused := errors.AsType[limitError](err)
	_, noRoom := errors.AsType[spoolError](err)
	return refused || noRoom || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

// sideBySide runs feed, which hands jobs to so many workers. The first error stops them all.
func (r reader) sideBySide(workers int, feed func(start func(job func(reader) error) error) error) error {
	ctx, cancel := context.WithCancelCause(r.ctx)
	defer cancel(nil)
	var group errgroup.Group
	group.SetLimit(workers)
	r.ctx = ctx
	err := feed(func(job func(reader) error) error {
		group.Go(func() error {
			if err := job(r); err != nil {
				cancel(err)
			}
			return nil
		})
		return context.Cause(ctx)
	})
	if err != nil {
		cancel(err)
	}
	_ = group.Wait() // errors are in the context's cause
	return context.Cause(ctx)
}

func cores() int { return min(runtime.GOMAXPROCS(0), maxWorkers) }
