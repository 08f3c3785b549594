package rocm

func init() { register(&onnxRuntime) }

// ONNX Runtime opens its execution providers from its own directory. The one for MIGraphX has no GPU code.
// The older one for ROCm has its own kernels, and Composable Kernel's.
var onnxRuntime = Library{
	Name: "ONNX Runtime",
	Source: "microsoft/onnxruntime cmake/onnxruntime_providers_migraphx.cmake (17308b9bb), " +
		"onnxruntime_providers_rocm.cmake (090a79c91) and external/composable_kernel.cmake (14bdf6d0c); " +
		"read in 2026-12",
	Keys: "onnxruntime",
	Plugins: &Plugins{
		Keys:  "onnxruntime_providers_migraphx onnxruntime_providers_rocm",
		Files: []string{"*onnxruntime_providers_migraphx.*", "*onnxruntime_providers_rocm.*"},
	},
	HostKeys: "onnxruntime_providers_shared",
	Partial: &PartialBuild{
		Keys:     "onnxruntime_providers_rocm",
		Sets:     composableKernelSets,
		Contents: "Composable Kernel's matrix products and attention",
	},
}
