package rocm

func init() { register(&hipBLASLt) }

var hipBLASLt = Library{
	Name: "hipBLASLt",
	Source: "ROCm/hipBLASLt library/src/amd_detail/rocblaslt/src/tensile_host.cpp; ROCm/ROCm#6203; " +
		torchSource + ", aten/src/ATen/Context.cpp and native/cuda/Blas.cpp",
	Keys:          "hipblaslt",
	HostKeys:      "rocroller origami",
	OptionalPaths: "libhipblaslt* hipblaslt.dll hipblaslt",
	QuietCallers:  "rocblas",
	KernelDir: &KernelDir{
		Layout:       LayoutTensile,
		Match:        DirMatch{Ancestor: "hipblaslt"},
		OwnFiles:     tensileFiles,
		PathVariable: "HIPBLASLT_TENSILE_LIBPATH",
		SearchPaths: []string{
			"hipblaslt/library", "hipblaslt/[0-9]*/library", "../hipblaslt/library", "../Tensile/library", "library",
		},
	},
	Gap: Gap{
		Error:   hipBLASLtCannotRead,
		Feature: "hipBLASLt's matrix products",
		Bypass: &Bypass{
			// Before 2026, torch's addmm, and so nn.Linear, went by the second variable alone.
			Env:     []string{"TORCH_BLAS_PREFER_HIPBLASLT=0", "DISABLE_ADDMM_CUDA_LT=1", "ROCBLAS_USE_HIPBLASLT=0"},
			Callers: "PyTorch and rocBLAS",
			Cost: "Matrix products can be slower, and those in FP8 still need hipBLASLt. " +
				`A PyTorch from before 2026 can also need torch.backends.cuda.preferred_blas_library("cublas").`,
		},
	},
}

// The files of hipBLASLt's extra operations, which are those that are not matrix products.
// They lie among the files of [LayoutTensile].
const (
	// TensileExtrasIndex is the name of their index, without its extension.
	TensileExtrasIndex = "hipblasltExtOpLibrary"
	// TensileExtrasPrefix starts the name of a code object. The processor and ".co" follow.
	TensileExtrasPrefix = "extop_"
)
