package text

import (
	"fmt"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/util/english"
)

// maxMachineNames is how many machines a row names without -v.
const maxMachineNames = 2

// fleet prints a row for each group of identical machines, and then each group's causes and fixes.
func (s installSection) fleet() {
	groups := s.check.MachineGroups(s.install)
	worst := groups[0].Verdict
	s.p.line(verdictSpan(worst), plain(fmt.Sprintf(" on %s of %s",
		english.Number(report.CountMachines(groups, worst)), english.Count(len(s.check.Machines), "machine"))))
	s.p.blankLine()
	s.p.table(s.fleetTable(groups))
	s.p.blankLine()

	var toExplain []compat.Machine
	for _, group := range groups {
		if s.verbose || group.NeedsAttention() {
			machine := group.Machine
			machine.Name = english.List(group.Names, 1)
			toExplain = append(toExplain, machine)
		}
	}
	shown := firstN(toExplain, listLimit(s.p.limits.Explained, s.verbose))
	s.machines(shown)
	if more := len(toExplain) - len(shown); more > 0 {
		s.p.line(faint("-v also explains " + english.Count(more, "more row") + ", and names every machine"))
	}
}

func (s installSection) fleetTable(groups []report.MachineGroup) *table {
	t := &table{indent: "  ", rightAligned: []int{1}}
	for _, group := range groups {
		names := english.List(group.Names, maxMachineNames)
		if s.verbose {
			names = strings.Join(group.Names, " ")
		}
		count := english.Number(len(group.Names))
		t.row(verdictSpan(group.Verdict), plain(count), plain(s.describeGPUs(group.Machine)), plain(names))
	}
	return t
}

// describeGPUs lists a machine's GPUs with their overrides: "2 × gfx1100 + gfx1036 as gfx1030".
func (s installSection) describeGPUs(machine compat.Machine) string {
	const maxKinds = 3
	var names []string
	for i := range machine.GPUs {
		if machine.GPUs[i].Install == s.install.Root {
			names = append(names, shortGPUName(&machine.GPUs[i]))
		}
	}
	for _, gpu := range machine.Hidden {
		names = append(names, strings.TrimSpace("hidden "+string(gpu.Target.Processor)))
	}
	kinds := countRepeats(names)
	if len(kinds) == 1 && len(machine.GPUs) > 0 && !strings.Contains(kinds[0], machine.GPUs[0].Name) {
		return kinds[0] + " (" + machine.GPUs[0].Name + ")"
	}
	if more := len(kinds) - maxKinds; more > 1 {
		kinds = append(kinds[:maxKinds], fmt.Sprintf("%d more", more))
	}
	return strings.Join(kinds, " + ")
}

func shortGPUName(gpu *compat.GPU) string {
	switch processor := gpu.Target.Processor; {
	case processor == "":
		return gpu.Name
	case gpu.SeenAs.Processor != processor:
		return fmt.Sprintf("%s as %s", processor, gpu.SeenAs.Processor)
	default:
		return string(processor)
	}
}

// countRepeats returns each name once, with a count before one that repeats: "2 × gfx90a".
func countRepeats(names []string) []string {
	var distinct []string
	counts := map[string]int{}
	for _, name := range names {
		if counts[name] == 0 {
			distinct = append(distinct, name)
		}
		counts[name]++
	}
	for i, name := range distinct {
		if counts[name] > 1 {
			distinct[i] = fmt.Sprintf("%d × %s", counts[name], name)
		}
	}
	return distinct
}
