package rocm

import (
	"strings"

	"github.com/gfxkit/gfxkit/inventory"
)

// This file says which packages hold ROCm's libraries.

// ReleasedLibrary is a library of a ROCm release, which users get from a package and do not compile.
type ReleasedLibrary struct {
	// Name is the library's name as AMD spells it.
	Name string
	// Package is its package in AMD's repositories and in Arch Linux.
	Package string
}

const hipPackage = "hip-runtime-amd"

// InCondaForge reports whether conda-forge has the library, under the same name. It has the runtime, and no rocBLAS.
//
// Source: measured with micromamba in December 2026.
func (l *ReleasedLibrary) InCondaForge() bool { return l.Package == hipPackage }

// releasedLibraries are sorted into AMD's groups: the runtime, linear algebra, the other maths, and the rest.
//
// Source: ROCm/rocm-install-on-linux docs/how-to/native-install/package-manager-integration.rst (0d2af3085),
// and the dependencies of Arch's packages of ZLUDA; read in December 2026.
var releasedLibraries = [...]struct {
	key string
	ReleasedLibrary
}{
	{HIPKey, ReleasedLibrary{"HIP", hipPackage}},
	{"hiprtc", ReleasedLibrary{"hipRTC", hipPackage}},

	{"rocblas", ReleasedLibrary{"rocBLAS", "rocblas"}},
	{"hipblas", ReleasedLibrary{"hipBLAS", "hipblas"}},
	{"hipblaslt", ReleasedLibrary{"hipBLASLt", "hipblaslt"}},
	{"rocsolver", ReleasedLibrary{"rocSOLVER", "rocsolver"}},
	{"hipsolver", ReleasedLibrary{"hipSOLVER", "hipsolver"}},
	{"rocsparse", ReleasedLibrary{"rocSPARSE", "rocsparse"}},
	{"hipsparse", ReleasedLibrary{"hipSPARSE", "hipsparse"}},
	{"hipsparselt", ReleasedLibrary{"hipSPARSELt", "hipsparselt"}},
	{"rocalution", ReleasedLibrary{"rocALUTION", "rocalution"}},
	{"rocalution_hip", ReleasedLibrary{"rocALUTION", "rocalution"}},
	{"hiptensor", ReleasedLibrary{"hipTensor", "hiptensor"}},

	{"rocfft", ReleasedLibrary{"rocFFT", "rocfft"}},
	{"hipfft", ReleasedLibrary{"hipFFT", "hipfft"}},
	{"rocrand", ReleasedLibrary{"rocRAND", "rocrand"}},
	{"hiprand", ReleasedLibrary{"hipRAND", "hiprand"}},

	{"miopen", ReleasedLibrary{"MIOpen", "miopen-hip"}},
	{"migraphx", ReleasedLibrary{"MIGraphX", "migraphx"}},
	{"migraphx_c", ReleasedLibrary{"MIGraphX", "migraphx"}},
	{"migraphx_device", ReleasedLibrary{"MIGraphX", "migraphx"}},
	{"migraphx_gpu", ReleasedLibrary{"MIGraphX", "migraphx"}},
	{"rccl", ReleasedLibrary{"RCCL", "rccl"}},
}

// ReleasedLibraryWithKey returns the library of ROCm that has a [LibraryKey], or nil.
func ReleasedLibraryWithKey(key string) *ReleasedLibrary {
	for i := range releasedLibraries {
		if releasedLibraries[i].key == key {
			return &releasedLibraries[i].ReleasedLibrary
		}
	}
	return nil
}

const (
	// AMDReleaseDirs matches the directories that AMD's packages install into, relative to the root directory.
	AMDReleaseDirs = "opt/rocm*"
	// AMDCorePackage owns [ReleaseVersionFile]. Where several releases are installed side by side,
	// its name and those of all the others end in the release, as in rocm-core6.4.1.
	AMDCorePackage = "rocm-core"
)

// DebianPackageOf returns the package in which Debian's policy puts a library: librocblas4 for
// librocblas.so.4, libamdhip64-6 for libamdhip64.so.6, and librocblas-dev for librocblas.so.
// It is "" for a name that is not a library's.
//
// Source: measured on the lists of Debian 13, sid and experimental, in December 2026.
func DebianPackageOf(soname string) string {
	stem, version, ok := strings.Cut(strings.ToLower(strings.ReplaceAll(soname, "_", "-")), ".so")
	version, _, _ = strings.Cut(strings.TrimPrefix(version, "."), ".")
	switch {
	case !ok || stem == "":
		return ""
	case version == "":
		return stem + "-dev"
	case strings.ContainsAny(stem[len(stem)-1:], "0123456789"):
		return stem + "-" + version
	}
	return stem + version
}

// RPMCapability returns what the package of a 64-bit library provides, whatever its name is.
//
// Source: measured with rpmbuild 4.18.
func RPMCapability(soname string) string { return soname + "()(64bit)" }

// HasPackagesFor reports whether ROCm is packaged for a CPU, named as a scan does.
func HasPackagesFor(machine string) bool { return machine == "x86-64" || machine == "aarch64" }

// Backends describes a library that has a back end for HIP, and one for Vulkan that can replace it.
type Backends struct {
	Name string
	// HIPKeys match the binaries that can hold the HIP back end.
	HIPKeys     Patterns
	BuildSystem inventory.BuildSystem
	// DebianPackage is a pattern for Debian's package of the HIP back end.
	DebianPackage string
	// Vulkan is for a program that has no description of its own.
	Vulkan Vulkan
}

// With both back ends installed, ggml uses both, and aborts if HIP has no code for the GPU.
// A static build has the back end in the program.
//
// Source: Debian's llama.cpp 0.7.0 and ggml 0.27.0, run in December 2026; ggml-org/llama.cpp docs/build.md.
var ggmlBackends = Backends{
	Name:          "ggml",
	HIPKeys:       "ggml-hip ggml-cuda ggml llama llama-* whisper whisper-*",
	BuildSystem:   inventory.CMakeBuild,
	DebianPackage: "libggml*-backend-hip",
	Vulkan: Vulkan{
		Get:           "get a build with -DGGML_VULKAN=ON",
		Select:        "hide the GPUs from ROCm with " + EnvHIPVisible + "=-1",
		DebianPackage: ggmlVulkanPackage,
	},
}

// BackendsOf returns the software whose HIP back end is a library with GPU code and this [LibraryKey], or nil.
func BackendsOf(key string) *Backends {
	if ggmlBackends.HIPKeys.Match(key) {
		return &ggmlBackends
	}
	return nil
}

// DebianVulkanDriver is the package of Mesa's Vulkan driver, which ggml's back end only suggests.
const DebianVulkanDriver = "mesa-vulkan-drivers"

// TorchExtensionKeys match the libraries of torch that an extension links. Its build reads [PyTorchTargets].
const TorchExtensionKeys Patterns = "torch torch_hip c10_hip"
