package text

import (
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/english"
)

// gpuGroup is GPUs of one machine that have the same outcome.
type gpuGroup struct {
	*compat.GPU
	indexes []int
	// prefix names the machine, and numbered is set where it has several GPUs.
	prefix   string
	numbered bool
}

func groupGPUs(report *compat.Report, install *compat.Install) []gpuGroup {
	var groups []gpuGroup
	for _, machine := range report.Machines {
		first := len(groups)
		for i := range machine.GPUs {
			gpu := &machine.GPUs[i]
			if gpu.Install != install.Root {
				continue
			}
			at := slices.IndexFunc(groups[first:], func(g gpuGroup) bool {
				return g.Name == gpu.Name && g.Target == gpu.Target && g.SeenAs == gpu.SeenAs && g.Verdict == gpu.Verdict && g.Cause == gpu.Cause
			})
			if at >= 0 {
				groups[first+at].indexes = append(groups[first+at].indexes, gpu.Index)
				continue
			}
			groups = append(groups, gpuGroup{gpu, []int{gpu.Index}, machinePrefix(report, machine), gpuCount(report, machine) > 1})
		}
	}
	return groups
}

func gpuCount(report *compat.Report, machine compat.Machine) int {
	return len(machine.GPUs)/len(report.Installs) + len(machine.Hidden)
}

// machinePrefix is empty where the machine's name would only repeat its GPU's.
func machinePrefix(report *compat.Report, machine compat.Machine) string {
	if len(report.Machines) == 1 || machine.Name == "" || machine.ByName {
		return ""
	}
	return machine.Name + ": "
}

func (g gpuGroup) title() string {
	title := g.Name
	if processor := string(g.Target.Processor); processor == g.Name {
		title = g.Target.String()
	} else if processor != "" {
		title += " (" + processor + ")"
	}
	switch {
	case len(g.indexes) > 3:
		title = fmt.Sprintf("%d × %s", len(g.indexes), title)
	case g.numbered:
		title = english.Plural(len(g.indexes), "GPU ", "GPUs ") + english.List(g.indexes, 0) + ", " + title
	}
	return g.prefix + title
}

func (p *Printer) verdicts(report *compat.Report, install *compat.Install, view CheckView) {
	groups := groupGPUs(report, install)
	var lines Table
	for _, g := range groups {
		lines.Spans(verdictSpan(g.Verdict), Plain(g.title()+": "+g.Cause))
	}
	for _, machine := range report.Machines {
		if machine.Cause != "" {
			lines.Spans(verdictSpan(machine.Verdict), Plain(machinePrefix(report, machine)+machine.Cause))
		}
	}
	p.Table(&lines)

	detailed := slices.DeleteFunc(slices.Clone(groups), func(g gpuGroup) bool {
		shows := func(part compat.Part) bool { return part.Verdict != compat.OK || view.Verbose }
		return !slices.ContainsFunc(g.Parts, shows) && len(g.Fixes)+len(g.Warnings) == 0 && (g.Error == "" || g.Verdict.Runs())
	})
	slices.SortStableFunc(detailed, func(a, b gpuGroup) int { return b.Verdict.Compare(a.Verdict) })
	for i, g := range detailed {
		p.Line()
		if i == gpusOnScreen && len(detailed) > i+1 && !view.Verbose {
			p.Line(Span{fmt.Sprintf("-v gives the causes and fixes for the other %d", len(detailed)-i), Faint})
			break
		}
		if len(groups) > 1 {
			p.Line(Span{g.title(), Strong})
		}
		if p.parts(g.GPU, install.Root, view) && (g.Error != "" || len(g.Fixes)+len(g.Warnings) > 0) {
			p.Line()
		}
		if g.Error != "" && !g.Verdict.Runs() {
			p.Linef("You %s see: %q", certainty(g.Verdict), g.Error)
		}
		p.fixes(g.Fixes, install.OS)
		for _, warning := range g.Warnings {
			p.labelled("Note:", Caution, warning)
		}
	}
	for _, machine := range report.Machines {
		if len(machine.Fixes) > 0 {
			p.Line()
			p.fixes(machine.Fixes, install.OS)
		}
		for _, note := range machine.Notes {
			p.labelled("Note:", Caution, machinePrefix(report, machine)+note)
		}
	}
}

func certainty(v compat.Verdict) string {
	if v == compat.Fails {
		return "would"
	}
	return "might"
}
