package compat

import (
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// sideLibraries says what a gap in each library's side files does.
var sideLibraries = []struct {
	kind inventory.SideKind
	// symptom is the library's error, with the placeholder for the processor.
	symptom string
	// feature is what is lost while the rest of the software works.
	feature string
	// The variables of avoidWith, set to 0, keep the software away from the library.
	avoidWith        []string
	avoid, avoidRisk string
}{
	{kind: inventory.RocBLAS, symptom: "rocBLAS error: Cannot read TensileLibrary.dat: ... for GPU arch : " + placeholder},
	{
		kind: inventory.HipBLASLt, symptom: "rocblaslt error: Cannot read TensileLibrary_lazy_" + placeholder + ".dat",
		feature:   "matrix products through hipBLASLt fail",
		avoidWith: []string{"TORCH_BLAS_PREFER_HIPBLASLT", "ROCBLAS_USE_HIPBLASLT"},
		avoid:     "keep PyTorch and rocBLAS away from hipBLASLt",
		avoidRisk: "Matrix products can be slower, and those in FP8 still need hipBLASLt.",
	},
	{kind: inventory.HipSPARSELt, feature: "products of 2:4 sparse matrices fail"},
	{
		kind: inventory.AOTriton, symptom: errorNoImage, feature: "flash and memory-efficient attention are not available",
		avoidWith: []string{envAOTritonExperimental},
		avoid:     "keep PyTorch from trying AOTriton",
		avoidRisk: "Attention is slower and takes more memory; if it still fails, select SDPBackend.MATH.",
	},
	{kind: inventory.Aiter, symptom: "failed to open", feature: "aiter's assembly kernels are not available"},
}

// rocBLASIndexIsPerGPU follows a change of February 2026. Before it, the first GPU's index served the whole process.
var rocBLASIndexIsPerGPU = history{{7_12, unsure}, {10_00, yes}}

const oneIndexCaveat = "Give each process one kind of GPU: this rocBLAS can use the first one's index for all, " +
	"which is slower on the others and is reported to crash."

const envAOTritonExperimental = "TORCH_ROCM_AOTRITON_ENABLE_EXPERIMENTAL"

var aotritonExperimental = []target.Processor{"gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1152", "gfx1153", "gfx1200"}
