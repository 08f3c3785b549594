package rewrite

import (
	"context"
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/internal/format/offload"
	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/internal/format/splice"
	"github.com/gfxkit/gfxkit/internal/util/parallel"
)

// unsafeError says why a file's layout is not provably safe to change.
type unsafeError string

func (e unsafeError) Error() string { return string(e) }

func unsafef(format string, args ...any) error { return unsafeError(fmt.Sprintf(format, args...)) }

const (
	errNoSaving unsafeError = "it would be no smaller"
	errVersion1 unsafeError = "it has a compressed bundle of version 1, which does not state where it ends"
)

// packedSection is a section of offload bundles, rebuilt with the kept entries.
type packedSection struct {
	// contents is shorter than the old section. Its old file is the whole file.
	contents *splice.List
	// moved gives the new offset of each bundle for its old one. Both are relative to the section.
	moved map[uint64]uint64
}

// repack rebuilds the bundles of a linked binary's section, and packs them from its start.
// It fails with errNoSaving if that is no shorter.
func (r *rewriter) repack(ctx context.Context, section saferead.Extent) (*packedSection, error) {
	bundles, err := offload.Split(section)
	if err != nil {
		return nil, err
	}
	if hasVersion1(bundles) {
		return nil, errVersion1
	}
	packed, err := r.pack(ctx, section, bundles)
	if err != nil {
		return nil, err
	}
	// Runtimes read a page from a bundle's start, however short it is, and what follows the section is unmapped.
	last := packed.moved[uint64(bundles[len(bundles)-1].Start-section.Start)]
	packed.contents.PadTo(int64(last) + offload.Alignment)
	if packed.contents.Size() >= section.Size {
		return nil, errNoSaving
	}
	return packed, nil
}

// rewriteBundles returns the new contents of a file that is nothing but bundles.
func (r *rewriter) rewriteBundles(ctx context.Context) (*splice.List, error) {
	bundles, err := offload.Split(r.file)
	if err != nil {
		return nil, err
	}
	if hasVersion1(bundles) && len(bundles) > 1 {
		return nil, errVersion1
	}
	packed, err := r.pack(ctx, r.file, bundles)
	if err != nil {
		return nil, err
	}
	return packed.contents, nil
}

func hasVersion1(bundles []*offload.Stored) bool {
	return slices.ContainsFunc(bundles, func(bundle *offload.Stored) bool { return bundle.CompressionVersion() == 1 })
}

// pack puts the rebuilt bundles of an area one after another, as well aligned as they were.
func (r *rewriter) pack(ctx context.Context, area saferead.Extent, bundles []*offload.Stored) (*packedSection, error) {
	rebuilt, err := r.rebuild(ctx, bundles)
	if err != nil {
		return nil, err
	}
	offsets := make([]int64, len(bundles))
	for i, bundle := range bundles {
		offsets[i] = bundle.Start - area.Start
	}
	alignment := offload.AlignmentOf(offsets)

	packed := &packedSection{contents: &splice.List{}, moved: map[uint64]uint64{}}
	r.removed, r.result.digests = entrySets{}, map[int64][]offload.Digest{}
	for i, bundle := range bundles {
		packed.contents.PadTo(offload.AlignUp(packed.contents.Size(), alignment))
		packed.moved[uint64(offsets[i])] = uint64(packed.contents.Size())
		if rebuilt[i] == nil {
			packed.contents.Copy(bundle.Start, bundle.Size)
			continue
		}
		packed.contents.AppendRange(rebuilt[i].Contents, 0, rebuilt[i].Contents.Size())
		r.result.digests[bundle.Start] = rebuilt[i].Kept
		r.removed[bundle.Start] = r.unwanted[bundle.Start]
	}
	if len(r.removed) == 0 {
		return nil, errNoSaving
	}
	return packed, nil
}

// rebuild returns each bundle without its unwanted entries, or nil for one that stays as it is.
func (r *rewriter) rebuild(ctx context.Context, bundles []*offload.Stored) ([]*offload.Repacked, error) {
	rebuilt := make([]*offload.Repacked, len(bundles))
	err := parallel.For(ctx, len(bundles), func(i int) (err error) {
		removal := offload.Removal{IDs: r.unwanted[bundles[i].Start], For: r.For, Tight: r.tight}
		if len(removal.IDs) > 0 {
			rebuilt[i], err = bundles[i].Repack(ctx, removal, r.Store)
		}
		if !r.tight { // the first attempt has counted it
			r.advance(bundles[i].Size)
		}
		return err
	})
	return rebuilt, err
}
