package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gfxkit/gfxkit/internal/output/html"
	"github.com/gfxkit/gfxkit/internal/output/json"
	"github.com/gfxkit/gfxkit/internal/output/text"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
)

type diffFlags struct {
	filter filterFlags
	html   htmlFlag
	allow  kernels.Allowance
	lost   []string
	top    countValue

	targetsOnly, verbose bool
}

func (a *app) diffCommand() *cobra.Command {
	f := diffFlags{top: defaultTop}
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Show what changed between two builds",
		Long: `Compare two builds: the targets (such as gfx1030) gained and lost, the code size of each, and
the kernels whose spills, scratch or occupancy changed. Either side may be saved output of
'gfxkit kernels --json', or - to read that from standard input.

  SPILLS   vector (VGPR) or scalar (SGPR) registers that did not fit; fewer is better
  SCRATCH  bytes of private memory for each thread; fewer is better
  WAVES    occupancy: waves (wavefronts) that fit on one SIMD unit at once; more is better

It exits 1 if a target is lost or something is worse than the --allow flags permit, and 2 if
either side could not be read in full. Set a numeric --allow flag to -1 for no limit. A kernel
that spills fewer VGPRs at lower occupancy is a trade-off, which --allow-trade-offs accepts.`,
		Example: `  gfxkit diff old/libfoo.so new/libfoo.so
  gfxkit diff baseline.json build/ --allow-spills 4 --allow-waves 1
  gfxkit diff old/ new/ --targets-only --allow-growth 10
  gfxkit diff foo-1.0.whl foo-1.1.whl --allow-lost gfx803 --html diff.html`,
		Args: needsTwoBuilds,
		RunE: func(cmd *cobra.Command, paths []string) error {
			req, err := f.request(cmd, paths)
			if err != nil {
				return err
			}
			return a.diff(cmd.Context(), req, &f)
		},
	}
	f.register(cmd)
	return cmd
}

func needsTwoBuilds(_ *cobra.Command, args []string) error {
	bothStdin := len(args) == 2 && args[0] == "-" && args[1] == "-"
	if len(args) != 2 || bothStdin {
		return errors.New("diff needs two builds, the old and then the new; see 'gfxkit diff --help'")
	}
	return nil
}

func (f *diffFlags) register(cmd *cobra.Command) {
	f.filter.register(cmd)
	f.html.register(cmd)
	flags := cmd.Flags()
	flags.IntVar(&f.allow.VGPRSpills, "allow-spills", 0, "let a kernel spill `N` more registers")
	flags.IntVar(&f.allow.SGPRSpills, "allow-sgpr-spills", 0,
		"let a kernel spill `N` more SGPRs (default: --allow-spills)")
	flags.IntVar(&f.allow.ScratchBytes, "allow-scratch", 0,
		"let a kernel use this many more `BYTES` of scratch, on top of what allowed spills use")
	flags.IntVar(&f.allow.Waves, "allow-waves", 0, "let a kernel lose `N` waves per SIMD")
	flags.Float64Var(&f.allow.GrowthPercent, "allow-growth", -1, "let a target's code grow by `PERCENT`")
	flags.StringArrayVar(&f.lost, "allow-lost", nil, "let the new build drop this `TARGET` (repeat it, or give a list)")
	flags.BoolVar(&f.allow.TradeOffs, "allow-trade-offs", false, "let a kernel lose waves if it spills fewer VGPRs")
	flags.BoolVar(&f.targetsOnly, "targets-only", false, "compare only targets and sizes, and no kernels")
	flags.Var(&f.top, "top", "show only the first `N` kernels in the text, or all for 0")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "show full names, every file, and renamed kernels")
	completeWith(cmd, completeGPU, "allow-lost")
	completeNothing(cmd, "allow-spills", "allow-sgpr-spills", "allow-scratch", "allow-waves", "allow-growth", "top")
}

func (f *diffFlags) request(cmd *cobra.Command, paths []string) (req report.DiffRequest, err error) {
	req = report.DiffRequest{OldPath: paths[0], NewPath: paths[1], Allow: f.allow, GPUNames: f.filter.gpus}
	req.TargetsOnly = f.targetsOnly
	aboutKernels := []string{
		"name", "allow-trade-offs", "allow-spills", "allow-sgpr-spills", "allow-scratch", "allow-waves",
	}
	for _, name := range aboutKernels {
		if f.targetsOnly && cmd.Flags().Changed(name) {
			return req, fmt.Errorf("--%s is about kernels, which --targets-only does not compare", name)
		}
	}
	if !cmd.Flags().Changed("allow-sgpr-spills") {
		req.Allow.SGPRSpills = req.Allow.VGPRSpills
	}
	if req.Filter, err = f.filter.parse(); err != nil {
		return req, err
	}
	if req.Allow.Lost, err = parseTargetFilter("--allow-lost", f.lost); err != nil {
		return req, err
	}
	return req, f.html.validate(paths)
}

func (a *app) diff(ctx context.Context, req report.DiffRequest, f *diffFlags) error {
	result, err := a.runner().Diff(ctx, req)
	if err != nil {
		return err
	}
	if a.json {
		err = json.Write(a.Stdout, result.JSON())
	} else {
		err = a.printText(a.Stdout, func(p *text.Printer) { p.Diff(result, int(f.top), f.verbose) })
	}
	if err != nil {
		return err
	}
	a.warnOfProblems(result.Problems)
	if err := a.writePage(ctx, f.html, func() *html.Page { return html.Diff(result) }); err != nil {
		return err
	}
	return exitWith(result.Outcome())
}
