package text

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/inventory"
)

// installNotes prints what holds for an install whatever the GPU.
func (p *Printer) installNotes(install *compat.Install, view CheckView) {
	p.missing(install, view)
	if view.Verbose {
		for _, skipped := range install.Skipped {
			p.labelled("Skipped:", Faint, below(install.Root, skipped.Path)+": "+skipped.Reason)
		}
	}
	if n := len(install.Skipped); n > 0 && !view.Verbose {
		p.labelled("Skipped:", Faint, english.Count(n, "path")+" that nothing is expected to load; -v says why")
	}
	for _, warning := range install.Warnings {
		p.labelled("Note:", Caution, warning)
	}
}

// missing prints the libraries that were not found, on one line for each binary that needs some.
func (p *Printer) missing(install *compat.Install, view CheckView) {
	var binaries []string
	names := map[string][]string{}
	for _, lib := range install.Missing {
		if names[lib.NeededBy] == nil {
			binaries = append(binaries, lib.NeededBy)
		}
		name := lib.Name
		if lib.Found != "" {
			name += " (" + lib.Found + " is another major version)"
		}
		names[lib.NeededBy] = append(names[lib.NeededBy], name)
	}
	label, shown := "Missing:", rowsToShow(len(binaries), view.Verbose)
	for _, binary := range binaries[:shown] {
		listed := english.List(names[binary], rowsToShow(len(names[binary]), view.Verbose))
		p.labelled(label, Caution, listed+", which "+below(install.Root, binary)+" needs")
		label = ""
	}
	if more := len(binaries) - shown; more > 0 {
		p.labelled("", Normal, fmt.Sprintf("and more for %s; -v lists all", english.Count(more, "other file")))
	}
	if slices.ContainsFunc(install.Missing, func(lib inventory.MissingLibrary) bool { return !strings.Contains(lib.Name, "amdhip64") }) {
		p.labelled("", Normal, "GPU code in what is missing was not judged. Name its package or folder too, or leave it out with --no-deps.")
	}
}

func (p *Printer) judgedFor(report *compat.Report, install *compat.Install) {
	hasParts := slices.ContainsFunc(report.GPUs, func(gpu compat.GPU) bool { return gpu.Install == install.Root && len(gpu.Parts) > 0 })
	if !hasParts && len(install.Covers) == 0 {
		return
	}
	p.Line(Span{"Judged for " + RuntimeText(install) + company(report) + ".", Faint})
}

// RuntimeText says which runtime an install was judged for, and how that was told.
func RuntimeText(install *compat.Install) string {
	runtime := install.Runtime
	var origin []string
	if runtime.Path != "" {
		origin = append(origin, below(install.Root, runtime.Path))
	}
	if runtime.Source != "" {
		origin = append(origin, runtime.Source)
	}
	if runtime.Patched {
		origin = append(origin, "with Debian's patch")
	}
	return fmt.Sprintf("ROCm %s (%s) on %s", runtime.ROCm, strings.Join(origin, "; "), capitalize(string(install.OS)))
}

// company says which GPUs were judged together.
func company(report *compat.Report) string {
	switch {
	case len(report.Machines) == 0:
		return ""
	case slices.ContainsFunc(report.Machines, func(m compat.Machine) bool { return gpuCount(report, m) > 1 }):
		if hidden := len(report.Machines[0].Hidden); len(report.Machines) == 1 && hidden > 0 {
			return ", with " + english.Count(hidden, "GPU") + " hidden"
		}
		return ", with a machine's GPUs together"
	case len(report.Machines) == 1:
		return ", as the only GPU"
	}
	return ", each as the only GPU"
}

func (p *Printer) checkProblems(problems []inventory.Problem, view CheckView) {
	if len(problems) == 0 {
		return
	}
	p.Line()
	p.Line(Span{"Could not read:", Caution})
	shown := rowsToShow(len(problems), view.Verbose)
	for _, problem := range problems[:shown] {
		p.Line(Plain("  " + problem.Error()))
	}
	if more := len(problems) - shown; more > 0 {
		p.Line(Span{fmt.Sprintf("  and %s more; -v lists all", english.Number(more)), Faint})
	}
}
