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
		Long: `Plan prints the smallest --offload-arch list that covers the GPUs under one ROCm, as settings
for clang, CMake and PyTorch. Given built software as well, it says which of that software's
targets the GPUs do not need, and how many bytes they take.

It exits 1 if some GPU would run no build at all, and 2 if that is not known or
something could not be read.`,
		Example: `  gfxkit plan --machine fleet/ --rocm 6.3
  gfxkit plan --gpu MI300X,"RX 7900 XTX",780M --rocm 7.0 --generic
  gfxkit plan ~/venv --machine fleet/`,
		RunE: func(cmd *cobra.Command, paths []string) error { return a.plan(cmd.Context(), paths, &f) },
	}
	f.gpu.register(cmd)
	cmd.Flags().StringVar(&f.rocm, "rocm", "", "plan for this `VERSION` of ROCm, or for the libamdhip64 at this path")
	cmd.Flags().BoolVar(&f.generic, "generic", false, "take generic targets where the runtime loads them on these GPUs")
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
