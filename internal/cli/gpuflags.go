package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// gpuFlags are the flags that say which GPUs a command is about.
type gpuFlags struct {
	gpus, machines, env, unset []string
}

// register adds --gpu, --machine, --env and --unset.
func (f *gpuFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.gpus, "gpu", nil,
		"a `GPU` to judge alone: processor, target ID, product or PCI id (repeat it, or use commas)")
	_ = cmd.RegisterFlagCompletionFunc("gpu", completeGPU) // fails only for a flag that does not exist
	f.registerMachine(cmd)
}

// registerMachine adds all but --gpu.
func (f *gpuFlags) registerMachine(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.machines, "machine", nil,
		"a machine's `PATH`: 'detect --json' output, a KFD folder, text from rocminfo and the like, or - for standard input")
	flags.StringArrayVar(&f.env, "env", nil, "judge with `NAME=VALUE` set, such as HSA_OVERRIDE_GFX_VERSION=10.3.0")
	flags.StringArrayVar(&f.unset, "unset", nil, "judge without the variable `NAME`")
	names := []string{device.EnvOverride, device.EnvXNACK, device.EnvROCrVisible, device.EnvHIPVisible, device.EnvCUDAVisible}
	settings := make([]string, len(names))
	for i, name := range names {
		settings[i] = name + "="
	}
	_ = cmd.RegisterFlagCompletionFunc("env", cobra.FixedCompletions(settings, cobra.ShellCompDirectiveNoSpace|cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("unset", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp))
}

// completeGPU completes the last name of a list.
func completeGPU(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	before := typed[:strings.LastIndex(typed, ",")+1]
	var names []string
	for _, p := range target.Processors() {
		if p.Arch() == target.AMDGCN && !p.IsGeneric() {
			names = append(names, before+string(p)+"\t"+string(p.Family()))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// named reports whether the flags name GPUs, so that this machine's are not used.
func (f *gpuFlags) named() bool { return len(f.gpus)+len(f.machines) > 0 }

// machines returns the machines to judge, each with an AMD GPU and with --env applied, and
// the members of a fleet that could not be read. If the only machine, this one or one given,
// has no AMD GPU, the error is a [*device.NoGPUError].
func (a *app) machines(ctx context.Context, f *gpuFlags) ([]device.Machine, []inventory.Problem, error) {
	set, err := f.variables()
	if err != nil {
		return nil, nil, err
	}
	machines, err := f.namedGPUs()
	if err != nil {
		return nil, nil, err
	}
	if !f.named() {
		local, err := a.localToJudge(ctx)
		if err != nil {
			return nil, nil, err
		}
		if err := local.RequireGPU(); err != nil {
			return nil, nil, fmt.Errorf("%w\n%s", err, nameAGPU)
		}
		machines = append(machines, local)
	}
	done := func() {}
	if len(f.machines) > 0 && !slices.Contains(f.machines, "-") { // a line of progress would run into what is pasted
		done = a.busy("reading machines")
	}
	fleet, bad := a.loadFleet(ctx, f.machines)
	done()
	machines = append(machines, fleet...)
	switch {
	case ctx.Err() != nil:
		return nil, nil, ctx.Err()
	case len(machines) == 0 && len(bad) == 1:
		return nil, nil, bad[0]
	case len(machines) == 0:
		return nil, nil, noneReadable(bad)
	}
	for i := range machines {
		machines[i].Env = f.apply(set, machines[i].Env)
	}
	problems := make([]inventory.Problem, len(bad))
	for i, err := range bad {
		problems[i] = inventory.Problem{Path: err.Path, Message: err.Err.Error()}
	}
	return machines, problems, nil
}

func noneReadable(bad []*device.LoadError) error {
	const most = 10
	lines := []string{fmt.Sprintf("none of the %s can be judged:", english.Count(len(bad), "machine"))}
	for _, err := range bad[:min(len(bad), most)] {
		lines = append(lines, "\t"+err.Error())
	}
	if len(bad) > most {
		lines = append(lines, fmt.Sprintf("\tand %s more", english.Number(len(bad)-most)))
	}
	return errors.New(strings.Join(lines, "\n"))
}

const nameAGPU = `For a GPU that is not here, give --gpu, as in: gfxkit check PATH --gpu "RX 6700 XT"`

func (f *gpuFlags) namedGPUs() ([]device.Machine, error) {
	var machines []device.Machine
	for _, list := range f.gpus {
		names, err := splitGPUs("--gpu", list)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			m, err := device.ForGPU(name)
			if err != nil {
				return nil, fmt.Errorf("--gpu: %w", err)
			}
			if !slices.ContainsFunc(machines, func(other device.Machine) bool { return other.Name == m.Name }) {
				machines = append(machines, m)
			}
		}
	}
	return machines, nil
}

// splitGPUs takes commas, and the semicolons of CMake and PyTorch. Those inside brackets
// are part of a name: "AMD Radeon Graphics (radeonsi, gfx1151)".
func splitGPUs(flag, list string) ([]string, error) {
	var names []string
	depth, start := 0, 0
	for i, r := range list + "," {
		switch {
		case r == '(' || r == '[':
			depth++
		case r == ')' || r == ']':
			depth--
		case (r == ',' || r == ';') && (depth <= 0 || i == len(list)):
			if name := strings.TrimSpace(list[start:i]); name != "" {
				names = append(names, name)
			}
			start = i + 1
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf(`%s is empty; give a name such as gfx1100 or "RX 6700 XT"`, flag)
	}
	return names, nil
}

const standardInput = "standard input"

func (a *app) loadFleet(ctx context.Context, paths []string) ([]device.Machine, []*device.LoadError) {
	files := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == "-" })
	machines, bad := device.LoadFleet(ctx, files...)
	if len(files) == len(paths) {
		return machines, bad
	}
	m, err := a.loadMachine(ctx, "-")
	if err == nil {
		err = m.RequireGPU()
	}
	if loadErr, ok := errors.AsType[*device.LoadError](err); ok {
		return machines, append(bad, loadErr)
	} else if err != nil {
		return machines, append(bad, &device.LoadError{Path: standardInput, Err: err})
	}
	return append(machines, m), bad
}

// loadMachine reads one machine, which need not have a GPU.
func (a *app) loadMachine(ctx context.Context, path string) (device.Machine, error) {
	if path != "-" {
		return device.Load(path)
	}
	type result struct {
		machine device.Machine
		err     error
	}
	// A read from a terminal cannot be cancelled, and Ctrl-C must still end the wait.
	done := make(chan result, 1)
	go func() {
		m, err := device.Read(a.Stdin)
		done <- result{m, err}
	}()
	select {
	case <-ctx.Done():
		return device.Machine{}, ctx.Err()
	case r := <-done:
		if r.err != nil {
			return device.Machine{}, &device.LoadError{Path: standardInput, Err: r.err}
		}
		r.machine.Name = "stdin"
		return r.machine, nil
	}
}

// variables returns what --env sets.
func (f *gpuFlags) variables() (device.Env, error) {
	set := device.Env{}
	for _, pair := range f.env {
		name, value, ok := strings.Cut(pair, "=")
		if !ok || name == "" {
			return nil, fmt.Errorf("--env %s: write NAME=VALUE, such as %s=10.3.0", pair, device.EnvOverride)
		}
		set[name] = value
	}
	return set, nil
}

// apply returns a machine's variables as the flags change them.
func (f *gpuFlags) apply(set, env device.Env) device.Env {
	if len(set)+len(f.unset) == 0 {
		return env
	}
	env = env.With(set)
	for _, name := range f.unset {
		delete(env, name)
	}
	return env
}
