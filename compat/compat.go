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

// Interest returns the processors whose code a runtime could choose for these machines:
// what a scan should read, so that [Check] has no need of a second one unless it looks for fixes.
func Interest(machines []device.Machine) []target.Processor {
	var processors []target.Processor
	for _, machine := range fold(machines).samples {
		for _, seen := range machine.View().GPUs {
			processors = addNew(processors, seen.Target.Processor, seen.Target.Processor.Generic(), target.SPIRV)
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

func judgeMachine(subjects []*subject, machine device.Machine) Machine {
	judged := Machine{Fixes: []Fix{}, Hidden: []HiddenGPU{}, Notes: list(machine.Notes)}
	judged.Described = machine.Device(0).Backend == device.Named
	for _, sub := range subjects {
		s := sub.on(machine)
		result := s.judge()
		visible := 0
		for i, gpu := range result.gpus {
			if gpu.verdict == "" {
				judged.Hidden = addNew(judged.Hidden, HiddenGPU{i, s.gpus[i].Name, s.gpus[i].Target, gpu.seen.HiddenBy})
				continue
			}
			visible++
			judged.GPUs = append(judged.GPUs, s.describeGPU(result, i))
			judged.Verdict = worse(judged.Verdict, gpu.verdict)
		}
		if visible == 0 {
			var verdict Verdict
			verdict, judged.Cause, judged.Fixes = s.explainNoGPU(result)
			judged.Verdict = worse(judged.Verdict, verdict)
		}
	}
	return judged
}

func (s scenario) describeGPU(result outcome, i int) GPU {
	judged := result.gpus[i]
	gpu := GPU{
		Install: s.install.Root, Index: i, Name: cmp.Or(s.gpus[i].Name, string(s.gpus[i].Target.Processor), "an AMD GPU"),
		Target: s.gpus[i].Target, SeenAs: judged.seen.Target,
		Verdict: judged.verdict, Cause: judged.cause, Error: judged.symptom,
		Parts: make([]Part, len(judged.parts)), Fixes: s.fixes(result, i), Warnings: s.warnings(result, i),
	}
	if s.gpus[i].Target.SRAMECC == target.Any && s.env[device.EnvSRAMECC] == "" {
		gpu.SeenAs.SRAMECC = target.Any // the state in the run was a guess
	}
	for p, found := range judged.parts {
		part := &s.parts[p]
		gpu.Parts[p] = Part{Path: part.Path, Role: part.Role, Verdict: found.verdict, Cause: found.cause, Targets: part.targets}
	}
	return gpu
}

// list turns nil into an empty list, which JSON prints as one.
func list[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

// addNew appends the items that are not zero and not yet there.
func addNew[T comparable](to []T, items ...T) []T {
	var zero T
	for _, item := range items {
		if item != zero && !slices.Contains(to, item) {
			to = append(to, item)
		}
	}
	return to
}
