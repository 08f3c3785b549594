package loader

import (
	"cmp"
	"slices"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/pathutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Part is a part of an inventory, with what every simulation needs of it worked out once.
type Part struct {
	*inventory.Part
	// Targets are those that the part holds any code for.
	Targets []target.ID
	// Classes groups the part's bundles. A library has hundreds, and most are alike.
	Classes []BundleClass
	// Partial is set for a library that leaves out GPUs on purpose.
	// Special has the bundles that do, and Classes the rest.
	Partial *rocm.PartialBuild
	Special []BundleClass
	// Library is the known library that the part is, or holds the kernels of.
	Library *rocm.Library
	// Slimmed is set if gfxkit removed some of its code.
	Slimmed *inventory.Slimmed
	// Refusal is set for a binary that cannot be loaded at all. Such a part has no code.
	Refusal *inventory.Refusal
}

// BundleClass is a group of bundles that the runtime treats alike: one of them, and their number.
type BundleClass struct {
	*inventory.Bundle
	Count int
}

// NewPart prepares a part for simulation.
func NewPart(part *inventory.Part) Part {
	key := rocm.LibraryKey(pathutil.BaseName(part.Path))
	prepared := Part{
		Part:    part,
		Targets: part.Targets(),
		Classes: classify(part.Bundles),
		Partial: rocm.PartialBuildOf(key),
		Library: cmp.Or(rocm.LibraryOf(part.Side), rocm.LibraryWithKey(key)),
		Slimmed: part.Slimmed(),
	}
	if prepared.Partial != nil && part.Side == nil && part.Loading == inventory.Linked {
		prepared.Classes, prepared.Special = splitSpecial(prepared.Classes, prepared.Partial)
	}
	return prepared
}

func classify(bundles []inventory.Bundle) []BundleClass {
	const lookBack = 8 // bounds the search in a file whose bundles all differ
	var classes []BundleClass
	for i := range bundles {
		bundle := &bundles[i]
		recent := classes[max(0, len(classes)-lookBack):]
		at := slices.IndexFunc(recent, func(c BundleClass) bool { return loadsAlike(c.Bundle, bundle) })
		if at >= 0 {
			recent[at].Count++
		} else {
			classes = append(classes, BundleClass{Bundle: bundle, Count: 1})
		}
	}
	return classes
}

// loadsAlike reports whether two bundles agree in all that a simulation reads.
func loadsAlike(a, b *inventory.Bundle) bool {
	if a.Container != b.Container || a.CompressionVersion != b.CompressionVersion || len(a.Entries) != len(b.Entries) {
		return false
	}
	for i := range a.Entries {
		x, y := &a.Entries[i], &b.Entries[i]
		sameRow := x.Label == y.Label && x.Target == y.Target && x.TableEnd == y.TableEnd
		sameCode := x.Header == y.Header && (x.Size == 0) == (y.Size == 0)
		sameState := x.Unread == y.Unread && x.Damage == y.Damage
		if !sameRow || !sameCode || !sameState {
			return false
		}
	}
	return slices.Equal(removedFrom(a), removedFrom(b))
}
