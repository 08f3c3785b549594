package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/device/probe"
	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/internal/output/atomicfile"
	"github.com/gfxkit/gfxkit/internal/output/text"
)

// detectFormat is a value of detect's --format.
type detectFormat struct {
	name, help string
	// ofHost is set for a format that describes the node, and not what this process may use of it.
	ofHost bool
	write  func(a *app, w io.Writer, m device.Machine) error
}

var detectFormats = []detectFormat{
	{"targets", "the processors, for --offload-arch= or CMake", false, (*app).writeTargets},
	{"nfd", "a feature file for Kubernetes' Node Feature Discovery", true, (*app).writeFeatureFile},
	{"slurm", "a node's features for Slurm", true, (*app).writeFeatures},
}

type detectFlags struct {
	gpuFlags
	backends []string
	timeout  time.Duration
	format   string
	output   string
	host     bool
	verbose  bool
}

func (a *app) detectCommand() *cobra.Command {
	var f detectFlags
	cmd := &cobra.Command{
		Use:   "detect",
		Short: "List a machine's GPUs",
		Long: `Lists the GPUs of this machine or of a saved one, and what the runtime's variables do to them.
It needs no ROCm. With --json it prints a machine file, which --machine reads back; the file
holds no host name or serial number.`,
		Example: `  gfxkit detect
  gfxkit detect --backend hip,vulkan -v
  gfxkit detect --json > node1.json
  gfxkit detect --format nfd -o /etc/kubernetes/node-feature-discovery/features.d/gfxkit
  rocminfo | gfxkit detect --machine -
  gfxkit detect --env HIP_VISIBLE_DEVICES=1
  hipcc --offload-arch=$(gfxkit detect --format targets) app.hip`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("detect takes no argument; to read a saved machine, write --machine %s", args[0])
			}
			return nil
		},
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return a.detect(cmd.Context(), &f) },
	}
	f.registerMachine(cmd)
	var formats, completions []string
	for _, format := range detectFormats {
		formats = append(formats, format.name+" ("+format.help+")")
		completions = append(completions, cobra.CompletionWithDesc(format.name, format.help))
	}
	cmd.Flags().StringSliceVar(&f.backends, "backend", nil, "ask only these `BACKENDS` of this machine: "+strings.Join(backendNames(), ", "))
	cmd.Flags().DurationVar(&f.timeout, "timeout", probe.DefaultTimeout, "give up on a driver after this `TIME`")
	cmd.Flags().StringVar(&f.format, "format", "", "print in a `FORMAT` for another program: "+strings.Join(formats, ", "))
	cmd.Flags().StringVarP(&f.output, "output", "o", "", "write to `FILE`, which appears whole or not at all")
	cmd.Flags().BoolVar(&f.host, "host", false, "list the node's hardware, even from a container or job that has none of its GPUs")
	cmd.Flags().BoolVarP(&f.verbose, "verbose", "v", false, "show every attribute of every device")
	// These fail only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("backend", cobra.FixedCompletions(backendNames(), cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("timeout", cobra.NoFileCompletions)
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(completions, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func backendNames() []string {
	var names []string
	for _, backend := range probe.Backends() {
		names = append(names, string(backend))
	}
	return names
}

func (a *app) detect(ctx context.Context, f *detectFlags) error {
	format := slices.IndexFunc(detectFormats, func(format detectFormat) bool { return format.name == f.format })
	switch {
	case f.format != "" && format < 0:
		var names []string
		for _, format := range detectFormats {
			names = append(names, format.name)
		}
		return fmt.Errorf("--format %s is not known; detect has %s", f.format, english.List(names, 0))
	case f.timeout <= 0:
		return fmt.Errorf("--timeout %v leaves a driver no time; write for instance 30s", f.timeout)
	case f.format != "" && a.json:
		return errors.New("give --json or --format, not both")
	case f.host && len(f.machines)+len(f.backends) > 0:
		return errors.New("--host reads this machine's /sys, and goes with neither --machine nor --backend")
	}
	f.host = f.host || format >= 0 && detectFormats[format].ofHost && len(f.backends) == 0 && probe.ROCmBackend() == device.KFD
	m, err := a.machineToShow(ctx, f)
	if err != nil {
		return err
	}
	write := func(w io.Writer) error { return a.writeMachine(w, m, format, f.verbose) }
	if f.output != "" {
		return atomicfile.Write(ctx, f.output, write)
	}
	return write(a.Stdout)
}

// writeMachine takes an index of detectFormats, or -1.
func (a *app) writeMachine(w io.Writer, m device.Machine, format int, verbose bool) error {
	switch {
	case format >= 0:
		return detectFormats[format].write(a, w, m)
	case a.json:
		if err := m.RequireGPU(); err != nil {
			a.warn(err.Error())
		}
		return m.Save(w)
	}
	p := a.printer(w)
	p.Machine(m, text.MachineOptions{Verbose: verbose, NoGPUAdvice: nameAGPU})
	return p.Flush()
}

func (a *app) machineToShow(ctx context.Context, f *detectFlags) (device.Machine, error) {
	set, err := f.variables()
	if err != nil {
		return device.Machine{}, err
	}
	backends := make([]device.Backend, len(f.backends))
	for i, name := range f.backends {
		if backends[i] = device.Backend(strings.ToLower(strings.TrimSpace(name))); !slices.Contains(probe.Backends(), backends[i]) {
			return device.Machine{}, fmt.Errorf("--backend %s is not known; there are %s", name, english.List(backendNames(), 0))
		}
	}
	var m device.Machine
	switch len(f.machines) {
	case 0:
		if f.host {
			m = device.Host()
			break
		}
		if len(backends) == 0 && f.format != "" { // the formats speak only of the GPUs that ROCm can use
			backends = []device.Backend{probe.ROCmBackend()}
		}
		m, err = a.detectLocal(ctx, backends, f.timeout)
	case 1:
		m, err = a.loadMachine(ctx, f.machines[0])
		if len(backends) > 0 && slices.ContainsFunc(m.Devices, func(d device.Device) bool { return !slices.Contains(backends, d.Backend) }) {
			a.warn("--backend chooses among this machine's drivers; a saved machine is shown whole")
		}
	default:
		err = errors.New("detect shows one machine at a time; check and plan take a fleet")
	}
	m.Env = f.apply(set, m.Env)
	return m, err
}

// writeTargets joins with commas, which clang takes after one --offload-arch=, and which CMake passes on to it.
func (a *app) writeTargets(w io.Writer, m device.Machine) error {
	processors, err := m.Targets()
	if err != nil {
		return err
	}
	gpus := m.GPUs()
	for i, seen := range m.View().GPUs {
		if seen.Target.Processor != gpus[i].Target.Processor {
			a.warn(fmt.Sprintf("%s makes %s pass for %s; unset it to run code that is built for this list",
				seen.OverriddenBy, gpus[i].Target.Processor, seen.Target.Processor))
			break
		}
	}
	names := make([]string, len(processors))
	for i, p := range processors {
		names[i] = string(p)
	}
	_, err = fmt.Fprintln(w, strings.Join(names, ","))
	return err
}
