package text

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/target"
)

// Targets prints a table of products, a table of processors, or a description of each that was asked for by name.
func (p *Printer) Targets(t *report.Targets) {
	switch {
	case t.WithProducts:
		p.table(productTable(t.Processors))
	case slices.ContainsFunc(t.Processors, func(found report.Processor) bool { return found.Listed }):
		p.table(processorTable(t.Processors))
	default:
		for i, found := range t.Processors {
			if i > 0 {
				p.blankLine()
			}
			p.processor(found, t.OS)
		}
	}
}

func productTable(processors []report.Processor) *table {
	t := &table{rightAligned: []int{3, 4, 5}}
	t.faintRow("Product", "Processor", "Family", "CUs", "WGPs", "Memory")
	shown := map[target.Product]bool{}
	for _, found := range processors {
		for _, product := range found.Products {
			if shown[product] {
				continue
			}
			shown[product] = true
			var cus, wgps string
			if product.ComputeUnits > 0 {
				cus = strconv.Itoa(product.ComputeUnits)
				if product.Processor.Has(target.WGP) {
					wgps = strconv.Itoa(product.ComputeUnits / cusPerWGP)
				}
			}
			p := product.Processor
			t.plainRow(product.Name, string(p), string(p.Family()), cus, wgps, productMemory(product))
		}
	}
	return t
}

// productMemory returns a product's memory, which is a whole number of GiB, or "" if it is not known.
func productMemory(product target.Product) string {
	if product.MemoryBytes == 0 {
		return ""
	}
	return fmt.Sprintf("%d GiB", product.MemoryBytes>>30)
}

func processorTable(processors []report.Processor) *table {
	const maxMembers = 2
	t := &table{}
	t.faintRow("Processor", "Family", "ISA", "Generic target", "Features", "Also")
	for _, p := range processors {
		var isa string
		if p.Arch != target.R600 {
			isa = p.ISA.String()
		}
		also := strings.Join(p.Aliases, ", ")
		if p.Retired {
			also = "retired"
		} else if p.Name.IsGeneric() {
			also = "covers " + english.List(p.Members, maxMembers)
		}
		features := featureNames(p.Name, target.XNACK|target.SRAMECC|target.Wave32)
		t.plainRow(string(p.Name), string(p.Family), isa, string(p.Generic), features, also)
	}
	return t
}

const allFeatures = ^target.Feature(0)

// featureNames lists those of the wanted features that a processor has.
func featureNames(p target.Processor, wanted target.Feature) string {
	features := []struct {
		feature target.Feature
		name    string
	}{
		{target.SRAMECC, "sramecc"},
		{target.XNACK, "xnack"},
		{target.Wave32, "wave32"},
		{target.Wave64, "wave64"},
		{target.FP64, "fp64"},
		{target.FMA, "fma"},
		{target.LDEXP, "ldexp"},
		{target.FastFMA, "fast fma"},
		{target.FastDenormals, "fast denormals"},
	}
	var names []string
	for _, f := range features {
		if wanted&f.feature != 0 && p.Has(f.feature) {
			names = append(names, f.name)
		}
	}
	return strings.Join(names, ", ")
}

func (p *Printer) processor(found report.Processor, system target.OS) {
	name := strong(string(found.Name))
	switch {
	case !found.Name.Known():
		p.line(name, plain(" is LLVM's placeholder for an unspecified processor, with ISA version "+found.ISA.String()))
		return
	case found.Product.Name != "":
		p.line(plain(found.Product.Name+" is "), name, plain(describeSize(found.Product)))
	default:
		p.line(name)
	}
	if found.Use != nil {
		p.use(&found, system)
	}
	p.table(processorFacts(found))
}

// describeSize returns a product's compute units and memory as the end of a sentence, or "" if neither is known.
func describeSize(product target.Product) string {
	var sizes []string
	if cus := product.ComputeUnits; cus > 0 {
		units := english.Count(cus, "CU")
		if product.Processor.Has(target.WGP) {
			units += " (" + english.Count(cus/cusPerWGP, "WGP") + ")"
		}
		sizes = append(sizes, units)
	}
	if product.MemoryBytes > 0 {
		sizes = append(sizes, productMemory(product))
	}
	if len(sizes) == 0 {
		return ""
	}
	text := ", with " + strings.Join(sizes, " and ")
	if product.Processor.Has(target.AGPRs) { // such a card can be several devices
		text += " per device"
	}
	return text
}

func processorFacts(p report.Processor) *table {
	const maxProducts = 6
	t := &table{indent: "  "}
	add := func(title, text string) {
		if text != "" {
			t.row(faint(title), plain(text))
		}
	}
	if p.OnLinux != "" {
		add("On Linux", "ROCm identifies it by its PCI ID, and treats it as "+string(p.OnLinux))
	}
	add("Family", fmt.Sprintf("%s (%s)", p.Family, p.Arch))
	if p.Arch == target.AMDGCN {
		add("ISA version", p.Name.ISA().String())
	}
	add("ELF machine", fmt.Sprintf("0x%02x", p.ELFMachine))
	add("Aliases", strings.Join(p.Aliases, ", "))
	add("Generic target", string(p.Generic))
	add("Covers", english.List(p.Members, 0))
	add("Features", cmp.Or(featureNames(p.Name, allFeatures), "none"))
	if p.Retired {
		add("Retired", "current LLVM no longer compiles for it")
	}
	var products []string
	for _, product := range p.Name.Products() {
		products = append(products, strings.TrimPrefix(product.Name, "Radeon "))
	}
	add("Products", english.List(products, maxProducts))
	return t
}
