package gfxkit

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/environ"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/scan"
	"github.com/gfxkit/gfxkit/target"
)

// LaunchOptions configures [Prepare]. The zero value is for a launch on this machine,
// from this process's environment, at a low risk.
type LaunchOptions struct {
	// Options are those of [Check]. Scan.Environ is the environment to start from; nil means this process's.
	Options
	// Machine, if set, replaces [device.Local]. Its Env is not used.
	// Windows and WSL need one, from package probe.
	Machine *device.Machine
	// Risk is the highest that a setting may have. The default is [compat.LowRisk].
	Risk compat.RiskLevel
	// ShippedEnv says that the software will also get the variables of its image or its systemd service.
	ShippedEnv bool
}

// Launch says how to start some software.
type Launch struct {
	// GPUs are those that the software can use with Environ, in the order in which HIP numbers them.
	// It is empty unless some are known to be usable; Report then says why.
	GPUs []device.Device
	// Environ is the whole environment to launch with, as [os/exec.Cmd] takes it.
	Environ []string
	// Env holds the variables that were set in it, and Unset names those that were removed.
	Env   device.Env
	Unset []string
	// Fixes are what those changes carry out. A second one is for a fault that showed only after the first.
	Fixes []compat.Fix
	// Before is the judgement without the changes, and Report the one with them.
	// Each has one machine, and only the fixes that [compat.Options.SettingsWithin] allows.
	Before, Report *compat.Report
}

// Prepare checks the software at the paths, and returns the GPUs that it can use and the environment
// to launch it with. It applies the best fix that only changes environment variables, within the risk.
// It changes nothing if the verdict is unknown, or if the software has no AMD GPU code.
// In a batch job, it shows no GPU that the job was not given.
// With no path, it prepares for any software: the GPUs are those that the runtime would offer.
//
// Software that would fail is not an error. The error is that of ctx or of bad options,
// or a [*device.NoGPUError].
func Prepare(ctx context.Context, paths []string, opts LaunchOptions) (*Launch, error) {
	p, err := newPreparer(paths, opts)
	if err != nil {
		return nil, err
	}
	unchanged := Launch{Environ: slices.Clone(p.Scan.Environ), Env: device.Env{}}
	if unchanged.Before, err = p.judge(ctx, &unchanged); err != nil {
		return nil, err
	}
	unchanged.Report = unchanged.Before

	// A setting can lead to files that were not read, such as libraries that in turn need an override.
	const maxFixes = 3
	launch := unchanged
	for range maxFixes {
		best := launch.Report.Machines[0].Recommendation
		if best == nil || launch.Report.Verdict == compat.Unknown || !launch.apply(best.Fix) {
			break
		}
		if launch.Report, err = p.judge(ctx, &launch); err != nil {
			return nil, err
		}
		if launch.Report.Verdict != compat.Fails {
			break
		}
	}
	mayRun := func(gpu compat.GPU) bool { return gpu.Verdict != compat.Fails }
	if !slices.ContainsFunc(launch.Report.GPUs, mayRun) || p.leavesAllocation(&launch) {
		launch = unchanged
	}
	launch.GPUs = p.usableGPUs(&launch)
	return &launch, nil
}

// preparer judges one piece of software on one machine, in one environment after another.
type preparer struct {
	LaunchOptions
	paths   []string
	machine device.Machine
	// inventory is that of the last scan, and scannedWith holds the changed variables that bore on it.
	inventory   *inventory.Inventory
	scannedWith []string
}

func newPreparer(paths []string, opts LaunchOptions) (*preparer, error) {
	p := &preparer{LaunchOptions: opts, paths: paths}
	p.Compat.SettingsWithin = cmp.Or(opts.Risk, compat.LowRisk)
	if !slices.Contains(compat.RiskLevels(), p.Compat.SettingsWithin) {
		return nil, fmt.Errorf("%q is not a level of risk", opts.Risk)
	}
	if p.Scan.Environ == nil {
		p.Scan.Environ = os.Environ()
	}
	p.Scan.Cache = cmp.Or(p.Scan.Cache, &scan.Cache{})
	if opts.Machine == nil {
		p.machine, p.Compat.SameHost = device.Local(p.Scan.Environ), true
	} else {
		p.machine = *opts.Machine
	}
	p.Scan.Targets = slices.Concat(p.Scan.Targets, usualOverrides(p.machine))
	return p, p.machine.RequireGPU()
}

// usualOverrides returns the processors that a machine's GPUs are commonly made to pass for.
// To read their code at once costs far less than a second scan, which a launch would wait for each time.
func usualOverrides(machine device.Machine) []target.Processor {
	var processors []target.Processor
	for _, gpu := range machine.GPUs() {
		for _, as := range gpu.Target.Processor.Generic().Members() {
			if rocm.OverrideExperience(gpu.Target.Processor, as) == rocm.WidelyWorks {
				processors = sliceutil.AppendUnique(processors, as)
			}
		}
	}
	return processors
}

