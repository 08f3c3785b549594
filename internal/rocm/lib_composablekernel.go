package rocm

import "github.com/gfxkit/gfxkit/target"

// Composable Kernel is linked into other libraries. It compiles each source file only for the processors
// that have the matrix instructions in the file's name, and asks the GPU for them before it launches a kernel.
//
// Source: ROCm/composable_kernel library/src/tensor_operation_instance/gpu/CMakeLists.txt (8e22e1ae3, 2024-10-23),
// and that file in ROCm/rocm-libraries (075523ce0).
var (
	// instinct has the processors that "_xdl" files were limited to at first.
	instinct = []target.Processor{"gfx908", "gfx90a", "gfx940", "gfx941", "gfx942", "gfx950"}

	composableKernelSets = [][]target.Processor{
		instinct,
		// "_wmma" files.
		{
			"gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151", "gfx1152", "gfx1153", "gfx1154",
			"gfx1170", "gfx1171", "gfx1172", "gfx1200", "gfx1201", "gfx1250",
		},
		// "_xdl" files of later releases. Measured: all 1,170 bundles of the convolutions in Debian's 7.2.4.
		{
			"gfx908", "gfx90a", "gfx940", "gfx941", "gfx942", "gfx950",
			"gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151", "gfx1152", "gfx1153", "gfx1154",
			"gfx1170", "gfx1171", "gfx1172", "gfx1200", "gfx1201", "gfx1250",
		},
	}
)
