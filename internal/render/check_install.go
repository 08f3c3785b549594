package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/phrase"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// installNotes prints what holds for an install whatever the GPU.
func (p *Printer) installNotes(install *compat.Install, view CheckView) {
	shown := view.limit(len(install.Missing))
	for _, lib := range install.Missing[:shown] {
		text := fmt.Sprintf("%s, which %s needs; its GPU code was not judged", lib.Name, below(install.Root, lib.NeededBy))
		if lib.Found != "" {
			text += " (" + lib.Found + " is another major version)"
		}
		p.labelled("Missing:", Caution, text)
	}
	if more := len(install.Missing) - shown; more > 0 {
		p.labelled("", Normal, fmt.Sprintf("and %d more; -v lists all", more))
	}
	if view.Verbose {
		for _, skipped := range install.Skipped {
			p.labelled("Skipped:", Faint, below(install.Root, skipped.Path)+": "+skipped.Reason)
		}
	}
	for _, warning := range install.Warnings {
		p.labelled("Note:", Caution, warning)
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
			return ", with " + phrase.Count(hidden, "GPU") + " hidden"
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
	shown := view.limit(len(problems))
	for _, problem := range problems[:shown] {
		p.Line(Plain("  " + problem.Error()))
	}
	if more := len(problems) - shown; more > 0 {
		p.Line(Span{fmt.Sprintf("  and %s more; -v lists all", phrase.Number(more)), Faint})
	}
}

// coverage prints which GPUs an install has code for, by product family.
func (p *Printer) coverage(install *compat.Install, incomplete bool) {
	headline := func(text string) {
		p.Line(verdictSpan(compat.Unknown), Plain("  There is no GPU to judge. "+text))
	}
	switch {
	case len(install.Covers) > 0:
		headline("The software has code for these:")
	case len(install.Builds) > 0:
		headline(capitalize(install.Builds[0].Reason) + ".")
		return
	case incomplete:
		headline("Which GPUs the software covers could not be read.")
		return
	default:
		headline("The software covers no AMD GPU.")
		return
	}
	p.Line()
	table := Table{Indent: "  "}
	var families []target.Family
	for _, processor := range install.Covers {
		if !slices.Contains(families, processor.Family()) {
			families = append(families, processor.Family())
		}
	}
	for _, family := range families {
		title := string(family)
		for _, processor := range install.Covers {
			if processor.Family() == family {
				table.Spans(Span{title, Strong}, Plain(string(processor)), Plain(productsOf(processor)))
				title = ""
			}
		}
	}
	p.Table(&table)
	p.Line()
}

// productsOf names a few products, those that most people know first.
func productsOf(processor target.Processor) string {
	var known, others []string
	for _, product := range processor.Products() {
		if strings.HasPrefix(product.Name, "Radeon RX") || strings.HasPrefix(product.Name, "Instinct") {
			known = append(known, product.Name)
		} else {
			others = append(others, product.Name)
		}
	}
	return phrase.List(append(known, others...), 3)
}
