package install

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// libraryKey reduces a library's file name to what all its versions share, on any system:
// "librocblas.so.4", "librocblas-1a2b3c4d.so.4" and "rocblas.dll" give "rocblas".
func libraryKey(name string) string {
	key := strings.TrimPrefix(strings.ToLower(path.Base(name)), "lib")
	key, _, _ = strings.Cut(key, ".so")
	key = strings.TrimSuffix(key, ".dll")
	// Tools that copy libraries into a wheel add a hash to their names.
	if stem, hash, ok := cutLast(key, "-"); ok && len(hash) >= 8 && strings.Trim(hash, "0123456789abcdef") == "" {
		key = stem
	}
	if strings.HasPrefix(key, hipKey+"_") {
		return hipKey
	}
	return key
}

const hipKey = "amdhip64"

func isLibraryName(name string) bool {
	return strings.Contains(name, ".so") || strings.EqualFold(path.Ext(name), ".dll")
}

// hipMajor returns the major version in a name of the HIP runtime, or 0.
func hipMajor(name string) int {
	name = strings.ToLower(path.Base(name))
	if name == "amdhip64.dll" {
		return 5 // the version joined the name with HIP 6
	}
	_, version, ok := strings.Cut(name, ".so.")
	if !ok {
		_, version, _ = strings.Cut(name, "_")
	}
	version, _, _ = strings.Cut(version, ".")
	major, _ := strconv.Atoi(version)
	return major
}

func cutLast(text, separator string) (before, after string, found bool) {
	i := strings.LastIndex(text, separator)
	if i < 0 {
		return text, "", false
	}
	return text[:i], text[i+len(separator):], true
}

// patterns is a list of [path.Match] patterns with spaces between them.
type patterns string

func (p patterns) match(name string) bool {
	for pattern := range strings.FieldsSeq(string(p)) {
		if matches(pattern, name) {
			return true
		}
	}
	return false
}

// matches is [path.Match], but quick to turn down the many names that differ at once.
func matches(pattern, name string) bool {
	if name != "" && pattern != "" && pattern[0] != name[0] && !strings.ContainsAny(pattern[:1], `*?[\`) {
		return false
	}
	ok, _ := path.Match(pattern, name)
	return ok
}

// The libraries that are known by their key.
const (
	// basicLibraries are never looked for, because nothing that they load holds GPU code.
	basicLibraries patterns = `c m dl rt pthread util gcc_s stdc++ c++ c++abi atomic gomp omp z resolv ld-linux* ld64 c.musl*
		kernel32 ntdll user32 advapi32 ucrtbase msvcrt api-ms-* ext-ms-* vcruntime* msvcp* vcomp*`

	// hostLibraries hold no AMD GPU code, so their absence says nothing about a GPU.
	hostLibraries patterns = `hsa-* hsakmt amd_comgr* amd_smi rocm_smi* rocm-core rocm_sysdeps* roctx* roctracer* rocprofiler*
		rocm-dbgapi hiprtc* amdocl* drm* numa elf dw tinfo* ncurses* readline zstd lzma bz2 lz4 brotli* ssl crypto* curl* ffi uuid
		sqlite3 xml2 expat fmt spdlog glog gflags protobuf* absl* boost_* msgpack* yaml* tbb* iomp5* omp140* unwind* gfortran
		quadmath flang* pgmath blas cblas lapack* openblas* blis* flame mkl* dnnl* fftw3* amd camd colamd ccolamd cholmod
		suitesparse* metis hdf5* mpi* open-* hwloc pmi* ucp ucs uct ucm fabric ibverbs rdmacm python* llvm* clang*
		c10 c10_hip torch_cpu torch_python shm ggml-base ggml-cpu* opencl vulkan* gl glx glu egl glesv2 opengl* glfw sdl* x11* xcb* xext xi xrender xfixes xkbcommon*
		wayland-* qt[56]* gtk* glib-* gobject-* gio-* dbus-* udev systemd cap png* jpeg* turbojpeg tiff* webp* freetype
		fontconfig opencv_* avcodec avformat avutil avfilter avdevice swscale swresample va va-* asound pulse* sndfile asan ubsan tsan
		cuda cudart* cublas* cudnn* cufft* curand* cusolver* cusparse* cupti* cufile* nccl nv*
		ws2_32 wsock32 shell32 shlwapi ole32 oleaut32 gdi32 comdlg32 comctl32 setupapi cfgmgr32 bcrypt* crypt32 secur32 dbghelp
		psapi iphlpapi userenv version winmm winhttp wininet imm32 rpcrt4 dxgi d3d* dwmapi uxtheme powrprof pdh concrt* winpthread*`

	// gpuLibraries hold AMD GPU code, or load a library that does.
	gpuLibraries patterns = `rocblas hipblas hipblaslt rocsparse hipsparse hipsparselt rocsolver hipsolver rocfft hipfft rocrand hiprand
		rocalution rocwmma* rocshmem* rocdecode rocjpeg hiptensor rpp miopen* migraphx* rccl magma aotriton* *[_-]hip *[_-]rocm*`
)

// plugin is a library that a binary opens while it runs, and so does not list among its needs.
type plugin struct {
	loader patterns
	// files and libraryDirs are patterns that start at the loader's folder.
	files, libraryDirs []string
}

var plugins = [...]plugin{
	{loader: "ggml", files: []string{"*ggml-hip.*", "*ggml-cuda.*", "*ggml-vulkan.*", "ggml/backends*/libggml-*.so"}},
	{
		loader:      "ollama ollama.exe",
		files:       []string{"../lib/ollama/*ggml-hip.*", "../lib/ollama/rocm*/*ggml-hip.*", "lib/ollama/*ggml-hip.*", "lib/ollama/rocm*/*ggml-hip.*"},
		libraryDirs: []string{"../lib/ollama", "../lib/ollama/rocm*", "lib/ollama", "lib/ollama/rocm*"},
	},
}

// preloadedDirs are the folders, below a folder of Python packages, whose libraries are
// loaded before any extension that needs them.
var preloadedDirs = [...]string{"torch/lib", "_rocm_sdk_core/lib", "_rocm_sdk_core/bin", "_rocm_sdk_libraries*/lib", "_rocm_sdk_libraries*/bin"}

// needs reports whether a binary lists a library that matches.
func (it *item) needs(keys patterns) bool {
	return it.file.Host != nil && slices.ContainsFunc(it.file.Host.Needed, func(name string) bool { return keys.match(libraryKey(name)) })
}
