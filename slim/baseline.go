package slim

import (
	"context"
	"slices"

	"github.com/gfxkit/gfxkit"
	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/advice"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/scan"
	"github.com/gfxkit/gfxkit/target"
)

// baseline is the judgement of the software before it is slimmed.
type baseline struct {
	inventory *inventory.Inventory
	// gpus are the processors of the kept GPUs, in order.
	gpus []target.Processor
	// kept has each distinct machine as it is, and again with its recommended settings.
	kept []device.Machine
	// judged is kept, and then the host if it has a kept GPU. report is on those.
	judged []device.Machine
	report *compat.Report
	// failing are the kept GPUs on which the software fails, whatever is set.
	failing []compat.GPU
}

func (j *job) judgeBefore(ctx context.Context, machines []device.Machine) (*baseline, error) {
	b := &baseline{}
	for _, machine := range machines {
		b.gpus = sliceutil.AppendUnique(b.gpus, processorsOf(machine)...)
	}
	slices.SortFunc(b.gpus, target.Processor.Compare)
	var host []device.Machine
	isKept := func(p target.Processor) bool { return slices.Contains(b.gpus, p) }
	if j.Host != nil && slices.ContainsFunc(processorsOf(*j.Host), isKept) {
		host = append(host, *j.Host)
	}

	opts := j.checkOptions()
	opts.Scan.Targets = compat.TargetsToScan(host)
	opts.Scan.Cache = &scan.Cache{}
	opts.Scan.Owners = j.Output == "" // to say how to reinstall
	opts.Scanned = func(inv *inventory.Inventory) { b.inventory = inv }
	asked := slices.Concat(machines, gpusAlone(machines))
	report, err := j.checkForSettings(ctx, asked, opts)
	if err != nil {
		return nil, err
	}

	groups := 0
	for i := range report.Machines {
		judged := &report.Machines[i]
		if judged.Group < groups {
			continue // it is like an earlier one
		}
		groups++
		fixes := recommendedFixes(judged)
		if isGiven := i < len(machines); isGiven {
			b.kept = append(b.kept, asked[i])
			if !slices.ContainsFunc(fixes, isOnlySettings) {
				b.failing = append(b.failing, sliceutil.Filter(judged.GPUs, fails)...)
			}
		}
		for _, fix := range fixes {
			b.kept = append(b.kept, advice.AfterFix(asked[i], fix))
		}
	}
	b.judged = slices.Concat(b.kept, host)
	// The search for fixes has had all read that these settings need.
	b.report = compat.Check(b.inventory, b.judged, j.verdictsOnly().Compat)
	return b, nil
}

// checkForSettings is a check whose fixes are complete where they could change what a GPU loads.
// Other fixes, as for a missing library, take reading the records of package managers, which a copy can do without.
func (j *job) checkForSettings(
	ctx context.Context, machines []device.Machine, opts gfxkit.Options,
) (*compat.Report, error) {
	if !opts.Scan.Owners {
		quick := opts
		quick.Compat = j.verdictsOnly().Compat
		report, err := j.check(ctx, machines, quick)
		if err != nil || !slices.ContainsFunc(report.Machines, mayNeedSettings) {
			return report, err
		}
	}
	return j.check(ctx, machines, opts)
}

func mayNeedSettings(machine compat.Machine) bool {
	isInDoubt := func(part compat.Part) bool { return part.Verdict != compat.OK }
	return len(machine.GPUs) == 0 || slices.ContainsFunc(machine.GPUs, func(gpu compat.GPU) bool {
		return gpu.Verdict == compat.Fails || gpu.Verdict == compat.Limited || slices.ContainsFunc(gpu.Parts, isInDoubt)
	})
}

// wasSlimmedForOthers reports whether an earlier run has made the software fail on every kept GPU.
func (b *baseline) wasSlimmedForOthers() bool {
	isSpared := func(p target.Processor) bool {
		lostItsCode := func(gpu compat.GPU) bool { return gpu.Slimmed && gpu.Target.Processor == p }
		return !slices.ContainsFunc(b.failing, lostItsCode)
	}
	return !slices.ContainsFunc(b.gpus, isSpared)
}

// gpusAlone returns a machine for each discrete GPU that is hidden, or is beside another kind.
// The machine's own recommendation may leave such a GPU out, and a program can still be given it alone.
func gpusAlone(machines []device.Machine) []device.Machine {
	var alone []device.Machine
	for _, machine := range machines {
		gpus := machine.GPUs()
		for i, seen := range machine.View().GPUs {
			gpu := gpus[i]
			differs := func(other device.Device) bool { return other.Target != gpu.Target }
			isListed := func(m device.Machine) bool { return m.OS == machine.OS && m.Devices[0].Target == gpu.Target }
			switch {
			case gpu.Access == device.NotPassed, gpu.Integrated, gpu.Target.Processor.Integrated():
			case slices.ContainsFunc(alone, isListed):
			case seen.State == device.Hidden, slices.ContainsFunc(gpus, differs):
				alone = append(alone, device.Machine{Name: machine.Name, OS: machine.OS, Devices: []device.Device{gpu}})
			}
		}
	}
	return alone
}

func fails(gpu compat.GPU) bool { return gpu.Verdict == compat.Fails }

func isOnlySettings(fix compat.Fix) bool { return len(fix.Env)+len(fix.Unset) > 0 }

// processorsOf returns the processors of the GPUs that a program could reach.
func processorsOf(machine device.Machine) []target.Processor {
	var processors []target.Processor
	for _, gpu := range machine.GPUs() {
		if gpu.Access != device.NotPassed {
			processors = append(processors, gpu.Target.Processor)
		}
	}
	return processors
}

// recommendedFixes returns the fixes under whose settings a machine would run this build of the software.
func recommendedFixes(machine *compat.Machine) []compat.Fix {
	var fixes []compat.Fix
	if best := machine.Recommendation; best != nil {
		fixes = append(fixes, best.Fix)
		if isOnlySettings(best.Fix) {
			return fixes
		}
	}
	// Who slims this build is not about to replace it, and will use an override if that is all that works.
	overrides := func(fix compat.Fix) bool {
		return slices.ContainsFunc(fix.Steps, func(step compat.Step) bool { return step.Kind == compat.FixOverride })
	}
	for _, gpu := range machine.GPUs {
		if i := slices.IndexFunc(gpu.Fixes, overrides); i >= 0 && !gpu.Verdict.Runs() {
			fixes = append(fixes, gpu.Fixes[i])
		}
	}
	return fixes
}
