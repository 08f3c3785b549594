package rocm

func init() { register(&miopen) }

var miopen = Library{
	Name:              "MIOpen",
	Source:            "ROCm/MIOpen src/include/miopen/handle.hpp, src/binary_cache.cpp, src/target_properties.cpp",
	Keys:              "miopen",
	GPUKeys:           "miopen*",
	OptionalPaths:     "miopen/db libmiopenck* miopenck*.dll",
	ScratchPaths:      ".cache/miopen",
	CompilesAtRunTime: true,
	KernelDir: &KernelDir{
		Layout:       LayoutCache,
		Match:        DirMatch{Suffix: "miopen/db"},
		PathVariable: "MIOPEN_SYSTEM_DB_PATH",
		SearchPaths:  []string{"../share/miopen/db", "../../share/miopen/db"},
	},
}
