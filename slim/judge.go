package slim

import (
	"context"
	"slices"

	"github.com/gfxkit/gfxkit"
	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/slimming/keep"
	"github.com/gfxkit/gfxkit/internal/source"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/scan"
)

// planSafely returns a plan that has been judged. If it has refusals, no better one was found.
func (j *job) planSafely(ctx context.Context, machines []device.Machine) (*plan, error) {
	before, err := j.judgeBefore(ctx, machines)
	if err != nil {
		return nil, err
	}
	p, err := j.tryPlan(ctx, before, before.kept)
	if err != nil || !p.failsOnHost {
		return p, err
	}
	return j.tryPlan(ctx, before, before.judged)
}

// tryPlan plans to keep what some machines load, and judges the result.
func (j *job) tryPlan(ctx context.Context, before *baseline, machines []device.Machine) (*plan, error) {
	p, err := j.plan(ctx, before, keep.New(before.inventory.Installs, machines, j.Runtime))
	if err != nil {
		return nil, err
	}
	if p.removesAllCode() {
		p.staged, p.refusals = &staged{}, j.refuseAll(before)
		return p, nil
	}
	if len(p.changes) > 0 && before.wasSlimmedForOthers() {
		p.staged, p.refusals = &staged{}, j.refuseSlimmed(before)
		return p, nil
	}
	p.staged, err = j.input.stage(ctx, p.changes)
	if err != nil || len(p.changes) == 0 {
		return p, err
	}
	after, err := j.check(source.WithChanges(ctx, p.staged.pending), before.judged, j.verdictsOnly())
	if err != nil {
		return nil, err
	}
	for i := range before.judged {
		old := verdictsOn(&before.report.Machines[i], before.gpus)
		losses := j.losses(old, verdictsOn(&after.Machines[i], before.gpus))
		p.refusals = sliceutil.AppendUnique(p.refusals, losses...)
		p.failsOnHost = len(losses) > 0 && i >= len(before.kept)
	}
	return p, nil
}

func (j *job) checkOptions() gfxkit.Options {
	return gfxkit.Options{
		Scan:   scan.Options{Environ: j.Environ},
		Compat: compat.Options{Runtime: j.Runtime, Unset: j.Unset},
	}
}

// verdictsOnly spares a check most of the search for fixes.
func (j *job) verdictsOnly() gfxkit.Options {
	opts := j.checkOptions()
	opts.Compat.SettingsWithin = compat.NoRisk
	return opts
}

func (j *job) check(ctx context.Context, machines []device.Machine, opts gfxkit.Options) (*compat.Report, error) {
	j.startStage(Checking, 0)
	if j.Progress != nil {
		opts.Scan.Progress = func(p scan.Progress) {
			j.Progress(Progress{Stage: Checking, Done: p.Done, Total: p.Total})
		}
	}
	return gfxkit.Check(ctx, []string{j.input.scanPath()}, machines, opts)
}

// refuseAll returns the refusals of a plan that leaves no code for any GPU.
func (j *job) refuseAll(before *baseline) []Refusal {
	var refusals []Refusal
	for i, machine := range before.kept {
		for _, processor := range processorsOf(machine) {
			isListed := func(r Refusal) bool { return r.GPU == processor }
			if !slices.ContainsFunc(refusals, isListed) {
				refusals = append(refusals, Refusal{
					Machine: machine.Name,
					GPU:     processor,
					Path:    j.path,
					Before:  before.report.Machines[i].Verdict,
					After:   compat.Fails,
					Cause:   noCodeText(processor, before.inventory),
				})
			}
		}
	}
	return refusals
}

// refuseSlimmed returns the refusals of a plan that would take away the last GPUs on which the software runs.
func (j *job) refuseSlimmed(before *baseline) []Refusal {
	var refusals []Refusal
	for _, gpu := range before.failing {
		if gpu.Slimmed {
			refusals = sliceutil.AppendUnique(refusals, Refusal{
				Machine: gpu.Machine,
				GPU:     gpu.Target.Processor,
				Path:    j.path,
				Before:  gpu.Verdict,
				After:   gpu.Verdict,
				Cause:   gpu.Cause + "; reinstall it first",
			})
		}
	}
	return refusals
}
