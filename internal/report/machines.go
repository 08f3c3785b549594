package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/device/probe"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/environ"
	"github.com/gfxkit/gfxkit/internal/util/multiline"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
)

// NoGPUAdvice follows the reason why a machine has no AMD GPU.
const NoGPUAdvice = `To check for a GPU that this machine lacks, use --gpu: gfxkit check PATH --gpu "RX 6700 XT"`

// stdinMachineName is the name of a machine from standard input, unless the text names its host.
const stdinMachineName = "stdin"

// MachineSelection says which GPUs a command is about. The zero value selects this machine's.
type MachineSelection struct {
	// Named holds one machine for each GPU that was given by name.
	Named []device.Machine
	// Paths are machine files, directories of them, or the output of pdsh or clush. "-" is standard input.
	Paths []string
	// Env applies to every machine.
	Env EnvChanges
}

func (s MachineSelection) isLocal() bool { return len(s.Named) == 0 && len(s.Paths) == 0 }

// EnvChanges are the environment variables to set and to remove before judging.
type EnvChanges struct {
	Set   device.Env
	Unset []string
}

// apply returns a machine's variables after the changes. It does not modify env.
func (c EnvChanges) apply(env device.Env) device.Env {
	if len(c.Set) == 0 && len(c.Unset) == 0 {
		return env
	}
	env = env.With(c.Set)
	for _, name := range c.Unset {
		delete(env, name)
	}
	return env
}

// applyToList returns a NAME=VALUE list after the changes. It does not modify list.
func (c EnvChanges) applyToList(list []string) []string {
	return environ.Change(list, c.Set, c.Unset)
}

// loadMachines returns the machines to judge, each with an AMD GPU and with the environment changes
// applied, and a problem for each member of a fleet that could not be read. If the only machine,
// this one or one given, has no AMD GPU, the error wraps a [*device.NoGPUError].
func (r *Runner) loadMachines(ctx context.Context, s MachineSelection) ([]device.Machine, []inventory.Problem, error) {
	machines := slices.Clone(s.Named)
	if s.isLocal() {
		local, err := r.detectLocal(ctx, []device.Backend{probe.ROCmBackend()}, probe.DefaultTimeout)
		if err != nil {
			return nil, nil, err
		}
		if err := local.RequireGPU(); err != nil {
			return nil, nil, multiline.Add(err, NoGPUAdvice)
		}
		machines = append(machines, local)
	}
	fleet, failures := r.loadFleet(ctx, s.Paths)
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	r.warnOfMachines(fleet...)
	machines = slices.Insert(fleet, 0, machines...) // a fleet alone, which can be large, is not copied
	if len(machines) == 0 {
		return nil, nil, noMachineError(failures)
	}
	for i := range machines {
		machines[i].Env = s.Env.apply(machines[i].Env)
	}
	return machines, machineProblems(failures), nil
}

func machineProblems(failures []*device.LoadError) []inventory.Problem {
	problems := make([]inventory.Problem, len(failures))
	for i, failure := range failures {
		problems[i] = inventory.Problem{Path: failure.Path, Message: failure.Err.Error()}
		if failure.Host != "" {
			problems[i].Message = "host " + failure.Host + ": " + problems[i].Message
		}
	}
	return problems
}

func noMachineError(failures []*device.LoadError) error {
	const maxListed = 10
	if len(failures) == 1 {
		return failures[0]
	}
	var lines []string
	for _, failure := range failures[:min(len(failures), maxListed)] {
		lines = append(lines, "  "+failure.Error())
	}
	if len(failures) > maxListed {
		lines = append(lines, fmt.Sprintf("  and %s more", english.Number(len(failures)-maxListed)))
	}
	heading := "none of the " + english.Count(len(failures), "machine") + " can be used:"
	return multiline.Add(errors.New(heading), lines...)
}

// detectLocal returns this machine as the given backends see it.
func (r *Runner) detectLocal(
	ctx context.Context, backends []device.Backend, timeout time.Duration,
) (device.Machine, error) {
	done := r.monitor().StartTask("querying the GPU drivers")
	defer done()
	return probe.Detect(ctx, probe.Options{
		Backends: backends,
		Environ:  sliceutil.NonNil(r.Scan.Environ), // nil would mean the process's own
		Timeout:  timeout,
	})
}

// loadFleet reads machine files. One without an AMD GPU counts as a failure.
func (r *Runner) loadFleet(ctx context.Context, paths []string) ([]device.Machine, []*device.LoadError) {
	if len(paths) == 0 {
		return nil, nil
	}
	if !slices.Contains(paths, stdinPath) {
		done := r.monitor().StartTask("reading machines")
		defer done()
		return device.LoadFleet(ctx, paths...)
	}
	// No progress is shown here, since it would mix with text that is being pasted.
	files := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == stdinPath })
	machines, failures := device.LoadFleet(ctx, files...)
	m, err := r.readStdinMachine(ctx)
	if fleet, ok := errors.AsType[*device.FleetError](err); ok {
		return append(machines, fleet.Machines...), append(failures, fleet.Failures...)
	}
	if err == nil {
		err = m.RequireGPU()
	}
	if err != nil {
		return machines, append(failures, &device.LoadError{Path: stdinName, Err: err})
	}
	return append(machines, m), failures
}

// loadMachine reads one machine, which need not have a GPU.
func (r *Runner) loadMachine(ctx context.Context, path string) (m device.Machine, err error) {
	if path != stdinPath {
		m, err = device.Load(path)
	} else if m, err = r.readStdinMachine(ctx); err != nil {
		err = &device.LoadError{Path: stdinName, Err: err}
	}
	r.warnOfMachines(m)
	return m, err
}

// warnOfMachines passes each distinct warning on once, with the files or hosts that have it.
func (r *Runner) warnOfMachines(machines ...device.Machine) {
	const maxPaths = 5
	if r.Warn == nil {
		return
	}
	var messages []string
	paths := map[string][]string{}
	for i := range machines {
		for _, warning := range machines[i].Warnings {
			if paths[warning.Message] == nil {
				messages = append(messages, warning.Message)
			}
			source := cmp.Or(warning.Path, stdinName)
			if warning.Host != "" {
				source = "host " + warning.Host
			}
			paths[warning.Message] = append(paths[warning.Message], source)
		}
	}
	for _, message := range messages {
		r.Warn(english.List(paths[message], maxPaths) + ": " + message)
	}
}

func (r *Runner) readStdinMachine(ctx context.Context) (device.Machine, error) {
	m, err := readUntilCancelled(ctx, func() (device.Machine, error) { return device.Read(r.Stdin) })
	m.Name = cmp.Or(m.Name, stdinMachineName)
	if fleet, ok := errors.AsType[*device.FleetError](err); ok {
		for _, failure := range fleet.Failures {
			failure.Path = stdinName
		}
	}
	return m, err
}
