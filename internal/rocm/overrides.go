package rocm

import (
	"slices"

	"github.com/gfxkit/gfxkit/target"
)

// Experience is what users have reported of an override.
type Experience uint8

// The experiences, from the best to the worst.
const (
	WidelyWorks Experience = iota
	MixedReports
	Unconfirmed
)

// overrideReports grades running the code of one processor on another.
//
// Source: threads in the public trackers of ROCm, PyTorch, Ollama and llama.cpp. The grades are model-labelled.
var overrideReports = [...]struct {
	gpu, as    target.Processor
	experience Experience
}{
	{"gfx90c", "gfx900", MixedReports},
	{"gfx1031", "gfx1030", WidelyWorks},
	{"gfx1032", "gfx1030", WidelyWorks},
	{"gfx1033", "gfx1030", MixedReports},
	{"gfx1035", "gfx1030", MixedReports},
	{"gfx1036", "gfx1030", MixedReports},
	{"gfx1101", "gfx1100", WidelyWorks},
	{"gfx1102", "gfx1100", MixedReports},
	{"gfx1103", "gfx1100", MixedReports},
	{"gfx1150", "gfx1100", MixedReports},
	{"gfx1150", "gfx1151", MixedReports},
	{"gfx1151", "gfx1100", WidelyWorks},
	{"gfx1152", "gfx1150", WidelyWorks},
}

// OverrideExperience returns what users report of running code for as on gpu.
func OverrideExperience(gpu, as target.Processor) Experience {
	for _, row := range overrideReports {
		if row.gpu == gpu && row.as == as {
			return row.experience
		}
	}
	return Unconfirmed
}

// Instructions is a kind of instruction that only some members of a family have.
type Instructions struct {
	Kind       string
	Processors []target.Processor
}

// ExtraInstructions lists what some members of a family have beyond the rest.
//
// Source: the feature lists in LLVM 22's AMDGPU.td.
var ExtraInstructions = [...]Instructions{
	{"dot-product", []target.Processor{"gfx906", "gfx1011", "gfx1012"}},
	{"ray-tracing", []target.Processor{"gfx1013"}},
	{"scalar floating-point", []target.Processor{"gfx1150", "gfx1151", "gfx1152", "gfx1153"}},
	{"matrix", []target.Processor{"gfx950"}},
}

// GenericLosses lists the instructions that a generic target lacks although all its members have them.
//
// Source: as for [ExtraInstructions].
var GenericLosses = [...]Instructions{
	{"FP8", []target.Processor{"gfx9-4-generic"}},
}

// MissingInstructions returns the kind of instruction that code for as may use and gpu lacks, or "".
func MissingInstructions(gpu, as target.Processor) string {
	for _, row := range ExtraInstructions {
		if slices.Contains(row.Processors, as) && !slices.Contains(row.Processors, gpu) {
			return row.Kind
		}
	}
	return ""
}

// SameFamily reports whether two processors are members of one generic target.
// An override can work only within a family.
func SameFamily(a, b target.Processor) bool { return a.Generic() != "" && a.Generic() == b.Generic() }

// HasMoreRegisters reports whether code for as may use more vector registers than gpu has.
func HasMoreRegisters(as, gpu target.Processor) bool {
	return as.Limits().VGPRs32.Total > gpu.Limits().VGPRs32.Total
}
