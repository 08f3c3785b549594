package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gfxkit/gfxkit/internal/output/text"
	"github.com/gfxkit/gfxkit/internal/report"
)

type slimFlags struct {
	gpu                      gpuFlags
	rocm, output             string
	inPlace, system, verbose bool
}

func (a *app) slimCommand() *cobra.Command {
	var f slimFlags
	cmd := &cobra.Command{
		Use:   "slim PATH",
		Short: "Shrink software to the GPUs that it has to run on",
		Long: `Remove the GPU code that this machine's GPUs, or those that you name, never load from a
library, a program, a directory, a Python environment or a wheel.

Without --output or --in-place, it only says what would be saved. --in-place cannot be
undone: to use another GPU later, reinstall the software. If it is interrupted, the software
still works on the kept GPUs, and the same command finishes the job.

It exits 1, and changes nothing, if the software would work less well on a kept GPU.
It exits 2 after an error.`,
		Example: `  gfxkit slim ~/venv
  gfxkit slim ~/venv --in-place
  gfxkit slim torch.whl --gpu gfx1100,gfx1201 --output small/
  gfxkit slim /opt/rocm --machine fleet/ --in-place --system`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			switch {
			case len(paths) != 1:
				return fmt.Errorf("slim needs one path: a file, a directory or a wheel; see '%s --help'",
					cmd.CommandPath())
			case cmd.Flags().Changed("output") && f.inPlace:
				return errors.New("give --output or --in-place, not both")
			case cmd.Flags().Changed("output") && f.output == "":
				return errors.New("--output is empty; give the path for the slimmed copy")
			}
			return a.slim(cmd.Context(), paths[0], &f)
		},
	}
	f.gpu.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.rocm, "rocm", "", "keep what this `VERSION` of ROCm loads, or the libamdhip64 at this path")
	flags.StringVarP(&f.output, "output", "o", "", "write a slimmed copy to `PATH`, and leave the input as it is")
	flags.BoolVar(&f.inPlace, "in-place", false, "change the files themselves; this cannot be undone")
	flags.BoolVar(&f.system, "system", false, "also change files that a system package manager, such as apt, owns")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "list every file")
	flags.Lookup("gpu").Usage = "keep this `GPU`: " + gpuListUsage
	return cmd
}

func (a *app) slim(ctx context.Context, path string, f *slimFlags) (err error) {
	req := report.SlimRequest{Path: path, Output: f.output, InPlace: f.inPlace, System: f.system}
	if req.Runtime, err = parseRuntime(f.rocm); err != nil {
		return err
	}
	if req.Machines, err = f.gpu.parse(); err != nil {
		return err
	}
	result, err := a.runner().Slim(ctx, req)
	if err != nil {
		if ctx.Err() != nil && f.inPlace { // the error itself is not printed then
			a.warn("interrupted; the software works on the kept GPUs, and the same command finishes the job")
		}
		return err
	}
	if err := a.printAnswer(result, func(p *text.Printer) { p.Slim(result, f.verbose) }); err != nil {
		return err
	}
	return exitWith(result.Outcome())
}
