package llvmir

// Names of the string attributes with which a function limits its launch.
const (
	FlatWorkGroupSize    = "amdgpu-flat-work-group-size"
	WavesPerEU           = "amdgpu-waves-per-eu"
	NumSGPR              = "amdgpu-num-sgpr"
	NumVGPR              = "amdgpu-num-vgpr"
	MaxNumWorkGroups     = "amdgpu-max-num-workgroups"
	UniformWorkGroupSize = "uniform-work-group-size"

	NVVMMaxThreads     = "nvvm.maxntid"
	NVVMMinBlocks      = "nvvm.minctasm"
	NVVMMaxClusterRank = "nvvm.maxclusterrank"
)

// Names of the metadata attachments that give a work-group's size in three dimensions.
const (
	ReqdWorkGroupSize = "reqd_work_group_size"
	MaxWorkGroupSize  = "max_work_group_size"
)

// Names of the attributes that say what a function was compiled for.
const (
	targetCPU      = "target-cpu"
	targetFeatures = "target-features"
)

// IsLaunchAttribute reports whether name is one of the string attributes that limit a launch.
func IsLaunchAttribute(name string) bool {
	switch name {
	case FlatWorkGroupSize, WavesPerEU, NumSGPR, NumVGPR, MaxNumWorkGroups, UniformWorkGroupSize,
		NVVMMaxThreads, NVVMMinBlocks, NVVMMaxClusterRank:
		return true
	}
	return false
}

// IsLaunchMetadata reports whether name is one of the metadata attachments that limit a launch.
func IsLaunchMetadata(name string) bool {
	return name == ReqdWorkGroupSize || name == MaxWorkGroupSize
}

// isKernelConvention reports whether a calling convention, by name or by number, is a kernel's.
func isKernelConvention(convention string) bool {
	switch convention {
	case "amdgpu_kernel", "cc91", "spir_kernel", "cc76", "ptx_kernel", "cc71":
		return true
	}
	return false
}
