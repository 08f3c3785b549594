package kernels

import (
	"slices"

	"github.com/gfxkit/gfxkit/internal/report/listing"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/target"
)

// TargetChange is a target that a file gained or lost.
type TargetChange struct {
	Target target.ID `json:"target"`
	Path   string    `json:"path"`
	// Incomplete is set if the new build has only some of the target's code.
	Incomplete bool `json:"incomplete,omitzero"`
	// ServedBy lists the file's targets that now serve some or all of the same GPUs.
	ServedBy []target.ID `json:"served_by,omitempty"`
	// FeatureChange is set if this is one side of a [FeatureChange], which is shown and counted in its place.
	FeatureChange bool `json:"feature_change,omitzero"`
	Ruling
}

// DistinctTargets returns each target once, of changes that are sorted by target.
func DistinctTargets(changes []TargetChange) []target.ID {
	ids := make([]target.ID, len(changes))
	for i := range changes {
		ids[i] = changes[i].Target
	}
	return slices.Compact(ids)
}

// WithoutFeatureChanges returns the changes that are not one side of a [FeatureChange].
func WithoutFeatureChanges(changes []TargetChange) []TargetChange {
	return sliceutil.Filter(changes, func(c TargetChange) bool { return !c.FeatureChange })
}

// compareTargets sets d.Gained, d.Lost and d.FeatureChanges.
func (d *Diff) compareTargets(older, newer *Table, allow Allowance) {
	allPaired := true
	for _, pair := range d.Files {
		if pair.Old != nil && pair.New != nil {
			d.comparePairedFile(pair, allow)
		} else {
			allPaired = false
		}
	}
	if !allPaired {
		d.compareUnpairedFiles(older, newer, allow)
	}
	inOrder := func(a, b TargetChange) int { return a.Target.Compare(b.Target) }
	slices.SortStableFunc(d.Gained, inOrder)
	slices.SortStableFunc(d.Lost, inOrder)
	slices.SortStableFunc(d.FeatureChanges, func(a, b FeatureChange) int { return a.Old[0].Compare(b.Old[0]) })
}

func (d *Diff) comparePairedFile(pair *FilePair, allow Allowance) {
	before, after := pair.Old.Targets, pair.New.Targets
	earlier := len(d.FeatureChanges)
	for _, oldCode := range before {
		newCode, kept := listing.Find(after, oldCode.Target)
		becameIncomplete := newCode.Incomplete && !oldCode.Incomplete && !staysMixed(oldCode.Target, before, after)
		if !kept || becameIncomplete {
			d.addLoss(TargetChange{Target: oldCode.Target, Path: pair.Path(), Incomplete: kept}, before, after, allow)
		}
	}
	for _, newCode := range after {
		oldCode, existed := listing.Find(before, newCode.Target)
		becameComplete := oldCode.Incomplete && !newCode.Incomplete && !staysMixed(newCode.Target, before, after)
		if !existed || becameComplete {
			change := TargetChange{Target: newCode.Target, Path: pair.Path(), Incomplete: newCode.Incomplete}
			d.addGain(change, d.FeatureChanges[earlier:])
		}
	}
}

// staysMixed reports whether a target has as much code as before, beside the same variants for only some of its GPUs,
// as when one source file is built for xnack- alone. Such a target is incomplete in both builds,
// although a table that release 1.0 saved does not say so.
func staysMixed(id target.ID, before, after []listing.Code) bool {
	oldCode, _ := listing.Find(before, id)
	newCode, _ := listing.Find(after, id)
	v := variantsOf(id.Processor, before, after)
	narrower := sliceutil.Filter(v.New, func(other target.ID) bool { return other != id && id.Matches(other) })
	isMixed := len(narrower) > 0 && len(uncovered(id, narrower)) > 0
	return isMixed && !v.Changed() && newCode.CodeObjects == oldCode.CodeObjects
}

