package compat

import (
	"slices"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/target"
)

// genericCosts is what processors give up by running a generic target's code.
type genericCosts struct {
	generic target.Processor
	served  []target.Processor
	// extra lists the instructions that some of served have, and absent those that all have.
	extra  []rocm.Trait
	absent []string
	// moreRegisters and moreLDS are those of served that have more than the compiler plans for.
	moreRegisters, moreLDS []target.Processor
	// libraries names those that look for their side files by the exact processor.
	libraries []string
}

func genericCostsOf(generic target.Processor, served []target.Processor) *genericCosts {
	costs := &genericCosts{generic: generic, served: served}
	for _, row := range rocm.ExtraInstructions {
		have := sliceutil.Filter(served, func(p target.Processor) bool { return slices.Contains(row.Processors, p) })
		if len(have) > 0 {
			costs.extra = append(costs.extra, rocm.Trait{Kind: row.Kind, Processors: have})
		}
	}
	for _, row := range rocm.GenericLosses {
		if slices.Contains(row.Processors, generic) {
			costs.absent = append(costs.absent, row.Kind)
		}
	}
	for _, p := range served {
		if rocm.HasMoreRegisters(p, generic) {
			costs.moreRegisters = append(costs.moreRegisters, p)
		}
		if p.Limits().LDSBytes > generic.Limits().LDSBytes {
			costs.moreLDS = append(costs.moreLDS, p)
		}
	}
	for _, library := range rocm.Libraries() {
		if library.HasLayout(rocm.LayoutTensile) {
			costs.libraries = append(costs.libraries, library.Name)
		}
	}
	slices.Sort(costs.libraries)
	return costs
}
