package text

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/target"
)

// FoundTarget is a processor that the targets command shows.
type FoundTarget struct {
	// Asked is the name that was typed, or "" for a member of a list.
	Asked     string
	Processor target.Processor
	// Product is what Asked named, if it named one.
	Product target.Product
	// OnLinux is set if ROCm there takes the product for another processor.
	OnLinux target.Processor
}

// TargetList is the JSON of the targets command.
type TargetList struct {
	Schema     int               `json:"schema"`
	Processors []processorRecord `json:"processors"`
}

type processorRecord struct {
	Name          target.Processor   `json:"name"`
	Aliases       []string           `json:"aliases"`
	Arch          target.Arch        `json:"arch"`
	ISA           target.ISA         `json:"isa"`
	ELFMachine    uint8              `json:"elf_machine"`
	Family        target.Family      `json:"family"`
	Generic       target.Processor   `json:"generic"`
	Members       []target.Processor `json:"members"`
	Retired       bool               `json:"retired"`
	XNACK         bool               `json:"xnack"`
	SRAMECC       bool               `json:"sramecc"`
	Wave32        bool               `json:"wave32"`
	FMA           bool               `json:"fma"`
	LDEXP         bool               `json:"ldexp"`
	FP64          bool               `json:"fp64"`
	FastFMA       bool               `json:"fast_fma"`
	FastDenormals bool               `json:"fast_denormals"`
	Product       target.Product     `json:"product,omitzero"`
	OnLinux       target.Processor   `json:"on_linux,omitzero"`
	Products      []target.Product   `json:"products,omitzero"`
}

// TargetsJSON returns the object for the processors found.
func TargetsJSON(found []FoundTarget, products bool) TargetList {
	list := TargetList{Schema, make([]processorRecord, len(found))}
	for i, f := range found {
		p := f.Processor
		list.Processors[i] = processorRecord{
			Name: p, Aliases: append([]string{}, p.Aliases()...), Arch: cmp.Or(p.Arch(), target.AMDGCN), ISA: target.ISAOf(string(p)), ELFMachine: p.ELFMachine(),
			Family: p.Family(), Generic: p.Generic(), Members: append([]target.Processor{}, p.Members()...), Retired: p.Retired(),
			XNACK: p.Has(target.XNACK), SRAMECC: p.Has(target.SRAMECC), Wave32: p.Has(target.Wave32),
			FMA: p.Has(target.FMA), LDEXP: p.Has(target.LDEXP), FP64: p.Has(target.FP64),
			FastFMA: p.Has(target.FastFMA), FastDenormals: p.Has(target.FastDenormals), Product: f.Product, OnLinux: f.OnLinux,
		}
		if products {
			list.Processors[i].Products = append([]target.Product{}, productsUnder(p)...)
		}
	}
	return list
}

// productsUnder returns the products of a processor, or of a generic target's members.
func productsUnder(p target.Processor) []target.Product {
	products := p.Products()
	for _, member := range p.Members() {
		products = append(products, member.Products()...)
	}
	return products
}

// Targets prints products, a table of processors, or a description of each that was asked for by name.
func (p *Printer) Targets(found []FoundTarget, products bool) {
	switch {
	case products:
		p.Table(productTable(found))
	case slices.ContainsFunc(found, func(f FoundTarget) bool { return f.Asked == "" }):
		p.Table(processorTable(found))
	default:
		for i, f := range found {
			if i > 0 {
				p.Line()
			}
			p.processor(f)
		}
	}
}

func productTable(found []FoundTarget) *Table {
	t := &Table{Right: []int{3, 4}}
	t.Header("Product", "Processor", "Family", "CUs", "WGPs")
	shown := map[target.Product]bool{}
	for _, f := range found {
		for _, product := range productsUnder(f.Processor) {
			if shown[product] {
				continue
			}
			shown[product] = true
			var cus, wgps string
			if product.ComputeUnits > 0 {
				cus = strconv.Itoa(product.ComputeUnits)
				if product.Processor.Has(target.WGP) {
					wgps = strconv.Itoa(product.ComputeUnits / 2)
				}
			}
			t.Row(product.Name, string(product.Processor), string(product.Processor.Family()), cus, wgps)
		}
	}
	return t
}

