package rocm

import "github.com/gfxkit/gfxkit/target"

func init() { register(&hipDNN) }

// hipDNN comes in TheRock's wheels, and picks among engines that are plugins. One has a copy of
// aiter's assembly kernels for attention, and offers them only on the GPUs that they are for.
var hipDNN = Library{
	Name: "hipDNN",
	Source: "ROCm/TheRock ml-libs/artifact-hipkernelprovider.toml (89553ce37, 2026-08-22); " +
		"the files in ROCm/rocm-libraries dnn-providers/hip-kernel-provider/src/engines/asm_sdpa_engine (33973f26a)",
	HostKeys:      "hipdnn_backend",
	OptionalPaths: "hipdnn_plugins",
	UsedOnlyOn:    []target.Processor{"gfx942", "gfx950"},
	KernelDir: &KernelDir{
		Layout:        LayoutDirPerGPU,
		Match:         DirMatch{Suffix: "hip_kernel_provider/asm_kernels"},
		Supplementary: true,
	},
	Gap: Gap{Feature: "hipDNN's assembly kernels"},
}
