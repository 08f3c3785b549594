package device

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gfxkit/gfxkit/internal/format/pasted"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/target"
)

// overrides is what pasted text shows of an override of every GPU.
type overrides struct {
	// processor is the one that it names, or "" if there is no sign of one.
	processor target.Processor
	// proven is set if a GPU was printed as another processor. Otherwise the text only sets the variable.
	proven bool
	// acrossTools is the note for an override that no one tool shows.
	acrossTools string
}

// findOverrides looks for an override of every GPU, of which stated is the value that the text sets.
// If only another source has the real processors, that one is returned as the main one.
func findOverrides(sources []source, main int, stated string) (int, overrides) {
	for _, s := range sources {
		seenAs := seenAlike(s.gpus)
		if seenAs == "" || s.Superseded || s.Tool.IsMention() {
			continue
		}
		if slices.ContainsFunc(s.gpus, func(g pastedGPU) bool { return g.overridden }) {
			return main, overrides{processor: seenAs, proven: true}
		}
		isConfirmed := slices.ContainsFunc(s.gpus, func(g pastedGPU) bool { return g.confirmed })
		if isConfirmed || !seenAs.Known() || seenAs.Retired() {
			break
		}
		i := slices.IndexFunc(sources, func(other source) bool { return other.rulesOut(seenAs, len(s.gpus)) })
		if i >= 0 {
			note := fmt.Sprintf("an override (%s=%s) was active: %s prints %s, which no GPU in the %s has",
				EnvOverride, seenAs.ISA(), s.Tool.Name, seenAs, sources[i].Tool.Output())
			return i, overrides{processor: seenAs, proven: true, acrossTools: note}
		}
		break
	}
	if stated == "" {
		return main, overrides{}
	}
	candidate := Machine{Devices: []Device{{AMD: true}}, Env: Env{EnvOverride: stated}}
	return main, overrides{processor: candidate.View().GPUs[0].Target.Processor}
}

// seenAlike returns the processor that the runtime gave for each of gpus of which it gave one, or "".
func seenAlike(gpus []pastedGPU) target.Processor {
	var alike target.Processor
	for _, g := range gpus {
		if alike != "" && g.seenAs != "" && g.seenAs != alike {
			return ""
		}
		if g.seenAs != "" {
			alike = g.seenAs
		}
	}
	return alike
}

// rulesOut reports whether s gives the real processors of at least count GPUs, and p is not among them.
func (s source) rulesOut(p target.Processor, count int) bool {
	mayBeP := func(g pastedGPU) bool { return g.seenAs != "" || g.lacksProcessor() || g.Target.Processor == p }
	// A person who types their GPU's name is believed, but not a passing mention or a bare processor.
	isVague := s.Tool.Hearsay && (s.Tool.Repeats || s.Tool.OnlyAMD)
	if s.Superseded || isVague || len(s.gpus) < count || slices.ContainsFunc(s.gpus, mayBeP) {
		return false
	}
	// p may be a GPU that a partial list lacks, unless it is what people override one of the list to.
	isRelated := func(g pastedGPU) bool { return g.Target.Processor.ISA().Major == p.ISA().Major }
	return !s.Tool.Partial || !p.Integrated() && slices.ContainsFunc(s.gpus, isRelated)
}

// clearUnconfirmed clears each processor that is known only from being printed. Under an override of every
// GPU, that says nothing about the hardware.
func (o overrides) clearUnconfirmed(sources []source) {
	for _, s := range sources {
		for i := range s.gpus {
			if g := &s.gpus[i]; g.seenAs != "" && g.seenAs == o.processor && !g.confirmed && !g.overridden {
				g.unconfirmed, g.Target = g.Target, target.ID{}
				g.candidates = processorsForName(g.printedName)
				g.whyUnknown = "the override applies to it too, and no chip ID or name identifies it"
			}
		}
	}
}

// inferEnv returns the variables that must have been set for the tools to print what they did, and a note
// for each GPU that shows one. Unless an override is proven, an unconfirmed GPU gets its printed processor back.
func (o overrides) inferEnv(gpus []pastedGPU) (env Env, notes []string) {
	if o.proven {
		env = Env{EnvOverride: o.processor.ISA().String()}
	}
	if o.acrossTools != "" {
		notes = append(notes, o.acrossTools)
	}
	for i := range gpus {
		g := &gpus[i]
		if !o.proven && g.lacksProcessor() && g.unconfirmed.Processor != "" {
			g.Target = g.unconfirmed
			notes = append(notes, fmt.Sprintf(
				"GPU %d is printed as %s, which %s names, so it may really be another processor",
				i, g.seenAs, EnvOverride))
		}
		if !g.overridden {
			continue
		}
		var variable string
		switch {
		case o.proven && g.seenAs == o.processor:
			variable = EnvOverride
		case g.Node != nil:
			variable = EnvNodeOverride(*g.Node)
		}
		setting := "an override"
		if variable != "" {
			env = env.With(Env{variable: g.seenAs.ISA().String()})
			setting = fmt.Sprintf("an override (%s=%s)", variable, env[variable])
		}
		notes = append(notes, fmt.Sprintf("%s was active: GPU %d is printed as %s, but %s",
			setting, i, g.printedAs, g.evidence))
	}
	return env, notes
}

// addStatedVariables adds the variables that the text sets, except where the tools' output shows that one was
// not in effect, or has its effect built in: a program numbers only the GPUs that a list leaves it.
func (m *Machine) addStatedVariables(stated map[string]string, gpus []pastedGPU, tool *pasted.Tool) {
	var taken, skipped []string
	for _, name := range slices.Sorted(maps.Keys(stated)) {
		if inferred, set := m.Env[name]; set && inferred == stated[name] {
			continue
		}
		candidate := *m
		candidate.Env = m.Env.With(Env{name: stated[name]})
		// The tools that print KFD's nodes list every GPU in order, and only rocminfo obeys a list: ROCr's.
		listsAll := haveNodes(gpus) && (!tool.UsesRuntime || rocm.IsHIPDeviceList(name))
		if explainsOutput(candidate.View(), gpus) && (listsAll || keepsOrder(m.View(), candidate.View())) {
			m.Env = candidate.Env
			taken = append(taken, name)
		} else {
			skipped = append(skipped, name)
		}
	}
	if len(taken) > 0 {
		m.Notes = append(m.Notes, fmt.Sprintf("the text sets %s; --unset NAME judges without a variable",
			english.List(taken, 0)))
	}
	if len(skipped) > 0 {
		m.Notes = append(m.Notes, fmt.Sprintf("the text sets %s, which is not applied: the GPUs are listed "+
			"without it, or already filtered by it; --env NAME=VALUE applies a variable", english.List(skipped, 0)))
	}
}

// explainsOutput reports whether the runtime, with this view, would have printed each GPU as it did.
func explainsOutput(view View, gpus []pastedGPU) bool {
	for i, g := range gpus {
		seen := view.GPUs[i]
		printsOther := g.hasProcessor() && seen.Target.Processor != g.seenAs
		if g.seenAs != "" && (seen.State == Blocked || printsOther) {
			return false
		}
	}
	return true
}

// keepsOrder reports whether a variable leaves a program the same GPUs, or none because it is malformed.
func keepsOrder(before, after View) bool {
	return after.BadVariable != "" || slices.Equal(before.Order, after.Order)
}
