package rocm

// A split binary has no GPU code inside. It names kpack archives, one for each GPU, that hold the code.
//
// Source: ROCm/rocm-systems shared/kpack/runtime/src/loader.cpp and python/rocm_kpack/kpack.py.

// The environment variables that change which kpack archives the runtime opens.
const (
	// EnvKpackDisable makes every load fail.
	EnvKpackDisable = "ROCM_KPACK_DISABLE"
	// EnvKpackPath lists archives that replace the binary's own list.
	EnvKpackPath = "ROCM_KPACK_PATH"
	// EnvKpackPathPrefix lists archives that come before the binary's own list.
	EnvKpackPathPrefix = "ROCM_KPACK_PATH_PREFIX"
)

// The extensions of kpack's files.
const (
	KpackExt = ".kpack"
	// KpackManifestExt is that of the manifest that early builds name in place of the archives.
	// These lie beside it, as <stem>_<processor>.kpack.
	KpackManifestExt = ".kpm"
)
