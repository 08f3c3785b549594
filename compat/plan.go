package compat

import (
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// PlanOptions steers [PlanBuild].
type PlanOptions struct {
	Options
	// Generic takes a generic target wherever the runtime is sure to load it on the GPU.
	Generic bool
	// Software, if set, is a build to compare with the plan. Its runtime is the default.
	Software *inventory.Inventory
}

// Plan is what to compile for some machines. Its lists are never nil.
type Plan struct {
	// Verdict is [OK], or else the worst of Uncovered.
	Verdict Verdict `json:"verdict"`
	// Runtimes has the runtime that was planned for, or that of each of the software's installs.
	Runtimes []inventory.Runtime `json:"runtimes"`
	// OffloadArchs is the list for the compiler. Without any one of them, some GPU would not run the build.
	OffloadArchs []target.ID `json:"offload_archs"`
	// CompilerFlags are needed besides, for the runtime to load the code.
	CompilerFlags []string `json:"compiler_flags"`
	// Targets has one element for each of OffloadArchs.
	Targets   []PlannedTarget `json:"targets"`
	Uncovered []UncoveredGPU  `json:"uncovered"`
	Warnings  []string        `json:"warnings"`
	// Software is set if there was a build to compare.
	Software *Surplus `json:"software,omitempty"`
}

// PlannedTarget is one entry of a plan, and what it is there for.
type PlannedTarget struct {
	Target target.ID `json:"target"`
	// Serves lists the processors of the GPUs that load it, and Machines counts the machines that hold them.
	Serves   []target.Processor `json:"serves"`
	Machines int                `json:"machines"`
	// Costs are sentences on what a generic target gives up.
	Costs []string `json:"costs"`
}

// UncoveredGPU is a GPU that no build would run on, and the machines that have it.
type UncoveredGPU struct {
	// Processor is "" if it could not be told, or if a machine has no GPU visible.
	Processor target.Processor `json:"processor"`
	Verdict   Verdict          `json:"verdict"`
	Cause     string           `json:"cause"`
	Machines  []string         `json:"machines"`
}

// planner tries lists of targets by judging a make-believe library that holds them.
type planner struct {
	sites []site
	// version is the newest code object version that every runtime is sure to load.
	version int
	// fullest is the most that a build can do: each processor, and each state of sramecc apart.
	fullest []target.ID
}

// site is one runtime on one group of machines.
type site struct {
	scenario
	group int
	// covered marks the GPUs that some list can serve.
	covered []bool
}

// PlanBuild returns the smallest list of targets with which a library passes [Check] on
// every GPU of the machines that any list can serve.
func PlanBuild(machines []device.Machine, opts PlanOptions) *Plan {
	inv := opts.Software
	if inv == nil {
		inv = &inventory.Inventory{}
	}
	f, subjects := fold(machines), newSubjects(inv, opts.Options, &Wanted{})
	plan := &Plan{Verdict: OK, CompilerFlags: []string{}, Uncovered: []UncoveredGPU{}, Warnings: []string{}}
	p := &planner{version: len(loadsCodeObject)}
	for _, sub := range subjects {
		plan.Runtimes = addNew(plan.Runtimes, sub.runtime.Runtime)
		plan.Warnings = addNew(plan.Warnings, sub.runtime.warnings()...)
		version, _ := fixSearch{scenario: scenario{subject: *sub}}.formatFlags()
		p.version = min(p.version, version)
		for group, sample := range f.samples {
			p.sites = append(p.sites, site{scenario: sub.on(sample), group: group})
		}
	}
	plan.OffloadArchs = list(p.smallest(opts.Generic))

	names := make([][]string, len(f.samples))
	for i, group := range f.groups {
		names[group] = append(names[group], machines[i].Name)
	}
	p.describe(plan, names)
	for _, sub := range subjects {
		if oldest := slices.Min(sub.runtime.candidates); opts.Generic && loadsGeneric.at(oldest, sub.runtime.Debian) != yes {
			plan.Warnings = addNew(plan.Warnings, fmt.Sprintf("ROCm %s loads no generic target; they need ROCm %s.", oldest, loadsGeneric.history.since(oldest)))
		}
	}
	if opts.Software != nil {
		plan.Software = p.surplus(subjects)
	}
	return plan
}

func (p *planner) smallest(generic bool) []target.ID {
	var processors []target.Processor
	for _, s := range p.sites {
		for _, gpu := range p.build(s, nil).judge().gpus {
			if gpu.verdict != "" && gpu.seen.Target.Processor.Known() {
				processors = addNew(processors, gpu.seen.Target.Processor)
			}
		}
	}
	var ids []target.ID
	for _, processor := range processors {
		if processor.Has(target.SRAMECC) {
			ids = append(ids, target.ID{Processor: processor, SRAMECC: target.Off}, target.ID{Processor: processor, SRAMECC: target.On})
		} else {
			ids = append(ids, target.ID{Processor: processor})
		}
	}
	p.fullest = slices.Clone(ids)
	for i, s := range p.sites {
		for _, gpu := range p.build(s, ids).judge().gpus {
			p.sites[i].covered = append(p.sites[i].covered, gpu.verdict == OK)
		}
	}
	for _, processor := range processors {
		if merged := append(without(ids, processor), target.ID{Processor: processor}); processor.Has(target.SRAMECC) && p.covers(merged) {
			ids = merged
		}
	}
	if generic {
		for _, processor := range processors {
			if id := (target.ID{Processor: processor.Generic()}); id.Processor != "" && !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	// A generic target that serves nobody goes last, after the processors that it stands for. Among
	// those, the newest goes first, as runtimes that fall back on a relative's code take the oldest.
	slices.SortFunc(processors, func(a, b target.Processor) int { return b.Compare(a) })
	for _, processor := range slices.Clone(processors) {
		processors = addNew(processors, processor.Generic())
	}
	for before := -1; before != len(ids); {
		before = len(ids)
		for _, processor := range processors {
			if fewer := without(ids, processor); len(fewer) < len(ids) && p.covers(fewer) {
				ids = fewer
			}
		}
	}
	slices.SortFunc(ids, target.ID.Compare)
	return ids
}

func without(ids []target.ID, processor target.Processor) []target.ID {
	return slices.DeleteFunc(slices.Clone(ids), func(id target.ID) bool { return id.Processor == processor })
}

func (p *planner) covers(ids []target.ID) bool {
	for _, s := range p.sites {
		for i, gpu := range p.build(s, ids).judge().gpus {
			if s.covered[i] && gpu.verdict != OK {
				return false
			}
		}
	}
	return true
}

// build returns the site with a library for the targets in place of its software.
func (p *planner) build(s site, ids []target.ID) scenario {
	s.become(ids, p.version)
	return s.scenario
}

// describe says what each entry serves, and what none does. names has each group's machines.
func (p *planner) describe(plan *Plan, names [][]string) {
	plan.Targets = make([]PlannedTarget, len(plan.OffloadArchs))
	served := make([][]int, len(plan.Targets)) // groups, counted from 1
	for _, s := range p.sites {
		built := p.build(s, plan.OffloadArchs)
		built.eachChoice(func(gpu int, ids []target.ID) {
			for _, id := range ids {
				if at := slices.Index(plan.OffloadArchs, id); s.covered[gpu] {
					plan.Targets[at].Serves = addNew(plan.Targets[at].Serves, s.gpus[gpu].Target.Processor)
					served[at] = addNew(served[at], s.group+1)
				}
			}
		})
		plan.noteSite(built, p.build(s, p.fullest).judge(), names[s.group])
	}
	generic := false
	for i, id := range plan.OffloadArchs {
		planned := &plan.Targets[i]
		planned.Target, planned.Serves = id, list(planned.Serves)
		slices.SortFunc(planned.Serves, target.Processor.Compare)
		for _, group := range served[i] {
			planned.Machines += len(names[group-1])
		}
		planned.Costs = genericCosts(id.Processor, planned.Serves)
		generic = generic || id.Processor.IsGeneric()
		plan.Warnings = addNew(plan.Warnings, entryWarning(id))
	}
	// Compilers differ in their default, and generic targets exist from this version on.
	const genericVersion = 6
	if len(plan.OffloadArchs) > 0 && (generic || p.version < genericVersion) {
		plan.CompilerFlags = append(plan.CompilerFlags, fmt.Sprintf("-mcode-object-version=%d", p.version))
	}
}

// noteSite records what the planned build leaves uncovered on some machines, and what their variables did to it.
// A plan drops code that is of no use, so the causes are those that the fullest build meets.
func (plan *Plan) noteSite(built scenario, result outcome, machines []string) {
	uncovered := func(processor target.Processor, verdict Verdict, cause string) {
		plan.Verdict = worse(plan.Verdict, verdict)
		at := slices.IndexFunc(plan.Uncovered, func(u UncoveredGPU) bool { return u.Processor == processor && u.Cause == cause })
		if at < 0 {
			at, plan.Uncovered = len(plan.Uncovered), append(plan.Uncovered, UncoveredGPU{Processor: processor, Verdict: verdict, Cause: cause})
		}
		if u := &plan.Uncovered[at]; !slices.Contains(u.Machines, machines[0]) {
			u.Machines = append(u.Machines, machines...)
		}
	}
	for i, gpu := range result.gpus {
		hardware, label := built.gpus[i].Target.Processor, gpu.seen.Target.Processor
		switch {
		case gpu.verdict == "" && gpu.seen.HiddenBy != "":
			plan.Warnings = addNew(plan.Warnings, fmt.Sprintf("A %s that %s hides was not planned for.", hardware, gpu.seen.HiddenBy))
		case gpu.verdict == "":
		case gpu.verdict != OK:
			uncovered(hardware, gpu.verdict, gpu.cause)
		case label != hardware:
			plan.Warnings = addNew(plan.Warnings, fmt.Sprintf("%s passes %s off as %s, and the plan follows it; leave the variable out to plan for the hardware.",
				built.quote(gpu.seen.OverriddenBy), hardware, label))
		}
	}
	if !slices.ContainsFunc(result.gpus, func(gpu judgedGPU) bool { return gpu.verdict != "" }) {
		verdict, cause, _ := built.explainNoGPU(result)
		uncovered("", verdict, cause)
	}
}
