package rewrite

import (
	"cmp"
	"slices"

	"github.com/gfxkit/gfxkit/internal/format/offload"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// choose asks Keep about each bundle, and notes the entries that are to go.
func (r *rewriter) choose(bundles []inventory.Bundle) {
	r.bundles, r.unwanted = bundles, entrySets{}
	for i := range bundles {
		bundle := &bundles[i]
		r.result.WasSlimmed = r.result.WasSlimmed || bundle.Slimmed != nil
		keep := r.Keep(bundle)
		for j := range bundle.Entries {
			entry := &bundle.Entries[j]
			if slices.Contains(keep, entry.Target.Processor) || !isUnderstood(entry) {
				continue
			}
			if r.unwanted[bundle.Offset] == nil {
				r.unwanted[bundle.Offset] = map[string]bool{}
			}
			r.unwanted[bundle.Offset][entryKey(entry)] = true
		}
	}
}

// isUnderstood reports whether gfxkit can tell which GPUs would select an entry.
// A target that is newer than gfxkit may be a generic one, or one that a runtime takes as a relative.
func isUnderstood(entry *inventory.Entry) bool {
	p := entry.Target.Processor
	return (p.Known() || p == target.SPIRV) && (entry.Label == "" || offload.NamesTarget(entry.Label))
}

// entryKey returns the entry's ID or, outside clang's bundles, its target.
func entryKey(entry *inventory.Entry) string { return cmp.Or(entry.Label, entry.Target.String()) }

// tally sums up the bytes of each target.
func (r *rewriter) tally(removed entrySets) {
	if len(r.bundles) == 0 {
		return
	}
	r.result.Kept, r.result.Removed = map[target.ID]int64{}, map[target.ID]int64{}
	for i := range r.bundles {
		bundle := &r.bundles[i]
		ratio := r.compressionRatio(bundle)
		for j := range bundle.Entries {
			entry := &bundle.Entries[j]
			sizes := r.result.Kept
			if removed[bundle.Offset][entryKey(entry)] {
				sizes = r.result.Removed
			}
			sizes[entry.Target] += int64(float64(entry.Size) * ratio)
		}
	}
}

// compressionRatio returns the bytes of the file that a byte of the bundle's code takes.
func (r *rewriter) compressionRatio(bundle *inventory.Bundle) float64 {
	if bundle.Container != inventory.Compressed {
		return 1
	}
	var plainSize float64
	for i := range bundle.Entries {
		plainSize += float64(bundle.Entries[i].Size)
	}
	size, err := offload.CompressedSize(r.file.From(uint64(bundle.Offset)))
	if err != nil || plainSize == 0 {
		return 0
	}
	return float64(size) / plainSize
}
