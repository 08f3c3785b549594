package device

// Backend is a driver or API that describes devices.
type Backend string

// The sources of a device's description. This package reads KFD, the Linux kernel's compute driver
// for AMD GPUs. Package probe queries the other drivers.
const (
	KFD    Backend = "kfd"
	HIP    Backend = "hip"
	CUDA   Backend = "cuda"
	OpenCL Backend = "opencl"
	Vulkan Backend = "vulkan"
	OpenGL Backend = "opengl"
	Metal  Backend = "metal"
	// Named devices come from the product table, through [ForGPU].
	Named Backend = "name"
	// Pasted devices come from the output of a tool, through [Read].
	Pasted Backend = "text"
)

// Status is the outcome of querying a backend.
type Status string

// A query succeeds, finds nothing, or fails.
const (
	// StatusOK means that the backend answered.
	StatusOK Status = "ok"
	// StatusAbsent means that its driver is not installed, or has no device.
	StatusAbsent Status = "absent"
	// StatusError means that its driver is installed but failed, so it may have devices.
	StatusError Status = "error"
)

// BackendStatus is the result of querying one backend.
type BackendStatus struct {
	Name   Backend `json:"name"`
	Status Status  `json:"status"`
	// Detail gives the cause of any status other than StatusOK, and what to do about it.
	Detail string `json:"detail"`
}