// compareUnpairedFiles looks at the files that only one build has. Such a file's target counts
// if no file of the other build has it. It is also lost if its kernels remain for other GPUs only,
// as when a library has one file for each GPU and one of those is gone.
func (d *Diff) compareUnpairedFiles(older, newer *Table, allow Allowance) {
	before, after := older.Targets(), newer.Targets()
	dropped := targetsWithDroppedKernels(older, newer)
	earlier := len(d.FeatureChanges)
	for _, pair := range d.Files {
		if pair.New != nil {
			continue
		}
		for _, code := range pair.Old.Targets {
			change := TargetChange{Target: code.Target, Path: pair.Path()}
			if _, kept := listing.Find(after, code.Target); !kept {
				d.addLoss(change, before, after, allow)
			} else if slices.Contains(dropped[pair.Old], code.Target) {
				d.addLoss(change, nil, nil, allow)
			}
		}
	}
	for _, pair := range d.Files {
		if pair.Old != nil {
			continue
		}
		for _, code := range pair.New.Targets {
			if _, existed := listing.Find(before, code.Target); !existed {
				d.addGain(TargetChange{Target: code.Target, Path: pair.Path()}, d.FeatureChanges[earlier:])
			}
		}
	}
}

// targetsWithDroppedKernels lists, for each old file, the targets that have a kernel
// which the new build has only for other processors.
func targetsWithDroppedKernels(older, newer *Table) map[*File][]target.ID {
	builtFor := map[string][]target.Processor{}
	for i := range newer.Rows {
		row := &newer.Rows[i]
		if !slices.Contains(builtFor[row.Name], row.Target.Processor) {
			builtFor[row.Name] = append(builtFor[row.Name], row.Target.Processor)
		}
	}
	dropped := map[*File][]target.ID{}
	for i := range older.Rows {
		row := &older.Rows[i]
		processors := builtFor[row.Name]
		onlyForOthers := processors != nil && !slices.Contains(processors, row.Target.Processor)
		if onlyForOthers && !slices.Contains(dropped[row.File], row.Target) {
			dropped[row.File] = append(dropped[row.File], row.Target)
		}
	}
	return dropped
}

// addGain records a gained target, which may be the new side of one of the feature changes.
func (d *Diff) addGain(change TargetChange, features []FeatureChange) {
	if !d.compares(change.Target) {
		return
	}
	leadsToIt := func(f FeatureChange) bool { return slices.Contains(f.New, change.Target) }
	change.FeatureChange = slices.ContainsFunc(features, leadsToIt)
	d.Gained = append(d.Gained, change)
}

// addLoss records a lost target. before is the code that it was among, and after
// the code that may serve its GPUs instead.
func (d *Diff) addLoss(change TargetChange, before, after []listing.Code, allow Allowance) {
	if !d.compares(change.Target) {
		return
	}
	for _, code := range after {
		if code.Target != change.Target && !code.Incomplete && listing.Overlap(code.Target, change.Target) {
			change.ServedBy = append(change.ServedBy, code.Target)
		}
	}
	dropped := sliceutil.Filter(uncovered(change.Target, change.ServedBy), d.compares)
	if len(dropped) > 0 {
		change.Ruling = ruleOnLoss(allow.permitsLossOf(dropped))
	}
	change.FeatureChange = d.addToFeatureChange(change, dropped, before, after)
	d.Lost = append(d.Lost, change)
}

// uncovered returns the GPUs that ran the lost target's code and have no other code of the same processor,
// in as few target IDs as it takes. Generic code does not count, as older runtimes cannot load it.
func uncovered(lost target.ID, others []target.ID) []target.ID {
	var found []target.ID
	settings := [...]target.Setting{target.Any, target.Off, target.On}
	for _, sramecc := range settings {
		for _, xnack := range settings {
			gpus := target.ID{Processor: lost.Processor, SRAMECC: sramecc, XNACK: xnack}
			servesSome := func(id target.ID) bool { return sharesGPUs(id, gpus) }
			includes := func(id target.ID) bool { return id.Matches(gpus) }
			if includes(lost) && !slices.ContainsFunc(others, servesSome) && !slices.ContainsFunc(found, includes) {
				found = append(found, gpus)
			}
		}
	}
	return found
}
