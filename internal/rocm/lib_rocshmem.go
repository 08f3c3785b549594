package rocm

func init() { register(&rocSHMEM) }

// rocSHMEM is a static library. From 2.12, torch links it into libtorch_rocshmem.so, for those of its
// targets that are among gfx90a, gfx942, gfx950, gfx1100 and gfx1201. It serves only programs that ask for
// symmetric memory between GPUs, and torch has other back ends for that.
var rocSHMEM = Library{
	Name:          "rocSHMEM",
	Source:        torchSource + ", caffe2/CMakeLists.txt; ROCm/rocSHMEM CMakeLists.txt (eb5a38e, 2025-02-24)",
	Keys:          "rocshmem* torch_rocshmem",
	GPUKeys:       "rocshmem* torch_rocshmem",
	OptionalPaths: "librocshmem* libtorch_rocshmem*",
	QuietCallers:  "torch_hip",
	Gap:           Gap{Feature: "rocSHMEM's shared memory between GPUs"},
}
