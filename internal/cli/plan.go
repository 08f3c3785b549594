package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/output/text"
	"github.com/gfxkit/gfxkit/internal/report/listing"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/scan"
)

type planFlags struct {
	gpuFlags
	rocm    string
	generic bool
}

// planJSON is the answer of plan.
type planJSON struct {
	Schema int `json:"schema"`
	*compat.Plan
	Settings text.BuildSettings  `json:"settings"`
	Problems []inventory.Problem `json:"problems"`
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
	f.register(cmd)
	cmd.Flags().StringVar(&f.rocm, "rocm", "", "plan for this `VERSION` of ROCm, or for the libamdhip64 at this path")
	cmd.Flags().BoolVar(&f.generic, "generic", false, "take generic targets where the runtime loads them on these GPUs")
	return cmd
}

func (a *app) plan(ctx context.Context, paths []string, f *planFlags) error {
	runtime, err := parseRuntime(f.rocm)
	if err != nil {
		return err
	}
	machines, problems, err := a.machines(ctx, &f.gpuFlags)
	if err != nil {
		return err
	}
	opts := compat.PlanOptions{Options: compat.Options{Runtime: runtime, Unset: f.unset}, Generic: f.generic}
	if len(paths) > 0 {
		read, done := a.scanOptions()
		read.NoDeps, read.AllFiles, read.Runtime = true, true, true
		opts.Software, err = scan.Scan(ctx, paths, read)
		done()
		if err != nil {
			return err
		}
		problems = append(problems, listing.Problems(opts.Software)...)
	}
	plan := compat.PlanBuild(machines, opts)
	result := planJSON{text.Schema, plan, text.NewBuildSettings(plan), problems}
	if err := answer(a, result, func(p *text.Printer) { p.Plan(plan, len(machines)) }); err != nil {
		return err
	}
	status := a.reportProblems(problems)
	switch plan.Verdict {
	case compat.Fails:
		return exitNo
	case compat.Unknown:
		return exitUnknown
	}
	return status
}
