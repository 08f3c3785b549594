package device

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/internal/format/pasted"
	"github.com/gfxkit/gfxkit/target"
)

var errUnrecognized = errors.New("not a description of a machine; give a machine file ('gfxkit detect --json'), " +
	"a KFD topology directory (a copy of /sys/class/kfd/kfd/topology), or the output of " +
	"rocminfo, hipInfo, clinfo, amd-smi, rocm-smi, rocm_agent_enumerator, vulkaninfo or lspci -nn")

// machineFromListings uses the first listing that gives the processor of every GPU, or else the
// first that gives that of any.
func machineFromListings(listings []*pasted.Listing) (Machine, error) {
	var partial Machine
	var errNoProcessor, errNoGPU error
	for _, l := range listings {
		if l.Err != nil {
			return Machine{}, l.Err
		}
		gpus := gpusInListing(l)
		switch {
		case len(gpus) == 0:
			errNoGPU = cmp.Or(errNoGPU, explainNoGPU(l))
		case !slices.ContainsFunc(gpus, pastedGPU.hasProcessor):
			errNoProcessor = cmp.Or(errNoProcessor, fmt.Errorf("this %s output does not identify the processor: %s; %s",
				l.Tool.Name, gpus[0].whyUnknown, l.Tool.Advice))
		case !slices.ContainsFunc(gpus, pastedGPU.lacksProcessor):
			if m, ok := overrideShownByOtherTool(l.Tool, gpus, listings); ok {
				return m, nil
			}
			return newPastedMachine(l.Tool, gpus), nil
		case partial.Devices == nil:
			partial = newPastedMachine(l.Tool, gpus)
		}
	}
	if partial.Devices != nil {
		return partial, nil
	}
	return Machine{}, cmp.Or(errNoProcessor, errNoGPU, errUnrecognized)
}

// explainNoGPU returns the error for a listing without AMD GPUs, or nil if the text may not be a tool's at all.
func explainNoGPU(l *pasted.Listing) error {
	listsDevices := slices.ContainsFunc(l.Entries, func(e *pasted.Entry) bool { return e.Fields[pasted.Type] != "" })
	switch {
	case !l.Recognized:
		return nil
	case l.Failure != "" && !listsDevices:
		return fmt.Errorf("this %s output lists no devices, only an error (%.200s); "+
			"name the GPU with --gpu, or paste the output of 'lspci -nn' or vulkaninfo", l.Tool.Name, l.Failure)
	case l.Tool.OnlyAMD && len(l.Entries) > 0:
		return fmt.Errorf("this %s output has no name, device ID or gfx version of a GPU; %s",
			l.Tool.Name, l.Tool.Advice)
	}
	return fmt.Errorf("this %s output lists no AMD GPU; "+
		"if it is truncated, paste all of it; otherwise name the GPU with --gpu", l.Tool.Name)
}

// overrideShownByOtherTool handles a tool that printed one unconfirmed processor for all its gpus.
// If the PCI IDs in another tool's listing rule that processor out, an override was active. It then
// returns the machine as the other tool describes it, with the override set.
func overrideShownByOtherTool(tool *pasted.Tool, gpus []pastedGPU, listings []*pasted.Listing) (Machine, bool) {
	printed := gpus[0].printed
	if !tool.UsesRuntime || !printed.Known() || printed.Retired() {
		return Machine{}, false
	}
	needsNoCheck := func(g pastedGPU) bool { return g.confirmed || g.overridden || g.printed != printed }
	if slices.ContainsFunc(gpus, needsNoCheck) {
		return Machine{}, false
	}
	mayBePrinted := func(g pastedGPU) bool {
		return g.PCIID.Device == 0 || g.lacksProcessor() || g.Target.Processor == printed
	}
	for _, other := range listings {
		if other.Tool.UsesRuntime || other.Err != nil {
			continue
		}
		actual := gpusInListing(other)
		if len(actual) < len(gpus) || slices.ContainsFunc(actual, mayBePrinted) {
			continue
		}
		m := newPastedMachine(other.Tool, actual)
		m.Env = Env{EnvOverride: printed.ISA().String()}
		m.Notes = append(m.Notes, fmt.Sprintf(
			"an override (%s=%s) was active: %s prints %s, which no chip ID in the %s output has",
			EnvOverride, printed.ISA(), tool.Name, printed, other.Tool.Name))
		return m, true
	}
	return Machine{}, false
}

// newPastedMachine returns the machine that has gpus, with notes on what was inferred. It modifies gpus.
func newPastedMachine(tool *pasted.Tool, gpus []pastedGPU) Machine {
	var m Machine
	if tool.LinuxOnly {
		m.OS = target.Linux
	}
	hasNodes := !slices.ContainsFunc(gpus, func(g pastedGPU) bool { return g.Node == nil })
	if hasNodes && !tool.RuntimeOrder {
		slices.SortStableFunc(gpus, func(a, b pastedGPU) int { return cmp.Compare(*a.Node, *b.Node) })
	}

	m.Env, m.Notes = inferOverrides(gpus)
	if _, overridesAll := m.Env[EnvOverride]; overridesAll {
		forgetUnconfirmed(gpus)
	}
	for i, g := range gpus {
		m.Devices = append(m.Devices, g.Device)
		if g.lacksProcessor() {
			m.Notes = append(m.Notes, fmt.Sprintf("this %s output does not identify the processor of GPU %d: %s; %s",
				tool.Name, i, g.whyUnknown, tool.Advice))
		}
	}

	first := gpus[0].Target.Processor
	isMixed := slices.ContainsFunc(gpus, func(g pastedGPU) bool { return g.Target.Processor != first })
	if isMixed && !tool.RuntimeOrder && !hasNodes {
		m.Notes = append(m.Notes, tool.Name+" may list GPUs in a different order than programs see them; "+
			"check any GPU number in a fix with rocminfo")
	}
	return m
}

// inferOverrides returns the environment variables that must have been set for the tool to print
// what it did, and a note for each GPU that shows one.
func inferOverrides(gpus []pastedGPU) (env Env, notes []string) {
	allPrintedAlike := !slices.ContainsFunc(gpus, func(g pastedGPU) bool { return g.printed != gpus[0].printed })
	for i, g := range gpus {
		if !g.overridden {
			continue
		}
		var variable string
		switch {
		case allPrintedAlike:
			variable = EnvOverride
		case g.Node != nil:
			variable = EnvNodeOverride(*g.Node)
		}
		setting := "an override"
		if variable != "" {
			env = env.With(Env{variable: g.printed.ISA().String()})
			setting = fmt.Sprintf("an override (%s=%s)", variable, env[variable])
		}
		notes = append(notes, fmt.Sprintf("%s was active: GPU %d is printed as %s, but %s",
			setting, i, g.printed, g.evidence))
	}
	return env, notes
}

// forgetUnconfirmed clears each processor that is known only from being printed. Under an override
// of every GPU, that says nothing about the hardware.
func forgetUnconfirmed(gpus []pastedGPU) {
	for i := range gpus {
		g := &gpus[i]
		if !g.confirmed && !g.overridden {
			g.Target = target.ID{}
			g.whyUnknown = "the override applies to it too, and no chip ID or name identifies it"
		}
	}
}
