package html

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
)

// Check returns the page of a check, with the sizes and kernels of the software that it judged.
func Check(subject string, c *report.Check) *Page {
	const maxTargets = 8
	code := c.Code()
	groups := c.AllGPUs()
	p := &Page{
		Command:  "check",
		Subject:  subject,
		Verdict:  verdictBadge(c.Verdict, ""),
		Summary:  checkSummary(c),
		Findings: findings(c, groups),
		Problems: slices.Concat(c.Problems, code.MetadataProblems),
	}
	if len(groups) > 0 {
		p.Grid = verdictGrid(groups, len(c.Installs) > 1)
	} else {
		p.Grid = sizeGrid(code.Table)
	}
	p.addCode(code.Table, kernels.Block{})

	if p.Kernels != nil {
		p.Notes = append(p.Notes, "The kernels are those for "+english.List(code.Table.Filter.GPUs, maxTargets)+".")
	}
	if code.PartialSizes {
		p.Notes = append(p.Notes,
			"For directories of kernels, the sizes count only the files that were read for these GPUs.")
	}
	for i := range c.Installs {
		p.Notes = append(p.Notes, "Judged for "+report.DescribeRuntime(&c.Installs[i])+".")
		if install := &c.Installs[i]; install.Slimmed != nil {
			p.Notes = append(p.Notes, install.Root+" was "+install.Slimmed.String()+".")
		}
	}
	p.Notes = append(p.Notes, "OK means that the software has code that ROCm loads on the GPU. It was not run.")
	return p
}

func verdictBadge(v compat.Verdict, detail string) badge {
	return newBadge(report.VerdictLabel(v), detail)
}

func checkSummary(c *report.Check) string {
	if len(c.GPUs) == 0 {
		return "There is no GPU to check"
	}
	summary := fmt.Sprintf("The software has code that ROCm loads on %s of %s",
		english.Number(c.RunningGPUs()), english.Count(len(c.GPUs), "GPU"))
	if len(c.Installs) > 1 {
		summary += ", counting each install separately"
	}
	return summary
}

// findings lists the recommendations, the GPUs, the machines on which a program sees none, and the installs' warnings.
func findings(c *report.Check, groups []report.GPUGroup) []finding {
	var list []finding
	nextGroup := 0 // identical machines have one recommendation
	for i := range c.Machines {
		m := &c.Machines[i]
		if m.Group < nextGroup {
			continue
		}
		nextGroup++
		if advice, ok := c.Recommended(m); ok {
			steps := fixSteps([]report.Advice{advice})
			list = append(list, finding{Badge: badge{Text: "FIX", Tone: caution}, Title: m.Name, Steps: steps})
		}
	}
	for _, group := range groups {
		list = append(list, gpuFinding(c, group))
	}
	for _, m := range c.Machines {
		if m.Cause != "" {
			steps := fixSteps(c.Alternatives(&m, nil, false))
			list = append(list, finding{Badge: verdictBadge(m.Verdict, m.Cause), Title: m.Name, Steps: steps})
		}
	}
	for _, install := range c.Installs {
		for _, warning := range install.Warnings {
			note := badge{Text: "NOTE", Tone: caution, Detail: warning}
			list = append(list, finding{Badge: note, Title: install.Root})
		}
	}
	return list
}

func gpuFinding(c *report.Check, g report.GPUGroup) finding {
	f := finding{Badge: verdictBadge(g.Verdict, g.Cause), Title: groupTitle(c, g)}
	if g.Error != "" {
		f.Steps = append(f.Steps, step{Text: "You would see: “" + g.Error + "”"})
	}
	for _, warning := range g.Warnings {
		f.Steps = append(f.Steps, step{Text: "Warning: " + warning})
	}
	f.Steps = append(f.Steps, fixSteps(c.Alternatives(c.MachineOf(g.GPU), g.GPU, false))...)
	return f
}

// groupTitle names GPUs: "4 × Instinct MI210 (gfx90a) in node1 and node2".
func groupTitle(c *report.Check, g report.GPUGroup) string {
	const maxMachines = 4
	title := g.Target.String()
	if g.Name != "" && g.Name != title {
		title = g.Name + " (" + title + ")"
	}
	if len(g.Indexes) > 1 {
		title = english.Number(len(g.Indexes)) + " × " + title
	}
	machineHasOwnName := g.Machine != g.Name && g.Machine != g.Target.String()
	if len(c.Machines) > 1 && machineHasOwnName {
		title += " in " + english.List(slices.Compact(slices.Clone(g.Machines)), maxMachines)
	}
	if len(c.Installs) > 1 {
		title += ", for " + g.Install
	}
	return title
}

func fixSteps(list []report.Advice) []step {
	var steps []step
	for _, advice := range list {
		text := advice.Lead + " " + advice.Summary
		remark := strings.TrimSpace(advice.Effect + " " + advice.Risk)
		steps = append(steps, step{Text: text, Code: advice.Commands, Remark: remark})
	}
	return steps
}

// verdictGrid has the verdict of each part on each group of GPUs. It is nil if there are no parts.
func verdictGrid(groups []report.GPUGroup, severalInstalls bool) *grid {
	g := &grid{Title: "Parts and GPUs"}
	var rows pool[string, gridRow]
	for column, group := range groups {
		g.Columns = append(g.Columns, gpuColumn(group.GPU, severalInstalls))
		for _, part := range group.Parts {
			row := rows.index(part.Path, func() gridRow {
				title := badge{Text: part.Path, Detail: string(part.Role)}
				return gridRow{Part: title, Cells: make([]badge, len(groups))}
			})
			rows.values[row].Cells[column] = newBadge(report.PartLabel(part), cmp.Or(part.Cause, part.Note))
		}
	}
	if len(rows.values) == 0 {
		return nil
	}
	// In a large install the few parts that fail must not be lost among those that pass.
	g.Rows = rows.values
	slices.SortStableFunc(g.Rows, func(a, b gridRow) int {
		return cmp.Or(a.rankBy(bad)-b.rankBy(bad), a.rankBy(caution)-b.rankBy(caution))
	})
	return g
}

// rankBy is lower for a row that has a cell of this tone than for one that has none.
func (r gridRow) rankBy(t tone) int {
	if slices.ContainsFunc(r.Cells, func(cell badge) bool { return cell.Tone == t }) {
		return 0
	}
	return 1
}

func gpuColumn(gpu *compat.GPU, withInstall bool) badge {
	column := badge{Text: cmp.Or(gpu.Name, gpu.Target.String())}
	if column.Text != gpu.Target.String() {
		column.Detail = string(gpu.Target.Processor)
	}
	if withInstall {
		column.Detail = strings.TrimSpace(column.Detail + " " + gpu.Install)
	}
	return column
}
