package text

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/english"
)

// namesOnScreen is how many of a row's machines are named without -v.
const namesOnScreen = 2

// isFleet reports whether a report is about several machines, and not just about GPUs by name.
func isFleet(report *compat.Report) bool {
	return len(report.Machines) > 1 && slices.ContainsFunc(report.Machines, func(m compat.Machine) bool { return !m.ByName })
}

// fleetRow is identical machines. Its verdict and GPUs are those of one install.
type fleetRow struct {
	compat.Machine
	names []string
}

func fleetRows(report *compat.Report, install *compat.Install) []fleetRow {
	var rows []fleetRow
	for _, machine := range report.Machines {
		if machine.Group == len(rows) {
			rows = append(rows, fleetRow{Machine: machine})
		}
		rows[machine.Group].names = append(rows[machine.Group].names, machine.Name)
	}
	for i := range rows {
		var verdicts []compat.Verdict
		for _, gpu := range rows[i].GPUs {
			if gpu.Install == install.Root {
				verdicts = append(verdicts, gpu.Verdict)
			}
		}
		if len(verdicts) > 0 {
			rows[i].Verdict = slices.MaxFunc(verdicts, compat.Verdict.Compare)
		}
	}
	slices.SortStableFunc(rows, func(a, b fleetRow) int { return cmp.Or(b.Verdict.Compare(a.Verdict), len(b.names)-len(a.names)) })
	return rows
}

// fleet prints a row for each kind of machine, and then the causes and fixes, once for each row.
func (p *Printer) fleet(report *compat.Report, install *compat.Install, view CheckView) {
	rows := fleetRows(report, install)
	table := Table{Indent: "  ", Right: []int{1}}
	details := compat.Report{Installs: report.Installs}
	runs := 0
	for _, row := range rows {
		if row.Verdict.Runs() {
			runs += len(row.names)
		}
		names := english.List(row.names, namesOnScreen)
		if view.Verbose {
			names = strings.Join(row.names, " ")
		}
		table.Spans(verdictSpan(row.Verdict), Plain(english.Number(len(row.names))), Plain(row.contents(install)), Plain(names))
		warns := slices.ContainsFunc(row.GPUs, func(gpu compat.GPU) bool { return len(gpu.Warnings) > 0 })
		if row.Verdict != compat.OK || warns || len(row.Notes) > 0 || view.Verbose {
			row.Name = english.List(row.names, 1)
			details.Machines = append(details.Machines, row.Machine)
		}
	}
	p.Line(verdictSpan(rows[0].Verdict), Plain(fmt.Sprintf("  It runs on %s of %s", english.Number(runs), english.Count(len(report.Machines), "machine"))))
	p.Line()
	p.Table(&table)
	p.Line()
	more := len(details.Machines) - gpusOnScreen
	if more > 0 && !view.Verbose {
		details.Machines = details.Machines[:gpusOnScreen]
	}
	if len(details.Machines) > 0 {
		p.verdicts(&details, install, view)
	}
	if more > 0 && !view.Verbose {
		p.Line(Span{"-v also explains " + english.Count(more, "more row") + ", and names every machine", Faint})
	}
}

// contents lists a machine's GPUs, and the overrides that relabel them: "2 × gfx1100 + gfx1036 as gfx1030".
func (row fleetRow) contents(install *compat.Install) string {
	var kinds []string
	counts := map[string]int{}
	add := func(kind string) {
		if counts[kind]++; counts[kind] == 1 {
			kinds = append(kinds, kind)
		}
	}
	for _, gpu := range row.GPUs {
		switch processor := gpu.Target.Processor; {
		case gpu.Install != install.Root:
		case processor == "":
			add(gpu.Name)
		case gpu.SeenAs.Processor != processor:
			add(fmt.Sprintf("%s as %s", processor, gpu.SeenAs.Processor))
		default:
			add(string(processor))
		}
	}
	for _, gpu := range row.Hidden {
		add(strings.TrimSpace("hidden " + string(gpu.Target.Processor)))
	}
	for i, kind := range kinds {
		if counts[kind] > 1 {
			kinds[i] = fmt.Sprintf("%d × %s", counts[kind], kind)
		}
	}
	if len(kinds) == 1 && len(row.GPUs) > 0 && !strings.Contains(kinds[0], row.GPUs[0].Name) {
		return kinds[0] + " (" + row.GPUs[0].Name + ")"
	}
	if shown := 3; len(kinds) > shown+1 {
		kinds = append(kinds[:shown], fmt.Sprintf("%d more", len(kinds)-shown))
	}
	return strings.Join(kinds, " + ")
}
