package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/output/text"
	"github.com/gfxkit/gfxkit/internal/process"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/util/english"
)

// RunName is the name of the command that starts a program.
const RunName = "run"

// exitNotRun is the status of run and simulate if gfxkit refuses or fails. The others are the program's, as for env.
const exitNotRun exitStatus = 125

type runFlags struct {
	gpu    gpuFlags
	risk   riskFlag
	rocm   string
	dryRun bool
}

func (a *app) runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   RunName + " [flags] [--] COMMAND...",
		Short: "Start a program with the settings that it needs on this GPU",
		Long: `Check a program, set the environment variables that make it run on this machine's GPUs,
and start it. One line on standard error says what was changed.

If the program is known to fail and no setting within --risk helps, it is not started.
If gfxkit cannot tell, or the program can do without the GPU, it starts after a warning.

The shell's variables always count, also with --gpu or --machine; --env and --unset change
them first. A variable that the command itself sets is kept, as in 'env HIP_VISIBLE_DEVICES=-1
COMMAND'. Flags after the command's name are the command's.

The exit status is the program's. It is 125 if gfxkit refuses or fails, 126 if the
program cannot be started, and 127 if it is not found.`,
		Example: `  gfxkit run -- llama-server -m model.gguf
  gfxkit run --risk medium -- python train.py
  gfxkit run --dry-run --gpu "RX 6700 XT" -- ollama serve`,
		// A signal that was caught just before the exec would be lost. There is nothing to clean up, either.
		PersistentPreRun: func(*cobra.Command, []string) {},
		RunE: func(cmd *cobra.Command, command []string) error {
			return a.exitLikeEnv(a.run(cmd.Context(), command, &f))
		},
	}
	f.gpu.register(cmd)
	f.risk.register(cmd)
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.StringVar(&f.rocm, "rocm", "", "check against this `VERSION` of ROCm, or the libamdhip64 at this path")
	flags.BoolVar(&f.dryRun, "dry-run", false,
		"print the command and its settings on standard error, and start nothing")
	flags.Lookup("gpu").Usage = "assume this `GPU`, as the only one: " + gpuUsage
	flags.Lookup("env").Usage = "set an environment variable before the check, as `NAME=VALUE`"
	flags.Lookup("unset").Usage = "remove the environment variable `NAME` before the check"
	return cmd
}

// exitLikeEnv gives a program that could not be started the status that env would. Other errors pass.
func (a *app) exitLikeEnv(err error) error {
	if failed, ok := errors.AsType[*process.StartError](err); ok {
		a.warnOfError(withStartHint(failed))
		return exitStatus(failed.Status())
	}
	return err
}

func (a *app) run(ctx context.Context, command []string, f *runFlags) (err error) {
	switch {
	case len(command) == 0:
		return errors.New("run needs a command, as in 'gfxkit run -- llama-server'; see 'gfxkit run --help'")
	case a.json && f.dryRun: // otherwise standard output is the program's, whatever the flag
		return errors.New("a dry run has no JSON; 'gfxkit check --json' has the recommendation")
	}
	req := report.RunRequest{Command: command, Risk: f.risk.level()}
	if req.Runtime, err = parseRuntime(f.rocm); err != nil {
		return err
	}
	if err := refuseFamilies(RunName, f.gpu.gpus); err != nil {
		return err
	}
	if req.Machines, err = f.gpu.parse(); err != nil {
		return err
	}
	runner := a.runner()
	runner.Monitor = nil // a signal would leave the progress line behind
	run, err := runner.Run(ctx, req)
	if err != nil {
		return err
	}
	if run.Refusal != nil {
		_ = a.printText(a.Stderr, func(p *text.Printer) { p.Refusal(run.Name, run.Refusal) }) // as in warn
		return exitNotRun
	}
	if run.Notice != "" {
		a.warn(run.Notice)
	}

	switch {
	case f.dryRun:
		a.warn("would run: " + run.CommandLine)
		return nil
	case a.Replace != nil:
		return a.Replace(command, run.Environ)
	}
	streams := process.Streams{Stdin: a.Stdin, Stdout: a.Stdout, Stderr: a.Stderr}
	status, err := process.RunChild(run.Path, command, run.Environ, streams)
	if err != nil {
		return err
	}
	return exitStatus(status)
}

// riskFlag is the value of --risk. It is "" if the flag is not given.
type riskFlag compat.RiskLevel

func (f *riskFlag) register(cmd *cobra.Command) {
	usage := "apply settings up to this `LEVEL` of risk: none, low (the default), medium or high"
	cmd.Flags().Func("risk", usage, func(value string) error {
		if !slices.Contains(compat.RiskLevels(), compat.RiskLevel(value)) {
			return fmt.Errorf("the levels are %s", english.List(compat.RiskLevels(), 0))
		}
		*f = riskFlag(value)
		return nil
	})
	completeValues(cmd, "risk", strings.Fields(english.Join(compat.RiskLevels(), " "))...)
}

func (f riskFlag) level() compat.RiskLevel { return cmp.Or(compat.RiskLevel(f), compat.LowRisk) }
