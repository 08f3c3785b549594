package rocm

// The directories in which MIOpen keeps a user's compiled kernels and tuning results, and the variables that move them.
const (
	MIOpenCacheDir  = "~/.cache/miopen"
	MIOpenUserDBDir = "~/.config/miopen"
	EnvMIOpenCache  = "MIOPEN_CUSTOM_CACHE_DIR"
	EnvMIOpenUserDB = "MIOPEN_USER_DB_PATH"
)

func init() { register(&miopen) }

// MIOpen compiles its own kernels when it runs. The bundles in its library are Composable Kernel's.
var miopen = Library{
	Name: "MIOpen",
	Source: "ROCm/MIOpen src/include/miopen/handle.hpp, src/binary_cache.cpp, src/target_properties.cpp; " +
		"src/CMakeLists.txt (rocm-6.2.0); ROCm/TheRock math-libs/CMakeLists.txt (89553ce37, 2026-08-22)",
	Keys:              "miopen",
	GPUKeys:           "miopen*",
	OptionalPaths:     "miopen/db",
	ScratchPaths:      ".cache/miopen",
	CompilesAtRunTime: true,
	Partial: &PartialBuild{
		Keys:     "miopen",
		Sets:     composableKernelSets,
		Contents: "Composable Kernel's convolutions",
	},
	KernelDir: &KernelDir{
		Layout:       LayoutCache,
		Match:        DirMatch{Suffix: "miopen/db"},
		PathVariable: "MIOPEN_SYSTEM_DB_PATH",
		SearchPaths:  []string{"../share/miopen/db", "../../share/miopen/db"},
		OwnFiles:     "gfx*.kdb gfx*.db gfx*.db.txt gfx*.fdb gfx*.fdb.txt gfx*.tn.model gfx*.ktn.model",
		// Source: GetModel in src/conv/heuristics/ai_heuristics.cpp. In many releases a GPU
		// with no model of its own for picking a solver gets gfx908's.
		SharedFiles: "gfx908.tn.model gfx908_metadata.tn.model",
	},
}

func init() { register(&miopenPlugins) }

// Later releases keep Composable Kernel in one plugin for each GPU, such as libMIOpenCKGroupedConv_gfx942.so.
// TheRock builds none before gfx908 or for gfx10, and MIOpen then picks another algorithm.
var miopenPlugins = Library{
	Name:          "MIOpen's Composable Kernel plugins",
	Source:        "ROCm/TheRock cmake/therock_amdgpu_targets.cmake (89553ce37, 2026-08-22); ROCm/TheRock#4584",
	Keys:          "miopenck*",
	OptionalPaths: "libmiopenck* miopenck*.dll",
	UsedOnlyOn:    instinct,
	Gap:           Gap{Feature: "MIOpen's fastest convolutions"},
}
