package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/output/text"
	"github.com/gfxkit/gfxkit/internal/report/scheduler"
	"github.com/gfxkit/gfxkit/target"
)

// ruleFormat is the value of check's --format: the scheduler to print a rule for.
type ruleFormat string

const (
	affinityFormat   ruleFormat = "affinity"
	constraintFormat ruleFormat = "constraint"
)

func (f *ruleFormat) register(cmd *cobra.Command) {
	cmd.Flags().StringVar((*string)(f), "format", "", "print the nodes that can run it in a `FORMAT` for a scheduler: affinity (Kubernetes) or constraint (Slurm)")
	_ = cmd.RegisterFlagCompletionFunc("format", // fails only for a flag that does not exist
		cobra.FixedCompletions([]string{string(affinityFormat), string(constraintFormat)}, cobra.ShellCompDirectiveNoFileComp))
}

func (f ruleFormat) validate(json bool) error {
	switch {
	case f != "" && f != affinityFormat && f != constraintFormat:
		return fmt.Errorf("--format %s is not known; check has %s and %s", f, affinityFormat, constraintFormat)
	case f != "" && json:
		return errors.New("give --json or --format, not both")
	}
	return nil
}

func (f ruleFormat) write(w io.Writer, rule scheduler.Rule) error {
	text := rule.Affinity()
	if f == constraintFormat {
		text = rule.Constraint() + "\n"
	}
	_, err := io.WriteString(w, text)
	return err
}

// guard prints the rule that admits no node if a check ended without an answer. A script
// that pastes the output would otherwise be left with no rule, which admits them all.
func (f ruleFormat) guard(w io.Writer, err error) error {
	if _, answered := errors.AsType[exitStatus](err); f != "" && err != nil && !answered {
		_ = f.write(w, scheduler.Rule{}) // the first error is the one to tell
	}
	return err
}

// writeRule prints the rule for the machines that were given, or else for any cluster.
func (a *app) writeRule(f *checkFlags, machines []device.Machine, report *compat.Report, software scheduler.Software) error {
	set, err := f.variables()
	if err != nil {
		return err
	}
	software.Env, software.Options.SameHost = f.apply(set, nil), false
	var rule scheduler.Rule
	if len(f.machines) > 0 {
		rule = scheduler.ForFleet(machines, report, software.Env)
	} else {
		var only []target.ID
		if f.named() {
			for _, m := range machines {
				only = append(only, m.Device(0).Target)
			}
		}
		rule = scheduler.ForAnyCluster(software, only)
	}
	if f.format == constraintFormat {
		rule = rule.ForSlurm()
	}
	for _, problem := range report.Problems {
		a.warn(text.Safe(problem.Error()))
	}
	for _, warning := range rule.Warnings {
		a.warn(warning)
	}
	if rule.Empty() {
		a.warn("the software is not known to run on any node, so this rule admits none; check without --format says why")
	}
	// The text says which runtime was judged for, and a rule has no room for it.
	if i := slices.IndexFunc(report.Installs, func(in compat.Install) bool { return in.Runtime.Path == "" && f.rocm == "" }); i >= 0 && !rule.Empty() {
		a.warn("judged for " + text.RuntimeText(&report.Installs[i]) + "; name the nodes' ROCm with --rocm")
	}
	return f.format.write(a.Stdout, rule)
}

func (a *app) writeFeatureFile(w io.Writer, m device.Machine) error {
	_, err := io.WriteString(w, a.nodeOf(m).FeatureFile())
	return err
}

func (a *app) writeFeatures(w io.Writer, m device.Machine) error {
	_, err := fmt.Fprintln(w, a.nodeOf(m).Features())
	return err
}

// nodeOf says what the labels leave out. A node without a GPU is no error: its old labels must go.
func (a *app) nodeOf(m device.Machine) scheduler.Node {
	if err := m.RequireGPU(); err != nil {
		a.warn(err.Error())
	} else if len(m.Env) > 0 {
		a.warn("labels describe the hardware, and leave this machine's variables out; give check those of the job with --env")
	}
	return scheduler.NodeOf(m)
}
