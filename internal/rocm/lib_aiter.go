package rocm

func init() { register(&aiter) }

var aiter = Library{
	Name:   "aiter",
	Source: "ROCm/aiter aiter/jit/core.py, csrc/include/aiter_hip_common.h",
	Python: &PythonPackage{Dir: "aiter*", Serves: torch},
	KernelDir: &KernelDir{
		Layout:        LayoutDirPerGPU,
		Match:         DirMatch{Suffix: "hsa"},
		Supplementary: true,
	},
	Gap: Gap{
		Error:   &Error{Text: "failed to open"},
		Feature: "aiter's assembly kernels",
	},
}
