package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gfxkit/gfxkit/internal/output/html"
	"github.com/gfxkit/gfxkit/internal/output/json"
	"github.com/gfxkit/gfxkit/internal/output/text"
	"github.com/gfxkit/gfxkit/internal/redact"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/scan"
	"github.com/gfxkit/gfxkit/target"
)

type checkFlags struct {
	gpu                     gpuFlags
	html                    htmlFlag
	format                  report.Scheduler
	rocm, os                string
	roles                   []string
	noDeps, strict, verbose bool
}

var errJSONAndFormat = errors.New("give --json or --format, not both")

func (a *app) checkCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check PATH...",
		Short: "Say whether software will run on a GPU, why not, and what to do",
		Long: `Check a library, program, directory, package or container image, and the libraries that it
loads, against this machine's GPUs or those that you name. The software is not run.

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
		Example: `  gfxkit check ~/venv
  gfxkit check ./llama-server --gpu "RX 6700 XT"
  gfxkit check torch-*.whl --gpu gfx1100,gfx1201 --strict
  gfxkit check docker://rocm/pytorch --machine rocminfo.txt
  gfxkit check app.sif --machine fleet/ --format constraint
  gfxkit check libfoo.so --gpu 780M --rocm 6.2 --env HSA_OVERRIDE_GFX_VERSION=11.0.2`,
		Args: needsPaths,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if f.format != "" {
				return a.checkForScheduler(cmd.Context(), paths, &f)
			}
			return a.check(cmd.Context(), paths, &f)
		},
	}
	f.register(cmd)
	return cmd
}

func (f *checkFlags) register(cmd *cobra.Command) {
	f.gpu.register(cmd)
	f.html.register(cmd)
	flags := cmd.Flags()
	flags.StringVar((*string)(&f.format), "format", "",
		"print a scheduler rule for the nodes that can run it, in `FORMAT` affinity (Kubernetes) or constraint (Slurm)")
	flags.StringVar(&f.rocm, "rocm", "", "check against this `VERSION` of ROCm, or the libamdhip64 at this path")
	flags.StringVar(&f.os, "os", "", "check for this operating `SYSTEM`: linux or windows")
	flags.StringArrayVar(&f.roles, "role", nil,
		"mark the parts whose path matches, as `PATTERN=ROLE`: required, optional, alternative or ignored")
	flags.BoolVar(&f.noDeps, "no-deps", false, "check only the given paths, not the libraries that they load")
	flags.BoolVar(&f.strict, "strict", false, "exit 1 for limited too, when only an optional part lacks code")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "list every part, including those that pass")
	completeValues(cmd, "format", string(report.KubernetesAffinity), string(report.SlurmConstraint))
	completeValues(cmd, "os", string(target.Linux), string(target.Windows))
}

func (f *checkFlags) request(paths []string) (req report.CheckRequest, err error) {
	req = report.CheckRequest{
		Paths:     paths,
		OS:        target.OS(strings.ToLower(f.os)),
		NoDeps:    f.noDeps,
		Strict:    f.strict,
		Kernels:   f.html.isSet(),
		Scheduler: f.format,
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
	if err := a.printCheck(result, f.verbose); err != nil {
		return err
	}
	page := func() *html.Page { return html.Check(redact.URLs(paths), result) }
	if err := a.writePage(ctx, f.html, page); err != nil {
		return err
	}
	return exitWith(result.Outcome())
}

func (a *app) printCheck(result *report.Check, verbose bool) error {
	switch {
	case result.Rule != nil:
		for _, problem := range result.Problems {
			a.warnOfProblem(problem)
		}
		a.warn(result.Rule.Warnings...)
		_, err := io.WriteString(a.Stdout, result.Rule.Text)
		return err
	case a.json:
		return json.WriteCheck(a.Stdout, result)
	}
	return a.printText(a.Stdout, func(p *text.Printer) { p.Check(result, verbose) })
}

// checkForScheduler is check with --format. If that ends without an answer, it prints the rule that admits
// no node. A script that pastes the output would otherwise be left with no rule, which admits them all.
func (a *app) checkForScheduler(ctx context.Context, paths []string, f *checkFlags) error {
	if f.format != report.KubernetesAffinity && f.format != report.SlurmConstraint {
		return fmt.Errorf("unknown --format %s; use %s or %s",
			f.format, report.KubernetesAffinity, report.SlurmConstraint)
	}
	if a.json {
		return errJSONAndFormat
	}
	err := a.check(ctx, paths, f)
	if _, answered := errors.AsType[exitStatus](err); err != nil && !answered {
		_, _ = io.WriteString(a.Stdout, f.format.NoNodes()) // the first error is the one to report
	}
	return err
}
