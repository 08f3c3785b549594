package compat

import (
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/target"
)

// genericLosses lists what a generic target lacks besides the extraInstructions of its members, after LLVM's feature lists.
var genericLosses = []struct {
	generic target.Processor
	kind    string
}{
	{"gfx9-4-generic", "FP8"},
}

// genericCosts says what the served processors give up by running a generic target's code.
func genericCosts(generic target.Processor, served []target.Processor) []string {
	costs := []string{}
	if !generic.IsGeneric() {
		return costs
	}
	those := func(loses func(target.Processor) bool) string {
		return english.List(slices.DeleteFunc(slices.Clone(served), func(p target.Processor) bool { return !loses(p) }), 0)
	}
	for _, row := range extraInstructions {
		if losers := those(func(p target.Processor) bool { return slices.Contains(row.processors, p) }); losers != "" {
			costs = append(costs, fmt.Sprintf("It lacks the extra %s instructions of %s.", row.kind, losers))
		}
	}
	for _, row := range genericLosses {
		if row.generic == generic {
			costs = append(costs, fmt.Sprintf("It has no %s instructions.", row.kind))
		}
	}
	if losers := those(func(p target.Processor) bool { return hasMoreRegisters(p, generic) }); losers != "" {
		costs = append(costs, fmt.Sprintf("The compiler plans for fewer registers than there are on %s.", losers))
	}
	if losers := those(func(p target.Processor) bool { return p.Limits().LDSBytes > generic.Limits().LDSBytes }); losers != "" {
		costs = append(costs, fmt.Sprintf("A kernel gets at most %d KiB of LDS, less than there is on %s.", generic.Limits().LDSBytes>>10, losers))
	}
	return append(costs, fmt.Sprintf("rocBLAS's and hipBLASLt's side files take no generic target, and must still be built for %s.", english.List(served, 0)))
}

func entryWarning(id target.ID) string {
	switch {
	case id.SRAMECC != target.Any:
		return fmt.Sprintf("%s is there twice: a machine has such cards with sramecc on and off, and the runtime gives an entry to only one kind.", id.Processor)
	case id.Processor.Retired():
		return fmt.Sprintf("Current LLVM no longer compiles for %s; use the compiler of that ROCm.", id.Processor)
	}
	return ""
}
