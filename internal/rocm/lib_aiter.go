package rocm

func init() { register(&aiter) }

var aiter = Library{
	Name:   "aiter",
	Source: "ROCm/aiter aiter/jit/core.py, csrc/include/aiter_hip_common.h; setup.py (e4048607a, 2026-08-22)",
	Python: &PythonPackage{Dir: "aiter*", Name: "aiter", Modules: "aiter_meta", Serves: torch},
	KernelDir: &KernelDir{
		Layout:        LayoutDirPerGPU,
		Match:         DirMatch{Suffix: "hsa"},
		Supplementary: true,
		// The tables (.csv) stay: hsa/codegen.py makes one C++ type from those of all GPUs.
		OwnFiles: "*.co *.hsaco",
	},
	Gap: Gap{
		Error:   aiterNoFile,
		Feature: "aiter's assembly kernels",
	},
}
