package compat

import (
	"cmp"
	"slices"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Options replaces what the inventory and the machines say. The zero value replaces nothing.
type Options struct {
	// Runtime is the runtime to judge for, in place of each install's own.
	Runtime inventory.Runtime
	// OS is the operating system whose rules apply.
	OS target.OS
	// SameHost says that the machine is the one that was scanned,
	// so a library that its system directories lack is really missing.
	SameHost bool
	// Unset names environment variables that ship with the software and are to be left out.
	Unset []string
	// MachineProblems lists the machine files that could not be read. They are added to the report's
	// Problems. With any, the report's verdict is [Unknown] at best, since those machines were not judged.
	MachineProblems []inventory.Problem
	// SettingsWithin, if set, limits the fixes and recommendations to those that only change environment
	// variables, and whose risk is no higher. The report then names no kernels, which are slow to read.
	// A recommendation with no GPUs removes a known fault, after which the verdict is [Unknown].
	SettingsWithin RiskLevel
}

// Check judges each install of the inventory on each machine. The GPUs of one machine are
// judged together, because one that has no code can make the others fail.
func Check(inv *inventory.Inventory, machines []device.Machine, opts Options) *Report {
	report := &Report{Problems: inv.Problems}
	report.judge(prepareInstalls(inv, opts, &report.Wanted), machines, opts)
	return report
}

// CheckMachines judges machines with no software: whether the runtime would offer each GPU to a
// program, why not, and what to do. The runtime is that of opts, or else the newest release.
// The report has one install, with no root, and its GPUs have no parts.
func CheckMachines(machines []device.Machine, opts Options) *Report {
	report := &Report{}
	installs := prepareInstalls(&inventory.Inventory{}, opts, &report.Wanted)
	installs[0].software = nil
	report.judge(installs, machines, opts)
	return report
}

// judge fills in the report. Of several identical machines, it judges only the first.
func (r *Report) judge(installs []*preparedInstall, machines []device.Machine, opts Options) {
	for _, install := range installs {
		r.Installs = append(r.Installs, install.describe(machines))
	}

	fleet := groupIdentical(machines)
	judged := make([]Machine, len(fleet.representatives))
	for group, machine := range fleet.representatives {
		judged[group] = judgeMachine(installs, machine)
		judged[group].Group = group
	}
	// Each machine keeps a slice of r.GPUs. If that grew, every outgrown array would stay in memory.
	gpus := 0
	for _, group := range fleet.groups {
		gpus += len(judged[group].GPUs)
	}
	r.Machines, r.GPUs = make([]Machine, 0, len(machines)), make([]GPU, 0, gpus)
	for i, group := range fleet.groups {
		r.addMachine(machines[i].Name, judged[group])
	}

	r.Problems = sliceutil.NonNil(slices.Concat(r.Problems, opts.MachineProblems))
	r.Verdict = cmp.Or(r.Verdict, Unknown)
	if len(opts.MachineProblems) > 0 {
		r.Verdict = worse(r.Verdict, Unknown)
	}
}

func (r *Report) addMachine(name string, machine Machine) {
	first := len(r.GPUs)
	for _, gpu := range machine.GPUs {
		gpu.Machine = name
		r.GPUs = append(r.GPUs, gpu)
	}
	machine.Name, machine.GPUs = name, slices.Clip(r.GPUs[first:])
	r.Machines = append(r.Machines, machine)
	r.Verdict = worse(r.Verdict, machine.Verdict)
}

// Verdicts returns the verdict that [Check] gives each machine. It looks for no fixes, so it is quick
// enough to ask about many machines that may never exist. What the scan left unread is [Unknown].
func Verdicts(inv *inventory.Inventory, machines []device.Machine, opts Options) []Verdict {
	installs := prepareInstalls(inv, opts, &Wanted{})
	verdicts := make([]Verdict, len(machines))
	for i, machine := range machines {
		worst := loader.NotJudged
		for _, install := range installs {
			s := install.on(machine)
			result := s.judge()
			for g := range result.GPUs {
				worst = max(worst, result.GPUs[g].Verdict)
			}
			if found, noGPU := s.NoGPU(result); noGPU {
				worst = max(worst, found.Verdict)
			}
		}
		verdicts[i] = verdictOf(worst)
	}
	return verdicts
}

// TargetsToScan returns the processors whose code a runtime could select on these machines.
// If a scan reads those, [Check] needs a second scan only to look for fixes.
func TargetsToScan(machines []device.Machine) []target.Processor {
	var processors []target.Processor
	for _, machine := range groupIdentical(machines).representatives {
		for _, seen := range machine.View().GPUs {
			seenAs := seen.Target.Processor
			processors = sliceutil.AppendUnique(processors, seenAs, seenAs.Generic(), target.SPIRV)
		}
		for _, gpu := range machine.GPUs() { // a fix may remove an override
			processors = sliceutil.AppendUnique(processors, gpu.Target.Processor)
		}
	}
	return processors
}
