package rocm

// EnvRCCLLog sets how much RCCL logs. It has NCCL's name.
const EnvRCCLLog = "NCCL_DEBUG"

func init() { register(&rccl) }

// RCCL is built for fewer GPUs than torch, which always links it. TheRock leaves out gfx1103, gfx1150,
// gfx1152 and gfx1153, and Debian's 7.2.4 also gfx1102 and gfx1151.
var rccl = Library{
	Name: "RCCL",
	Source: "ROCm/TheRock cmake/therock_amdgpu_targets.cmake and comm-libs/artifact-rccl.toml " +
		"(89553ce37, 2026-08-22); measured with Debian's librccl1 7.2.4",
	Keys:          "rccl",
	GPUKeys:       "rccl",
	OptionalPaths: "librccl.* librccl-*.so* rccl.dll",
	// Its code for gfx1250, translated ahead of time for an earlier revision of the chip.
	ScratchPaths: "rocjitsu/translations",
	Gap:          Gap{Feature: "RCCL's communication between GPUs, which one GPU does not need"},
}
