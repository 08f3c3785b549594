package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gfxkit/gfxkit"
	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/output/html"
	"github.com/gfxkit/gfxkit/internal/output/text"
	"github.com/gfxkit/gfxkit/internal/redact"
	"github.com/gfxkit/gfxkit/internal/report/scheduler"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/scan"
	"github.com/gfxkit/gfxkit/target"
)

type checkFlags struct {
	gpuFlags
	rocm, os                string
	roles                   []string
	html                    htmlFlag
	format                  ruleFormat
	noDeps, strict, verbose bool
}

// checkJSON is the answer of check.
type checkJSON struct {
	Schema int `json:"schema"`
	*compat.Report
	// NoGPU says why there was no GPU to judge.
	NoGPU string `json:"no_gpu,omitempty"`
}

func (a *app) checkCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check PATH...",
		Short: "Say whether software will run on a GPU, why not, and what to do",
		Long: `Check reads a library, program, folder, package or image, with all that it loads,
and judges it as AMD's runtime would: on this machine's GPUs, or on those that you name.

  ok       every part has code that the runtime loads on the GPU     exit 0
  limited  the required parts do, an optional one does not           exit 0, or 1 with --strict
  fails    a required part does not, or no GPU is left visible       exit 1
  no_code  there is no AMD GPU code: a CPU-only or NVIDIA build      exit 1
  unknown  the files do not tell                                     exit 2`,
		Example: `  gfxkit check ~/venv
  gfxkit check ./llama-server --gpu "RX 6700 XT"
  gfxkit check torch-*.whl --gpu gfx1100,gfx1201 --strict
  gfxkit check docker://rocm/pytorch --machine rocminfo.txt
  gfxkit check app.sif --machine fleet/ --format constraint
  gfxkit check libfoo.so --gpu 780M --rocm 6.2 --env HSA_OVERRIDE_GFX_VERSION=11.0.2`,
		Args: needsPaths,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := f.format.validate(a.json); err != nil {
				return err
			}
			return f.format.guard(a.Stdout, a.check(cmd.Context(), paths, &f))
		},
	}
	f.register(cmd)
	f.html.register(cmd)
	f.format.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.rocm, "rocm", "", "judge for this `VERSION` of ROCm, or for the libamdhip64 at this path")
	flags.StringVar(&f.os, "os", "", "judge by the rules of this `SYSTEM`: linux or windows")
	flags.StringArrayVar(&f.roles, "role", nil, "give parts a role, as `PATTERN=ROLE`: required, optional, alternative or ignored")
	flags.BoolVar(&f.noDeps, "no-deps", false, "judge only what is given, and not the libraries that it loads")
	flags.BoolVar(&f.strict, "strict", false, "exit 1 if an optional part lacks the GPU")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "list every part")
	_ = cmd.RegisterFlagCompletionFunc("os", cobra.FixedCompletions([]string{"linux", "windows"}, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (a *app) check(ctx context.Context, paths []string, f *checkFlags) error {
	judge, err := f.judgeOptions()
	if err != nil {
		return err
	}
	roles, err := parseRoles(f.roles)
	if err != nil {
		return err
	}
	if err := f.html.check(paths); err != nil {
		return err
	}
	machines, badMachines, err := a.machines(ctx, &f.gpuFlags)
	judge.MachineProblems = badMachines
	result := checkJSON{Schema: text.Schema}
	if _, noGPU := errors.AsType[*device.NoGPUError](err); noGPU {
		result.NoGPU = err.Error()
	} else if err != nil {
		return err
	}

	read, done := a.scanOptions()
	read.NoDeps, read.Roles, read.Kernels = f.noDeps, roles, f.html != ""
	read.AllTargets = f.format != "" && !f.named()
	// The libraries' own variables, such as their search paths, can be set with --env too.
	read.Environ = slices.Concat(slices.DeleteFunc(slices.Clone(read.Environ), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(f.unset, name)
	}), f.env)
	var scanned *inventory.Inventory
	result.Report, err = gfxkit.Check(ctx, paths, machines, gfxkit.Options{
		Scan: read, Compat: judge, Scanned: func(inv *inventory.Inventory) { scanned = inv },
	})
	done()
	if err != nil {
		return err
	}
	report := result.Report

	view := text.CheckView{Verbose: f.verbose, NoGPU: result.NoGPU}
	switch {
	case f.format != "":
		err = a.writeRule(f, machines, report, scheduler.Software{Inventory: scanned, Options: judge})
	case a.json:
		err = text.ReportJSON(a.Stdout, report, func(r *compat.Report) checkJSON { return checkJSON{result.Schema, r, result.NoGPU} })
	default:
		err = answer(a, result, func(p *text.Printer) { p.Check(report, view) })
	}
	if err != nil {
		return err
	}
	if err := a.writePage(ctx, f.html, func() *html.Page { return html.Check(redact.URLs(paths), report, scanned) }); err != nil {
		return err
	}
	return checkStatus(report, f.strict)
}

// checkStatus returns 1 if any GPU gives 1, and else 2 if any gives 2.
func checkStatus(report *compat.Report, strict bool) error {
	limited := slices.ContainsFunc(report.GPUs, func(gpu compat.GPU) bool { return gpu.Verdict == compat.Limited })
	switch {
	case report.Verdict == compat.Fails, report.Verdict == compat.NoCode, strict && limited:
		return exitNo
	case report.Verdict == compat.Unknown:
		return exitUnknown
	}
	return nil
}

func (f *checkFlags) judgeOptions() (opts compat.Options, err error) {
	opts = compat.Options{OS: target.OS(strings.ToLower(f.os)), Unset: f.unset, SameHost: !f.named()}
	if opts.OS != "" && opts.OS != target.Linux && opts.OS != target.Windows {
		return opts, fmt.Errorf("--os %s: ROCm runs on linux and windows; WSL counts as linux", f.os)
	}
	opts.Runtime, err = parseRuntime(f.rocm)
	return opts, err
}

// parseRuntime reads the value of --rocm. A version wins over a file of the same name.
func parseRuntime(value string) (inventory.Runtime, error) {
	if value == "" {
		return inventory.Runtime{}, nil
	}
	text := strings.TrimLeft(strings.TrimPrefix(strings.ToLower(value), "rocm"), "-v ")
	_, statErr := os.Stat(value)
	if !strings.ContainsAny(value, `/\`) && (statErr != nil || text == value) {
		if _, err := strconv.Atoi(text); err == nil {
			return inventory.Runtime{}, fmt.Errorf("--rocm %s: releases of one major version differ; give the minor too, as in %s.2", value, text)
		}
		if version, err := inventory.ParseVersion(text); err == nil {
			return inventory.Runtime{ROCm: version, Source: "--rocm"}, nil
		}
	}
	if errors.Is(statErr, os.ErrNotExist) {
		return inventory.Runtime{}, fmt.Errorf("--rocm %s: neither a version such as 6.3, nor a path that exists", value)
	}
	runtime, err := scan.FindRuntime(value)
	if err != nil {
		return inventory.Runtime{}, fmt.Errorf("--rocm: %w", err)
	}
	return runtime, nil
}

func parseRoles(texts []string) ([]scan.RoleRule, error) {
	rules := make([]scan.RoleRule, len(texts))
	for i, text := range texts {
		var err error
		if rules[i], err = scan.ParseRoleRule(text); err != nil {
			return nil, fmt.Errorf("--role: %w", err)
		}
	}
	return rules, nil
}
