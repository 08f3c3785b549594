package text

import (
	"fmt"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/util/english"
)

// Plan prints what to build, which GPUs no build covers, and which of the software's targets are not needed.
func (p *Printer) Plan(plan *report.Plan) {
	if len(plan.Targets) == 0 {
		p.line(verdictSpan(plan.Verdict), plain("  No list of targets covers these GPUs"))
	} else {
		p.plannedTargets(plan)
	}
	if len(plan.Uncovered) > 0 {
		p.blankLine()
		p.line(caution("No build covers:"))
		p.table(uncoveredTable(plan))
	}
	if plan.Software != nil {
		p.blankLine()
		p.surplus(plan.Software)
	}
	p.blankLine()
	for _, warning := range plan.Warnings {
		p.note(warning)
	}
	for _, runtime := range plan.Runtimes {
		origin := runtime.Source
		if runtime.Path != "" {
			origin = runtime.Path + "; " + origin
		}
		p.line(faint(fmt.Sprintf("Planned for ROCm %s (%s).", runtime.ROCm, origin)))
	}
}

func (p *Printer) plannedTargets(plan *report.Plan) {
	p.line(strong(fmt.Sprintf("Build %s for %s",
		english.Count(len(plan.Targets), "target"), english.Count(plan.MachineCount, "machine"))))

	settings := &table{indent: "  "}
	settings.plainRow("clang", plan.Settings.Clang)
	settings.plainRow("CMake", plan.Settings.CMake)
	settings.plainRow("PyTorch", plan.Settings.PyTorch)
	p.blankLine()
	p.table(settings)

	targets := &table{indent: "  ", rightAligned: []int{1}}
	targets.faintRow("target", "machines", "serves")
	for _, planned := range plan.Targets {
		targets.plainRow(planned.Target.String(), english.Number(planned.Machines), english.List(planned.Serves, 0))
	}
	p.blankLine()
	p.table(targets)

	for _, planned := range plan.Targets {
		if len(planned.Costs) > 0 {
			p.blankLine()
			p.line(caution("Drawbacks of " + planned.Target.String() + ":"))
		}
		for _, cost := range planned.Costs {
			p.line(plain("  " + cost))
		}
	}
}

func uncoveredTable(plan *report.Plan) *table {
	t := &table{indent: "  "}
	for _, gpu := range plan.Uncovered {
		processor := string(gpu.Processor)
		machines := english.List(gpu.Machines, maxMachineNames)
		var prefix string
		switch {
		case processor == "" && machines == "":
		case processor == "":
			prefix = machines + ": "
		case machines == "" || machines == processor:
			prefix = processor + ": "
		default:
			prefix = processor + " in " + machines + ": "
		}
		t.row(verdictSpan(gpu.Verdict), plain(prefix+gpu.Cause))
	}
	return t
}

func (p *Printer) surplus(s *compat.Surplus) {
	total := len(s.Needed) + len(s.Unneeded)
	switch {
	case total == 0:
		p.line(plain("No AMD GPU code was found in the software."))
		return
	case len(s.Unneeded) == 0:
		p.line(plain("These machines need every target that the software holds."))
	default:
		p.line(strong(fmt.Sprintf(
			"These machines do not need %d of the software's %s: %s of its %s of GPU code, uncompressed",
			len(s.Unneeded), english.Count(total, "target"), english.Bytes(s.UnneededBytes), english.Bytes(s.Bytes))))
		t := &table{indent: "  ", rightAligned: []int{1}}
		for _, built := range s.Unneeded {
			t.plainRow(built.Target.String(), english.Bytes(built.Bytes))
		}
		p.table(t)
	}
	if len(s.Lacking) > 0 {
		p.line(plain("It has no code for " + english.List(s.Lacking, 0) + "."))
	}
}
