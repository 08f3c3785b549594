package report

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit"
	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/environ"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// This file holds what run and check --format share: the settings for one machine, and why there are none.

// Failure says why some software fails, and what would help.
type Failure struct {
	Cause string
	// Best is the best fix of any kind, or nil if none is known.
	Best *Advice
	// Riskier is the setting that a higher risk allows, or nil. Risk is that level.
	Riskier *Advice
	Risk    compat.RiskLevel
}

var errSeveralMachines = errors.New("settings are for one machine: give one --gpu, or one --machine with all its GPUs")

// launchOptions loads the one machine of a request. Its environment is the process's, with the request's changes.
func (r *Runner) launchOptions(
	ctx context.Context, req CheckRequest, risk compat.RiskLevel,
) (gfxkit.LaunchOptions, error) {
	opts := gfxkit.LaunchOptions{Risk: risk}
	if len(req.Machines.Named)+len(req.Machines.Paths) > 1 {
		return opts, errSeveralMachines
	}
	machines, unread, err := r.loadMachines(ctx, req.Machines)
	if err != nil {
		return opts, err
	}
	if len(machines)+len(unread) > 1 {
		return opts, errSeveralMachines
	}
	opts.Machine = &machines[0]
	opts.Scan = r.Scan
	opts.Scan.NoDeps, opts.Scan.Roles = req.NoDeps, req.Roles
	opts.Scan.Environ = req.Machines.Env.applyToList(r.Scan.Environ)
	opts.Compat = req.compatOptions()
	opts.Compat.SameHost = req.Machines.isLocal()
	return opts, nil
}

// explainFailure looks for the fixes that a launch could not use. That takes the full search.
func explainFailure(ctx context.Context, paths []string, opts gfxkit.LaunchOptions, cause string) (*Failure, error) {
	machine := *opts.Machine
	machine.Env = device.RuntimeEnv(opts.Scan.Environ)
	full, err := gfxkit.Check(ctx, paths, []device.Machine{machine}, opts.Options)
	if err != nil {
		return nil, err
	}
	failure, system := &Failure{Cause: cause}, full.Installs[0].OS
	if best := full.Machines[0].Recommendation; best != nil {
		failure.Best = &Advise([]compat.Fix{best.Fix}, system)[0]
	}
	levels := compat.RiskLevels()
	for _, risk := range levels[slices.Index(levels, opts.Risk)+1:] {
		opts.Risk = risk
		launch, err := gfxkit.Prepare(ctx, paths, opts)
		if err != nil {
			return nil, err
		}
		if len(launch.Fixes) > 0 {
			failure.Riskier, failure.Risk = &advise([]compat.Fix{combinedFix(launch)}, "Or:", system)[0], opts.Risk
			break
		}
	}
	if failure.Riskier != nil && failure.Best != nil && slices.Equal(failure.Riskier.Commands, failure.Best.Commands) {
		failure.Best, failure.Riskier = nil, failure.Best
	}
	return failure, nil
}

// combinedFix returns the fixes of a launch as one. Its risk is the last one's, since that was judged with all applied.
func combinedFix(launch *gfxkit.Launch) compat.Fix {
	var summaries []string
	for _, fix := range launch.Fixes {
		summaries = append(summaries, fix.Summary)
	}
	last := launch.Fixes[len(launch.Fixes)-1]
	return compat.Fix{
		Kind: last.Kind, Risk: last.Risk, RiskLevel: last.RiskLevel, Steps: last.Steps,
		Summary: strings.Join(summaries, ", and "), Env: launch.Env, Unset: launch.Unset,
	}
}

// failureCause returns why a launch that changes nothing is not ok.
func failureCause(launch *gfxkit.Launch) string {
	cause := worstCause(launch.Before)
	isHeldBack := len(launch.Fixes) == 0 && launch.Before.Machines[0].Recommendation != nil
	if isHeldBack && rocm.IsBatchJob(environ.Map(launch.Environ)) {
		cause += "; a batch job keeps to the GPUs that it was given"
	}
	return cause
}

