package text

import (
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/target"
)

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
	return english.List(append(known, others...), 3)
}
