package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/phrase"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// CheckView says how much of a report to print.
type CheckView struct {
	// Verbose lists every part, and not only those that block.
	Verbose bool
	// NoGPU says why the report has no machine, if it has none.
	NoGPU string
}

// How many rows of a list, and how many GPUs in detail, are shown without -v.
const (
	rowsOnScreen = 8
	gpusOnScreen = 3
)

// Check prints a report: the verdicts, then what blocks, then the fixes.
func (p *Printer) Check(report *compat.Report, view CheckView) {
	several := len(report.Installs) > 1
	if several && len(report.Machines) > 0 {
		p.Line(verdictSpan(report.Verdict), Plain(fmt.Sprintf("  the worst of %d installs, which are judged apart", len(report.Installs))))
	}
	for i := range report.Installs {
		install := &report.Installs[i]
		if several {
			p.Line()
			p.Line(Span{"== " + install.Root, Strong})
		}
		switch {
		case len(report.Machines) == 0:
			p.coverage(install, len(report.Problems) > 0)
		case isFleet(report):
			p.fleet(report, install, view)
		default:
			p.verdicts(report, install, view)
		}
		p.installNotes(install, view)
		p.judgedFor(report, install)
	}
	p.checkProblems(report.Problems, view)
	if view.NoGPU != "" {
		p.Line()
		for line := range strings.SplitSeq(view.NoGPU, "\n") {
			p.Line(Plain(capitalize(line)))
		}
	}
	if slices.ContainsFunc(report.GPUs, func(gpu compat.GPU) bool { return gpu.Verdict.Runs() }) {
		p.Line(Span{"The runtime would load this code. Nothing was run: the program's own checks and the driver are out of sight.", Faint})
	}
}

func verdictSpan(v compat.Verdict) Span {
	style := Bad
	switch v {
	case compat.OK:
		style = Good
	case compat.Limited, compat.Unknown:
		style = Caution
	}
	return Span{strings.ToUpper(strings.ReplaceAll(string(v), "_", " ")), style}
}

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
	if len(report.Machines) == 1 || machine.Name == "" || machine.Described {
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
		title = phrase.Plural(len(g.indexes), "GPU ", "GPUs ") + phrase.List(g.indexes, 0) + ", " + title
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
		return g.Verdict == compat.OK && len(g.Warnings) == 0 && !view.Verbose
	})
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

// parts prints the parts that block, the required first, and reports whether it printed any.
func (p *Printer) parts(gpu *compat.GPU, root string, view CheckView) bool {
	parts := slices.Clone(gpu.Parts)
	if !view.Verbose {
		parts = slices.DeleteFunc(parts, func(part compat.Part) bool { return part.Verdict == compat.OK })
	}
	if len(parts) == 0 {
		return false
	}
	passing := len(gpu.Parts) - len(parts)
	urgency := func(part compat.Part) int {
		rank := slices.Index([]compat.Verdict{compat.Fails, compat.Unknown, compat.OK}, part.Verdict)
		if part.Role == inventory.Optional && part.Verdict != compat.OK {
			return 2*rank + 3
		}
		return rank * rank * 2
	}
	slices.SortStableFunc(parts, func(a, b compat.Part) int { return cmp.Compare(urgency(a), urgency(b)) })
	shown := view.limit(len(parts))
	table := Table{Indent: "  "}
	for _, part := range parts[:shown] {
		cause := part.Cause
		if cause == "" {
			cause = "has " + phrase.List(part.Targets, 0)
		}
		cells := []Span{Plain(string(part.Role)), Plain(below(root, part.Path)), Plain(cause)}
		if view.Verbose {
			cells = slices.Insert(cells, 0, verdictSpan(part.Verdict))
		}
		table.Spans(cells...)
	}
	p.Table(&table)
	var rest []string
	if more := len(parts) - shown; more > 0 {
		rest = append(rest, fmt.Sprintf("%s more %s not pass", phrase.Number(more), phrase.Plural(more, "does", "do")))
	}
	if passing > 0 {
		rest = append(rest, phrase.Count(passing, "other part")+phrase.Plural(passing, " passes", " pass"))
	}
	if len(rest) > 0 {
		p.Line(Span{"  " + strings.Join(rest, ", and ") + "; -v lists all", Faint})
	}
	return true
}

func (view CheckView) limit(rows int) int {
	if view.Verbose || rows <= rowsOnScreen+1 {
		return rows
	}
	return rowsOnScreen
}

// below shortens a path inside the install's folder or archive.
func below(root, path string) string {
	if path == root {
		return path[strings.LastIndexAny(path, `/\`)+1:]
	}
	for _, separator := range []string{"/", `\`, "!"} {
		if rest, inside := strings.CutPrefix(path, strings.TrimSuffix(root, separator)+separator); inside && rest != "" && strings.Trim(root, "/") != "" {
			return rest
		}
	}
	return path
}

func (p *Printer) labelled(label string, style Style, text string) {
	const width = len("Best fix:  ")
	p.Line(Span{label, style}, Plain(strings.Repeat(" ", max(1, width-len(label)))+text))
}

func (p *Printer) fixes(fixes []compat.Fix, os target.OS) {
	label := "Best fix:"
	for _, fix := range fixes {
		lines := append([]string{fix.Summary}, ShellLines(fix, os)...)
		if len(lines) == 2 && lines[0] == lines[1] {
			lines = lines[1:]
		}
		for _, line := range lines {
			p.labelled(label, Strong, line)
			label = ""
		}
		if fix.RiskLevel != compat.NoRisk {
			p.labelled("", Normal, fix.Risk)
		}
		label = "Or:"
	}
}

// ShellLines returns the commands that apply a fix's settings.
func ShellLines(fix compat.Fix, os target.OS) []string {
	set, unset := "export %s=%s", "unset %s"
	if os == target.Windows {
		set, unset = "set %s=%s", "set %s="
	}
	var lines []string
	for _, name := range fix.Unset {
		lines = append(lines, fmt.Sprintf(unset, name))
	}
	first := len(lines)
	for name, value := range fix.Env {
		lines = append(lines, fmt.Sprintf(set, name, value))
	}
	slices.Sort(lines[first:])
	return lines
}

func capitalize(text string) string {
	if text == "" || text[0] < 'a' || text[0] > 'z' || strings.HasPrefix(text, "gfx") {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

func certainty(v compat.Verdict) string {
	if v == compat.Fails {
		return "would"
	}
	return "might"
}
