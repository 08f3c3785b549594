package kernels

import (
	"slices"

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
	// TradeOffs lets a kernel that spills fewer VGPRs lose any number of waves.
	TradeOffs bool
}

// permitsLossOf reports whether every one of the targets may be dropped.
func (a Allowance) permitsLossOf(lost []target.ID) bool {
	for _, id := range lost {
		names := func(allowed target.ID) bool { return allowed.Processor == id.Processor && allowed.Matches(id) }
		if !slices.ContainsFunc(a.Lost, names) {
			return false
		}
	}
	return true
}

// Ruling says what the allowance makes of a change. Neither field is set if the change needs no allowance.
type Ruling struct {
	// Regression is set if the change is worse than allowed.
	Regression bool `json:"regression"`
	// Allowed is set for a loss that is within the allowance.
	Allowed bool `json:"allowed,omitzero"`
}

func ruleOnLoss(permitted bool) Ruling { return Ruling{Regression: !permitted, Allowed: permitted} }

// or returns the graver of two rulings.
func (r Ruling) or(other Ruling) Ruling {
	if other.Regression || r == (Ruling{}) {
		return other
	}
	return r
}

// Diff is what changed from one build to another.
type Diff struct {
	Files []*FilePair
	// Gained and Lost are by file: a target that one library loses is lost even if another library has it.
	// Both are in the order of the targets, and include the two sides of each of the FeatureChanges.
	Gained, Lost   []TargetChange
	FeatureChanges []FeatureChange
	// Sizes has one element for each target, or for all the targets of a changed feature setting.
	Sizes []SizeChange
	// TargetsOnly is set if kernels were not compared.
	TargetsOnly bool
	// Kernels holds those whose spills, scratch or occupancy changed, regressions first.
	Kernels []KernelChange
	// Renames lists each pair of differing symbols that were taken for one kernel, whether it changed or not.
	Renames []Rename
	Counts  Counts
	// Filters are those that were applied to both sides.
	Filters  []Filter
	Problems []inventory.Problem
}

// Compare returns what changed from older to newer. It narrows both tables in place: by the filter,
// and by any filter that either table was made with, since the two sides must be alike.
func Compare(older, newer *Table, filter Filter, allow Allowance) *Diff {
	d := newDiff(older, newer, filter)
	// This must come before the tables are narrowed.
	oldUnwatched, newUnwatched := d.unwatchedNames(older), d.unwatchedNames(newer)
	d.compareCode(older, newer, allow)
	m := &kernelMatcher{diff: d, allow: allow, oldUnwatched: oldUnwatched, newUnwatched: newUnwatched}
	m.compare(older, newer)
	d.count()
	return d
}

// CompareTargets is [Compare] for the targets and sizes alone.
// The tables need no rows, unless [NeedKernels] says so.
func CompareTargets(older, newer *Table, filter Filter, allow Allowance) *Diff {
	d := newDiff(older, newer, filter)
	d.TargetsOnly = true
	d.compareCode(older, newer, allow)
	d.count()
	return d
}

func newDiff(older, newer *Table, filter Filter) *Diff {
	d := &Diff{Problems: slices.Concat(older.Problems, newer.Problems)}
	for _, f := range []Filter{filter, older.Filter, newer.Filter} {
		isSame := func(other Filter) bool { return other.Flags() == f.Flags() }
		if !f.IsZero() && !slices.ContainsFunc(d.Filters, isSame) {
			d.Filters = append(d.Filters, f)
		}
	}
	return d
}

func (d *Diff) compareCode(older, newer *Table, allow Allowance) {
	for _, f := range d.Filters {
		older.applyFilter(f)
		newer.applyFilter(f)
	}
	d.Files = pairFiles(older, newer)
	d.compareTargets(older, newer, allow)
	d.compareSizes(older.Targets(), newer.Targets(), allow)
}

// compares reports whether the target passes all the filters.
func (d *Diff) compares(id target.ID) bool {
	return !slices.ContainsFunc(d.Filters, func(f Filter) bool { return !f.MatchesTarget(id) })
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
