package slim

import (
	"context"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit"
	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/sliceutil"
	"github.com/gfxkit/gfxkit/internal/slimming/keep"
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
	if p.staged, err = j.input.stage(ctx, p.changes); err != nil || len(p.changes) == 0 {
		return p, err
	}
	after, err := j.check(p.staged.wrap(ctx), p.staged.scanPath, before.judged, j.verdictsOnly())
	if err != nil {
		return nil, err
	}
	for i := range before.judged {
		old := verdictsOn(&before.report.Machines[i], j.input.scanPath(), before.gpus)
		losses := j.losses(old, verdictsOn(&after.Machines[i], p.staged.scanPath, before.gpus))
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

func (j *job) check(
	ctx context.Context, path string, machines []device.Machine, opts gfxkit.Options,
) (*compat.Report, error) {
	j.startStage(Checking, 0)
	if j.Progress != nil {
		opts.Scan.Progress = func(p scan.Progress) { j.Progress(Progress{Stage: Checking, Done: p.Done, Total: p.Total}) }
	}
	return gfxkit.Check(ctx, []string{path}, machines, opts)
}

func (j *job) judgeBefore(ctx context.Context, machines []device.Machine) (*baseline, error) {
	b := &baseline{}
	opts := j.checkOptions()
	opts.Scan.Cache = &scan.Cache{}
	opts.Scan.Owners = j.Output == "" // to say how to reinstall
	opts.Scanned = func(inv *inventory.Inventory) { b.inventory = inv }
	report, err := j.check(ctx, j.input.scanPath(), machines, opts)
	if err != nil {
		return nil, err
	}

	b.report = &compat.Report{}
	var adjusted []device.Machine
	for i, judged := range report.Machines {
		if judged.Group < len(b.kept) {
			continue // it is like an earlier one
		}
		b.kept = append(b.kept, machines[i])
		b.report.Machines = append(b.report.Machines, judged)
		b.gpus = sliceutil.AppendUnique(b.gpus, processorsOf(machines[i])...)
		fixes := recommendedFixes(&judged)
		for _, fix := range fixes {
			adjusted = append(adjusted, withSettings(machines[i], fix))
		}
		if !slices.ContainsFunc(fixes, isOnlySettings) {
			b.failing = append(b.failing, sliceutil.Filter(judged.GPUs, fails)...)
		}
	}
	slices.SortFunc(b.gpus, target.Processor.Compare)
	b.kept = append(b.kept, adjusted...)
	b.judged = slices.Clip(b.kept)
	isKept := func(p target.Processor) bool { return slices.Contains(b.gpus, p) }
	if j.Host != nil && slices.ContainsFunc(processorsOf(*j.Host), isKept) {
		b.judged = append(b.judged, *j.Host)
	}

	if len(b.judged) > len(b.report.Machines) {
		again := j.verdictsOnly()
		again.Scan.Cache = opts.Scan.Cache
		b.report, err = j.check(ctx, j.input.scanPath(), b.judged, again)
	}
	return b, err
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

func withSettings(machine device.Machine, fix compat.Fix) device.Machine {
	for _, step := range fix.Steps {
		machine.Env = machine.Env.With(nil)
		for _, name := range step.Unset {
			delete(machine.Env, name)
		}
		machine.Env = machine.Env.With(step.Env)
	}
	return machine
}

// subject is what a verdict is about. Its paths are relative to the software, unless they are outside it.
type subject struct {
	gpu int
	// Both are "" for the software as a whole.
	install, part string
}

// verdict is the worst one on a subject.
type verdict struct {
	subject
	machine   string
	processor target.Processor
	verdict   compat.Verdict
	cause     string
}

// verdictsOn returns the verdicts on those of a machine's GPUs that have one of the processors.
func verdictsOn(machine *compat.Machine, root string, processors []target.Processor) []verdict {
	var verdicts []verdict
	index := map[subject]int{}
	for _, gpu := range machine.GPUs {
		add := func(about subject, v compat.Verdict, cause string) {
			about.gpu = gpu.Index
			found := verdict{subject: about, machine: machine.Name, processor: gpu.Target.Processor, verdict: v, cause: cause}
			if i, isKnown := index[about]; !isKnown {
				index[about] = len(verdicts)
				verdicts = append(verdicts, found)
			} else if v.Compare(verdicts[i].verdict) > 0 {
				verdicts[i] = found
			}
		}
		if !slices.Contains(processors, gpu.Target.Processor) {
			continue
		}
		add(subject{}, gpu.Verdict, gpu.Cause)
		add(subject{install: relative(root, gpu.Install)}, gpu.Verdict, gpu.Cause)
		for _, part := range gpu.Parts {
			add(subject{part: relative(root, part.Path)}, part.Verdict, part.Cause)
		}
	}
	return verdicts
}

// rootMark stands for the software's own path, which differs between a wheel and its slimmed copy.
const rootMark = "\x00"

func relative(root, path string) string {
	if rest, ok := strings.CutPrefix(path, root); ok {
		return rootMark + rest
	}
	return path
}

// losses returns the verdicts that get worse. Parts count by themselves, since one that already fails
// would hide the loss of another.
func (j *job) losses(before, after []verdict) []Refusal {
	old := map[subject]compat.Verdict{}
	for _, v := range before {
		old[v.subject] = v.verdict
	}
	var ofParts, ofWhole []Refusal
	for _, v := range after {
		was, isKnown := old[v.subject]
		if !isKnown || v.verdict.Compare(was) <= 0 {
			continue
		}
		loss := Refusal{Machine: v.machine, GPU: v.processor, Path: j.path, Before: was, After: v.verdict, Cause: v.cause}
		if v.part == "" {
			ofWhole = append(ofWhole, loss)
			continue
		}
		loss.Path = j.displayScanned(strings.Replace(v.part, rootMark, j.input.scanPath(), 1))
		ofParts = append(ofParts, loss)
	}
	if len(ofParts) > 0 {
		return ofParts
	}
	return ofWhole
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
