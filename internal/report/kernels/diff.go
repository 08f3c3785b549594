package kernels

import (
	"slices"

	"github.com/gfxkit/gfxkit/internal/report/listing"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Allowance says how much worse a new build may be. A negative figure allows anything.
type Allowance struct {
	// VGPRSpills, SGPRSpills and ScratchBytes are the increases allowed in one kernel,
	// and Waves the occupancy that it may lose.
	VGPRSpills, SGPRSpills, ScratchBytes, Waves int
	// GrowthPercent is by how much the code of one target may grow.
	GrowthPercent float64
	// Lost lists the targets that may go.
	Lost []target.ID
}

// Diff is what changed from one build to another.
type Diff struct {
	Files []*FilePair
	// Gained and Lost are by file: one library's loss is not made good by another library.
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

// TargetChange is a target that a file gained or lost.
type TargetChange struct {
	Target target.ID `json:"target"`
	Path   string    `json:"path"`
	// Incomplete is set if some of the lost target's code is still there.
	Incomplete bool `json:"incomplete,omitzero"`
	// ServedBy lists the file's targets that now serve some or all of the same GPUs.
	ServedBy   []target.ID `json:"served_by,omitempty"`
	Regression bool        `json:"regression"`
}

// SizeChange is the size of one target's code in both builds.
type SizeChange struct {
	Target     target.ID `json:"target"`
	OldBytes   int64     `json:"old_bytes"`
	NewBytes   int64     `json:"new_bytes"`
	Regression bool      `json:"regression"`
}

// Compare returns what changed. A filter narrows both tables in place, and so does the
// one that either was made with, as the sides must be alike.
func Compare(older, newer *Table, filter Filter, allow Allowance) *Diff {
	d := &Diff{Problems: slices.Concat(older.Problems, newer.Problems)}
	d.Filters = slices.DeleteFunc([]Filter{filter, older.Filter, newer.Filter}, Filter.IsZero)
	for _, f := range d.Filters {
		older.Keep(f)
		newer.Keep(f)
	}
	d.Files = pairFiles(older, newer)
	for _, pair := range d.Files {
		if pair.Old != nil && pair.New != nil {
			d.compareTargets(pair.Old.Targets, pair.New.Targets, pair.Path(), allow)
		}
	}
	d.compareUnpaired(older, newer, allow)
	for _, changes := range [][]TargetChange{d.Gained, d.Lost} {
		slices.SortStableFunc(changes, func(a, b TargetChange) int { return a.Target.Compare(b.Target) })
	}
	d.compareSizes(older.Targets(), newer.Targets(), allow)
	d.compareKernels(older, newer, allow)
	return d
}

// Wants reports whether the target is among those compared.
func (d *Diff) Wants(id target.ID) bool {
	return !slices.ContainsFunc(d.Filters, func(f Filter) bool { return !f.WantsTarget(id) })
}

// Find returns the code of a target, or zero.
func Find(code []listing.Code, id target.ID) (listing.Code, bool) {
	if i := slices.IndexFunc(code, func(c listing.Code) bool { return c.Target == id }); i >= 0 {
		return code[i], true
	}
	return listing.Code{}, false
}

func (d *Diff) compareTargets(before, after []listing.Code, path string, allow Allowance) {
	for _, old := range before {
		if now, ok := Find(after, old.Target); !ok || now.Incomplete && !old.Incomplete {
			d.lose(TargetChange{Target: old.Target, Path: path, Incomplete: ok}, after, allow)
		}
	}
	for _, now := range after {
		if old, ok := Find(before, now.Target); d.Wants(now.Target) && (!ok || old.Incomplete && !now.Incomplete) {
			d.Gained = append(d.Gained, TargetChange{Target: now.Target, Path: path, Incomplete: now.Incomplete})
		}
	}
}

func (d *Diff) lose(change TargetChange, remaining []listing.Code, allow Allowance) {
	if !d.Wants(change.Target) {
		return
	}
	for _, code := range remaining {
		if code.Target != change.Target && !code.Incomplete && listing.Overlap(code.Target, change.Target) {
			change.ServedBy = append(change.ServedBy, code.Target)
		}
	}
	change.Regression = !stillCovered(change.Target, change.ServedBy) &&
		!slices.ContainsFunc(allow.Lost, func(id target.ID) bool { return id.Matches(change.Target) && id.Processor == change.Target.Processor })
	d.Lost = append(d.Lost, change)
}

// stillCovered reports whether every GPU that ran the lost target's code has other code
// of the same processor. Generic code does not count, as older runtimes cannot load it.
func stillCovered(lost target.ID, others []target.ID) bool {
	for _, sramecc := range []target.Setting{target.Off, target.On} {
		for _, xnack := range []target.Setting{target.Off, target.On} {
			gpu := target.ID{Processor: lost.Processor, SRAMECC: sramecc, XNACK: xnack}
			if lost.Matches(gpu) && !slices.ContainsFunc(others, func(id target.ID) bool { return id.Processor == gpu.Processor && id.Matches(gpu) }) {
				return false
			}
		}
	}
	return true
}

// compareUnpaired looks at the files that only one build has. Such a file's target counts
// if no file of the other build has it, or if its kernels are there for other GPUs only,
// as when one file of a set with one for each GPU is gone.
func (d *Diff) compareUnpaired(older, newer *Table, allow Allowance) {
	if !slices.ContainsFunc(d.Files, func(p *FilePair) bool { return p.Old == nil || p.New == nil }) {
		return
	}
	before, after := older.Targets(), newer.Targets()
	stranded := strandedTargets(older, newer)
	for _, pair := range d.Files {
		switch {
		case pair.New == nil:
			for _, code := range pair.Old.Targets {
				if _, ok := Find(after, code.Target); !ok {
					d.lose(TargetChange{Target: code.Target, Path: pair.Path()}, after, allow)
				} else if slices.Contains(stranded[pair.Old], code.Target) {
					d.lose(TargetChange{Target: code.Target, Path: pair.Path()}, nil, allow)
				}
			}
		case pair.Old == nil:
			for _, code := range pair.New.Targets {
				if _, ok := Find(before, code.Target); !ok && d.Wants(code.Target) {
					d.Gained = append(d.Gained, TargetChange{Target: code.Target, Path: pair.Path()})
				}
			}
		}
	}
}

// strandedTargets lists for each old file the targets that have a kernel which the new
// build has only for other processors.
func strandedTargets(older, newer *Table) map[*File][]target.ID {
	builtFor := map[string][]target.Processor{}
	for i := range newer.Rows {
		if row := &newer.Rows[i]; !slices.Contains(builtFor[row.Name], row.Target.Processor) {
			builtFor[row.Name] = append(builtFor[row.Name], row.Target.Processor)
		}
	}
	stranded := map[*File][]target.ID{}
	for i := range older.Rows {
		row := &older.Rows[i]
		if now := builtFor[row.Name]; now != nil && !slices.Contains(now, row.Target.Processor) && !slices.Contains(stranded[row.File], row.Target) {
			stranded[row.File] = append(stranded[row.File], row.Target)
		}
	}
	return stranded
}

func (d *Diff) compareSizes(before, after []listing.Code, allow Allowance) {
	for _, code := range slices.Concat(before, after) {
		if !d.Wants(code.Target) || slices.ContainsFunc(d.Sizes, func(s SizeChange) bool { return s.Target == code.Target }) {
			continue
		}
		old, _ := Find(before, code.Target)
		now, _ := Find(after, code.Target)
		tooLarge := allow.GrowthPercent >= 0 && old.Bytes > 0 && float64(now.Bytes-old.Bytes)*100 > allow.GrowthPercent*float64(old.Bytes)
		d.Sizes = append(d.Sizes, SizeChange{code.Target, old.Bytes, now.Bytes, tooLarge})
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

// Regressions counts them.
func (d *Diff) Regressions() Regressions {
	var r Regressions
	r.Lost = len(DistinctTargets(slices.DeleteFunc(slices.Clone(d.Lost), func(c TargetChange) bool { return !c.Regression })))
	for _, size := range d.Sizes {
		if size.Regression {
			r.Grown++
		}
	}
	for i := range d.Kernels {
		if d.Kernels[i].Regression {
			r.Kernels++
		}
	}
	return r
}

// DistinctTargets returns the targets of changes that are in order.
func DistinctTargets(changes []TargetChange) []target.ID {
	ids := make([]target.ID, len(changes))
	for i := range changes {
		ids[i] = changes[i].Target
	}
	return slices.Compact(ids)
}
