// Package target knows AMD's GPU processors: their names and aliases, features,
// families and generic targets, the target IDs that code is built for, and the
// products that each processor is sold in.
package target

import (
	"slices"
	"strings"
	"sync"
)

// Processor is the canonical name of a GPU processor or of a generic target,
// such as "gfx90a" or "gfx11-generic". It can hold a name that the table lacks,
// because files and machines can be newer than this package: see [Processor.Known].
type Processor string

// SPIRV stands where a processor would in the target of code that the runtime
// compiles for the GPU when it loads it.
const SPIRV Processor = "amdgcnspirv"

// Arch is a processor's LLVM architecture.
type Arch string

// The architectures.
const (
	R600   Arch = "r600"
	AMDGCN Arch = "amdgcn"
)

// Family is a generation of products, such as "RDNA2" or "CDNA3". It does not say
// which processors share an instruction set: [Processor.Generic] does.
type Family string

var byName = sync.OnceValue(func() map[string]*row {
	index := make(map[string]*row, 2*len(table))
	for i := range table {
		r := &table[i]
		index[string(r.name)] = r
		for _, alias := range r.aliases {
			index[alias] = r
		}
	}
	return index
})

// Processors returns every processor and generic target, oldest first.
func Processors() []Processor {
	all := make([]Processor, len(table))
	for i := range table {
		all[i] = table[i].name
	}
	return all
}

// Lookup returns the processor that has this name or alias. As in LLVM, case matters.
func Lookup(name string) (Processor, bool) {
	if r, ok := byName()[name]; ok {
		return r.name, true
	}
	return "", false
}

// ForELFMachine returns the processor that the low byte of a code object's e_flags names.
func ForELFMachine(value uint8) (Processor, bool) {
	for i := range table {
		if table[i].machine == value {
			return table[i].name, true
		}
	}
	return "", false
}

var noRow row

func (p Processor) row() *row {
	if r, ok := byName()[string(p)]; ok {
		return r
	}
	return &noRow
}

// Known reports whether the table has p. If not, p's other methods give zero values.
func (p Processor) Known() bool { return p.row() != &noRow }

// Aliases returns the other names that LLVM accepts for p.
func (p Processor) Aliases() []string { return slices.Clone(p.row().aliases) }

// Arch returns p's architecture.
func (p Processor) Arch() Arch {
	switch {
	case !p.Known():
		return ""
	case p.ISA() == ISA{}:
		return R600
	}
	return AMDGCN
}

// ISA returns p's instruction set version, which is 0.0.0 on R600.
func (p Processor) ISA() ISA { return p.row().isa }

// ELFMachine returns the value that names p in the low byte of e_flags.
func (p Processor) ELFMachine() uint8 { return p.row().machine }

// Family returns the product generation that p belongs to.
func (p Processor) Family() Family { return p.row().family }

// Has reports whether p has all of the features.
func (p Processor) Has(f Feature) bool { return p.row().features&f == f }

// Limits returns the resources that p's kernels share. They are zero on R600.
func (p Processor) Limits() Limits { return p.row().limits }

// Retired reports whether current LLVM no longer compiles for p.
func (p Processor) Retired() bool { return p.row().retired }

// IsGeneric reports whether p is a generic target and not a piece of hardware.
func (p Processor) IsGeneric() bool { return strings.HasSuffix(string(p), "-generic") }

// Generic returns the generic target that p is a member of, or "" if there is none.
func (p Processor) Generic() Processor { return p.row().generic }

// Members returns the processors that the generic target p covers.
func (p Processor) Members() []Processor {
	var members []Processor
	for i := range table {
		if p != "" && table[i].generic == p {
			members = append(members, table[i].name)
		}
	}
	return members
}

// Compare orders processors for display: as [Processors] does, then the unknown
// ones by name. The order says nothing about which runs whose code.
func (p Processor) Compare(q Processor) int {
	if byRank := p.rank() - q.rank(); byRank != 0 {
		return byRank
	}
	return strings.Compare(string(p), string(q))
}

func (p Processor) rank() int {
	for i := range table {
		if table[i].name == p {
			return i
		}
	}
	return len(table)
}
