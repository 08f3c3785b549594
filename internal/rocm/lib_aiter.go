package rocm

var _ = register(&Library{
	Name:      "aiter",
	Source:    "ROCm/aiter aiter/jit/core.py, csrc/include/aiter_hip_common.h",
	KernelDir: &KernelDir{Layout: LayoutDirPerGPU},
	Gap: Gap{
		Error:   &Error{Text: "failed to open"},
		Feature: "aiter's assembly kernels are not available",
	},
})
