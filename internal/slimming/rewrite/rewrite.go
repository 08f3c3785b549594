// Package rewrite removes entries from the offload bundles of one file: an ELF or Windows binary, or a bare bundle.
// It writes nothing: the result describes the new file.
//
// A bundle keeps its order, its host entry, other makers' code, and code for unknown targets. It stays even if it
// ends up empty. A compressed bundle keeps its version and method. Its hash is checked first, and it stays as it is
// if it would not shrink. The result does not depend on the number of cores.
//
// A bundle that loses entries gets a note, which package offload describes. Its "for" is from the latest run that
// changed the bundle, and its "removed" from all of them.
//
// An ELF file keeps its build ID, so separate debug files still match, but the ID no longer identifies the contents.
// The cut is a multiple of the segments' alignment, which can be 2 MiB, so a small file may not shrink. A Windows
// file has its checksum cleared and its signature removed, and can be signed again.
//
// Each reason to skip a file is an unsafeError. One risk is not detected: code that computes a bundle's address other
// than with lea or mov. Compilers generate none.
package rewrite

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync/atomic"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/format/offload"
	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/internal/format/splice"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Options says what to keep.
type Options struct {
	// Keep returns the processors whose entries stay in a bundle. It is called from several goroutines.
	Keep func(*inventory.Bundle) []target.Processor
	// For are the processors of the GPUs that the file is slimmed for. They are recorded in it.
	For []target.Processor
	// Store holds the bundles that are compressed again.
	Store *splice.Store
	// Progress, if set, is called from any goroutine with each amount of the old file that is done.
	// The amounts add up to the file's size.
	Progress func(size int64)
}

// Result is what becomes of a file.
type Result struct {
	// Contents is the new file, which is smaller. It is nil if the file stays as it is.
	Contents *splice.List
	// Skipped says why a file stays as it is, with code that Keep does not want. It is a clause for people.
	Skipped string
	// Kept and Removed have the bytes that each target's code takes in the old file.
	// The length of a compressed bundle is divided among its entries by their uncompressed sizes.
	// Removed is what goes or, in a skipped file, what Keep does not want.
	Kept, Removed map[target.ID]int64
	// WasSlimmed is set if the old file is itself the result of slimming.
	WasSlimmed bool
	// LostSignature is set if the old file was signed. The new one is not.
	LostSignature bool

	// The rest is for Verify. digests has the kept entries of compressed bundles, by their offsets in the old file.
	oldSize int64
	removed entrySets
	digests map[int64][]offload.Digest
}

// File works out the new contents of a file of any kind, whose name is slash-separated.
// The result is zero for one without offload bundles. A file that is corrupt, or whose layout is not provably
// safe to change, is skipped. The error is that of ctx, of reading, or of the store.
func File(ctx context.Context, name string, old io.ReaderAt, size int64, opts Options) (*Result, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	watched := &watchedReader{ReaderAt: old}
	r := &rewriter{Options: opts, name: name, file: saferead.File(watched, size)}
	contents, err := r.rewrite(ctx)
	if err := cmp.Or(ctx.Err(), watched.firstError()); err != nil {
		return nil, err
	}
	if errors.As(err, new(*splice.StoreError)) {
		return nil, err
	}
	r.advance(size - r.done.Load())

	if err != nil {
		r.result.Skipped, r.result.LostSignature = err.Error(), false
	}
	if contents == nil {
		r.tally(r.unwanted)
	} else {
		r.tally(r.removed)
		r.result.Contents, r.result.oldSize, r.result.removed = contents, size, r.removed
	}
	result := r.result // a copy, so that the rewriter can be freed
	return &result, nil
}

// rewriter works on one file.
type rewriter struct {
	Options
	name   string
	file   saferead.Extent
	result Result
	// bundles are those that a scan of the file finds.
	bundles []inventory.Bundle
	// unwanted has the entries that are to go, and removed those that did.
	unwanted, removed entrySets
	// tight is set for a second attempt, which packs code without padding.
	tight bool
	// done is the sum of what Progress was told.
	done atomic.Int64
}

// entrySets has some entries of each bundle, by the bundle's offset in the old file and by [entryKey].
type entrySets map[int64]map[string]bool

// rewrite returns the new contents, or nil if there is nothing to remove. Its error says why the file stays as it is.
func (r *rewriter) rewrite(ctx context.Context) (*splice.List, error) {
	kind := kindOf(r.file)
	if kind == kindOther {
		return nil, nil //nolint:nilnil // nothing to remove
	}
	scanned := filescan.Read(r.name, r.file, r.file.Size, scanOptions())
	// A corrupt library may have had bundles. A corrupt object would not be rewritten in any case.
	if len(scanned.Bundles) == 0 && !kind.mustHaveBundles() && scanned.Loading != inventory.Linked {
		return nil, nil //nolint:nilnil // nothing to remove
	}
	r.choose(scanned.Bundles)
	if scanned.Err != nil || len(r.unwanted) == 0 {
		return nil, scanned.Err
	}
	if err := whyNotRewritable(kind, scanned, r.unwanted); err != nil {
		return nil, err
	}

	contents, err := r.attempt(ctx, kind)
	// In a small library, the new layout can cost as many pages as are saved. Compressed padding costs nothing.
	isPlain := func(bundle inventory.Bundle) bool { return bundle.Container == inventory.Plain }
	if errors.Is(err, errNoSaving) && slices.ContainsFunc(r.bundles, isPlain) {
		r.tight = true
		return r.attempt(ctx, kind)
	}
	return contents, err
}

// attempt returns new contents that are smaller than the old.
func (r *rewriter) attempt(ctx context.Context, kind fileKind) (*splice.List, error) {
	rewrite := r.rewriteBundles
	switch kind {
	case kindELF, kindELFWithBundles:
		rewrite = r.rewriteELF
	case kindPE:
		rewrite = r.rewritePE
	}
	contents, err := rewrite(ctx)
	if err != nil {
		return nil, err
	}
	if contents == nil || contents.Size() >= r.file.Size {
		return nil, errNoSaving
	}
	return contents, nil
}

// scanOptions asks for the bundles alone. With Reopen, a binary's strings are left for a call that never comes.
func scanOptions() filescan.Options {
	reopen := func(string) (filescan.ReadAtCloser, error) { return nil, errors.ErrUnsupported }
	return filescan.Options{AllFiles: true, RandomAccess: true, Reopen: reopen}
}

func (r *rewriter) advance(size int64) {
	if r.Progress != nil && size > 0 {
		r.done.Add(size)
		r.Progress(size)
	}
}

// watchedReader keeps the first error of a file, which parsers would pass on as if the file were corrupt.
type watchedReader struct {
	io.ReaderAt
	err atomic.Pointer[error]
}

func (w *watchedReader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := w.ReaderAt.ReadAt(p, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		failure := err // only this copy escapes to the heap
		w.err.CompareAndSwap(nil, &failure)
	}
	return n, err
}

func (w *watchedReader) firstError() error {
	if err := w.err.Load(); err != nil {
		return *err
	}
	return nil
}
