package rewrite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/format/offload"
	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/internal/util/parallel"
	"github.com/gfxkit/gfxkit/inventory"
)

// Verify reads a file that was written from r.Contents. It fails unless the file registers
// the old one's bundles in the same order, and every code object that was to be kept is in them, byte for byte.
//
// It finds the bundles of both files as the runtime would, and uses nothing of the layout that [File] worked out.
func (r *Result) Verify(ctx context.Context, old, written io.ReaderAt) error {
	if r.Contents == nil {
		return errors.New("the file was not rewritten")
	}
	size := r.Contents.Size()
	if n, err := written.ReadAt(make([]byte, 2), size-1); n != 1 {
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		return fmt.Errorf("the new file is not %d bytes long", size)
	}
	pairs, err := pairBundles(old, r.oldSize, written, size)
	if err != nil {
		return err
	}
	return parallel.For(ctx, len(pairs), func(i int) error {
		// Each goroutine needs extents of its own.
		before := saferead.File(old, r.oldSize).From(uint64(pairs[i].old))
		after := saferead.File(written, size).From(uint64(pairs[i].written))
		return compareBundles(ctx, before, after, r.removed[pairs[i].old], r.digests[pairs[i].old])
	})
}

// bundlePair is the offsets of one bundle in the two files.
type bundlePair struct{ old, written int64 }

// pairBundles matches the bundles of two files by their order, and by the wrappers that point to them.
func pairBundles(old io.ReaderAt, oldSize int64, written io.ReaderAt, size int64) ([]bundlePair, error) {
	opts := scanOptions()
	opts.Registrations = true
	before, after := filescan.Read("", old, oldSize, opts), filescan.Read("", written, size, opts)
	switch {
	case before.Err != nil:
		return nil, fmt.Errorf("the old file: %w", before.Err)
	case after.Err != nil:
		return nil, fmt.Errorf("the new file: %w", after.Err)
	case len(after.Bundles) != len(before.Bundles):
		return nil, fmt.Errorf("the new file has %d offload bundles, not %d", len(after.Bundles), len(before.Bundles))
	case len(after.Registered) != len(before.Registered):
		return nil, fmt.Errorf("the new file registers %d offload bundles, not %d",
			len(after.Registered), len(before.Registered))
	}
	var pairs []bundlePair
	for i := range before.Bundles {
		if before.Bundles[i].Container != inventory.OffloadBinary { // which is copied with the CPU's code
			pairs = append(pairs, bundlePair{old: before.Bundles[i].Offset, written: after.Bundles[i].Offset})
		}
	}
	for i := range before.Registered {
		pairs = append(pairs, bundlePair{old: before.Registered[i], written: after.Registered[i]})
	}
	slices.SortFunc(pairs, func(a, b bundlePair) int {
		return cmp.Or(cmp.Compare(a.old, b.old), cmp.Compare(a.written, b.written))
	})
	pairs = slices.Compact(pairs)
	for i := 1; i < len(pairs); i++ {
		if pairs[i].old == pairs[i-1].old {
			return nil, errors.New("the new file registers its offload bundles in another order")
		}
	}
	return pairs, nil
}

// compareBundles fails unless the bundle at the start of written is that at the start of old, less some entries.
// want has the digests of the others, if those are known.
func compareBundles(
	ctx context.Context, old, written saferead.Extent, removed map[string]bool, want []offload.Digest,
) error {
	digests := func(bundle *offload.Stored, skip map[string]bool) ([]offload.Digest, error) {
		if len(removed) == 0 {
			whole, err := bundle.StoredDigest()
			return []offload.Digest{whole}, err
		}
		return bundle.Digests(ctx, skip)
	}
	before, err := offload.Open(old)
	if err == nil && want == nil {
		want, err = digests(before, removed)
	}
	if err != nil {
		return fmt.Errorf("the old file: %w", err)
	}
	var got []offload.Digest
	after, err := offload.Open(written)
	if err == nil {
		got, err = digests(after, nil)
	}
	if err != nil {
		return fmt.Errorf("the new file: %w", err)
	}
	if after.CompressionVersion() != before.CompressionVersion() || !slices.Equal(got, want) {
		return fmt.Errorf("the new file's offload bundle at offset %d does not have the code that was to be kept",
			written.Start)
	}
	return nil
}
