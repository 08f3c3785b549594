package rocm

func init() { register(&hipTensor) }

// hipTensor comes with ROCm, and no other part of ROCm links it.
// It was for Instinct GPUs only at first. TheRock adds gfx11 and gfx12.
var hipTensor = Library{
	Name: "hipTensor",
	Source: "ROCm/hipTensor CMakeLists.txt (e247c72, 2024-10-22); " +
		"ROCm/TheRock cmake/therock_amdgpu_targets.cmake (89553ce37, 2026-08-22)",
	Keys:            "hiptensor",
	GPUKeys:         "hiptensor",
	StandalonePaths: "libhiptensor* hiptensor.dll",
	Gap:             Gap{Feature: "hipTensor's tensor contractions"},
}
