package rocm

// This file says how each build system is told which targets to compile for.

// Clang takes a list after one flag.
//
// Source: measured with Clang.
const (
	ClangTargetsFlag     = "--offload-arch"
	ClangTargetSeparator = ","
)

// CMake has two ways to build HIP code, and each has its own variable.
const (
	// CMakeTargets and CMakeFlags are for a project that enables HIP as a language.
	//
	// Source: Kitware/CMake Help/variable/CMAKE_HIP_ARCHITECTURES.rst.
	CMakeTargets = "CMAKE_HIP_ARCHITECTURES"
	CMakeFlags   = "CMAKE_HIP_FLAGS"
	// CMakePackageTargets is for a project that links hip::device from ROCm's CMake package.
	//
	// Source: ROCm/clr hipamd/hip-config-amd.cmake.
	CMakePackageTargets = "GPU_TARGETS"
)

// The builds of PyTorch and its extensions read environment variables.
const (
	// PyTorchTargets lists the targets.
	//
	// Source: pytorch/pytorch pull request 61706, setup.py.
	PyTorchTargets = "PYTORCH_ROCM_ARCH"
	// HipccFlags holds flags that hipcc adds to every compilation.
	//
	// Source: hipcc's Perl script.
	HipccFlags = "HIPCC_COMPILE_FLAGS_APPEND"
)

// TargetListSeparator joins the targets in the variables of CMake and PyTorch.
const TargetListSeparator = ";"