func processorTable(found []FoundTarget) *Table {
	t := &Table{}
	t.Header("Processor", "Family", "ISA", "Generic target", "Features", "Also")
	for _, f := range found {
		p, isa := f.Processor, ""
		if p.Arch() != target.R600 {
			isa = target.ISAOf(string(p)).String()
		}
		also := strings.Join(p.Aliases(), ", ")
		if p.Retired() {
			also = "retired"
		} else if p.IsGeneric() {
			also = "covers " + english.List(p.Members(), 2)
		}
		t.Row(string(p), string(p.Family()), isa, string(p.Generic()), featureNames(p, target.XNACK|target.SRAMECC|target.Wave32), also)
	}
	return t
}

func featureNames(p target.Processor, among target.Feature) string {
	var names []string
	for _, f := range []struct {
		feature target.Feature
		name    string
	}{
		{target.SRAMECC, "sramecc"}, {target.XNACK, "xnack"}, {target.Wave32, "wave32"}, {target.Wave64, "wave64"},
		{target.FP64, "fp64"}, {target.FMA, "fma"}, {target.LDEXP, "ldexp"}, {target.FastFMA, "fast fma"}, {target.FastDenormals, "fast denormals"},
	} {
		if among&f.feature != 0 && p.Has(f.feature) {
			names = append(names, f.name)
		}
	}
	return strings.Join(names, ", ")
}

func (p *Printer) processor(f FoundTarget) {
	processor, title := f.Processor, []Span{{string(f.Processor), Strong}}
	if !processor.Known() {
		p.Line(title[0], Plain(" is LLVM's name for no processor in particular, with ISA version "+target.ISAOf(string(processor)).String()))
		return
	}
	if f.Product.Name != "" {
		title = []Span{Plain(f.Product.Name + " is "), title[0]}
		if cus := f.Product.ComputeUnits; cus > 0 && processor.Has(target.WGP) {
			title = append(title, Plain(fmt.Sprintf(", with %s (%s)", english.Count(cus, "CU"), english.Count(cus/2, "WGP"))))
		} else if cus > 0 && processor.Has(target.AGPRs) { // such a card can be several devices
			title = append(title, Plain(", with "+english.Count(cus, "CU")+" a device"))
		} else if cus > 0 {
			title = append(title, Plain(", with "+english.Count(cus, "CU")))
		}
	}
	p.Line(title...)
	t := &Table{Indent: "  "}
	row := func(title, text string) {
		if text != "" {
			t.Spans(Span{title, Faint}, Plain(text))
		}
	}
	if f.OnLinux != "" {
		row("On Linux", "ROCm goes by its PCI id, and takes it for "+string(f.OnLinux))
	}
	row("Family", fmt.Sprintf("%s (%s)", processor.Family(), processor.Arch()))
	if processor.Arch() == target.AMDGCN {
		row("ISA version", processor.ISA().String())
	}
	row("ELF machine", fmt.Sprintf("0x%02x", processor.ELFMachine()))
	row("Aliases", strings.Join(processor.Aliases(), ", "))
	row("Generic target", string(processor.Generic()))
	row("Covers", english.List(processor.Members(), 0))
	row("Features", cmp.Or(featureNames(processor, ^target.Feature(0)), "none"))
	if processor.Retired() {
		row("Retired", "current LLVM no longer compiles for it")
	}
	var names []string
	for _, product := range processor.Products() {
		names = append(names, strings.TrimPrefix(product.Name, "Radeon "))
	}
	row("Products", english.List(names, 6))
	p.Table(t)
}
