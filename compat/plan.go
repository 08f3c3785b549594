package compat

import (
	"slices"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// PlanOptions configures [PlanBuild].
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
	// CompilerFlags are the other flags that the runtime needs in order to load the code.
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
	// Processor is "" if it was not identified, or if a machine has no GPU visible.
	Processor target.Processor `json:"processor"`
	Verdict   Verdict          `json:"verdict"`
	Cause     string           `json:"cause"`
	Machines  []string         `json:"machines"`
}

// PlanBuild returns the smallest list of targets with which a library passes [Check] on
// every GPU of the machines that any list can serve.
func PlanBuild(machines []device.Machine, opts PlanOptions) *Plan {
	inv := opts.Software
	if inv == nil {
		inv = &inventory.Inventory{}
	}
	installs := prepareInstalls(inv, opts.Options, &Wanted{})
	p := newPlanner(installs, machines)
	plan := &Plan{OffloadArchs: sliceutil.NonNil(p.smallest(opts.Generic)), CompilerFlags: []string{}}

	var notes []note
	for _, install := range installs {
		plan.Runtimes = sliceutil.AppendUnique(plan.Runtimes, install.describeRuntime())
		notes = sliceutil.AppendUnique(notes, runtimeNotes(&install.runtime)...)
	}
	plan.Targets = p.describeTargets(plan.OffloadArchs)
	uncovered := p.findUncovered()
	plan.Verdict, plan.Uncovered = uncovered.verdict(), uncovered.gpus
	notes = sliceutil.AppendUnique(notes, uncovered.notes...)
	notes = sliceutil.AppendUnique(notes, targetNotes(plan.OffloadArchs)...)
	if opts.Generic {
		for _, install := range installs {
			notes = sliceutil.AppendUnique(notes, genericNote(&install.runtime))
		}
	}
	plan.Warnings = noteTexts(notes)

	// Compilers differ in their default version, and generic targets need a recent one.
	hasGeneric := slices.ContainsFunc(plan.OffloadArchs, func(id target.ID) bool { return id.Processor.IsGeneric() })
	if len(plan.OffloadArchs) > 0 && (hasGeneric || p.version < rocm.GenericCodeObject) {
		plan.CompilerFlags = append(plan.CompilerFlags, rocm.FlagCodeObjectVersion(p.version))
	}
	if opts.Software != nil {
		plan.Software = p.surplus(installs)
	}
	return plan
}

func targetNotes(targets []target.ID) []note {
	var notes []note
	for _, id := range targets {
		switch {
		case id.SRAMECC != target.Any:
			notes = append(notes, note{kind: noteSRAMECCVariants, gpu: id.Processor})
		case id.Processor.Retired():
			notes = append(notes, note{kind: noteRetiredProcessor, gpu: id.Processor})
		}
	}
	return notes
}

// genericNote returns the zero note for a runtime that loads generic targets.
func genericNote(rt *loader.Runtime) note {
	oldest := rt.Oldest()
	if rocm.LoadsGeneric.At(oldest, rt.Debian) == rocm.Yes {
		return note{}
	}
	return note{kind: noteNoGenericTargets, release: oldest, needs: rocm.LoadsGeneric.History.FirstAfter(oldest)}
}
