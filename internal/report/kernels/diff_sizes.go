package kernels

import (
	"slices"

	"github.com/gfxkit/gfxkit/internal/report/listing"
	"github.com/gfxkit/gfxkit/target"
)

// SizeChange is the size of one target's code in both builds.
// Where a feature setting changed, it is the sum over all the targets of that change.
type SizeChange struct {
	Variants
	OldBytes int64 `json:"old_bytes"`
	NewBytes int64 `json:"new_bytes"`
	Ruling
	// ByTarget has the sizes that were added up, in the order of their targets.
	ByTarget []TargetSize `json:"-"`
}

// TargetSize is the size of exactly one target's code in both builds.
type TargetSize struct {
	Target   target.ID `json:"target"`
	OldBytes int64     `json:"old_bytes"`
	NewBytes int64     `json:"new_bytes"`
	// Ruling is that on the [SizeChange] that it is part of, if the new build has the target.
	Ruling
}

// compareSizes sets d.Sizes. It needs d.FeatureChanges.
func (d *Diff) compareSizes(before, after []listing.Code, allow Allowance) {
	changed := map[target.ID]bool{}
	for _, change := range d.FeatureChanges {
		for _, id := range change.All() {
			changed[id] = true
		}
	}
	sharedRow := map[target.Processor]int{}
	for _, code := range listing.Sum(slices.Concat(before, after)) {
		id := code.Target
		// A feature change is shown whole, although a filter may select only one side of it.
		if !changed[id] && !d.compares(id) {
			continue
		}
		row, exists := sharedRow[id.Processor]
		if !changed[id] || !exists {
			row = len(d.Sizes)
			d.Sizes = append(d.Sizes, SizeChange{})
		}
		if changed[id] {
			sharedRow[id.Processor] = row
		}
		d.Sizes[row].add(id, before, after)
	}
	for i := range d.Sizes {
		d.Sizes[i].rule(allow.GrowthPercent)
	}
}

func (s *SizeChange) add(id target.ID, before, after []listing.Code) {
	oldCode, inOld := listing.Find(before, id)
	if inOld {
		s.Old = append(s.Old, id)
	}
	newCode, inNew := listing.Find(after, id)
	if inNew {
		s.New = append(s.New, id)
	}
	s.OldBytes += oldCode.Bytes
	s.NewBytes += newCode.Bytes
	s.ByTarget = append(s.ByTarget, TargetSize{Target: id, OldBytes: oldCode.Bytes, NewBytes: newCode.Bytes})
}

// rule judges growth against a limit. Without one, growth is no loss.
func (s *SizeChange) rule(limitPercent float64) {
	if limitPercent >= 0 && s.OldBytes > 0 && s.NewBytes > s.OldBytes {
		s.Ruling = ruleOnLoss(float64(s.NewBytes-s.OldBytes)*100 <= limitPercent*float64(s.OldBytes))
	}
	for i := range s.ByTarget {
		if s.ByTarget[i].NewBytes > 0 {
			s.ByTarget[i].Ruling = s.Ruling
		}
	}
}
