package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/gfxkit/gfxkit/internal/output/text"
	"github.com/gfxkit/gfxkit/internal/report"
)

type planFlags struct {
	gpu     gpuFlags
	rocm    string
	generic bool
}

func (a *app) planCommand() *cobra.Command {
	var f planFlags
	cmd := &cobra.Command{
		Use:   "plan [PATH...]",
		Short: "Say which targets to build for some GPUs or a fleet",
		Long: `Print the shortest list of targets (such as gfx1030) to compile for so that a build runs on
all the given GPUs, as settings for clang (--offload-arch), CMake and PyTorch. With a PATH,
also list the targets in that software that these GPUs do not need, and their size.

A generic target, such as gfx11-generic, is one build for a family of GPUs. It needs
ROCm 6.4 or later.

It exits 1 if no build would run on one of the GPUs, and 2 if that is unknown or something
could not be read.`,
		Example: `  gfxkit plan --machine fleet/ --rocm 6.3
  gfxkit plan --gpu MI300X,"RX 7900 XTX",780M --rocm 7.0 --generic
  gfxkit plan ~/venv --machine fleet/`,
		RunE: func(cmd *cobra.Command, paths []string) error { return a.plan(cmd.Context(), paths, &f) },
	}
	f.gpu.register(cmd)
	cmd.Flags().StringVar(&f.rocm, "rocm", "", "plan for this `VERSION` of ROCm, or the libamdhip64 at this path")
	cmd.Flags().BoolVar(&f.generic, "generic", false, "use generic targets where this ROCm version supports them")
	return cmd
}

func (a *app) plan(ctx context.Context, paths []string, f *planFlags) error {
	runtime, err := parseRuntime(f.rocm)
	if err != nil {
		return err
	}
	machines, err := f.gpu.parse()
	if err != nil {
		return err
	}
	req := report.PlanRequest{Paths: paths, Machines: machines, Runtime: runtime, Generic: f.generic}
	result, err := a.runner().Plan(ctx, req)
	if err != nil {
		return err
	}
	if err := a.printAnswer(result, func(p *text.Printer) { p.Plan(result) }); err != nil {
		return err
	}
	a.warnOfProblems(result.Problems)
	return exitWith(result.Outcome())
}
