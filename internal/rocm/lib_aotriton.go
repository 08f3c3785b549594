package rocm

import "github.com/gfxkit/gfxkit/target"

const envAOTritonExperimental = "TORCH_ROCM_AOTRITON_ENABLE_EXPERIMENTAL"

var _ = register(&Library{
	Name:          "AOTriton",
	Source:        "ROCm/aotriton python/aks2.py, python/gpu_targets.py, v3src/packed_kernel_common.cc, v3src/util.cc",
	Keys:          "aotriton*",
	OptionalPaths: "libaotriton* aotriton*.dll aotriton.images",
	KernelDir: &KernelDir{
		Layout:      LayoutPacks,
		SearchPaths: []string{"aotriton.images"},
		Experimental: &OptIn{
			Caller:     "PyTorch",
			Variable:   envAOTritonExperimental,
			Processors: []target.Processor{"gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1152", "gfx1153", "gfx1200"},
		},
	},
	Gap: Gap{
		Error:   NoKernelImage,
		Feature: "flash and memory-efficient attention are not available",
		Bypass: &Bypass{
			Variables: []string{envAOTritonExperimental},
			Action:    "keep PyTorch from trying AOTriton",
			Cost:      "Attention is slower and takes more memory; if it still fails, select SDPBackend.MATH.",
		},
	},
})
