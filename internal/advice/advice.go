// Package advice words the fixes that packages doctor and explain share.
// Unlike those of package compat, they are not found by judging the software.
package advice

import (
	"maps"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
)

// Fix returns a fix of one step. Each command is a line for the system's shell, with its operands already quoted.
func Fix(kind compat.FixKind, summary string, commands ...string) compat.Fix {
	if len(commands) > 0 {
		summary += ": " + strings.Join(commands, " && ")
	}
	step := compat.Step{Kind: kind, Summary: summary, Commands: commands}
	return compat.Fix{Kind: kind, Summary: summary, Risk: "None.", RiskLevel: compat.NoRisk, Steps: []compat.Step{step}}
}

// AfterFix returns a copy of m with the variables of a fix, which may also be one of package compat.
func AfterFix(m device.Machine, fix compat.Fix) device.Machine {
	m.Env = m.Env.With(nil)
	for _, step := range fix.Steps {
		maps.DeleteFunc(m.Env, func(name, _ string) bool { return slices.Contains(step.Unset, name) })
		maps.Copy(m.Env, step.Env)
	}
	return m
}
