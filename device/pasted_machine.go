package device

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/internal/format/pasted"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/target"
)

var errUnrecognized = errors.New("not a description of a machine; " +
	"give a machine file ('gfxkit detect --json'), a KFD topology directory (a copy of /sys/class/kfd/kfd/topology), " +
	"the output of a tool such as rocminfo, hipInfo, amd-smi, vulkaninfo or lspci -nn, " +
	"or a log that names an AMD GPU, as those of llama.cpp, Ollama and ComfyUI do at their start")

var errOtherVendor = errors.New("this text names no AMD GPU, only one of NVIDIA or Intel; " +
	"if the machine has an AMD GPU too, name it with --gpu")

// source is a listing that has AMD GPUs.
type source struct {
	*pasted.Listing
	gpus []pastedGPU
}

func (s source) hasProcessor() bool { return slices.ContainsFunc(s.gpus, pastedGPU.hasProcessor) }

// machineFromText returns the machine that the listings in cleaned text describe together. One of them
// gives the GPUs and their order, and the others fill its gaps.
func machineFromText(text string, listings []*pasted.Listing) (Machine, error) {
	sources, err := findSources(listings)
	if errors.Is(err, errUnrecognized) {
		err = explainUnrecognized(text, listings)
	}
	if err != nil {
		return Machine{}, err
	}
	m := Machine{OS: osOfText(text, sources)}
	// The sources show the system, which may in turn decide between a chip's processors.
	isUndecided := func(g pastedGPU) bool { return g.PCIID.Device != 0 && len(g.candidates) > 1 }
	for i, s := range sources {
		if slices.ContainsFunc(s.gpus, isUndecided) {
			sources[i].gpus = gpusInListing(s.Listing, m.OS)
		}
	}
	main := chooseMainSource(sources)
	stated := pasted.Variables(text, rocm.IsRuntimeVariable)
	var overrides overrides
	if m.OS != target.Windows { // nothing reads an override there
		main, overrides = findOverrides(sources, main, stated[EnvOverride])
	}
	overrides.clearUnconfirmed(sources)

	tool := sources[main].Tool
	gpus, leftOut := combine(sources, main)
	gpus, refused := setRefusedAside(gpus)
	m.Env, m.Notes = overrides.inferEnv(gpus)
	// Whoever ran a GPU tool can run it again, but a name may be all that a log gives.
	isWorthJudging := func(g pastedGPU) bool { return g.hasProcessor() || tool.Incidental && g.isDescribed() }
	if !slices.ContainsFunc(gpus, isWorthJudging) {
		return Machine{}, fmt.Errorf("this %s does not identify the processor: %s; %s",
			tool.Output(), gpus[0].whyUnknown, tool.Advice)
	}
	for _, g := range gpus {
		m.Devices = append(m.Devices, g.Device)
	}
	for _, g := range refused {
		m.Devices = append(m.Devices, g.Device)
	}
	m.addStatedVariables(stated, gpus, tool)
	m.Notes = slices.Concat(m.Notes, notesOnGPUs(slices.Concat(gpus, refused)),
		notesOnLeftOut(leftOut, tool), notesOnSources(sources, main, gpus, m.OS))
	return m, nil
}

// explainUnrecognized returns the error for a text that describes no AMD GPU, but may speak of one.
func explainUnrecognized(text string, listings []*pasted.Listing) error {
	var names []string
	for _, l := range listings {
		if l.Tool.OnlyNoted {
			names = append(names, labels(gpusInListing(l, ""))...)
		}
	}
	switch {
	case len(names) > 0:
		return fmt.Errorf("not a description of a machine: it only mentions %s; to judge that, name it with --gpu",
			english.List(names, maxNamed))
	case pasted.NamesOtherVendor(text):
		return errOtherVendor
	}
	return errUnrecognized
}

// findSources returns the listings that have AMD GPUs, or else the best explanation of why none has.
func findSources(listings []*pasted.Listing) ([]source, error) {
	var sources []source
	var errNoGPU error
	for _, l := range listings {
		switch {
		case l.Err == nil:
		case slices.ContainsFunc(sources, source.hasProcessor):
			continue
		default:
			return nil, l.Err
		}
		s := source{Listing: l, gpus: gpusInListing(l, "")}
		if len(s.gpus) == 0 {
			errNoGPU = cmp.Or(errNoGPU, explainNoGPU(l))
		}
		// A tool that lists no GPU outweighs a mere mention of one.
		needsOthers := l.Tool.IsMention() && errNoGPU != nil || l.Tool.OnlyNoted
		isCountOnly := l.Count > 0 && len(s.gpus) == 0
		showsGPUs := len(s.gpus) > 0 || isCountOnly
		lacksOthers := needsOthers && !hasGPUs(sources)
		if showsGPUs && !s.isListOfTargets() && !lacksOthers {
			sources = append(sources, s)
		}
	}
	if !hasGPUs(sources) {
		return nil, cmp.Or(errNoGPU, errUnrecognized)
	}
	return sources, nil
}

