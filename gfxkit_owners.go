package gfxkit

import (
	"slices"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Finding the package that owns a file can mean reading all of a package manager's records.
// This file decides when a check needs that.

// wantsOwners reports whether a report would be more exact if it knew the packages:
// a library is missing, or a fix changes the software.
func wantsOwners(report *compat.Report) bool {
	changesSoftware := func(step compat.Step) bool { return len(step.Paths)+len(step.Packages) > 0 }
	hasSuchStep := func(fix compat.Fix) bool { return slices.ContainsFunc(fix.Steps, changesSoftware) }
	for i := range report.Machines {
		machine := &report.Machines[i]
		hasSuchFix := func(gpu compat.GPU) bool { return slices.ContainsFunc(gpu.Fixes, hasSuchStep) }
		if slices.ContainsFunc(machine.Fixes, hasSuchStep) || slices.ContainsFunc(machine.GPUs, hasSuchFix) {
			return true
		}
	}
	return slices.ContainsFunc(report.Installs, func(in compat.Install) bool { return len(in.Missing) > 0 })
}

// ownersGuess anticipates wantsOwners during a scan, which saves a second one in the usual case of a failure.
type ownersGuess struct {
	targets []target.Processor
	enabled bool
	// with and without count the installs whose owners were and were not looked for.
	with, without int
}

// wanted reports whether an install has a required part with no code for any of the targets.
// A wrong guess costs only time.
func (g *ownersGuess) wanted(in *inventory.Install) bool {
	isTarget := func(id target.ID) bool { return slices.Contains(g.targets, id.Processor) }
	lacksCode := func(part inventory.Part) bool {
		has := part.Targets()
		return part.Role == inventory.Required && len(has) > 0 && !slices.ContainsFunc(has, isTarget)
	}
	if g.enabled && slices.ContainsFunc(in.Parts, lacksCode) {
		g.with++
		return true
	}
	g.without++
	return false
}

// coveredAll reports whether the scan was as good as one with Owners set.
func (g *ownersGuess) coveredAll() bool { return g.with > 0 && g.without == 0 }
