package report

import (
	"context"
	"errors"
	"slices"

	"github.com/gfxkit/gfxkit"
	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/locate"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/scan"
	"github.com/gfxkit/gfxkit/target"
)

// CheckRequest asks whether some software runs on some GPUs.
type CheckRequest struct {
	// Paths are paths or names, as for [Runner.Resolve]. With Exact they are read as they are.
	Paths    []string
	Exact    bool
	Machines MachineSelection
	// Runtime and OS, if set, replace those that the files suggest.
	Runtime inventory.Runtime
	OS      target.OS
	Roles   []scan.RoleRule
	// NoDeps leaves out the libraries that the software loads.
	NoDeps bool
	// Strict makes the outcome No if an optional part fails.
	Strict bool
	// Kernels also reads the kernels, for [Check.Kernels].
	Kernels bool
	// Scheduler, if set, asks for [Check.Rule].
	Scheduler Scheduler
}

// Check is the answer of the check command.
type Check struct {
	Schema int `json:"schema"`
	*compat.Report
	// Found has what each name, and each script that was followed, led to.
	Found []locate.Software `json:"found,omitempty"`
	// NoGPU says why there was no GPU to judge.
	NoGPU string `json:"no_gpu,omitempty"`

	// Namesakes is set if nothing was found to judge in a path that is also the name of installed software.
	Namesakes []Namesake `json:"-"`
	// Rule is set if the request named a scheduler.
	Rule *SchedulerRule `json:"-"`

	strict    bool
	inventory *inventory.Inventory
}

// Check reads the software and judges it. Without a GPU it still answers, with the GPUs that the software covers.
func (r *Runner) Check(ctx context.Context, req CheckRequest) (*Check, error) {
	args := r.Resolve(req)
	c := &Check{Schema: Schema, Found: args.Found, strict: req.Strict}
	machines, machineProblems, err := r.loadMachines(ctx, req.Machines)
	if _, noGPU := errors.AsType[*device.NoGPUError](err); noGPU {
		c.NoGPU = err.Error()
	} else if err != nil {
		return nil, err
	}

	scanOpts, done := r.startScan()
	scanOpts.NoDeps = req.NoDeps
	scanOpts.Roles = req.Roles
	scanOpts.Kernels = req.Kernels
	scanOpts.AllTargets = req.Scheduler != "" && req.Machines.isLocal() // the rule is then for any cluster
	// The libraries' own variables, such as their search paths, can be changed too.
	scanOpts.Environ = req.Machines.Env.applyToList(scanOpts.Environ)
	compatOpts := req.compatOptions()
	// A machine without a GPU is not where the software will run.
	compatOpts.SameHost = req.Machines.isLocal() && c.NoGPU == ""
	compatOpts.MachineProblems = machineProblems
	c.Report, err = gfxkit.Check(ctx, args.Paths, machines, gfxkit.Options{
		Scan:    scanOpts,
		Compat:  compatOpts,
		Scanned: func(inv *inventory.Inventory) { c.inventory = inv },
	})
	done()
	if err != nil {
		return nil, err
	}
	if problems := args.textProblems(c.inventory); len(problems) > 0 {
		c.inventory.Problems = problems
		c.Report = compat.Check(c.inventory, machines, compatOpts)
	}
	args.addHints(c.Problems)
	c.dropFixesForModels(args.Paths)
	if !slices.ContainsFunc(c.inventory.Installs, hasGPUCode) {
		c.Namesakes = args.namesakes()
	}
	if req.Scheduler != "" {
		c.Rule = c.schedulerRule(req, machines)
	}
	return c, nil
}

func (req CheckRequest) compatOptions() compat.Options {
	return compat.Options{Runtime: req.Runtime, OS: req.OS, Unset: req.Machines.Env.Unset}
}

// Outcome is No if any GPU fails, and otherwise NoAnswer if the verdict is not known.
func (c *Check) Outcome() Outcome {
	isLimited := func(gpu compat.GPU) bool { return gpu.Verdict == compat.Limited }
	switch {
	case c.Verdict == compat.Fails, c.Verdict == compat.NoCode:
		return No
	case c.strict && slices.ContainsFunc(c.GPUs, isLimited):
		return No
	case c.Verdict == compat.Unknown:
		return NoAnswer
	}
	return Yes
}

// RunningGPUs counts the GPUs on which the software runs through ROCm, once for each install.
func (c *Check) RunningGPUs() int {
	count := 0
	for i := range c.GPUs {
		if c.GPUs[i].Verdict.Runs() && c.GPUs[i].Fallback == "" {
			count++
		}
	}
	return count
}

// GPUCount returns how many GPUs a machine has, hidden ones included.
func (c *Check) GPUCount(machine compat.Machine) int {
	return len(machine.GPUs)/len(c.Installs) + len(machine.Hidden)
}
