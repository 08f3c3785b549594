package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/output/html"
	"github.com/gfxkit/gfxkit/internal/output/json"
	"github.com/gfxkit/gfxkit/internal/output/text"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/redact"
	"github.com/gfxkit/gfxkit/scan"
	"github.com/gfxkit/gfxkit/target"
)

type checkFlags struct {
	gpu                     gpuFlags
	html                    htmlFlag
	risk                    riskFlag
	format, rocm, os        string
	roles                   []string
	noDeps, strict, verbose bool
	htmlKernels             bool
}

var errJSONAndFormat = errors.New("give --json or --format, not both")

func settingsFormats() []string {
	return []string{string(report.ShellProfile), string(report.SystemdDropIn), string(report.DockerRun)}
}

func schedulerFormats() []string {
	return []string{string(report.KubernetesAffinity), string(report.SlurmConstraint), string(report.SlurmNodeList)}
}

func formats() []string { return append(schedulerFormats(), settingsFormats()...) }

func (a *app) checkCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check PATH|NAME...",
		Short: "Say whether software will run on a GPU, why not, and what to do",
		Long: `Check a library, program, directory, package or container image, and the libraries that it
loads, against this machine's GPUs or those that you name. The software is not run.

A NAME is a program on PATH, or a package of the active Python environment. A Python script is
followed to the packages that it imports, and python itself to its whole environment.

GPU code is compiled for a target, such as gfx1030, and runs only on GPUs of that target.
An override (HSA_OVERRIDE_GFX_VERSION=10.3.0) makes ROCm treat a GPU as another target;
it is unofficial, and works only between similar GPUs.

A part is a library, program or directory of kernels that holds GPU code. It is required
if the software cannot run without it, and optional if only some features use it.

  ok       every part has code that ROCm loads on the GPU              exit 0
  limited  the required parts do, but an optional part does not        exit 0, or 1 with --strict
  fails    a required part does not, or ROCm would not find the GPU    exit 1
  no_code  there is no AMD GPU code: a CPU-only or NVIDIA build        exit 1
  unknown  gfxkit cannot decide from the files, and says why           exit 2`,
		Example: `  gfxkit check ollama
  gfxkit check torch
  gfxkit check ~/venv
  gfxkit check ./llama-server --gpu "RX 6700 XT"
  gfxkit check torch-*.whl --gpu gfx1100,gfx1201 --strict
  gfxkit check docker://rocm/pytorch --machine rocminfo.txt
  gfxkit check app.sif --machine fleet/ --format constraint
  pdsh -w 'gpu[01-16]' rocminfo 2>&1 | gfxkit check app.sif --machine - --format nodelist
  gfxkit check ollama --format systemd
  gfxkit check libfoo.so --gpu 780M --rocm 6.2 --env HSA_OVERRIDE_GFX_VERSION=11.0.2`,
		Args: func(cmd *cobra.Command, paths []string) error { return a.admitNoNodes(needsPaths(cmd, paths)) },
		RunE: func(cmd *cobra.Command, paths []string) error {
			return a.admitNoNodes(a.checkInFormat(cmd.Context(), paths, &f))
		},
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return a.admitNoNodes(cmd.Root().FlagErrorFunc()(cmd, err))
	})
	f.register(cmd)
	return cmd
}

func (a *app) checkInFormat(ctx context.Context, paths []string, f *checkFlags) error {
	switch {
	case f.format != "" && !slices.Contains(formats(), f.format):
		return fmt.Errorf("unknown --format %s; the formats are %s", f.format, english.List(formats(), 0))
	case f.format != "" && a.json:
		return errJSONAndFormat
	case slices.Contains(settingsFormats(), f.format):
		return a.checkForSettings(ctx, paths, f)
	case f.risk != "":
		return errors.New("--risk is for --format env, systemd and docker; without them, check shows every fix")
	case f.format == string(report.SlurmNodeList) && (len(f.gpu.machines) == 0 || len(f.gpu.gpus) > 0):
		return errors.New("--format nodelist names hosts, so it needs --machine and no --gpu: " +
			"give a directory with a file for each host, or the output of pdsh or clush")
	}
	return a.check(ctx, paths, f)
}

func (f *checkFlags) register(cmd *cobra.Command) {
	f.gpu.register(cmd)
	f.html.register(cmd)
	f.risk.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.format, "format", "",
		"print only the settings that it needs, in `FORMAT` env, systemd or docker; "+
			"or a rule for the hosts that can run it: affinity (Kubernetes), constraint or nodelist (Slurm)")
	flags.BoolVar(&f.htmlKernels, "html-kernels", false, "add the kernels for the GPUs to the --html page")
	flags.StringVar(&f.rocm, "rocm", "", "check against this `VERSION` of ROCm, or the libamdhip64 at this path")
	flags.StringVar(&f.os, "os", "", "check for this operating `SYSTEM`: linux or windows")
	flags.StringArrayVar(&f.roles, "role", nil,
		"mark the parts whose path matches, as `PATTERN=ROLE`: required, optional, alternative or ignored")
	flags.BoolVar(&f.noDeps, "no-deps", false, "check only the given paths, not the libraries that they load")
	flags.BoolVar(&f.strict, "strict", false, "exit 1 for limited too, when only an optional part lacks code")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "list every part, including those that pass")
	completeValues(cmd, "format", formats()...)
	completeValues(cmd, "os", string(target.Linux), string(target.Windows))
}

