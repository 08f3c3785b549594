package rocm

// Error is a message that ROCm or a library prints. Two errors are the same if their pointers are equal.
type Error struct {
	// Text is the message. It may hold [ArchPlaceholder].
	Text string
}

// The errors of the HIP runtime.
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

// LaunchErrors are what a release prints when it cannot launch a kernel.
type LaunchErrors struct {
	// NoEntry is for a bundle that has no entry for the first GPU, and LaterGPU for one that fails only after it.
	NoEntry, LaterGPU *Error
	// Rejected is for an entry whose code object is not accepted.
	Rejected *Error
	// SpaceInPath is for [FailsOnSpaceInPath].
	SpaceInPath *Error
	// NoArchive is for a split binary that has no kpack archive for the GPU. It is nil where that is not known.
	NoArchive *Error
}

// LaunchErrorsOf returns the errors of a release. LaterGPU and SpaceInPath are nil where they are the same as NoEntry.
func LaunchErrorsOf(r Release) *LaunchErrors {
	i := len(launchErrors) - 1
	for i > 0 && launchErrors[i].from > r {
		i--
	}
	return &launchErrors[i].LaunchErrors
}
