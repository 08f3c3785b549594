package launch

// Attribute is a launch limit that a kernel declares in its source. The types of this
// package that have a Name method are all the attributes that there are.
type Attribute interface {
	// Name returns the attribute's name in source.
	Name() string
	arguments() []uint32
}

// FlatWorkGroupSize is the range of the number of work-items in a work-group.
// (0, 0) sets no range, and turns the language's default off too.
type FlatWorkGroupSize struct{ Min, Max uint32 }

// WavesPerEU is the range of occupancy to compile for: the waves on one SIMD, which LLVM calls
// an execution unit. The minimum limits the registers. A Max of 0 sets no maximum, and a Min
// of 0 has no effect.
type WavesPerEU struct{ Min, Max uint32 }

// NumSGPR limits the number of scalar registers. 0 has no effect.
type NumSGPR uint32

// NumVGPR limits the number of vector registers. 0 has no effect.
type NumVGPR uint32

// MaxNumWorkGroups is the largest number of work-groups in a launch, in one to three
// dimensions. Dimensions that are left out are 1.
type MaxNumWorkGroups []uint32

// ReqdWorkGroupSize is the only work-group size that the kernel allows. It is for OpenCL,
// and for HIP and CUDA when they compile to SPIR-V.
type ReqdWorkGroupSize struct{ X, Y, Z uint32 }

// Bounds is the macro __launch_bounds__. In HIP it takes one or two numbers, and expands
// to FlatWorkGroupSize{1, first} and WavesPerEU{Min: second}. In CUDA it is [NVIDIABounds].
type Bounds []uint32

// NVIDIABounds is Clang's own launch_bounds attribute, which affects only NVIDIA's targets:
// the maximum of threads in a block, the minimum of blocks on a multiprocessor, and the
// maximum of blocks in a cluster. The last two may be left out, and 0 has no effect.
type NVIDIABounds []uint32

// The names of the attributes in source. Package llvmir has those in IR.
const (
	flatSizeAttr     = "amdgpu_flat_work_group_size"
	wavesAttr        = "amdgpu_waves_per_eu"
	numSGPRAttr      = "amdgpu_num_sgpr"
	numVGPRAttr      = "amdgpu_num_vgpr"
	maxGroupsAttr    = "amdgpu_max_num_work_groups"
	reqdSizeAttr     = "reqd_work_group_size"
	boundsMacro      = "__launch_bounds__"
	nvidiaBoundsAttr = "launch_bounds"
)

// Name returns "amdgpu_flat_work_group_size".
func (FlatWorkGroupSize) Name() string { return flatSizeAttr }

// Name returns "amdgpu_waves_per_eu".
func (WavesPerEU) Name() string { return wavesAttr }

// Name returns "amdgpu_num_sgpr".
func (NumSGPR) Name() string { return numSGPRAttr }

// Name returns "amdgpu_num_vgpr".
func (NumVGPR) Name() string { return numVGPRAttr }

// Name returns "amdgpu_max_num_work_groups".
func (MaxNumWorkGroups) Name() string { return maxGroupsAttr }

// Name returns "reqd_work_group_size".
func (ReqdWorkGroupSize) Name() string { return reqdSizeAttr }

// Name returns "__launch_bounds__".
func (Bounds) Name() string { return boundsMacro }

// Name returns "launch_bounds".
func (NVIDIABounds) Name() string { return nvidiaBoundsAttr }

func (a FlatWorkGroupSize) arguments() []uint32 { return []uint32{a.Min, a.Max} }
func (a WavesPerEU) arguments() []uint32        { return []uint32{a.Min, a.Max} }
func (a NumSGPR) arguments() []uint32           { return []uint32{uint32(a)} }
func (a NumVGPR) arguments() []uint32           { return []uint32{uint32(a)} }
func (a MaxNumWorkGroups) arguments() []uint32  { return a }
func (a ReqdWorkGroupSize) arguments() []uint32 { return []uint32{a.X, a.Y, a.Z} }
func (a Bounds) arguments() []uint32            { return a }
func (a NVIDIABounds) arguments() []uint32      { return a }
