package rocm

func init() { register(&zluda) }

// ZLUDA replaces NVIDIA's libraries with its own, which call ROCm's, and compiles PTX when the software runs.
var zluda = Library{
	Name: "ZLUDA",
	Source: "vosen/ZLUDA 8a7931be (2026-08-19): docs/src/quick_start.md, and the Cargo.toml of zluda, zluda_blas, " +
		"zluda_blaslt, zluda_dnn9, zluda_fft and zluda_sparse",
	// Its cuDNN calls MIOpen, which AMD's HIP SDK for Windows does not have.
	OptionalPaths: "cudnn64_[89].dll libcudnn64_[89].so",
	Application: &Application{
		Markers:    "nvcuda cuda cublas* cudnn* cufft* cusparse*",
		Translates: true,
		Rules:      []Rules{{}},
	},
}
