package compat

import (
	"slices"

	"github.com/gfxkit/gfxkit/internal/codesize"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/target"
)

// Surplus compares built software with what some machines need. It goes by the
// names of the code: only [Check] says whether the software runs.
type Surplus struct {
	// Needed lists the targets whose code some GPU would load, and Unneeded the rest.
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

func (p *planner) surplus(installs []*preparedInstall) *Surplus {
	needed := map[target.ID]bool{}
	var present, served []target.Processor
	for _, site := range p.sites {
		site.scenario.Selections(func(gpu int, targets []target.ID) {
			processor := site.scenario.GPUs[gpu].Target.Processor
			present = sliceutil.AppendUnique(present, processor)
			for _, id := range targets {
				needed[id] = true
				served = sliceutil.AppendUnique(served, processor)
			}
		})
	}
	lacking := sliceutil.Filter(present, func(p target.Processor) bool { return !slices.Contains(served, p) })
	slices.SortFunc(lacking, target.Processor.Compare)

	result := &Surplus{Needed: []BuiltTarget{}, Unneeded: []BuiltTarget{}, Lacking: sliceutil.NonNil(lacking)}
	for _, size := range builtSizes(installs) {
		built := BuiltTarget{Target: size.Target, Bytes: size.Bytes}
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

// builtSizes counts a part once, although installs may share it.
func builtSizes(installs []*preparedInstall) codesize.Totals {
	var totals codesize.Totals
	counted := map[string]bool{}
	for _, install := range installs {
		for _, part := range install.software.Parts {
			if counted[part.Path] {
				continue
			}
			counted[part.Path] = true
			for _, id := range part.Targets {
				totals.Add(codesize.Size{Target: id})
			}
			totals.AddBundles(part.Bundles)
		}
	}
	return totals
}
