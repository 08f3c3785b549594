package rocm

func init() { register(&rdc) }

// RDC is ROCm's tool for monitoring data centres. Its diagnostics have kernels for a fixed list of older GPUs.
var rdc = Library{
	Name:          "RDC",
	Source:        "ROCm/rdc rdc_libs/CMakeLists.txt and rdc_libs/rdc_modules/kernels/hsaco (4bd31b6, 2024-10-21)",
	SelfTestPaths: "rdc/hsaco",
}
