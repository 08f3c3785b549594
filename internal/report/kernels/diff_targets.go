package kernels

import (
	"slices"

	"github.com/gfxkit/gfxkit/internal/report/listing"
	"github.com/gfxkit/gfxkit/target"
)

// TargetChange is a target that a file gained or lost.
type TargetChange struct {
	Target target.ID `json:"target"`
	Path   string    `json:"path"`
	// Incomplete is set if the new build has only some of the target's code.
	Incomplete bool `json:"incomplete,omitzero"`
	// ServedBy lists the file's targets that now serve some or all of the same GPUs.
	ServedBy   []target.ID `json:"served_by,omitempty"`
	Regression bool        `json:"regression"`
}

// DistinctTargets returns each target once, of changes that are sorted by target.
func DistinctTargets(changes []TargetChange) []target.ID {
	ids := make([]target.ID, len(changes))
	for i := range changes {
		ids[i] = changes[i].Target
	}
	return slices.Compact(ids)
}

// compareTargets sets d.Gained and d.Lost.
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
}

func (d *Diff) comparePairedFile(pair *FilePair, allow Allowance) {
	before, after := pair.Old.Targets, pair.New.Targets
	for _, oldCode := range before {
		newCode, kept := listing.Find(after, oldCode.Target)
		becameIncomplete := newCode.Incomplete && !oldCode.Incomplete
		if !kept || becameIncomplete {
			d.addLoss(TargetChange{Target: oldCode.Target, Path: pair.Path(), Incomplete: kept}, after, allow)
		}
	}
	for _, newCode := range after {
		oldCode, existed := listing.Find(before, newCode.Target)
		becameComplete := oldCode.Incomplete && !newCode.Incomplete
		if !existed || becameComplete {
			d.addGain(TargetChange{Target: newCode.Target, Path: pair.Path(), Incomplete: newCode.Incomplete})
		}
	}
}

// compareUnpairedFiles looks at the files that only one build has. Such a file's target counts
// if no file of the other build has it. It is also lost if its kernels remain for other GPUs only,
// as when a library has one file for each GPU and one of those is gone.
func (d *Diff) compareUnpairedFiles(older, newer *Table, allow Allowance) {
	before, after := older.Targets(), newer.Targets()
	dropped := targetsWithDroppedKernels(older, newer)
	for _, pair := range d.Files {
		switch {
		case pair.New == nil:
			for _, code := range pair.Old.Targets {
				change := TargetChange{Target: code.Target, Path: pair.Path()}
				if _, kept := listing.Find(after, code.Target); !kept {
					d.addLoss(change, after, allow)
				} else if slices.Contains(dropped[pair.Old], code.Target) {
					d.addLoss(change, nil, allow)
				}
			}
		case pair.Old == nil:
			for _, code := range pair.New.Targets {
				if _, existed := listing.Find(before, code.Target); !existed {
					d.addGain(TargetChange{Target: code.Target, Path: pair.Path()})
				}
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

func (d *Diff) addGain(change TargetChange) {
	if d.compares(change.Target) {
		d.Gained = append(d.Gained, change)
	}
}

// addLoss records a lost target. remaining is the code that may serve its GPUs instead.
func (d *Diff) addLoss(change TargetChange, remaining []listing.Code, allow Allowance) {
	if !d.compares(change.Target) {
		return
	}
	for _, code := range remaining {
		if code.Target != change.Target && !code.Incomplete && listing.Overlap(code.Target, change.Target) {
			change.ServedBy = append(change.ServedBy, code.Target)
		}
	}
	change.Regression = !stillCovered(change.Target, change.ServedBy) && !allow.permitsLossOf(change.Target)
	d.Lost = append(d.Lost, change)
}

// stillCovered reports whether every GPU that ran the lost target's code has other code
// of the same processor. Generic code does not count, as older runtimes cannot load it.
func stillCovered(lost target.ID, others []target.ID) bool {
	for _, sramecc := range []target.Setting{target.Off, target.On} {
		for _, xnack := range []target.Setting{target.Off, target.On} {
			gpu := target.ID{Processor: lost.Processor, SRAMECC: sramecc, XNACK: xnack}
			servesGPU := func(id target.ID) bool { return id.Processor == gpu.Processor && id.Matches(gpu) }
			if lost.Matches(gpu) && !slices.ContainsFunc(others, servesGPU) {
				return false
			}
		}
	}
	return true
}
