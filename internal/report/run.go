package report

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit"
	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/locate"
	"github.com/gfxkit/gfxkit/internal/process"
	"github.com/gfxkit/gfxkit/internal/simulate/simdir"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/environ"
	"github.com/gfxkit/gfxkit/internal/util/shell"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// RunRequest asks how to start a command.
type RunRequest struct {
	// Command has at least one word.
	Command  []string
	Machines MachineSelection
	Runtime  inventory.Runtime
	Risk     compat.RiskLevel
}

// Run is the answer of the run command: how to start the program, or why not to.
type Run struct {
	// Path is the program that the command's first word names, and Environ its whole environment.
	Path    string
	Environ []string
	// CommandLine does the same in a shell.
	CommandLine string
	// Notice is one line on what was changed, or on what is not known to work. It is "" if all is ok.
	Notice string
	// Refusal is set if the program is not to be started. Name is then that of the software behind any launchers.
	Refusal *Failure
	Name    string
}

// Run decides how to start a command. If there is no program to start, the error is a [*process.StartError].
func (r *Runner) Run(ctx context.Context, req RunRequest) (*Run, error) {
	opts, err := r.launchOptions(ctx, CheckRequest{Machines: req.Machines, Runtime: req.Runtime}, req.Risk)
	noGPU, hasNoGPU := errors.AsType[*device.NoGPUError](err)
	// A program that was meant for a simulation which has ended would get the real GPUs.
	simulationEnded := hasNoGPU && noGPU.Unsure && simdir.Current() != ""
	if err != nil && !hasNoGPU || simulationEnded {
		return nil, err
	}
	given := req.Machines.Env
	run := &Run{Environ: given.applyToList(r.Scan.Environ)}
	if run.Path, err = process.Find(req.Command[0], run.Environ); err != nil {
		return nil, err
	}

	switch command, isFound := (locate.System{Environ: run.Environ}).Command(req.Command); {
	case hasNoGPU:
		run.Notice = unchangedText(req.Command[0], noGPU.Error())
	case !isFound:
		run.Notice = unchangedText(req.Command[0], "it could not be read")
	default:
		if err := run.decide(ctx, req.Command, command, opts); err != nil {
			return nil, err
		}
	}
	run.CommandLine = envCommand(req.Command, r.Scan.Environ, run.Environ)
	return run, nil
}

// decide judges the software of a command, and applies its settings or refuses it.
func (run *Run) decide(ctx context.Context, argv []string, command locate.Command, opts gfxkit.LaunchOptions) error {
	var installs []inventory.Install
	opts.Scan.Environ = append([]string{}, command.Environ...) // nil would mean this process's
	opts.Scanned = func(inv *inventory.Inventory) { installs = inv.Installs }
	launch, err := gfxkit.Prepare(ctx, command.Paths, opts)
	if err != nil {
		return err
	}
	changed := slices.Concat(launch.Unset, slices.Sorted(maps.Keys(launch.Env)))
	blocked := slices.DeleteFunc(changed, command.Passes)
	if len(launch.Fixes) > 0 && len(blocked) == 0 {
		run.Environ, run.Notice = environ.Change(run.Environ, launch.Env, launch.Unset), changesText(launch)
		return nil
	}

	report, machine := launch.Before, *opts.Machine
	machine.Env = device.RuntimeEnv(command.Environ)
	cause := failureCause(launch)
	if len(blocked) > 0 {
		cause += "; the command itself sets or clears " + english.List(blocked, 0)
		opts.Risk = compat.HighRisk // a higher risk would not help
	}
	switch {
	case report.Verdict == compat.OK:
	case !slices.ContainsFunc(installs, hasGPUCode):
		run.Notice = unchangedText(command.Name, withoutCodeText(command.Software, report))
	case report.Verdict != compat.Fails:
		run.Notice = unchangedText(command.Name, verdictText(report))
	case !isSureToFail(command.Software, installs, report, machine):
		run.Notice = unchangedText(command.Name,
			"its use of the GPU would fail: "+cause+"; 'gfxkit check' has the fixes")
	default:
		if own := variableSetByPython(command.Software, argv); own != "" {
			run.Notice = unchangedText(command.Name, "it fails unless its own setting of "+own+" helps: "+cause)
			break
		}
		run.Name = command.Name
		run.Refusal, err = explainFailure(ctx, command.Paths, opts, cause)
	}
	return err
}

func unchangedText(name, why string) string { return "starting " + name + " unchanged; " + why }

// withoutCodeText gives the verdict only if the software is meant for a GPU: it makes its kernels when it runs,
// or there is a ROCm build of it.
func withoutCodeText(software locate.Software, report *compat.Report) string {
	if software.Kind == locate.Script && software.Environment == "" {
		return "gfxkit cannot tell what this script starts; put 'gfxkit run --' before the program inside it"
	}
	isForGPU := func(build inventory.Build) bool {
		return build.Advice != "" || software.Kind == locate.Program && build.Kind == inventory.RunTimeBuild
	}
	isUnknownProgram := software.Kind == locate.Program && report.Verdict == compat.Unknown
	if isUnknownProgram || slices.ContainsFunc(report.Installs[0].Builds, isForGPU) {
		return verdictText(report)
	}
	return "gfxkit finds no AMD GPU code in it"
}

// changesText says what a launch changes and why, and what is still not ok afterwards.
func changesText(launch *gfxkit.Launch) string {
	var changes []string
	reason := combinedFix(launch).Summary
	if len(launch.Unset) > 0 {
		changes = append(changes, "unset "+strings.Join(launch.Unset, " "))
		reason = worstCause(launch.Before) // the summary would only say the same again
	}
	if len(launch.Env) > 0 {
		changes = append(changes, "set "+shell.Join(target.Linux, environ.Change(nil, launch.Env, nil)...))
	}
	text := fmt.Sprintf("%s (%s)", strings.Join(changes, " and "), reason)
	if !launch.Report.Verdict.Runs() {
		text += "; the verdict is then " + verdictText(launch.Report)
	}
	return text
}

// envCommand returns a command as a shell would start it with other variables than its own.
func envCommand(command, own, wanted []string) string {
	before, after := environ.Map(own), environ.Map(wanted)
	var unset []string
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if value, isSet := after[name]; !isSet {
			unset = append(unset, name)
		} else if value == before[name] {
			delete(after, name)
		}
	}
	if runtime.GOOS == "windows" {
		lines := shellCommands(compat.Fix{Env: after, Unset: unset}, target.Windows)
		return strings.Join(append(lines, shell.Join(target.Windows, command...)), "& ")
	}
	var words []string
	for _, name := range unset {
		words = append(words, "-u", name)
	}
	words = append(words, environ.Change(nil, after, nil)...)
	if len(words) > 0 {
		words = slices.Insert(words, 0, "env")
	}
	return shell.Join(target.Linux, append(words, command...)...)
}
