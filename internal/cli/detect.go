package cli

import (
	"cmp"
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
	"github.com/gfxkit/gfxkit/internal/output/atomicfile"
	"github.com/gfxkit/gfxkit/internal/output/json"
	"github.com/gfxkit/gfxkit/internal/output/text"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/util/english"
)

// detectFormats are the values of detect's --format.
var detectFormats = []struct {
	format report.DetectFormat
	help   string
}{
	{report.TargetsFormat, "a list for --offload-arch= or CMake"},
	{report.NFDFormat, "a feature file for Kubernetes' Node Feature Discovery"},
	{report.SlurmFormat, "a host's features for Slurm"},
}

type detectFlags struct {
	gpu           gpuFlags
	backends      []string
	timeout       time.Duration
	format        report.DetectFormat
	output        string
	host, verbose bool
}

func (a *app) detectCommand() *cobra.Command {
	var f detectFlags
	cmd := &cobra.Command{
		Use:   "detect",
		Short: "List the GPUs of a machine or a fleet",
		Long: `List the GPUs of this machine or of a saved one, and how environment variables such as
HIP_VISIBLE_DEVICES change what a program sees. ROCm does not need to be installed.

  Target         what code must be compiled for to run on the GPU, such as gfx1030
  Compute units  the GPU's cores (CUs); on RDNA, two form a work-group processor (WGP)
  KFD node       the GPU's number in KFD, the Linux driver for ROCm, which counts CPUs too;
                 it is not a node of a cluster, which gfxkit calls a host

With --json it prints a machine file for --machine, with no host name or serial number.
Given a directory of machine files, or the output of pdsh or clush, it lists the fleet's hosts
by their GPUs, and exits 2 if one of them could not be read.`,
		Example: `  gfxkit detect
  gfxkit detect --backend hip,vulkan -v
  gfxkit detect --json > fleet/gpu01.json
  gfxkit detect --machine fleet/
  pdsh -w 'gpu[01-16]' rocminfo 2>&1 | gfxkit detect --machine -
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
	f.register(cmd)
	return cmd
}

func (f *detectFlags) register(cmd *cobra.Command) {
	var formatHelp, formatCompletions []string
	for _, known := range detectFormats {
		formatHelp = append(formatHelp, string(known.format)+" ("+known.help+")")
		formatCompletions = append(formatCompletions, cobra.CompletionWithDesc(string(known.format), known.help))
	}
	f.gpu.registerMachine(cmd)
	flags := cmd.Flags()
	flags.StringSliceVar(&f.backends, "backend", nil,
		"query only these `BACKENDS` (GPU drivers and APIs): "+strings.Join(backendNames(), ", "))
	flags.DurationVar(&f.timeout, "timeout", probe.DefaultTimeout, "give up on a driver after this `TIME`")
	flags.StringVar((*string)(&f.format), "format", "",
		"print in a `FORMAT` for another program: "+strings.Join(formatHelp, ", "))
	flags.StringVarP(&f.output, "output", "o", "", "write to `FILE`, replacing it atomically")
	flags.BoolVar(&f.host, "host", false,
		"list the host's GPUs, even from a container or job that has no access to them")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "show every attribute of every device, or every host of a fleet")
	completeValues(cmd, "backend", backendNames()...)
	completeValues(cmd, "format", formatCompletions...)
	completeNothing(cmd, "timeout")
}

func backendNames() []string {
	var names []string
	for _, backend := range probe.Backends() {
		names = append(names, string(backend))
	}
	return names
}

func (f *detectFlags) validate(asJSON bool) error {
	var formats []report.DetectFormat
	for _, known := range detectFormats {
		formats = append(formats, known.format)
	}
	namesSource := len(f.gpu.machines) > 0 || len(f.backends) > 0
	switch {
	case f.format != "" && !slices.Contains(formats, f.format):
		return fmt.Errorf("unknown --format %s; the formats are %s", f.format, english.List(formats, 0))
	case f.timeout <= 0:
		return fmt.Errorf("--timeout %v: give a positive duration, such as 30s", f.timeout)
	case f.format != "" && asJSON:
		return errJSONAndFormat
	case f.host && namesSource:
		return errors.New("--host reads this machine's /sys, and cannot be used with --machine or --backend")
	}
	return nil
}

func (f *detectFlags) request() (req report.DetectRequest, err error) {
	req = report.DetectRequest{Paths: f.gpu.machines, Timeout: f.timeout, Host: f.host, Format: f.format}
	if req.Env, err = f.gpu.parseEnv(); err != nil {
		return req, err
	}
	for _, name := range f.backends {
		backend := device.Backend(strings.ToLower(strings.TrimSpace(name)))
		if !slices.Contains(probe.Backends(), backend) {
			return req, fmt.Errorf("unknown --backend %s; the backends are %s", name, english.List(backendNames(), 0))
		}
		req.Backends = append(req.Backends, backend)
	}
	return req, nil
}

func (a *app) detect(ctx context.Context, f *detectFlags) error {
	if err := f.validate(a.json); err != nil {
		return err
	}
	req, err := f.request()
	if err != nil {
		return err
	}
	result, err := a.runner().Detect(ctx, req)
	if err != nil {
		return err
	}
	a.warn(result.Warnings...)
	if f.output == "" {
		err = a.printDetect(a.Stdout, result, f)
	} else {
		err = atomicfile.Write(ctx, f.output, func(w io.Writer) error { return a.printDetect(w, result, f) })
	}
	if result.Fleet != nil {
		a.warnOfProblems(result.Fleet.Problems)
	}
	return cmp.Or(err, exitWith(result.Outcome()))
}

func (a *app) printDetect(w io.Writer, result *report.Detect, f *detectFlags) error {
	switch {
	case f.format != "":
		description, warnings, err := result.Describe(f.format)
		if err != nil {
			return err
		}
		a.warn(warnings...)
		_, err = io.WriteString(w, description)
		return err
	case result.Fleet != nil && a.json:
		return json.Write(w, result.Fleet)
	case result.Fleet != nil:
		return a.printText(w, func(p *text.Printer) { p.Fleet(result.Fleet, f.verbose) })
	case a.json:
		if result.NoGPU != nil {
			a.warn(result.NoGPU.Error())
		}
		return result.Machine.Save(w)
	}
	return a.printText(w, func(p *text.Printer) { p.Detect(result, f.verbose) })
}
