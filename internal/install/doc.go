// Package install turns a file system into installs: the groups of files that load one HIP runtime.
//
// [Find] works in four steps.
//
//  1. Package walk lists the binaries, the files of GPU code and the kernel directories below the
//     arguments. Each belongs to a scope (package scope), such as a Python environment (package pyenv).
//  2. Package roles sets aside the files that nothing loads, such as tests. Package fileset finds the
//     sets of files of which the software picks one by name.
//  3. Package ldso works out what each binary would load. The binaries that get the same runtime form
//     a group, which the sets and the kernel directories join (grouper.go).
//  4. Each group becomes an [inventory.Install] (describe.go). Packages kerneldir and splitbinary read
//     the GPU code that lies outside the binaries, package hipruntime tells the runtime's version, and
//     builds.go says what software without AMD GPU code is built for.
//
// For example, given a virtual environment with a ROCm build of torch, the walk finds
// torch/lib/libtorch_hip.so and the directory torch/lib/rocblas/library. The first needs librocblas.so
// and libamdhip64.so, which lie beside it, and rocBLAS reads that directory. The result is one install
// with three parts, and torch/version.py gives the version of its runtime.
//
// No step knows a particular library: those facts are in package rocm. The steps yield typed causes,
// and messages.go has the sentences for them. Package scanfs collects what cannot be read or is skipped.
package install
