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
	switch len(commands) {
	case 0:
		return oneStep(kind, summary, nil)
	case 1:
		return oneStep(kind, summary+": "+commands[0], commands)
	}
	return withListed(kind, summary, commands, " && ")
}

// withListed returns a fix whose commands are easier to read and to copy on lines of their own.
// Its Summary has them on one line, with a separator.
func withListed(kind compat.FixKind, summary string, commands []string, separator string) compat.Fix {
	fix := oneStep(kind, summary+": "+strings.Join(commands, separator), commands)
	fix.SummaryCommands = compat.SummaryCommands{Listed: commands, Rest: summary}
	return fix
}

func oneStep(kind compat.FixKind, summary string, commands []string) compat.Fix {
	step := compat.Step{Kind: kind, Summary: summary, Commands: commands}
	return compat.Fix{Kind: kind, Summary: summary, Risk: "None.", RiskLevel: compat.NoRisk, Steps: []compat.Step{step}}
}

// Qualify starts a fix's summary with a phrase such as "on the host, ".
func Qualify(fix *compat.Fix, prefix string) {
	fix.Summary = prefix + fix.Summary
	if commands := &fix.SummaryCommands; commands.Rest != "" {
		commands.Rest = prefix + commands.Rest
	}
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
