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
	// avoid keeps the software away from the library.
	avoid Fix
}{
	{kind: inventory.RocBLAS, symptom: "rocBLAS error: Cannot read TensileLibrary.dat: ... for GPU arch : " + placeholder},
	{
		kind: inventory.HipBLASLt, symptom: "rocblaslt error: Cannot read TensileLibrary_lazy_" + placeholder + ".dat",
		feature: "matrix products through hipBLASLt fail",
		avoid: Fix{Summary: "keep PyTorch and rocBLAS away from hipBLASLt", RiskLevel: LowRisk,
			Risk: "Matrix products can be slower, and those in FP8 still need hipBLASLt."},
	},
	{kind: inventory.HipSPARSELt, feature: "products of 2:4 sparse matrices fail"},
	{
		kind: inventory.AOTriton, symptom: errorNoImage, feature: "flash and memory-efficient attention are not available",
		avoid: Fix{Summary: "keep PyTorch from trying AOTriton; if attention still fails, select SDPBackend.MATH", RiskLevel: LowRisk,
			Risk: "Attention is slower and takes more memory."},
	},
	{kind: inventory.Aiter, symptom: "failed to open", feature: "aiter's assembly kernels are not available"},
}

const envAOTritonExperimental = "TORCH_ROCM_AOTRITON_ENABLE_EXPERIMENTAL"

// avoidingVariables are set to 0 to keep software away from a library.
var avoidingVariables = []struct {
	kind inventory.SideKind
	name string
}{
	{inventory.HipBLASLt, "TORCH_BLAS_PREFER_HIPBLASLT"},
	{inventory.HipBLASLt, "ROCBLAS_USE_HIPBLASLT"},
	{inventory.AOTriton, envAOTritonExperimental},
}

var aotritonExperimental = []target.Processor{"gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1152", "gfx1153", "gfx1200"}
