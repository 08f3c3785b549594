// Package gfxkit tells whether software will run on an AMD GPU, why not, and what to do.
// It reads files, and needs no ROCm install.
//
// [Check] is all that most programs need. Package device gives it the machines; packages
// scan and compat are its two halves, reading and judging. [Prepare] is for a program that
// starts the software: it gives the usable GPUs, and the environment to launch with.
package gfxkit

import (
	"cmp"
	"context"
	"slices"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/install"
	"github.com/gfxkit/gfxkit/internal/source"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/scan"
	"github.com/gfxkit/gfxkit/target"
)

// Options configures the two halves of a check. The zero value follows dependencies, with no
// LD_LIBRARY_PATH, and judges each install for the runtime that it would load.
type Options struct {
	// Scan needs no Targets: Check adds those that the machines need. It turns Owners on when a fix needs them.
	Scan   scan.Options
	Compat compat.Options
	// Scanned, if set, is given the inventory that the report was made from.
	Scanned func(*inventory.Inventory)
}

// Check reads the software at the paths and judges it on each machine. With no machine,
// the report says which processors the software covers.
//
// What cannot be read is in the report's Problems. The error is that of ctx, or of bad options.
func Check(ctx context.Context, paths []string, machines []device.Machine, opts Options) (*compat.Report, error) {
	return scanAndJudge(ctx, paths, machines, opts, compat.Check)
}

// scanAndJudge scans until judge has all that it wants.
func scanAndJudge(
	ctx context.Context, paths []string, machines []device.Machine, opts Options,
	judge func(*inventory.Inventory, []device.Machine, compat.Options) *compat.Report,
) (*compat.Report, error) {
	read := opts.Scan
	read.Targets = slices.Concat(read.Targets, compat.TargetsToScan(machines))
	read.Cache = cmp.Or(read.Cache, &scan.Cache{})
	read.SameHost = read.SameHost || opts.Compat.SameHost
	const largeFleet = 100 // to judge so many machines twice costs more than to find the owners at once
	read.Owners = read.Owners || len(machines) >= largeFleet
	ctx = source.WithSharedDisk(ctx) // a later scan reads only what the earlier ones did not
	for {
		guess := ownersGuess{targets: read.Targets, enabled: opts.Compat.SettingsWithin == "" && len(machines) > 0}
		inv, err := scan.Scan(install.WithOwnersIf(ctx, guess.wanted), paths, read)
		if err != nil {
			return nil, err
		}
		read.Owners = read.Owners || guess.coveredAll()
		report := judge(inv, machines, opts.Compat)
		// Only a search for fixes, or an override inside an image, wants more than the first scan read.
		more := notIn(read.Targets, slices.Concat(report.Wanted.Targets, report.Wanted.Kernels))
		kernels := len(report.Wanted.Kernels) > 0
		owners := opts.Compat.SettingsWithin == "" && wantsOwners(report)
		lacksKernels, lacksOwners := kernels && !read.Kernels, owners && !read.Owners
		if len(more) == 0 && !lacksKernels && !lacksOwners {
			if opts.Scanned != nil {
				opts.Scanned(inv)
			}
			return report, nil
		}
		read.Targets, read.Kernels = append(read.Targets, more...), read.Kernels || kernels
		read.Owners = read.Owners || owners
	}
}

func notIn(have, wanted []target.Processor) []target.Processor {
	return slices.DeleteFunc(wanted, func(p target.Processor) bool { return slices.Contains(have, p) })
}
