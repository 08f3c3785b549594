package html

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/internal/output/text"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/internal/report/listing"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Check returns the page of a report, with the sizes and kernels of the software that it judges.
func Check(subject string, report *compat.Report, inv *inventory.Inventory) *Page {
	p := &Page{Command: "check", Subject: subject, Verdict: verdictMark(report.Verdict, ""), Problems: slices.Clone(report.Problems)}
	var judged kernels.Filter
	for i := range report.GPUs {
		if id := report.GPUs[i].SeenAs; !slices.Contains(judged.GPUs, id) {
			judged.GPUs = append(judged.GPUs, id)
		}
	}
	code := kernels.New(inv, judged)
	p.addCode(code, kernels.Block{})
	if p.Kernels != nil {
		p.Notes = append(p.Notes, "The kernels are those for "+english.List(judged.GPUs, 8)+".")
	}
	// Damage to kernels' metadata does not bear on the verdict, so the report lacks it.
	p.Problems = append(p.Problems, code.Problems[len(listing.Problems(inv)):]...)
	if slices.ContainsFunc(listing.Parts(inv), func(part *inventory.Part) bool { return part.Side != nil }) {
		p.Notes = append(p.Notes, "Of folders of kernels, the sizes count only the files that were read for these GPUs.")
	}
	groups := groupGPUs(report)
	p.Grid = verdictGrid(groups, len(report.Installs) > 1)
	runs := 0
	for _, group := range groups {
		p.Findings = append(p.Findings, gpuFinding(report, group))
		if group.Verdict.Runs() {
			runs += group.count
		}
	}
	for _, m := range report.Machines {
		if m.Cause != "" {
			p.Findings = append(p.Findings, finding{verdictMark(m.Verdict, m.Cause), m.Name, fixSteps(m.Fixes, report.Installs[0].OS)})
		}
	}
	p.Summary = fmt.Sprintf("There is code that the runtime loads for %s of %s", english.Number(runs), english.Count(len(report.GPUs), "GPU"))
	if len(report.Installs) > 1 {
		p.Summary += ", counting each install apart"
	}
	if len(report.GPUs) == 0 {
		p.Summary, p.Grid = "There is no GPU to judge", sizeGrid(code)
	}
	for i := range report.Installs {
		install := &report.Installs[i]
		p.Notes = append(p.Notes, "Judged for "+text.RuntimeText(install)+".")
		for _, warning := range install.Warnings {
			p.Findings = append(p.Findings, finding{Mark: mark{"NOTE", caution, warning}, Title: install.Root})
		}
	}
	p.Notes = append(p.Notes, "OK means that code which the runtime accepts is there. Nothing was run.")
	return p
}

func verdictMark(v compat.Verdict, detail string) mark {
	m := mark{text.VerdictWord(v), bad, detail}
	switch v {
	case compat.OK:
		m.Tone = good
	case compat.Limited, compat.Unknown:
		m.Tone = caution
	}
	return m
}

// gpuGroup is GPUs that were judged alike, so that a fleet fits the page.
type gpuGroup struct {
	*compat.GPU
	count    int
	machines []string
}

func groupGPUs(report *compat.Report) []gpuGroup {
	var groups []gpuGroup
	var known places[string]
	for i := range report.GPUs {
		gpu := &report.GPUs[i]
		key := fmt.Sprintln(gpu.Install, gpu.Name, gpu.Target, gpu.SeenAs, gpu.Verdict, gpu.Cause, gpu.Fixes, gpu.Warnings)
		place := placeOf(&known, &groups, key, func() gpuGroup { return gpuGroup{GPU: gpu} })
		group := &groups[place]
		group.count++
		group.machines = append(group.machines, gpu.Machine)
	}
	return groups
}

func gpuFinding(report *compat.Report, g gpuGroup) finding {
	f := finding{Mark: verdictMark(g.Verdict, g.Cause), Title: g.Target.String()}
	if g.Name != "" && g.Name != f.Title {
		f.Title = g.Name + " (" + f.Title + ")"
	}
	if g.count > 1 {
		f.Title = english.Number(g.count) + " × " + f.Title
	}
	if len(report.Machines) > 1 && g.Machine != g.Name && g.Machine != g.Target.String() {
		f.Title += " in " + english.List(slices.Compact(g.machines), 4)
	}
	if len(report.Installs) > 1 {
		f.Title += ", for " + g.Install
	}
	if g.Error != "" {
		f.Steps = append(f.Steps, step{Text: "You would see: “" + g.Error + "”"})
	}
	for _, warning := range g.Warnings {
		f.Steps = append(f.Steps, step{Text: "Warning: " + warning})
	}
	install := max(slices.IndexFunc(report.Installs, func(i compat.Install) bool { return i.Root == g.Install }), 0)
	f.Steps = append(f.Steps, fixSteps(g.Fixes, report.Installs[install].OS)...)
	return f
}

func fixSteps(fixes []compat.Fix, os target.OS) []step {
	var steps []step
	for i, fix := range fixes {
		s := step{Text: english.Plural(i+1, "Best fix: ", "Or: ") + fix.Summary, Code: text.ShellLines(fix, os)}
		if fix.RiskLevel != compat.NoRisk {
			s.Remark = fix.Risk
		}
		steps = append(steps, s)
	}
	return steps
}

func verdictGrid(groups []gpuGroup, severalInstalls bool) *grid {
	g := &grid{Title: "Parts and GPUs"}
	var rows places[string]
	for column, group := range groups {
		title := mark{Text: cmp.Or(group.Name, group.Target.String())}
		if title.Text != group.Target.String() {
			title.Detail = string(group.Target.Processor)
		}
		if severalInstalls {
			title.Detail = strings.TrimSpace(title.Detail + " " + group.Install)
		}
		g.Columns = append(g.Columns, title)
		for _, part := range group.Parts {
			row := placeOf(&rows, &g.Rows, part.Path, func() gridRow {
				return gridRow{mark{Text: part.Path, Detail: string(part.Role)}, make([]mark, len(groups))}
			})
			cell := verdictMark(part.Verdict, part.Cause)
			if cell.Tone == bad && part.Role == inventory.Optional {
				cell.Tone = caution
			}
			g.Rows[row].Cells[column] = cell
		}
	}
	if len(g.Rows) == 0 {
		return nil
	}
	// In a large install the few parts that block must not be lost among those that pass.
	has := func(row gridRow, t tone) int {
		return min(slices.IndexFunc(row.Cells, func(m mark) bool { return m.Tone == t }), 0)
	}
	slices.SortStableFunc(g.Rows, func(a, b gridRow) int { return cmp.Or(has(b, bad)-has(a, bad), has(b, caution)-has(a, caution)) })
	return g
}
