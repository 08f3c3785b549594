package rocm

func init() { register(&hipSPARSELt) }

var hipSPARSELt = Library{
	Name:          "hipSPARSELt",
	Source:        "hipBLASLt's layout, which it shares; the file list of Debian's libhipsparselt0 for ROCm 7.2",
	Keys:          "hipsparselt",
	OptionalPaths: "libhipsparselt* hipsparselt.dll hipsparselt",
	KernelDir: &KernelDir{
		Layout: LayoutTensile,
		// A path that names hipBLASLt too is taken for hipSPARSELt's.
		Match:        DirMatch{Ancestor: "hipsparselt", Priority: 1},
		PathVariable: "HIPSPARSELT_TENSILE_LIBPATH",
		SearchPaths:  []string{"hipsparselt/library", "../hipsparselt/library", "library"},
	},
	Gap: Gap{Feature: "products of 2:4 sparse matrices"},
}
