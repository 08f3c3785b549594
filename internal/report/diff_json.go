package report

import (
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/internal/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// DiffJSON is the JSON of the diff command.
type DiffJSON struct {
	Schema         int                    `json:"schema"`
	Regression     bool                   `json:"regression"`
	TargetsAdded   []target.ID            `json:"targets_added"`
	TargetsRemoved []target.ID            `json:"targets_removed"`
	Gained         []kernels.TargetChange `json:"gained"`
	Lost           []kernels.TargetChange `json:"lost"`
	FilesAdded     []string               `json:"files_added"`
	FilesRemoved   []string               `json:"files_removed"`
	Sizes          []kernels.SizeChange   `json:"sizes"`
	Matched        int                    `json:"kernels_matched"`
	Added          int                    `json:"kernels_added"`
	Removed        int                    `json:"kernels_removed"`
	Kernels        []KernelChangeJSON     `json:"kernels"`
	Filters        []kernels.Filter       `json:"filters,omitempty"`
	Problems       []inventory.Problem    `json:"problems"`
}

// KernelChangeJSON is the JSON of a [kernels.KernelChange].
type KernelChangeJSON struct {
	Path       string           `json:"path"`
	Target     target.ID        `json:"target"`
	Name       string           `json:"name"`
	Demangled  string           `json:"demangled"`
	Worse      bool             `json:"worse"`
	Regression bool             `json:"regression"`
	Old        *kernels.Figures `json:"old,omitzero"`
	New        *kernels.Figures `json:"new"`
}

// JSON returns the object that the command prints, with all the kernels that changed.
func (d *Diff) JSON() DiffJSON {
	changes := make([]KernelChangeJSON, len(d.Kernels))
	for i, c := range d.Kernels {
		changes[i] = KernelChangeJSON{
			Path:       c.New.File.Path,
			Target:     c.New.Target,
			Name:       c.New.Name,
			Demangled:  c.New.Demangled,
			Worse:      c.Worse,
			Regression: c.Regression,
			New:        c.New.Figures(),
		}
		if c.Old != nil {
			changes[i].Old = c.Old.Figures()
		}
	}
	filesAdded, filesRemoved := d.UnpairedFiles()
	return DiffJSON{
		Schema:         Schema,
		Regression:     d.Regressions().Any(),
		TargetsAdded:   kernels.DistinctTargets(d.Gained),
		TargetsRemoved: kernels.DistinctTargets(d.Lost),
		Gained:         sliceutil.NonNil(d.Gained),
		Lost:           sliceutil.NonNil(d.Lost),
		FilesAdded:     filesAdded,
		FilesRemoved:   filesRemoved,
		Sizes:          sliceutil.NonNil(d.Sizes),
		Matched:        d.Matched,
		Added:          d.Added,
		Removed:        d.Removed,
		Kernels:        changes,
		Filters:        d.Filters,
		Problems:       sliceutil.NonNil(d.Problems),
	}
}
