package report

import (
	"slices"

	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// DiffJSON is the JSON of the diff command.
type DiffJSON struct {
	Schema         int                     `json:"schema"`
	Regression     bool                    `json:"regression"`
	TargetsOnly    bool                    `json:"targets_only,omitzero"`
	Counts         kernels.Counts          `json:"counts"`
	TargetsAdded   []target.ID             `json:"targets_added"`
	TargetsRemoved []target.ID             `json:"targets_removed"`
	Gained         []kernels.TargetChange  `json:"gained"`
	Lost           []kernels.TargetChange  `json:"lost"`
	Changed        []kernels.FeatureChange `json:"changed"`
	FilesAdded     []string                `json:"files_added"`
	FilesRemoved   []string                `json:"files_removed"`
	Sizes          []kernels.TargetSize    `json:"sizes"`
	// ChangedSizes adds up the Sizes of each changed feature setting.
	ChangedSizes []kernels.SizeChange `json:"changed_sizes"`
	Matched      int                  `json:"kernels_matched"`
	Added        int                  `json:"kernels_added"`
	Removed      int                  `json:"kernels_removed"`
	Kernels      []KernelChangeJSON   `json:"kernels"`
	Renamed      []kernels.Rename     `json:"renamed"`
	Filters      []kernels.Filter     `json:"filters,omitempty"`
	Problems     []inventory.Problem  `json:"problems"`
}

// KernelChangeJSON is the JSON of a [kernels.KernelChange].
type KernelChangeJSON struct {
	Path      string    `json:"path"`
	Target    target.ID `json:"target"`
	Name      string    `json:"name"`
	Demangled string    `json:"demangled"`
	// The next three are set if they differ from those of the new kernel.
	OldTarget    target.ID          `json:"old_target,omitzero"`
	OldName      string             `json:"old_name,omitzero"`
	OldDemangled string             `json:"old_demangled,omitzero"`
	Change       kernels.ChangeKind `json:"change"`
	// Worse is set if any figure got worse, so also for a trade-off and for a new kernel.
	Worse bool `json:"worse"`
	kernels.Ruling
	Old *kernels.Figures `json:"old,omitzero"`
	New *kernels.Figures `json:"new"`
}

func newKernelChangeJSON(c kernels.KernelChange) KernelChangeJSON {
	change := KernelChangeJSON{
		Path:      c.New.File.Path,
		Target:    c.New.Target,
		Name:      c.New.Name,
		Demangled: c.New.Demangled,
		Change:    c.Kind,
		Worse:     c.Kind != kernels.Better,
		Ruling:    c.Ruling,
		New:       c.New.Figures(),
	}
	if c.Old == nil {
		return change
	}
	change.Old = c.Old.Figures()
	if c.Old.Target != c.New.Target {
		change.OldTarget = c.Old.Target
	}
	if c.Renamed() {
		change.OldName, change.OldDemangled = c.Old.Name, c.Old.Demangled
	}
	return change
}

// JSON returns the object that the command prints, with all the kernels that changed.
func (d *Diff) JSON() DiffJSON {
	changes := make([]KernelChangeJSON, len(d.Kernels))
	for i, c := range d.Kernels {
		changes[i] = newKernelChangeJSON(c)
	}
	sizes := []kernels.TargetSize{}
	for _, size := range d.Sizes {
		sizes = append(sizes, size.ByTarget...)
	}
	slices.SortFunc(sizes, func(a, b kernels.TargetSize) int { return a.Target.Compare(b.Target) })
	isSum := func(size kernels.SizeChange) bool { return len(size.ByTarget) > 1 }
	filesAdded, filesRemoved := d.UnpairedFiles()
	return DiffJSON{
		Schema:         Schema,
		Regression:     d.Counts.Regression(),
		TargetsOnly:    d.TargetsOnly,
		Counts:         d.Counts,
		TargetsAdded:   kernels.DistinctTargets(d.Gained),
		TargetsRemoved: kernels.DistinctTargets(d.Lost),
		Gained:         sliceutil.NonNil(d.Gained),
		Lost:           sliceutil.NonNil(d.Lost),
		Changed:        sliceutil.NonNil(d.FeatureChanges),
		FilesAdded:     filesAdded,
		FilesRemoved:   filesRemoved,
		Sizes:          sizes,
		ChangedSizes:   sliceutil.NonNil(sliceutil.Filter(d.Sizes, isSum)),
		Matched:        d.Counts.Matched,
		Added:          d.Counts.Added,
		Removed:        d.Counts.Removed,
		Kernels:        changes,
		Renamed:        sliceutil.NonNil(d.Renames),
		Filters:        d.Filters,
		Problems:       sliceutil.NonNil(d.Problems),
	}
}
