// Package scan finds the AMD GPU code in a piece of software. It reads files and runs nothing.
//
// [Scan] takes paths: a library or program, a directory such as a Python environment or /opt/rocm,
// an archive such as a wheel or a .deb, or a container image. It returns an [inventory.Inventory],
// which package compat judges. To make one, it
//
//   - opens the archives and images, copying only large members to temporary files;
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
//
// # Where libraries are looked for
//
// On Linux the order is RPATH, LD_LIBRARY_PATH, RUNPATH, the other files that were named, a conda environment's lib
// directory, and the system's directories. In a Python environment, a copy that torch has already loaded comes before
// any from outside. A Windows binary's imports are looked for beside it and beside the binaries that loaded it, and on
// Windows also in PATH and System32. Which system is searched depends on the path:
//
//   - In a root file system, only that root is. Absolute links stay inside it, and only the directories of
//     LD_LIBRARY_PATH that lie in it count. A root is a directory with usr and an ld.so.conf, an os-release or a
//     dynamic linker.
//   - An archive, an image or an unpacked package is searched with the packages that were given beside it. An unpacked
//     package is a directory with only usr, opt, etc and the like. An absolute link in it leads to this machine if
//     packages install nothing there, as in /home.
//   - A file inside an unpacked package gets that package's libraries, and then this machine's.
//   - Any other path gets this machine's.
//
// A library that is not found keeps a binary from loading only on a complete Linux system with an ld.so.cache: this
// machine, or an image. Even there, it does not if a launcher script or a host program may supply it, or if the image
// has it off the search path or expects it to be mounted. Elsewhere it is listed as missing, if it may hold GPU code.
//
// # Limits
//
//   - Tensile's tables are searched for the kinds of kernel that they list, and are not validated. Of hipBLASLt's
//     files, hipblasltTransform.hsaco and the mapping file are not checked. Without the latter, ROCm 7.1 prints an
//     error and still multiplies.
//   - AOTriton's kernels are not decompressed. If a family's directory does not show its members, as in AOTriton 0.13,
//     each member passes with a note. A build with no aotriton.images directory is taken to need none.
//   - Pipes, sockets, devices and broken symbolic links are never opened, and count only if a binary needs a library
//     of that name. /proc, /sys, /dev and the kernel's other virtual file systems are not entered.
package scan
