package text

import (
	"io"

	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

type diffJSON struct {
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
	Kernels        []kernelChangeJSON     `json:"kernels"`
	Filters        []kernels.Filter       `json:"filters,omitempty"`
	Problems       []inventory.Problem    `json:"problems"`
}

type kernelChangeJSON struct {
	Path       string           `json:"path"`
	Target     target.ID        `json:"target"`
	Name       string           `json:"name"`
	Demangled  string           `json:"demangled"`
	Worse      bool             `json:"worse"`
	Regression bool             `json:"regression"`
	Old        *kernels.Figures `json:"old,omitzero"`
	New        *kernels.Figures `json:"new"`
}

// DiffJSON prints a comparison with all its kernels.
func DiffJSON(w io.Writer, d *kernels.Diff) error {
	object := diffJSON{
		Schema: Schema, Regression: d.Regressions().Any(),
		TargetsAdded: kernels.DistinctTargets(d.Gained), TargetsRemoved: kernels.DistinctTargets(d.Lost),
		Gained: append([]kernels.TargetChange{}, d.Gained...), Lost: append([]kernels.TargetChange{}, d.Lost...),
		Sizes: append([]kernels.SizeChange{}, d.Sizes...), Matched: d.Matched, Added: d.Added, Removed: d.Removed,
		Kernels: make([]kernelChangeJSON, len(d.Kernels)), Filters: d.Filters, Problems: append([]inventory.Problem{}, d.Problems...),
	}
	object.FilesAdded, object.FilesRemoved = unpairedFiles(d)
	for i, c := range d.Kernels {
		now := c.New
		object.Kernels[i] = kernelChangeJSON{now.File.Path, now.Target, now.Name, now.Demangled, c.Worse, c.Regression, nil, now.Figures()}
		if c.Old != nil {
			object.Kernels[i].Old = c.Old.Figures()
		}
	}
	return JSON(w, object)
}
