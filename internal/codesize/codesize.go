// Package codesize adds up GPU code by target.
package codesize

import (
	"slices"

	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Size is the amount of code for one target.
type Size struct {
	Target      target.ID
	CodeObjects int
	// Bytes is the uncompressed size.
	Bytes int64
}

// Totals has one Size for each target, in the order of the targets.
type Totals []Size

// Add adds to the total of a target. A zero amount still lists the target.
func (t *Totals) Add(size Size) {
	i := slices.IndexFunc(*t, func(s Size) bool { return s.Target == size.Target })
	if i < 0 {
		i, _ = slices.BinarySearchFunc(*t, size.Target, func(s Size, id target.ID) int { return s.Target.Compare(id) })
		*t = slices.Insert(*t, i, size)
		return
	}
	(*t)[i].CodeObjects += size.CodeObjects
	(*t)[i].Bytes += size.Bytes
}

// AddBundles adds every entry of the bundles.
func (t *Totals) AddBundles(bundles []inventory.Bundle) {
	for _, bundle := range bundles {
		for i := range bundle.Entries {
			entry := &bundle.Entries[i]
			t.Add(Size{Target: entry.Target, CodeObjects: 1, Bytes: entry.Size})
		}
	}
}