func hasGPUs(sources []source) bool {
	return slices.ContainsFunc(sources, func(s source) bool { return len(s.gpus) > 0 })
}

// isListOfTargets reports whether s names more kinds of GPU than a machine has, as a list of supported ones does.
func (s source) isListOfTargets() bool {
	const maxKinds = 4
	kinds := map[target.Processor]bool{}
	for _, g := range s.gpus {
		kinds[g.Target.Processor] = true
	}
	return s.Tool.Hearsay && len(kinds) > maxKinds
}

// explainNoGPU returns the error for a listing without AMD GPUs, or nil if the text may not be a tool's at all.
func explainNoGPU(l *pasted.Listing) error {
	listsDevices := slices.ContainsFunc(l.Entries, func(e *pasted.Entry) bool { return e.Fields[pasted.Type] != "" })
	switch {
	case !l.Recognized || l.Tool.Incidental:
		return nil
	case l.Failure != "" && !listsDevices:
		return fmt.Errorf("this %s lists no devices, only an error (%.200s); "+
			"name the GPU with --gpu, or paste the output of 'lspci -nn' or vulkaninfo", l.Tool.Output(), l.Failure)
	case l.Tool.OnlyAMD && len(l.Entries) > 0:
		return fmt.Errorf("this %s has no name, device ID or gfx version of a GPU; %s", l.Tool.Output(), l.Tool.Advice)
	}
	return fmt.Errorf("this %s lists no AMD GPU; "+
		"if it is truncated, paste all of it; otherwise name the GPU with --gpu", l.Tool.Output())
}

// osOfText goes by the tools first: a report from WSL shows Windows too.
func osOfText(text string, sources []source) target.OS {
	isLinuxTool := func(s source) bool { return s.Tool.LinuxOnly && len(s.gpus) > 0 }
	if slices.ContainsFunc(sources, func(s source) bool { return isLinuxTool(s) && !s.Tool.Hearsay }) {
		return target.Linux
	}
	os := pasted.OS(text)
	if os == "" && slices.ContainsFunc(sources, isLinuxTool) {
		return target.Linux
	}
	return os
}

// chooseMainSource returns the index of the most trusted source. If that gives no processor, one that
// does and leaves out no GPU takes its place.
func chooseMainSource(sources []source) int {
	first := slices.IndexFunc(sources, func(s source) bool { return len(s.gpus) > 0 })
	if sources[first].hasProcessor() {
		return first
	}
	// Ollama may log only that it left a GPU out. Then even a name in the prose around it says more.
	saysNothing := sources[first].Tool.Incidental && !slices.ContainsFunc(sources[first].gpus, pastedGPU.isDescribed)
	return max(first, slices.IndexFunc(sources, func(s source) bool {
		isWhole := !s.Tool.Partial || len(s.gpus) >= len(sources[first].gpus)
		saysMore := !s.Tool.Repeats || saysNothing
		return s.hasProcessor() && isWhole && saysMore && !s.Superseded && !s.Tool.OnlyNoted
	}))
}

// setRefusedAside separates the GPUs that the kernel refused, which the runtime neither sees nor numbers.
// If they are all that there is, they stay, so that a verdict can say why nothing runs.
func setRefusedAside(all []pastedGPU) (gpus, refused []pastedGPU) {
	hasOthers := slices.ContainsFunc(all, func(g pastedGPU) bool { return g.refusal == "" })
	for _, g := range all {
		switch {
		case g.refusal == "":
			gpus = append(gpus, g)
		case hasOthers:
			g.Access = OutsideROCm
			refused = append(refused, g)
		default:
			g.Access = Refused
			gpus = append(gpus, g)
		}
	}
	return gpus, refused
}

func haveNodes(gpus []pastedGPU) bool {
	return !slices.ContainsFunc(gpus, func(g pastedGPU) bool { return g.Node == nil })
}
