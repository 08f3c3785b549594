// Package compat judges whether software runs on a GPU, as AMD's runtime would decide
// it, and finds fixes. It does no I/O: package scan reads the software, and package
// device the machine.
package compat

import (
	"cmp"
	"slices"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Options replaces what the inventory and the machines say. The zero value replaces nothing.
type Options struct {
	// Runtime is the runtime to judge for, in place of each install's own.
	Runtime inventory.Runtime
	// OS is the system whose rules apply.
	OS target.OS
	// SameHost says that the machine is the one that was scanned, so that what its system
	// folders lack is really missing.
	SameHost bool
	// Unset names variables that ship with the software and are to be left out.
	Unset []string
}

// Check judges each install of the inventory on each machine. The GPUs of one machine are
// judged together, because one that has no code can break the others.
func Check(inv *inventory.Inventory, machines []device.Machine, opts Options) *Report {
	report := &Report{Installs: []Install{}, Machines: []Machine{}, GPUs: []GPU{}, Problems: list(inv.Problems)}
	subjects := newSubjects(inv, opts, &report.Wanted)
	for _, sub := range subjects {
		report.Installs = append(report.Installs, sub.describe(machines))
	}
	report.addFleet(subjects, machines)
	report.Verdict = cmp.Or(report.Verdict, Unknown)
	return report
}

// TargetsToScan returns the processors whose code a runtime could choose for these machines:
// what a scan should read, so that [Check] has no need of a second one unless it looks for fixes.
func TargetsToScan(machines []device.Machine) []target.Processor {
	var processors []target.Processor
	for _, machine := range fold(machines).samples {
		for _, seen := range machine.View().GPUs {
			processors = addNew(processors, seen.Target.Processor, seen.Target.Processor.Generic(), target.SPIRV)
		}
		for _, gpu := range machine.GPUs() { // a fix may remove an override
			processors = addNew(processors, gpu.Target.Processor)
		}
	}
	return processors
}

func (r *Report) add(name string, machine Machine) {
	first := len(r.GPUs)
	for _, gpu := range machine.GPUs {
		gpu.Machine = name
		r.GPUs = append(r.GPUs, gpu)
	}
	machine.Name, machine.GPUs = name, slices.Clip(r.GPUs[first:])
	r.Machines = append(r.Machines, machine)
	r.Verdict = worse(r.Verdict, machine.Verdict)
}
