package rocm

import (
	"slices"

	"github.com/gfxkit/gfxkit/target"
)

// This file has the ways in which the members of one generic target differ. What concerns only graphics
// and textures, such as the priority of exports and the order of samples on gfx115x, is left out.
//
// Source: the subtarget features of LLVM 22, and of LLVM 24 (2026-10-25) for gfx1154 and gfx125x.

// Trait is something that only some members of a family have.
type Trait struct {
	Kind       string
	Processors processors
}

// distinguishes reports whether one processor has the trait and the other lacks it.
func (t *Trait) distinguishes(has, lacks target.Processor) bool {
	return slices.Contains(t.Processors, has) && !slices.Contains(t.Processors, lacks)
}

// ExtraInstructions lists the kinds of instruction that some members of a family have beyond the rest.
var ExtraInstructions = [...]Trait{
	{"dot-product", processors{"gfx906", "gfx1011", "gfx1012"}},
	{"fused multiply-accumulate", processors{"gfx906"}},
	{"ray-tracing", processors{"gfx1013"}},
	{"scalar floating-point", processors{"gfx1150", "gfx1151", "gfx1152", "gfx1153", "gfx1154"}},
	{"xf32 matrix", processors{"gfx942"}},
	{"matrix and conversion", processors{"gfx950"}},
	{"64-bit matrix and packed", processors{"gfx1251"}},
}

// GenericLosses lists the instructions that a generic target lacks although all its members have them.
var GenericLosses = [...]Trait{
	{"mixed-precision multiply-add", processors{"gfx9-generic"}},
	{"FP8", processors{"gfx9-4-generic"}},
	{"sparse or FP4 matrix", processors{"gfx12-5-generic"}},
}

// hazards lists the hardware's faults that the compiler works around, on these processors alone.
var hazards = [...]Trait{
	{"converting FP8 numbers", processors{"gfx942"}},
	{"setting up a kernel's scalar registers", processors{"gfx1100", "gfx1102"}},
	{"transcendental instructions", processors{"gfx1100", "gfx1101", "gfx1102", "gfx1103"}},
	{"64-bit multiply-add", processors{"gfx1100", "gfx1101", "gfx1102", "gfx1103"}},
	{"writing the mode register", processors{"gfx1250"}},
}

// The instructions that have one encoding and two meanings. Each names the processors with the newer meaning.
var (
	// The OCP formats replace gfx942's FNUZ formats, whose exponents have another bias.
	ocpFP8 = Trait{Processors: processors{"gfx950"}}
	// v_fma_mix, which rounds once, replaces v_mad_mix.
	fusedMix = Trait{Processors: processors{"gfx904", "gfx906"}}
)

// Differences is what sets a GPU apart from the member of its family whose code it is to run.
type Differences struct {
	// Lacks lists the kinds of instruction that the code may use and the GPU lacks.
	Lacks []string
	// HasMore is set if the GPU has instructions that the other processor lacks, which does no harm.
	HasMore bool
	// Hazards lists where the GPU needs a workaround that the code does not have.
	Hazards []string
	// OtherFP8 is set if the two read 8-bit floating-point numbers in different formats.
	OtherFP8 bool
	// OtherRounding is set if they round the result of a mixed-precision multiply-add differently.
	OtherRounding bool
	// FewerRegisters and LessLDS are set if a kernel may need more of these than the GPU has.
	FewerRegisters, LessLDS bool
}

// Compare returns the differences that matter when gpu runs code that was built for as.
func Compare(gpu, as target.Processor) Differences {
	differ := func(t *Trait) bool { return t.distinguishes(gpu, as) || t.distinguishes(as, gpu) }
	d := Differences{
		OtherFP8:       differ(&ocpFP8),
		OtherRounding:  differ(&fusedMix),
		FewerRegisters: HasMoreRegisters(as, gpu),
		LessLDS:        as.Limits().LDSBytes > gpu.Limits().LDSBytes,
	}
	for _, row := range ExtraInstructions {
		if row.distinguishes(as, gpu) {
			d.Lacks = append(d.Lacks, row.Kind)
		}
		d.HasMore = d.HasMore || row.distinguishes(gpu, as)
	}
	for _, row := range hazards {
		if row.distinguishes(gpu, as) {
			d.Hazards = append(d.Hazards, row.Kind)
		}
	}
	return d
}

// BreaksCode reports whether a kernel that starts can crash or give wrong results.
func (d *Differences) BreaksCode() bool { return len(d.Lacks) > 0 || len(d.Hazards) > 0 || d.OtherFP8 }

// IsSmaller reports whether a kernel can be too large to start.
func (d *Differences) IsSmaller() bool { return d.FewerRegisters || d.LessLDS }

// SameFamily reports whether two processors are members of one generic target.
// An override can work only within a family.
func SameFamily(a, b target.Processor) bool { return a.Generic() != "" && a.Generic() == b.Generic() }

// HasMoreRegisters reports whether code for as may use more vector registers than gpu has.
func HasMoreRegisters(as, gpu target.Processor) bool {
	return as.Limits().VGPRs32.Total > gpu.Limits().VGPRs32.Total
}
