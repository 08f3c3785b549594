// Package scan finds the AMD GPU code in a piece of software. It reads files and runs nothing.
//
// [Scan] takes paths: a library or program, a directory such as a Python environment or /opt/rocm,
// an archive such as a wheel or a .deb, or a container image. It returns an [inventory.Inventory],
// which package compat judges. To make one, it
//
//   - opens the archives and images, without unpacking them to disk;
//   - reads every binary and every file of GPU code;
//   - follows each binary's dependencies, as the dynamic linker would;
//   - finds the side files in which libraries such as rocBLAS keep their kernels;
//   - groups all this into installs, one for each HIP runtime that would be loaded; and
//   - gives each part a role, which says whether the software can run without it.
//
// # Example
//
// A virtual environment with a ROCm build of PyTorch has these files, among thousands of others:
//
//	torch/lib/libtorch_hip.so    GPU code; needs librocblas.so and libamdhip64.so
//	torch/lib/librocblas.so      GPU code; reads rocblas/library
//	torch/lib/rocblas/library/   an index and code objects for each GPU
//	torch/lib/libhipblaslt.so    GPU code that PyTorch can do without
//	torch/lib/libamdhip64.so     the HIP runtime
//	torch/version.py             __version__ = '2.5.1+rocm6.2'
//
// To prepare a verdict for a Radeon RX 7900 XTX:
//
//	inv, err := scan.Scan(ctx, []string{"venv"}, scan.Options{
//		Targets: []target.Processor{"gfx1100"},
//		Environ: os.Environ(),
//	})
//
// The inventory has one install, whose runtime is ROCm 6.2. The first three rows above are its required
// parts, and the fourth is an optional one. Of rocblas/library, only the files for gfx1100 were opened.
// For the other GPUs the scan went by the names, and marked their choices as unread.
//
// With a CUDA build of PyTorch, the install would have no parts, and one [inventory.Build] that says why.
package scan
