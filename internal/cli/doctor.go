package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/gfxkit/gfxkit/internal/output/markdown"
	"github.com/gfxkit/gfxkit/internal/output/text"
	"github.com/gfxkit/gfxkit/internal/report"
)

type doctorFlags struct {
	gpu               gpuFlags
	root              string
	markdown, verbose bool
}

func (a *app) doctorCommand() *cobra.Command {
	var f doctorFlags
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Find what keeps GPU software from working on this machine",
		Long: `Check the driver, the device files, the environment variables and the ROCm installs, and judge
the GPU software in the usual places: the active Python environment, PATH, /opt/rocm*, Ollama,
LM Studio and Blender. Each finding comes with its fix. Nothing is changed or run, and root is not needed.

With --gpu or --machine, the software and the variables here are judged for that machine.

  nothing is wrong, or there are only warnings and notes   exit 0
  there is a fault                                         exit 1
  there is no known fault, but something cannot be told    exit 2`,
		Example: `  gfxkit doctor
  gfxkit doctor --markdown > report.md
  gfxkit doctor --machine report.md
  gfxkit doctor --gpu "RX 6700 XT" --env HSA_OVERRIDE_GFX_VERSION=10.3.0`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return errors.New("doctor takes no arguments; " +
					"use 'gfxkit check' for one piece of software, and 'gfxkit explain' for a log")
			}
			return nil
		},
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return a.doctor(cmd.Context(), &f) },
	}
	f.gpu.register(cmd)
	flags := cmd.Flags()
	flags.Lookup("gpu").Usage = "assume this `GPU`, as the only one: " + gpuUsage
	flags.BoolVar(&f.markdown, "markdown", false, "write a report for a bug tracker, with no user or host names")
	flags.StringVar(&f.root, "root", "", "look for software below `DIR`, such as an unpacked image, as if it were /")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "show every finding and fix, even beyond one screen")
	return cmd
}

func (a *app) doctor(ctx context.Context, f *doctorFlags) error {
	if f.markdown && a.json {
		return errors.New("give --json or --markdown, not both")
	}
	if err := refuseFamilies("doctor", f.gpu.gpus); err != nil {
		return err
	}
	machine, err := f.gpu.parse()
	if err != nil {
		return err
	}
	runner := a.runner()
	result, err := runner.Doctor(ctx, report.DoctorRequest{Machine: machine, Root: f.root})
	if err != nil {
		return err
	}
	if f.markdown {
		err = markdown.WriteDoctor(a.Stdout, result, runner.Personal())
	} else {
		err = a.printAnswer(result, func(p *text.Printer) { p.Doctor(result, f.verbose) })
	}
	if err != nil {
		return err
	}
	return exitWith(result.Outcome())
}
