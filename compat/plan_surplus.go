package compat

import (
	"slices"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/target"
)

// Surplus compares built software with what some machines need. It goes by the
// names of the code: only [Check] says whether the software runs.
type Surplus struct {
	// Needed lists the targets whose code some GPU would choose, and Unneeded the rest.
	Needed   []BuiltTarget `json:"needed"`
	Unneeded []BuiltTarget `json:"unneeded"`
	// UnneededBytes adds up Unneeded, and Bytes both lists.
	UnneededBytes int64 `json:"unneeded_bytes"`
	Bytes         int64 `json:"bytes"`
	// Lacking lists the processors that find no code at all.
	Lacking []target.Processor `json:"lacking"`
}

// BuiltTarget is the code that software holds for one target.
type BuiltTarget struct {
	Target target.ID `json:"target"`
	// Bytes is the uncompressed size.
	Bytes int64 `json:"bytes"`
}

func (p *planner) surplus(subjects []*subject) *Surplus {
	needed := map[target.ID]bool{}
	var present, served []target.Processor
	for _, s := range p.sites {
		s.eachChoice(func(gpu int, ids []target.ID) {
			present = addNew(present, s.gpus[gpu].Target.Processor)
			for _, id := range ids {
				needed[id], served = true, addNew(served, s.gpus[gpu].Target.Processor)
			}
		})
	}
	result := &Surplus{Needed: []BuiltTarget{}, Unneeded: []BuiltTarget{}}
	result.Lacking = list(slices.DeleteFunc(present, func(p target.Processor) bool { return slices.Contains(served, p) }))
	slices.SortFunc(result.Lacking, target.Processor.Compare)
	for _, built := range builtTargets(subjects) {
		result.Bytes += built.Bytes
		if needed[built.Target] {
			result.Needed = append(result.Needed, built)
		} else {
			result.Unneeded = append(result.Unneeded, built)
			result.UnneededBytes += built.Bytes
		}
	}
	return result
}

// builtTargets counts a part once, although installs may share it.
func builtTargets(subjects []*subject) []BuiltTarget {
	sizes, counted := map[target.ID]int64{}, map[string]bool{}
	for _, sub := range subjects {
		for _, part := range sub.parts {
			if counted[part.Path] {
				continue
			}
			counted[part.Path] = true
			for _, id := range part.targets {
				sizes[id] += 0
			}
			for _, bundle := range part.Bundles {
				for i := range bundle.Entries {
					sizes[bundle.Entries[i].Target] += bundle.Entries[i].Size
				}
			}
		}
	}
	var built []BuiltTarget
	for id, size := range sizes {
		built = append(built, BuiltTarget{id, size})
	}
	slices.SortFunc(built, func(a, b BuiltTarget) int { return a.Target.Compare(b.Target) })
	return built
}

// eachChoice gives visit the targets that each GPU may take code from, once for each way that the doubts could turn out.
func (s scenario) eachChoice(visit func(gpu int, ids []target.ID)) {
	for g := (guesses{}); g != nil; {
		t := s.begin(g)
		for i, seen := range t.view.GPUs {
			if seen.State != device.Hidden && seen.State != device.Unreachable {
				visit(i, t.choices(seen.Target))
			}
		}
		g = t.guesses.next()
	}
}

func (t *trial) choices(gpu target.ID) (ids []target.ID) {
	for _, part := range t.parts {
		// Libraries pick side files by rules of their own, so there every name that suits counts.
		for _, id := range part.targets {
			if id.Matches(gpu) && (part.Side != nil || id.Processor == gpu.Processor) || part.Side != nil && t.fallsBack(id, gpu) {
				ids = addNew(ids, id)
			}
		}
		for _, shape := range part.shapes {
			if entry := t.choose(shape.Bundle, gpu, nil); entry != nil {
				ids = addNew(ids, entry.Target)
			}
		}
	}
	return ids
}
