package kernels

import (
	"slices"

	"github.com/gfxkit/gfxkit/internal/report/listing"
	"github.com/gfxkit/gfxkit/internal/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Allowance says how much worse a new build may be. A negative number allows any amount.
type Allowance struct {
	// VGPRSpills, SGPRSpills and ScratchBytes are the increases allowed in one kernel,
	// and Waves the occupancy that it may lose.
	VGPRSpills, SGPRSpills, ScratchBytes, Waves int
	// GrowthPercent is by how much the code of one target may grow.
	GrowthPercent float64
	// Lost lists the targets that may be dropped.
	Lost []target.ID
}

func (a Allowance) permitsLossOf(lost target.ID) bool {
	return slices.ContainsFunc(a.Lost, func(id target.ID) bool {
		return id.Processor == lost.Processor && id.Matches(lost)
	})
}

func (a Allowance) permitsGrowth(oldBytes, newBytes int64) bool {
	if a.GrowthPercent >= 0 && oldBytes > 0 {
		return float64(newBytes-oldBytes)*100 <= a.GrowthPercent*float64(oldBytes)
	}
	return true
}

// Diff is what changed from one build to another.
type Diff struct {
	Files []*FilePair
	// Gained and Lost are by file: a target that one library loses is lost even if another library has it.
	// Both are in the order of the targets.
	Gained, Lost []TargetChange
	Sizes        []SizeChange
	// Kernels holds those whose spills, scratch or occupancy changed, regressions first.
	Kernels []KernelChange
	// Matched counts the kernels that both builds have; Added and Removed the others,
	// of the targets that both have.
	Matched, Added, Removed int
	// Filters are those that were applied to both sides.
	Filters  []Filter
	Problems []inventory.Problem
}

// SizeChange is the size of one target's code in both builds.
type SizeChange struct {
	Target     target.ID `json:"target"`
	OldBytes   int64     `json:"old_bytes"`
	NewBytes   int64     `json:"new_bytes"`
	Regression bool      `json:"regression"`
}

// Compare returns what changed from older to newer. It narrows both tables in place: by the filter,
// and by any filter that either table was made with, since the two sides must be alike.
func Compare(older, newer *Table, filter Filter, allow Allowance) *Diff {
	d := &Diff{
		Filters:  slices.DeleteFunc([]Filter{filter, older.Filter, newer.Filter}, Filter.IsZero),
		Problems: slices.Concat(older.Problems, newer.Problems),
	}
	for _, f := range d.Filters {
		older.applyFilter(f)
		newer.applyFilter(f)
	}
	d.Files = pairFiles(older, newer)
	d.compareTargets(older, newer, allow)
	d.compareSizes(older.Targets(), newer.Targets(), allow)
	d.compareKernels(older, newer, allow)
	return d
}

// compares reports whether the target passes all the filters.
func (d *Diff) compares(id target.ID) bool {
	return !slices.ContainsFunc(d.Filters, func(f Filter) bool { return !f.MatchesTarget(id) })
}

func (d *Diff) compareSizes(before, after []listing.Code, allow Allowance) {
	for _, code := range slices.Concat(before, after) {
		listed := slices.ContainsFunc(d.Sizes, func(s SizeChange) bool { return s.Target == code.Target })
		if listed || !d.compares(code.Target) {
			continue
		}
		oldCode, _ := listing.Find(before, code.Target)
		newCode, _ := listing.Find(after, code.Target)
		d.Sizes = append(d.Sizes, SizeChange{
			Target:     code.Target,
			OldBytes:   oldCode.Bytes,
			NewBytes:   newCode.Bytes,
			Regression: !allow.permitsGrowth(oldCode.Bytes, newCode.Bytes),
		})
	}
	slices.SortFunc(d.Sizes, func(a, b SizeChange) int { return a.Target.Compare(b.Target) })
}

// Regressions counts what is worse than allowed.
type Regressions struct {
	// Lost and Grown count distinct targets.
	Lost, Grown, Kernels int
}

// Any reports whether there is a regression.
func (r Regressions) Any() bool { return r != Regressions{} }

// Regressions counts the changes that the allowance does not permit.
func (d *Diff) Regressions() Regressions {
	lost := sliceutil.Filter(d.Lost, func(c TargetChange) bool { return c.Regression })
	r := Regressions{Lost: len(DistinctTargets(lost))}
	for _, size := range d.Sizes {
		if size.Regression {
			r.Grown++
		}
	}
	for _, change := range d.Kernels {
		if change.Regression {
			r.Kernels++
		}
	}
	return r
}

// UnpairedFiles returns the paths of the files that only the new build has, and of those that only the old has.
// Neither list is nil.
func (d *Diff) UnpairedFiles() (added, removed []string) {
	added, removed = []string{}, []string{}
	for _, pair := range d.Files {
		if pair.Old == nil {
			added = append(added, pair.Path())
		} else if pair.New == nil {
			removed = append(removed, pair.Path())
		}
	}
	return added, removed
}