// worstCause returns the cause of a report's verdict on its one machine.
func worstCause(report *compat.Report) string {
	worst := sliceutil.Filter(report.GPUs, func(gpu compat.GPU) bool { return gpu.Verdict == report.Verdict })
	// A GPU's own fault says more than what it does to another.
	isOwnFault := func(gpu compat.GPU) bool { return gpu.Reason != compat.ReasonOtherGPU }
	if len(worst) > 0 {
		return worst[max(0, slices.IndexFunc(worst, isOwnFault))].Cause
	}
	return report.Machines[0].Cause
}

// Settings is the answer of check with a [SettingsFormat].
type Settings struct {
	// Text is in the format's syntax. It is "" if there is nothing to set.
	Text string
	// Warnings are for the user, since the text has no room for them.
	Warnings []string
	// Failure is set if the software fails, and no setting within the risk helps.
	Failure  *Failure
	Problems []inventory.Problem
	// Outcome is that of the check, without the settings.
	Outcome Outcome
}

// Settings returns the settings that run would apply, for a place that starts the software later.
func (r *Runner) Settings(
	ctx context.Context, req CheckRequest, format SettingsFormat, risk compat.RiskLevel,
) (*Settings, error) {
	opts, err := r.launchOptions(ctx, req, risk)
	if err != nil {
		return nil, err
	}
	// As for any check, the variables that count are the machine's.
	others := environ.Without(opts.Scan.Environ, rocm.IsRuntimeVariable)
	opts.Scan.Environ = environ.Change(others, opts.Machine.Env, nil)
	opts.ShippedEnv = true
	args := r.Resolve(req)
	var shipped device.Env
	var texts []inventory.Problem
	opts.Scanned = func(inv *inventory.Inventory) {
		texts = args.textProblems(inv)
		for _, install := range inv.Installs {
			shipped = shipped.With(install.Env)
		}
	}
	var done func()
	opts.Scan.Progress, done = r.monitor().StartScan()
	defer done()
	launch, err := gfxkit.Prepare(ctx, args.Paths, opts)
	if err != nil {
		return nil, err
	}
	if len(texts) > 0 {
		return &Settings{Problems: texts, Outcome: NoAnswer}, nil
	}

	system := launch.Report.Installs[0].OS
	if system == target.Windows && format != ShellProfile {
		return nil, fmt.Errorf("--format %s is for Linux, and this is for Windows; use --format %s",
			format, ShellProfile)
	}
	s := &Settings{
		Warnings: slices.Clone(opts.Machine.Notes), // the GPUs' numbers can be a guess
		Problems: launch.Report.Problems,
		Outcome:  (&Check{Report: launch.Before, strict: req.Strict}).Outcome(),
	}
	args.addHints(s.Problems)
	switch after := launch.Report; {
	case len(launch.Fixes) == 0 && after.Verdict == compat.Fails:
		s.Failure, err = explainFailure(ctx, args.Paths, opts, failureCause(launch))
		return s, err
	case after.Verdict != compat.OK:
		s.Warnings = append(s.Warnings, verdictText(after))
	}

	set, unset := launch.Env, launch.Unset
	if format != ShellProfile {
		set = keptVariables(launch, req.Machines.Env).With(set)
	}
	if format == DockerRun {
		unset = s.unsetInContainer(unset, shipped.With(req.Machines.Env.Set), r.Scan.Environ)
	}
	s.Text = format.write(set, unset, system)
	return s, nil
}

// keptVariables returns the shell's variables that the verdict rests on. A service or a container would lack them.
// Those given with --env are taken to be there already.
func keptVariables(launch *gfxkit.Launch, given EnvChanges) device.Env {
	return device.RuntimeEnv(environ.Change(launch.Environ, nil, slices.Collect(maps.Keys(given.Set))))
}

// unsetInContainer returns those of some variables that the container has. To docker, "-e NAME" means
// the shell's value, and so removes the image's only if the shell has none.
func (s *Settings) unsetInContainer(names []string, container device.Env, shell []string) []string {
	var unset []string
	for _, name := range names {
		if _, isSet := container[name]; !isSet {
			continue
		}
		unset = append(unset, name)
		if _, isSet := environ.Lookup(shell, name); isSet {
			s.Warnings = append(s.Warnings, "unset "+name+" in this shell too, or docker passes its value on")
		}
	}
	return unset
}

// verdictText words a verdict other than ok, and its cause, as one line.
func verdictText(report *compat.Report) string {
	return strings.ToLower(VerdictLabel(report.Verdict).Text) + ": " + worstCause(report)
}
