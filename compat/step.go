package compat

import (
	"maps"
	"reflect"
	"slices"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/target"
)

// step is a [Step] that has not been worded yet, and its effect on a scenario.
type step struct {
	Step
	risk RiskLevel
	// apply is set if the step does more than set or unset environment variables.
	apply func(*loader.Scenario)

	// The rest are operands for the sentences.

	// root is the install that the step changes, if a recommendation is for several.
	root string
	// hidden describes Step.GPUs.
	hidden []loader.GPURef
	// shipped is set if the variable to unset comes with the software.
	shipped bool
	// unchecked is set if the files that a library would use after the step were not read.
	unchecked bool
	// needsRetry is set if the driver may refuse to turn xnack on.
	needsRetry bool
	// upgrade is set if Step.ROCm is newer than the current release.
	upgrade bool
	// linkedHIP is the major version of HIP that the software links, if Step.ROCm has another.
	linkedHIP int
	library   *rocm.Library
	// advice is what the scan knows about replacing a build.
	advice string
	// uninstall is the command that advice quotes, or "".
	uninstall string
	override  overrideStep
	rebuild   rebuildOperands
	vulkan    vulkanStep
	offer     offerOperands
	// system is the one whose shell takes the step's commands.
	system target.OS
	// unsupplied names the files for which no package is known.
	unsupplied []string
	// usesIndex is set if a command takes packages from Python's indexes.
	usesIndex   bool
	refusal     refusalStep
	application applicationStep
	// slimmed is set if the step undoes slimming.
	slimmed *slimmedStep
}

func setVariable(kind FixKind, name, value string) step {
	return step{Step: Step{Kind: kind, Env: device.Env{name: value}}}
}

func isSameStep(a, b step) bool { return a.root == b.root && reflect.DeepEqual(a.Step, b.Step) }

// remedy is a [Fix] that has not been worded yet.
type remedy struct {
	kind  FixKind
	steps []step
	// software is what the remedy is for. It is nil for a machine alone.
	software *loader.Software
	// onlyPrerequisites is set if the remedy undoes settings, opens devices or hides GPUs, and nothing else.
	onlyPrerequisites bool
}

// remedyOf returns a list of one remedy, whose kind is that of its last step.
func remedyOf(steps ...step) []remedy {
	return []remedy{{kind: steps[len(steps)-1].Kind, steps: steps}}
}

// risk returns the risk of the riskiest step.
func (r *remedy) risk() RiskLevel {
	level := NoRisk
	for i := range r.steps {
		level = higherRisk(level, r.steps[i].risk)
	}
	return level
}

// isRisky reports whether the risk is more than low.
func (r *remedy) isRisky() bool { return higherRisk(r.risk(), LowRisk) != LowRisk }

// onlySettings reports whether environment variables are the whole remedy.
func (r *remedy) onlySettings() bool {
	return !slices.ContainsFunc(r.steps, func(s step) bool { return s.apply != nil })
}

// fix words the remedy.
func (r *remedy) fix() Fix {
	fix := Fix{Kind: r.kind, Summary: remedyText(r), Risk: remedyRiskText(r), RiskLevel: r.risk()}
	fix.SummaryCommands = remedyCommands(r)
	for i := range r.steps {
		worded := r.steps[i].Step
		worded.Summary = stepText(&r.steps[i])
		fix.Steps = append(fix.Steps, worded)
		if !r.onlySettings() {
			continue
		}
		fix.Unset = append(fix.Unset, worded.Unset...)
		if len(worded.Env) > 0 {
			fix.Env = fix.Env.With(worded.Env)
		}
	}
	return fix
}

// with returns a copy of the scenario in which the steps have been taken.
func (s scenario) with(steps ...step) scenario {
	s.Env = s.Env.With(nil)
	for i := range steps {
		for _, name := range steps[i].Unset {
			delete(s.Env, name)
		}
		maps.Copy(s.Env, steps[i].Env)
		if steps[i].apply != nil {
			steps[i].apply(&s.Scenario)
		}
	}
	return s
}

// editSoftware returns a step's effect on the software. It works on a copy, since scenarios share theirs.
func editSoftware(edit func(*loader.Software)) func(*loader.Scenario) {
	return func(s *loader.Scenario) {
		software := *s.Software
		software.Parts = slices.Clone(software.Parts)
		edit(&software)
		s.Software = &software
	}
}
