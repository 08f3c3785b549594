package report

import (
	"context"
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/scan"
	"github.com/gfxkit/gfxkit/target"
)

// KernelsRequest asks for the kernels of built files.
type KernelsRequest struct {
	Paths  []string
	Filter kernels.Filter
	// Order sorts the kernels, and Top keeps only so many, or all for 0.
	// A nil Order keeps them all, in the order of their files.
	Order *kernels.Order
	Top   int
	// Block, if it has a size, adds the occupancy of that launch.
	Block kernels.Block
}

// Kernels is the answer of the kernels command. Its JSON is [Kernels.Header] and a [kernels.Record] for each row.
type Kernels struct {
	Table *kernels.Table
	// Rows are those to show, with their names demangled.
	Rows  []kernels.Row
	Block kernels.Block
}

// Kernels lists the kernels at the paths.
func (r *Runner) Kernels(ctx context.Context, req KernelsRequest) (*Kernels, error) {
	table, err := r.scanTable(ctx, r.resolveNames(req.Paths), req.Filter, true)
	if err != nil {
		return nil, err
	}
	done := r.monitor().StartTask("demangling")
	defer done()
	k := &Kernels{Table: table, Rows: table.Rows, Block: req.Block}
	if req.Order == nil {
		kernels.Demangle(k.Rows)
	} else {
		k.Rows = table.Top(req.Top, *req.Order)
	}
	return k, nil
}

// scanTable reads the files that inspect would list, and of their kernels those that the filter may select.
// Without withKernels it finds the same files and targets, and no rows.
func (r *Runner) scanTable(
	ctx context.Context, paths []string, filter kernels.Filter, withKernels bool,
) (*kernels.Table, error) {
	opts, done := r.startScan()
	defer done() // filtering by name is slow too
	opts.NoDeps = true
	opts.AllFiles = true
	opts.Indexes = true
	opts.Kernels = withKernels
	opts.AllTargets = len(filter.GPUs) == 0
	for _, gpu := range filter.GPUs {
		opts.Targets = append(opts.Targets, gpu.Processor)
		if generic := gpu.Processor.Generic(); generic != "" {
			opts.Targets = append(opts.Targets, generic)
		}
	}
	inv, err := scan.Scan(ctx, paths, opts)
	if err != nil {
		return nil, err
	}
	table := kernels.New(inv, filter)
	table.Problems = append(table.Problems, sourceProblems(paths, table)...)
	r.monitor().KernelsRead(table.Total)
	return table, nil
}

// Outcome is NoAnswer if anything could not be read.
func (k *Kernels) Outcome() Outcome { return outcomeOfReading(k.Table.Problems) }

// LeftOut counts the kernels that passed the filter and are not among the rows.
func (k *Kernels) LeftOut() int { return len(k.Table.Rows) - len(k.Rows) }

// Header returns the fields of the JSON that come before the list of kernels.
func (k *Kernels) Header() kernels.Header {
	return kernels.Header{
		Schema:   Schema,
		Targets:  k.Table.Targets(),
		Files:    k.Table.Files,
		Filter:   k.Table.Filter,
		LeftOut:  k.LeftOut(),
		Problems: k.Table.Problems,
	}
}

// RefusedLaunches counts the table's kernels that cannot be launched with the block.
func (k *Kernels) RefusedLaunches() int {
	count := 0
	for i := range k.Table.Rows {
		if k.Table.Rows[i].Launch(k.Block).Refused() {
			count++
		}
	}
	return count
}

// WhyNoKernels says in a sentence why a table has no rows.
func WhyNoKernels(t *kernels.Table) string {
	const maxTargets = 8
	var built []target.ID
	for _, code := range t.Targets() {
		built = append(built, code.Target)
	}
	compilesAtRunTime := func(b inventory.Build) bool { return b.Kind == inventory.RunTimeBuild }
	switch {
	case len(t.Problems) > 0 && t.Total == 0:
		return "No kernels could be read."
	case len(built) == 0 && slices.ContainsFunc(t.Builds, compilesAtRunTime):
		return "No kernels to list: this software compiles them when it runs."
	case len(built) == 0:
		return "No AMD GPU code."
	case t.Total == 0 && t.Bitcode > 0:
		return "No kernels to list: the code is LLVM bitcode, whose registers are allocated at link time."
	case t.Filter.IsZero():
		return fmt.Sprintf("No kernels in the code for %s.", english.List(built, maxTargets))
	case !slices.ContainsFunc(built, t.Filter.MatchesTarget):
		return fmt.Sprintf("No code for %s; there is code for %s.",
			english.List(t.Filter.GPUs, 0), english.List(built, maxTargets))
	}
	return fmt.Sprintf("No kernel matches %s (%s read).", t.Filter.Flags(), english.Number(t.Total))
}
