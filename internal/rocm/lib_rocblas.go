package rocm

func init() { register(&rocBLAS) }

var rocBLAS = Library{
	Name: "rocBLAS",
	Source: "ROCm/rocm-libraries projects/rocblas/library/src/tensile_host.cpp; " +
		"measured with Debian's builds, up to 7.2.4",
	Keys: "rocblas",
	KernelDir: &KernelDir{
		Layout:       LayoutTensile,
		Match:        DirMatch{Ancestor: "rocblas", Default: true},
		OwnFiles:     tensileFiles,
		PathVariable: "ROCBLAS_TENSILE_LIBPATH",
		SearchPaths: []string{
			"rocblas/[0-9]*/library", // Debian's builds
			"../../Tensile/library", "library", "../rocblas/library", "../Tensile/library", "rocblas/library",
		},
		TablesListSource: true,
		DebianFallback:   true,
		// A change of February 2026 gave each processor its own index.
		SharesIndex: History{{0, Yes}, {7_12, Unsure}, {10_00, No}},
	},
	Gap: Gap{Error: rocBLASCannotRead, SingleIndexError: rocBLASNoPaths},
}
