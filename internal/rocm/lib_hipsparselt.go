package rocm

import "github.com/gfxkit/gfxkit/target"

func init() { register(&hipSPARSELt) }

var hipSPARSELt = Library{
	Name: "hipSPARSELt",
	Source: "hipBLASLt's layout, which it shares; the file list of Debian's libhipsparselt0 for ROCm 7.2; " +
		torchSource + ", aten/src/ATen/native/sparse/cuda/cuSPARSELtOps.cpp; " +
		"ROCm/TheRock cmake/therock_amdgpu_targets.cmake (89553ce37, 2026-08-22)",
	Keys:          "hipsparselt",
	OptionalPaths: "libhipsparselt* hipsparselt.dll hipsparselt",
	// It exists for no other processor, and torch checks before it calls it.
	UsedOnlyOn: []target.Processor{"gfx942", "gfx950", "gfx1250"},
	KernelDir: &KernelDir{
		Layout: LayoutTensile,
		// A path that names hipBLASLt too is taken for hipSPARSELt's.
		Match:        DirMatch{Ancestor: "hipsparselt", Priority: 1},
		OwnFiles:     tensileFiles,
		PathVariable: "HIPSPARSELT_TENSILE_LIBPATH",
		SearchPaths:  []string{"hipsparselt/library", "../hipsparselt/library", "library"},
	},
	Gap: Gap{Feature: "products of 2:4 sparse matrices"},
}
