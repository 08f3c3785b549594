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

// SPIRV takes the place of a processor in the target ID of SPIR-V code, which the runtime
// compiles for the GPU when it loads it.
const SPIRV Processor = "amdgcnspirv"

// Arch is a processor's LLVM architecture.
type Arch string

// LLVM's two architectures of AMD GPUs.
const (
	R600   Arch = "r600"   // the TeraScale GPUs, which came before GCN
	AMDGCN Arch = "amdgcn" // gfx600 and later: GCN, CDNA and RDNA
)

// Family is a generation of products, such as "RDNA2" or "CDNA3". It does not say
// which processors share an instruction set: [Processor.Generic] does.
type Family string

// processorsByName indexes the table by name and by alias.
var processorsByName = sync.OnceValue(func() map[string]*processorInfo {
	index := make(map[string]*processorInfo, 2*len(processorTable))
	for i := range processorTable {
		info := &processorTable[i]
		index[string(info.name)] = info
		for _, alias := range info.aliases {
			index[alias] = info
		}
	}
	return index
})

// Processors returns every processor and generic target, oldest first.
func Processors() []Processor {
	all := make([]Processor, len(processorTable))
	for i := range processorTable {
		all[i] = processorTable[i].name
	}
	return all
}

// Lookup returns the processor that has this name or alias. As in LLVM, case matters.
func Lookup(name string) (Processor, bool) {
	if info, ok := processorsByName()[name]; ok {
		return info.name, true
	}
	return "", false
}

// ForELFMachine returns the processor that the low byte of a code object's ELF e_flags names.
func ForELFMachine(value uint8) (Processor, bool) {
	for i := range processorTable {
		if processorTable[i].machine == value {
			return processorTable[i].name, true
		}
	}
	return "", false
}

// unknownProcessor describes every processor that the table lacks.
var unknownProcessor processorInfo

func (p Processor) info() *processorInfo {
	if info, ok := processorsByName()[string(p)]; ok {
		return info
	}
	return &unknownProcessor
}

// Known reports whether the table has p. If not, p's other methods give zero values.
func (p Processor) Known() bool { return p.info() != &unknownProcessor }

// Aliases returns the other names that LLVM accepts for p.
func (p Processor) Aliases() []string { return slices.Clone(p.info().aliases) }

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
func (p Processor) ISA() ISA { return p.info().isa }

// ELFMachine returns the value that names p in the low byte of e_flags.
func (p Processor) ELFMachine() uint8 { return p.info().machine }

// Family returns the product generation that p belongs to.
func (p Processor) Family() Family { return p.info().family }

// Has reports whether p has all of the features.
func (p Processor) Has(f Feature) bool { return p.info().features&f == f }

// Limits returns the resources that p's kernels share. They are zero on R600.
func (p Processor) Limits() Limits { return p.info().limits }

// Retired reports whether current LLVM no longer compiles for p.
func (p Processor) Retired() bool { return p.info().retired }

// IsGeneric reports whether p is a generic target and not a piece of hardware.
func (p Processor) IsGeneric() bool { return strings.HasSuffix(string(p), "-generic") }

// Generic returns the generic target that p is a member of, or "" if there is none.
func (p Processor) Generic() Processor { return p.info().generic }

// Members returns the processors that the generic target p covers.
func (p Processor) Members() []Processor {
	var members []Processor
	for i := range processorTable {
		if p != "" && processorTable[i].generic == p {
			members = append(members, processorTable[i].name)
		}
	}
	return members
}

// Compare orders processors for display: as [Processors] does, then the unknown
// ones by name. The order says nothing about which runs whose code.
func (p Processor) Compare(q Processor) int {
	if order := p.tableIndex() - q.tableIndex(); order != 0 {
		return order
	}
	return strings.Compare(string(p), string(q))
}

// tableIndex returns the position of p in the table. An unknown processor comes after the last.
func (p Processor) tableIndex() int {
	for i := range processorTable {
		if processorTable[i].name == p {
			return i
		}
	}
	return len(processorTable)
}
