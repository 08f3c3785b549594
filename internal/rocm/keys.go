package rocm

import (
	"path"
	"slices"
	"strings"
)

// This file sorts shared libraries and programs by name alone.
//
// Source: the lists are this project's own judgement. They are not taken from any document.

// LibraryKey reduces a library's file name to what all its versions share, on any system:
// "librocblas.so.4", "librocblas-1a2b3c4d.so.4" and "rocblas.dll" all give "rocblas".
func LibraryKey(name string) string {
	key := strings.TrimPrefix(strings.ToLower(path.Base(name)), "lib")
	key, _, _ = strings.Cut(key, ".so")
	key = strings.TrimSuffix(key, ".dll")
	if dash := strings.LastIndexByte(key, '-'); dash >= 0 && isWheelHash(key[dash+1:]) {
		key = key[:dash]
	}
	if strings.HasPrefix(key, HIPKey+"_") { // amdhip64_6.dll
		return HIPKey
	}
	return key
}

// isWheelHash recognises the hash that tools add to a library's name when they copy it into a wheel.
func isWheelHash(text string) bool {
	const minLength = 8
	return len(text) >= minLength && strings.Trim(text, "0123456789abcdef") == ""
}

// IsLibraryName reports whether a file name is like that of a shared library, on Linux or Windows.
func IsLibraryName(name string) bool {
	return strings.Contains(name, ".so") || strings.EqualFold(path.Ext(name), ".dll")
}

// Keys that tell what a binary without AMD GPU code is built for.
const (
	// HIPRTCKeys match HIP's run-time compiler.
	HIPRTCKeys Patterns = "hiprtc"
	// CUDAKeys match NVIDIA's driver and runtime libraries.
	CUDAKeys Patterns = "cuda cudart* cublas* nvcuda"
	// VulkanKeys match Vulkan's loader.
	VulkanKeys Patterns = "vulkan*"
	// OpenCLKeys match OpenCL's loader.
	OpenCLKeys Patterns = "opencl"
	// InterpreterKeys match Python's interpreters.
	InterpreterKeys Patterns = "python python[23]* pythonw.exe python.exe pypy*"
)

const basicKeys Patterns = `
	c m dl rt pthread util gcc_s stdc++ c++ c++abi atomic gomp omp z resolv ld-linux* ld64 c.musl*
	kernel32 ntdll user32 advapi32 ucrtbase msvcrt api-ms-* ext-ms-* vcruntime* msvcp* vcomp*`

// IsBasicLibrary reports whether a key is that of the C library or another base of the system.
// Nothing that such a library loads holds GPU code, so there is no need to look for it.
func IsBasicLibrary(key string) bool { return basicKeys.Match(key) }

// hostKeys lists, in this order: ROCm's own host libraries, general ones, numerical ones, MPI,
// language runtimes, graphics and media, sanitizers, NVIDIA's, and those of Windows.
const hostKeys Patterns = `
	hsa-* hsakmt amd_comgr* amd_smi rocm_smi* rocm-core rocm_sysdeps* roctx* roctracer* rocprofiler*
	rocm-dbgapi hiprtc* amdocl*

	drm* numa elf dw tinfo* ncurses* readline zstd lzma bz2 lz4 brotli* ssl crypto* curl* ffi uuid
	sqlite3 xml2 expat fmt spdlog glog gflags protobuf* absl* boost_* msgpack* yaml* tbb* iomp5* omp140* unwind*

	gfortran quadmath flang* pgmath blas cblas lapack* openblas* blis* flame mkl* dnnl* fftw3*
	amd camd colamd ccolamd cholmod suitesparse* metis hdf5*

	mpi* open-* hwloc pmi* ucp ucs uct ucm fabric ibverbs rdmacm

	python* llvm* clang*

	opencl vulkan* gl glx glu egl glesv2 opengl* glfw sdl* x11* xcb* xext xi xrender xfixes xkbcommon*
	wayland-* qt[56]* gtk* glib-* gobject-* gio-* dbus-* udev systemd cap png* jpeg* turbojpeg tiff* webp* freetype
	fontconfig opencv_* avcodec avformat avutil avfilter avdevice swscale swresample va va-* asound pulse* sndfile

	asan ubsan tsan

	cuda cudart* cublas* cudnn* cufft* curand* cusolver* cusparse* cupti* cufile* nccl nv*

	ws2_32 wsock32 shell32 shlwapi ole32 oleaut32 gdi32 comdlg32 comctl32 setupapi cfgmgr32 bcrypt* crypt32
	secur32 dbghelp psapi iphlpapi userenv version winmm winhttp wininet imm32 rpcrt4 dxgi d3d* dwmapi uxtheme
	powrprof pdh concrt* winpthread*`

// IsHostLibrary reports whether a key is that of a library which holds no AMD GPU code,
// so that its absence says nothing about a GPU.
func IsHostLibrary(key string) bool {
	return hostKeys.Match(key) || slices.ContainsFunc(libraries, func(l *Library) bool { return l.HostKeys.Match(key) })
}

// gpuKeys leaves out the libraries that have a file of their own.
const gpuKeys Patterns = `
	hipblas rocsparse hipsparse rocsolver hipsolver hipfft rocrand hiprand rocalution rocwmma*
	rocdecode rocjpeg rpp magma *[_-]hip *[_-]rocm*`

// IsGPULibrary reports whether a key is that of a library which holds AMD GPU code, or loads one that does.
func IsGPULibrary(key string) bool {
	for _, library := range libraries {
		readsKernelDir := library.KernelDir != nil && library.Keys.Match(key)
		if readsKernelDir || library.GPUKeys.Match(key) {
			return true
		}
	}
	return gpuKeys.Match(key)
}
