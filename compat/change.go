package compat

import (
	"maps"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/target"
)

// change is one step of a fix: what it does to a scenario, and how to tell the user.
type change struct {
	// summary is an instruction that starts in lower case.
	summary string
	risk    string
	level   RiskLevel
	env     device.Env
	unset   []string
	// apply is set for a step that is not a setting.
	apply func(*scenario)
}

const riskNone = "None."

func setting(name, value string) change { return change{env: device.Env{name: value}} }

func (s scenario) with(changes ...change) scenario {
	for _, c := range changes {
		s.env = s.env.With(nil)
		for _, name := range c.unset {
			delete(s.env, name)
		}
		maps.Copy(s.env, c.env)
		if c.apply != nil {
			c.apply(&s)
		}
	}
	return s
}

// fixOf words the steps as one fix, which is as risky as the riskiest of them. Its
// variables are given apart only if they are the whole of it.
func fixOf(changes []change) Fix {
	fix := Fix{RiskLevel: NoRisk}
	levels := []RiskLevel{NoRisk, LowRisk, MediumRisk, HighRisk}
	onlySettings := !slices.ContainsFunc(changes, func(c change) bool { return c.apply != nil })
	var summaries, risks []string
	for _, c := range changes {
		risks = addNew(risks, c.risk)
		if slices.Index(levels, c.level) > slices.Index(levels, fix.RiskLevel) {
			fix.RiskLevel = c.level
		}
		if !onlySettings {
			for _, name := range sortedNames(c.env) {
				c.summary += " (" + name + "=" + c.env[name] + ")"
			}
			c.env, c.unset = nil, nil
		}
		summaries = append(summaries, c.summary)
		fix.Unset = append(fix.Unset, c.unset...)
		if len(c.env) > 0 {
			fix.Env = fix.Env.With(c.env)
		}
	}
	fix.Summary, fix.Risk = strings.Join(summaries, ", and "), strings.Join(risks, " ")
	if fix.Risk == "" {
		fix.Risk = riskNone
	}
	return fix
}

func sortedNames(env device.Env) []string { return slices.Sorted(maps.Keys(env)) }

func (s scenario) removal(name string) change {
	c := change{summary: "unset " + name, unset: []string{name}}
	if _, shipped := s.shipped[name]; shipped {
		c.summary += " (the image sets it)"
	}
	return c
}

// accessChange sets the access of the GPUs that match.
func accessChange(summary string, matches func(device.Device) bool, access device.Access) change {
	return change{summary: summary, apply: func(s *scenario) {
		s.gpus = slices.Clone(s.gpus)
		for i := range s.gpus {
			if matches(s.gpus[i]) {
				s.gpus[i].Access = access
			}
		}
	}}
}

// processors returns the distinct processors of the GPUs that a program could reach.
func (s scenario) processors() []target.Processor {
	var processors []target.Processor
	for _, gpu := range s.gpus {
		if gpu.Access != device.NotPassed {
			processors = addNew(processors, gpu.Target.Processor)
		}
	}
	return processors
}
