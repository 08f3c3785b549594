package device

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/internal/format/pasted"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/target"
)

// maxNamed is how many GPUs one message names.
const maxNamed = 4

func labels(gpus []pastedGPU) []string {
	names := make([]string, len(gpus))
	for i, g := range gpus {
		names[i] = g.label()
	}
	return names
}

// notesOnGPUs says which GPUs have no known processor, and which the driver refused.
func notesOnGPUs(gpus []pastedGPU) []string {
	var notes []string
	for i, g := range gpus {
		if g.lacksProcessor() && g.refusal == "" {
			notes = append(notes, fmt.Sprintf("this %s does not identify the processor of GPU %d: %s; %s",
				g.tool.Output(), i, g.whyUnknown, g.tool.Advice))
		}
		if g.refusal != "" {
			notes = append(notes, fmt.Sprintf(
				"the kernel's compute driver left %s out (%q), so ROCm cannot use it", g.label(), g.refusal))
		}
	}
	return notes
}

// notesOnLeftOut names the GPUs that the text has but the machine has not, in one note for each tool.
func notesOnLeftOut(leftOut [][]pastedGPU, main *pasted.Tool) []string {
	var notes []string
	for _, gpus := range leftOut {
		where := "the " + gpus[0].tool.Output()
		if gpus[0].tool == main {
			where = "an earlier run"
		}
		notes = append(notes, fmt.Sprintf("%s also names %s, which the %s does not list and which is left out here; "+
			"to judge it, name it with --gpu", where, english.List(labels(gpus), maxNamed), main.Output()))
	}
	return notes
}

// notesOnSources says how far the list of GPUs and its order can be trusted.
func notesOnSources(sources []source, main int, gpus []pastedGPU, os target.OS) []string {
	var notes []string
	tool := sources[main].Tool
	counted := slices.MaxFunc(sources, func(a, b source) int { return cmp.Compare(a.count(), b.count()) })
	listsAll := func(s source) bool { return !s.Tool.Partial && !s.Tool.Hearsay && len(s.gpus) > 0 }
	switch {
	case counted.count() > len(gpus):
		notes = append(notes, fmt.Sprintf("the %s counts %d GPUs, but the text describes only %d",
			counted.Tool.Output(), counted.Count, len(gpus)))
	case tool.Caveat != "" && !slices.ContainsFunc(sources, listsAll):
		notes = append(notes, tool.Caveat)
	}
	first := gpus[0].Target.Processor
	isMixed := slices.ContainsFunc(gpus, func(g pastedGPU) bool { return g.Target.Processor != first })
	wasCompleted := len(gpus) > len(sources[main].gpus)
	hasGaps := sources[main].count() > len(gpus)
	isUnordered := !tool.RuntimeOrder && !haveNodes(gpus)
	if isMixed && (wasCompleted || hasGaps || isUnordered) {
		lister := "rocminfo"
		if os == target.Windows {
			lister = "hipInfo"
		}
		notes = append(notes, tool.Name+" may list GPUs in a different order than programs see them; "+
			"check any GPU number in a fix with "+lister)
	}
	return notes
}

// count returns the number of GPUs that the tool's last run counted, or 0.
func (s source) count() int {
	if s.Superseded {
		return 0
	}
	return s.Count
}
