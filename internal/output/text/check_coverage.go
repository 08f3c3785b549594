package text

import (
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/target"
)

// coverage prints which GPUs the install has code for, in place of verdicts when there is no GPU to judge.
func (s installSection) coverage() {
	headline := func(text string) {
		s.p.line(verdictSpan(compat.Unknown), plain("  There is no GPU to judge. "+text))
	}
	switch {
	case len(s.install.Covers) > 0:
		verb := "was built for"
		if s.install.Slimmed != nil {
			verb = "still has code for"
		}
		headline("The software " + verb + " these GPUs:")
		s.p.blankLine()
		s.p.table(coverageTable(s.install.Covers))
		s.p.blankLine()
	case len(s.install.Builds) > 0 && s.install.Slimmed == nil:
		headline(english.Capitalize(s.install.Builds[0].Reason) + ".")
	case len(s.check.Problems) > 0:
		headline("The software could not be read, so its targets are not known.")
	default:
		headline("The software runs on no AMD GPU.")
	}
}

// coverageTable lists processors by family, and names each family once.
func coverageTable(processors []target.Processor) *table {
	var families []target.Family
	for _, processor := range processors {
		if !slices.Contains(families, processor.Family()) {
			families = append(families, processor.Family())
		}
	}
	t := &table{indent: "  "}
	for _, family := range families {
		title := string(family)
		for _, processor := range processors {
			if processor.Family() == family {
				t.row(strong(title), plain(string(processor)), plain(exampleProducts(processor)))
				title = ""
			}
		}
	}
	return t
}

// exampleProducts names a few products, those that most people know first.
func exampleProducts(processor target.Processor) string {
	const maxProducts = 3
	var wellKnown, others []string
	for _, product := range processor.Products() {
		if strings.HasPrefix(product.Name, "Radeon RX") || strings.HasPrefix(product.Name, "Instinct") {
			wellKnown = append(wellKnown, product.Name)
		} else {
			others = append(others, product.Name)
		}
	}
	return english.List(append(wellKnown, others...), maxProducts)
}
