package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/target"
)

// Targets is the answer of the targets command.
type Targets struct {
	Schema     int         `json:"schema"`
	Processors []Processor `json:"processors"`

	// WithProducts is set if each processor lists its products.
	WithProducts bool `json:"-"`
	// OS is the system whose builds the text shows. The JSON has those of both.
	OS target.OS `json:"-"`
	// Errors has one element for each name that stands for no processor.
	Errors []error `json:"-"`
}

// Processor is all that is known about one processor.
type Processor struct {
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
	// Product is set if the processor was looked up by a product's name.
	Product target.Product `json:"product,omitzero"`
	// OnLinux is set if ROCm on Linux treats that product as another processor.
	OnLinux target.Processor `json:"on_linux,omitzero"`
	// Products, if asked for, are the processor's own, or those of a generic target's members.
	Products []target.Product `json:"products,omitzero"`
	// Use is set for a GPU's processor that was asked for by name.
	*Use

	// Listed is set if the processor was not named itself, but belongs to a family or to the whole table.
	Listed bool `json:"-"`
}

// FindTargets looks up processors, families and products by name. With no name it lists every processor.
func FindTargets(names []string, withProducts bool) *Targets {
	t := lookUpLists(names)
	t.WithProducts = withProducts
	if len(names) == 0 {
		t.Processors = listProcessors(target.Processors())
	}
	// A name that was typed without quotes arrives as several arguments.
	if len(t.Errors) > 0 && len(names) > 1 {
		joined := lookUpLists([]string{strings.Join(names, " ")})
		isQuoted := slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, " ") })
		startsWithWord := !isQuoted && len(lookUpLists(names[:1]).Errors) > 0
		if startsWithWord || !slices.ContainsFunc(joined.Errors, isUnknownName) {
			t.Processors, t.Errors = joined.Processors, joined.Errors
		}
	}
	if withProducts {
		for i := range t.Processors {
			t.Processors[i].Products = productsOf(t.Processors[i].Name)
		}
	}
	return t
}

// Outcome is NoAnswer if any name was not found.
func (t *Targets) Outcome() Outcome {
	if len(t.Errors) > 0 {
		return NoAnswer
	}
	return Yes
}

// lookUpLists looks up each name in some lists.
func lookUpLists(lists []string) *Targets {
	t := &Targets{Schema: Schema}
	for _, list := range lists {
		names := target.SplitList(list)
		if len(names) == 0 {
			names = []string{""} // which is an error
		}
		for _, name := range names {
			found, err := findProcessors(name)
			if err != nil {
				t.Errors = append(t.Errors, err)
			}
			t.Processors = append(t.Processors, found...)
		}
	}
	return t
}

func isUnknownName(err error) bool {
	_, ok := errors.AsType[*target.UnknownError](err)
	return ok
}

// findProcessors returns the members of a family, or the one processor that a name stands for.
func findProcessors(name string) ([]Processor, error) {
	if members := target.FindFamily(name); len(members) > 0 {
		return listProcessors(members), nil
	}

	id, product, err := target.Find(name)
	var onLinux target.Processor
	// Which processor a product has is certain, even where ROCm treats it as another.
	if ambiguous, ok := errors.AsType[*target.AmbiguousError](err); ok && ambiguous.BySystem {
		product = ambiguous.Candidates[0]
		onLinux = ambiguous.Candidates[1].Processor
		id = target.ID{Processor: product.Processor}
		err = nil
	}
	switch {
	case err != nil && target.ISAOf(name) != target.ISA{}: // LLVM's "generic" and "generic-hsa"
		return []Processor{describeProcessor(target.Processor(name))}, nil
	case err != nil:
		return nil, err
	case id.Processor == target.SPIRV:
		return nil, fmt.Errorf(
			"%s is not a processor: it is SPIR-V code, which the runtime compiles for the GPU that it finds", id)
	case !id.Processor.Known():
		return nil, fmt.Errorf("%s is not a known processor; if it is a new one, use a newer gfxkit", id.Processor)
	}
	found := describeProcessor(id.Processor)
	found.Product = product
	found.OnLinux = onLinux
	if !id.Processor.IsGeneric() {
		found.Use = useOf(&found)
	}
	return []Processor{found}, nil
}

func listProcessors(processors []target.Processor) []Processor {
	list := make([]Processor, len(processors))
	for i, p := range processors {
		list[i] = describeProcessor(p)
		list[i].Listed = true
	}
	return list
}

func describeProcessor(p target.Processor) Processor {
	return Processor{
		Name:          p,
		Aliases:       sliceutil.NonNil(p.Aliases()),
		Arch:          cmp.Or(p.Arch(), target.AMDGCN),
		ISA:           target.ISAOf(string(p)),
		ELFMachine:    p.ELFMachine(),
		Family:        p.Family(),
		Generic:       p.Generic(),
		Members:       sliceutil.NonNil(p.Members()),
		Retired:       p.Retired(),
		XNACK:         p.Has(target.XNACK),
		SRAMECC:       p.Has(target.SRAMECC),
		Wave32:        p.Has(target.Wave32),
		FMA:           p.Has(target.FMA),
		LDEXP:         p.Has(target.LDEXP),
		FP64:          p.Has(target.FP64),
		FastFMA:       p.Has(target.FastFMA),
		FastDenormals: p.Has(target.FastDenormals),
	}
}

func productsOf(p target.Processor) []target.Product {
	products := p.Products()
	for _, member := range p.Members() {
		products = append(products, member.Products()...)
	}
	return sliceutil.NonNil(products)
}
