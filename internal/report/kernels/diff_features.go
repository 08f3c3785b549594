package kernels

import (
	"slices"

	"github.com/gfxkit/gfxkit/internal/report/listing"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/target"
)

// Variants is some targets of one processor, in the old build and in the new. Both lists are in order.
type Variants struct {
	Old []target.ID `json:"old"`
	New []target.ID `json:"new"`
}

// All returns the targets of both builds, each once and in order.
func (v Variants) All() []target.ID { return union(v.Old, v.New) }

// Changed reports whether both builds have code, and for different targets.
func (v Variants) Changed() bool {
	return len(v.Old) > 0 && len(v.New) > 0 && !slices.Equal(v.Old, v.New)
}

// String returns "gfx900:xnack- -> gfx900", or only the targets if they did not change.
func (v Variants) String() string {
	if !v.Changed() {
		return english.Join(v.All(), ", ")
	}
	return english.Join(v.Old, ", ") + " -> " + english.Join(v.New, ", ")
}

func union(a, b []target.ID) []target.ID {
	ids := slices.Concat(a, b)
	slices.SortFunc(ids, target.ID.Compare)
	return slices.Compact(ids)
}

// succeeds reports whether code for newID, which is among v.New, takes the place of that for oldID in v.Old.
func (v Variants) succeeds(oldID, newID target.ID) bool {
	switch {
	case oldID == newID:
		return true
	case oldID.Processor != newID.Processor:
		return false
	case sharesGPUs(oldID, newID): // a setting was added or dropped, unless both builds have both targets
		return !slices.Contains(v.New, oldID) || !slices.Contains(v.Old, newID)
	}
	// A setting was turned round, if neither target has a closer counterpart.
	return !slices.ContainsFunc(v.New, func(id target.ID) bool { return sharesGPUs(id, oldID) }) &&
		!slices.ContainsFunc(v.Old, func(id target.ID) bool { return sharesGPUs(id, newID) })
}

func (v Variants) hasSuccessor(oldID target.ID) bool {
	return slices.ContainsFunc(v.New, func(newID target.ID) bool { return v.succeeds(oldID, newID) })
}

func (v Variants) hasPredecessor(newID target.ID) bool {
	return slices.ContainsFunc(v.Old, func(oldID target.ID) bool { return v.succeeds(oldID, newID) })
}

// sharesGPUs reports whether two targets name one processor, with features that some GPU satisfies both of.
func sharesGPUs(a, b target.ID) bool { return a.Processor == b.Processor && listing.Overlap(a, b) }

func variantsOf(p target.Processor, before, after []listing.Code) Variants {
	targetsIn := func(list []listing.Code) (ids []target.ID) {
		for _, code := range list {
			if code.Target.Processor == p {
				ids = append(ids, code.Target)
			}
		}
		return ids
	}
	return Variants{Old: targetsIn(before), New: targetsIn(after)}
}

// FeatureChange is a file's code for one processor that is now built with other settings of xnack or sramecc.
type FeatureChange struct {
	Variants
	Path string `json:"path"`
	// Dropped lists the GPUs that had code and now have none.
	Dropped []target.ID `json:"dropped,omitempty"`
	// Incomplete is set if the new build has only some of the code for one of the new targets.
	Incomplete bool `json:"incomplete,omitzero"`
	Ruling
}

// addToFeatureChange adds a loss to the feature change of its file and processor, if other settings
// take the target's place. It reports whether they do. A file's losses must come in the order of their targets.
func (d *Diff) addToFeatureChange(loss TargetChange, dropped []target.ID, before, after []listing.Code) bool {
	if loss.Incomplete { // only a complete variant can take its place
		after = sliceutil.Filter(after, func(code listing.Code) bool { return !code.Incomplete })
	}
	all := variantsOf(loss.Target.Processor, before, after)
	if !all.hasSuccessor(loss.Target) {
		return false
	}
	last := len(d.FeatureChanges) - 1
	if last < 0 || d.FeatureChanges[last].Path != loss.Path ||
		d.FeatureChanges[last].Old[0].Processor != loss.Target.Processor {
		d.FeatureChanges = append(d.FeatureChanges, FeatureChange{Path: loss.Path})
		last++
	}
	change := &d.FeatureChanges[last]
	for _, code := range after {
		if all.succeeds(loss.Target, code.Target) {
			change.New = union(change.New, []target.ID{code.Target})
			change.Incomplete = change.Incomplete || code.Incomplete
		}
	}
	kept := sliceutil.Filter(change.New, func(id target.ID) bool { return slices.Contains(all.Old, id) })
	change.Old = union(change.Old, append(kept, loss.Target))
	change.Dropped = union(change.Dropped, dropped)
	change.Ruling = change.or(loss.Ruling)
	return true
}