func (f *checkFlags) request(paths []string) (req report.CheckRequest, err error) {
	req = report.CheckRequest{
		Paths:     paths,
		OS:        target.OS(strings.ToLower(f.os)),
		NoDeps:    f.noDeps,
		Strict:    f.strict,
		Kernels:   f.htmlKernels,
		Scheduler: report.Scheduler(f.format),
	}
	if req.OS != "" && req.OS != target.Linux && req.OS != target.Windows {
		return req, fmt.Errorf("--os %s: ROCm runs on linux and windows; WSL counts as linux", f.os)
	}
	if req.Runtime, err = parseRuntime(f.rocm); err != nil {
		return req, err
	}
	for _, role := range f.roles {
		rule, err := scan.ParseRoleRule(role)
		if err != nil {
			return req, fmt.Errorf("--role: %w", err)
		}
		req.Roles = append(req.Roles, rule)
	}
	if f.htmlKernels && !f.html.isSet() {
		return req, errors.New("--html-kernels needs --html")
	}
	if err := f.html.validate(paths); err != nil {
		return req, err
	}
	req.Machines, err = f.gpu.parse()
	return req, err
}

func (a *app) check(ctx context.Context, paths []string, f *checkFlags) error {
	req, err := f.request(paths)
	if err != nil {
		return err
	}
	result, err := a.runner().Check(ctx, req)
	if err != nil {
		return err
	}
	if err := a.printCheck(result, paths, f.verbose); err != nil {
		return err
	}
	a.warnOfGPUsAsPaths(paths, result.Problems)
	if result.Verdict == compat.NoCode {
		a.warnOfModels(paths)
	}
	page := func() *html.Page {
		return html.Check(redact.URLs(paths), result, html.CheckOptions{Verbose: f.verbose, Kernels: f.htmlKernels})
	}
	if err := a.writePage(ctx, f.html, page); err != nil {
		return err
	}
	return exitWith(result.Outcome())
}

func (a *app) printCheck(result *report.Check, paths []string, verbose bool) error {
	switch {
	case result.Rule != nil:
		for _, problem := range result.Problems {
			a.warnOfError(problem)
		}
		a.warn(result.Rule.Warnings...)
		_, err := io.WriteString(a.Stdout, result.Rule.Text)
		return err
	case a.json:
		return json.WriteCheck(a.Stdout, result)
	}
	return a.printText(a.Stdout, func(p *text.Printer) {
		p.Check(result, verbose)
		p.RunOffer(result.RunCommand(paths))
	})
}

// admitNoNodes returns err. If that ends a request for a scheduler's rule without an answer, it prints the rule that
// admits no node. A script that pastes the output would otherwise be left with no rule, which admits them all.
func (a *app) admitNoNodes(err error) error {
	if _, answered := errors.AsType[exitStatus](err); err == nil || answered {
		return err
	}
	// The error may have stopped the parsing of flags before it reached this one.
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	flags.SetOutput(io.Discard)
	format := flags.String("format", "", "")
	_ = flags.Parse(a.Args) // the first error is the one to report
	if slices.Contains(schedulerFormats(), *format) {
		_, _ = io.WriteString(a.Stdout, report.Scheduler(*format).NoNodes())
	}
	return err
}

// checkForSettings is check with a format for settings. Nothing else goes to standard output, which may be evaluated.
func (a *app) checkForSettings(ctx context.Context, paths []string, f *checkFlags) error {
	if f.html.isSet() {
		return fmt.Errorf("give --html or --format %s, not both", f.format)
	}
	req, err := f.request(paths)
	if err != nil {
		return err
	}
	if err := refuseFamilies("--format "+f.format, f.gpu.gpus); err != nil {
		return err
	}
	settings, err := a.runner().Settings(ctx, req, report.SettingsFormat(f.format), f.risk.level())
	if err != nil {
		return err
	}
	a.warnOfProblems(settings.Problems)
	a.warn(settings.Warnings...)
	if failure := settings.Failure; failure != nil {
		_ = a.printText(a.Stderr, func(p *text.Printer) { p.Failure("no setting within the risk helps", failure) })
	}
	if _, err := io.WriteString(a.Stdout, settings.Text); err != nil {
		return err
	}
	return exitWith(settings.Outcome)
}