// judge returns the report on a launch. It scans again only if a change can lead to other files.
func (p *preparer) judge(ctx context.Context, launch *Launch) (*compat.Report, error) {
	opts := p.Options
	opts.Scan.Environ = launch.Environ
	opts.Compat.Unset = slices.Concat(opts.Compat.Unset, launch.Unset)
	p.machine.Env = device.RuntimeEnv(launch.Environ)
	machines := []device.Machine{p.machine}
	if len(p.paths) == 0 {
		return compat.CheckMachines(machines, opts.Compat), nil
	}

	changed := slices.Concat(launch.Unset, slices.Sorted(maps.Keys(launch.Env)))
	changed = slices.DeleteFunc(changed, rocm.IsRuntimeVariable)
	if p.inventory != nil && slices.Equal(changed, p.scannedWith) {
		report := p.check(p.inventory, machines, opts.Compat)
		if len(report.Wanted.Targets)+len(report.Wanted.Kernels) == 0 {
			return report, nil
		}
	}
	p.scannedWith = changed
	return scanAndJudge(ctx, p.paths, machines, opts, p.check)
}

// check is [compat.Check], without the variables that will not reach the software.
func (p *preparer) check(inv *inventory.Inventory, machines []device.Machine, opts compat.Options) *compat.Report {
	p.inventory = inv
	judged := *inv
	judged.Installs = slices.Clone(inv.Installs)
	for i := range judged.Installs {
		install := &judged.Installs[i]
		if !p.ShippedEnv {
			install.Env = nil
		}
		if install.Application != nil { // a fix need not say where variables go
			application := *install.Application
			application.Settings = ""
			install.Application = &application
		}
	}
	return compat.Check(&judged, machines, opts)
}

// apply adds the settings of a fix, and reports whether that changes anything.
func (l *Launch) apply(fix compat.Fix) bool {
	set, unset := l.Env.With(nil), slices.Clone(l.Unset)
	for _, step := range fix.Steps {
		maps.DeleteFunc(set, func(name, _ string) bool { return slices.Contains(step.Unset, name) })
		unset = sliceutil.AppendUnique(unset, step.Unset...)
		for name, value := range step.Env {
			unset = slices.DeleteFunc(unset, func(other string) bool { return other == name })
			set[name] = value
		}
	}
	list := environ.Change(l.Environ, set, unset)
	if slices.Equal(unset, l.Unset) && maps.Equal(environ.Map(list), environ.Map(l.Environ)) {
		return false
	}
	l.Environ, l.Env, l.Unset, l.Fixes = list, set, unset, append(l.Fixes, fix)
	return true
}

// leavesAllocation reports whether a launch in a batch job would see a GPU that the job was not given.
func (p *preparer) leavesAllocation(launch *Launch) bool {
	env := environ.Map(p.Scan.Environ)
	isWithheld := func(gpu device.Device) bool { return gpu.Access == device.NotPassed }
	// Where the scheduler withholds the other jobs' device files, no variable can reach them.
	if !rocm.IsBatchJob(env) || slices.ContainsFunc(p.machine.GPUs(), isWithheld) {
		return false
	}
	// HIP's lists only choose among the GPUs of ROCr's. Slurm sets both alike, which can hide the job's own.
	_, hasROCrList := env[rocm.EnvROCrVisible]
	maps.DeleteFunc(env, func(name, _ string) bool {
		return name != rocm.EnvROCrVisible && (hasROCrList || !rocm.IsHIPDeviceList(name))
	})
	given := p.visibleGPUs(env)
	isOtherJobs := func(gpu int) bool { return !slices.Contains(given, gpu) }
	return slices.ContainsFunc(p.visibleGPUs(device.RuntimeEnv(launch.Environ)), isOtherJobs)
}

// visibleGPUs returns the indexes of the GPUs that HIP lists under some variables.
func (p *preparer) visibleGPUs(env device.Env) []int {
	machine := p.machine
	machine.Env = env
	return machine.View().Order
}

// usableGPUs returns the GPUs on which every install with AMD GPU code runs.
func (p *preparer) usableGPUs(launch *Launch) []device.Device {
	runs := map[int]bool{}
	for _, gpu := range launch.Report.GPUs {
		if soFar, isJudged := runs[gpu.Index]; gpu.Verdict != compat.NoCode {
			runs[gpu.Index] = gpu.Verdict.Runs() && gpu.Fallback == "" && (soFar || !isJudged)
		}
	}
	var usable []device.Device
	gpus := p.machine.GPUs()
	for _, index := range p.visibleGPUs(device.RuntimeEnv(launch.Environ)) {
		if runs[index] {
			usable = append(usable, gpus[index])
		}
	}
	return usable
}
