package text

import (
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
)

// gpuEntry is a group of GPUs with the title that the text gives it.
type gpuEntry struct {
	*compat.GPU
	title string
	// fixes are those that the machine's recommendation has not already given.
	fixes []report.Advice
}

// machines prints one line for each group of GPUs, and then their causes and fixes.
func (s installSection) machines(machines []compat.Machine) {
	// prefix names a machine, unless it is the only one or its name is that of its GPU.
	prefix := func(m compat.Machine) string {
		if len(machines) == 1 || m.Name == "" || m.ByName {
			return ""
		}
		return m.Name + ": "
	}
	var entries []gpuEntry
	for _, m := range machines {
		for _, group := range report.MachineGPUs(m, s.install) {
			title := prefix(m) + groupTitle(group, s.check.GPUCount(m) > 1)
			fixes := s.check.Alternatives(&m, group.GPU, s.verbose)
			entries = append(entries, gpuEntry{GPU: group.GPU, title: title, fixes: fixes})
		}
	}

	verdicts := &table{}
	for _, entry := range entries {
		verdicts.row(verdictSpan(entry.Verdict), plain(entry.title+": "+entry.Cause))
	}
	for _, m := range machines {
		if m.Cause != "" {
			verdicts.row(verdictSpan(m.Verdict), plain(prefix(m)+m.Cause))
		}
	}
	s.p.table(verdicts)
	if len(s.check.Installs) == 1 || s.check.IsFleet() { // otherwise they stand above all the installs
		s.p.recommendations(s.check, machines, s.verbose)
	}

	s.explainGPUs(entries)
	for _, m := range machines {
		if fixes := s.check.Alternatives(&m, nil, s.verbose); len(fixes) > 0 {
			s.p.blankLine()
			s.p.advice(fixes, s.verbose)
		}
		for _, note := range m.Notes {
			s.p.note(prefix(m) + note)
		}
	}
}

// groupTitle names GPUs: "GPUs 0 and 1, Radeon RX 7600 (gfx1102)". They are numbered where a machine has several.
func groupTitle(group report.GPUGroup, numbered bool) string {
	const maxNumbered = 3
	title := group.Name
	if processor := string(group.Target.Processor); processor == group.Name {
		title = group.Target.String()
	} else if processor != "" {
		title += " (" + processor + ")"
	}
	count := len(group.Indexes)
	switch {
	case count > maxNumbered:
		return fmt.Sprintf("%d × %s", count, title)
	case numbered:
		return english.Plural(count, "GPU ", "GPUs ") + english.List(group.Indexes, 0) + ", " + title
	}
	return title
}

// explainGPUs prints the details of the GPUs that have any, the worst verdict first.
func (s installSection) explainGPUs(entries []gpuEntry) {
	withTitles := len(entries) > 1
	entries = sliceutil.Filter(entries, s.hasDetails)
	slices.SortStableFunc(entries, func(a, b gpuEntry) int { return b.Verdict.Compare(a.Verdict) })
	shown := len(entries)
	if !s.verbose && shown > s.p.limits.Explained+1 {
		shown = s.p.limits.Explained
	}
	for _, entry := range entries[:shown] {
		s.p.blankLine()
		if withTitles {
			s.p.line(strong(entry.title))
		}
		s.explainGPU(entry)
	}
	if more := len(entries) - shown; more > 0 {
		s.p.blankLine()
		s.p.line(faint(fmt.Sprintf("-v gives the causes and fixes for the other %d", more)))
	}
}

func (s installSection) hasDetails(gpu gpuEntry) bool {
	hasParts := len(report.PartsByUrgency(gpu.GPU, s.verbose)) > 0
	return hasParts || showsError(gpu.GPU) || len(gpu.fixes) > 0 || len(gpu.Warnings) > 0
}

func showsError(gpu *compat.GPU) bool { return gpu.Error != "" && !gpu.Verdict.Runs() }

func (s installSection) explainGPU(gpu gpuEntry) {
	if s.verbose && len(gpu.Components) > 1 {
		s.components(gpu.Components)
		s.p.blankLine()
	}
	if parts := report.PartsByUrgency(gpu.GPU, s.verbose); len(parts) > 0 {
		s.parts(parts, len(gpu.Parts)-len(parts))
		if gpu.Error != "" || len(gpu.fixes) > 0 || len(gpu.Warnings) > 0 {
			s.p.blankLine()
		}
	}
	if showsError(gpu.GPU) {
		verb := "might"
		if gpu.Verdict == compat.Fails {
			verb = "would"
		}
		s.p.linef("You %s see: %q", verb, gpu.Error)
	}
	s.p.advice(gpu.fixes, s.verbose)
	for _, warning := range gpu.Warnings {
		s.p.note(warning)
	}
}
