package rocm

// Error is a message that ROCm or a library prints. Two errors are the same if their pointers are equal.
type Error struct {
	// Text is the message. It may hold [ArchPlaceholder].
	Text string
}

// The errors of the HIP runtime. Which release prints which is in releases.go.
//
// Source: measured; ROCm/clr hipamd/src/hip_error.cpp.
var (
	InvalidDeviceFunction = &Error{Text: "invalid device function"}
	InvalidKernelFile     = &Error{Text: "invalid kernel file"}
	InvalidKernelImage    = &Error{Text: "device kernel image is invalid"}
	NoKernelImage         = &Error{Text: "no kernel image is available for execution on the device"}
	NoBinaryForGPU        = &Error{Text: "hipErrorNoBinaryForGpu: Unable to find code object for all current devices!"}
	SharedObjectInit      = &Error{Text: "shared object initialization failed"}
	NoDevice              = &Error{Text: "no ROCm-capable device is detected"}
	// StaticFunction is printed at start-up when deferred loading is off.
	StaticFunction = &Error{Text: "Cannot retrieve Static function"}
	// Segfault and Abort are what the shell prints when the runtime ends the process.
	Segfault = &Error{Text: "Segmentation fault"}
	Abort    = &Error{Text: "Aborted"}
)

// NoKpackArchive is the error for a split binary whose code is in none of the kpack archives.
//
// Source: ROCm/rocm-systems shared/kpack/runtime/src/loader.cpp.
var NoKpackArchive = InvalidKernelImage
