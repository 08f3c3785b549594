package device

// Backend is a driver or API that describes devices.
type Backend string

// The backends. This package reads KFD; package probe asks the other drivers.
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

// Status is the outcome of asking a backend.
type Status string

// The outcomes.
const (
	// StatusOK means that the backend answered.
	StatusOK Status = "ok"
	// StatusAbsent means that its driver is not installed, or has no device.
	StatusAbsent Status = "absent"
	// StatusError means that it is there and did not answer, so it may have devices.
	StatusError Status = "error"
)

// BackendStatus is what came of asking one backend.
type BackendStatus struct {
	Name   Backend `json:"name"`
	Status Status  `json:"status"`
	// Detail gives the cause of any status but ok, and what to do about it.
	Detail string `json:"detail"`
}
