package launch

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/cexpr"
	"github.com/gfxkit/gfxkit/internal/format/triple"
	"github.com/gfxkit/gfxkit/target"
)

// Language is the language of a kernel's source.
type Language string

// The languages whose attributes [Lower] knows.
const (
	HIP    Language = "hip"    // AMD's C++ dialect, modelled on CUDA
	CUDA   Language = "cuda"   // NVIDIA's C++ dialect, as Clang compiles it
	OpenCL Language = "opencl" // OpenCL C, or C++ for OpenCL: see [Options]
)

// Triple is the LLVM target triple that source is compiled for. Besides the constants,
// those with a version, such as "amdgpu11.00-amd-amdhsa", other SPIR-V triples and those of hosts,
// such as "x86_64-unknown-linux-gnu", are accepted.
type Triple string

// The usual triples of GPU code.
const (
	AMDGCN Triple = "amdgcn-amd-amdhsa"   // machine code for an AMD GPU
	SPIRV  Triple = "spirv64-amd-amdhsa"  // SPIR-V, which ROCm compiles for the GPU at run time
	NVPTX  Triple = "nvptx64-nvidia-cuda" // PTX for an NVIDIA GPU
)

// Options are the compiler options that affect attributes. The zero value is a HIP
// kernel for amdgcn.
type Options struct {
	// Language defaults to CUDA on NVIDIA's triples, and to HIP elsewhere.
	Language Language
	// Triple defaults to NVPTX for CUDA, and to AMDGCN for the others.
	Triple Triple
	// OpenCLStandard is the value of -cl-std, such as "CL2.0". The default is CL1.2.
	OpenCLStandard string
	// MaxThreadsPerBlock is --gpu-max-threads-per-block: HIP's default for the largest work-group.
	MaxThreadsPerBlock *uint32
	// UniformBlock is -foffload-uniform-block if true, and -fno-offload-uniform-block if false.
	UniformBlock *bool
	// NVIDIAArch is the NVIDIA processor, such as "sm_90".
	NVIDIAArch string
	// DeviceFunction is set for a function that is not a kernel.
	DeviceFunction bool
}

// backEnd is a class of triples that Clang treats alike.
type backEnd int

const (
	hostBackEnd backEnd = iota
	amdgpuBackEnd
	amdSPIRVBackEnd
	otherSPIRVBackEnd
	nvptxBackEnd
)

func (b backEnd) isAMD() bool   { return b == amdgpuBackEnd || b == amdSPIRVBackEnd }
func (b backEnd) isSPIRV() bool { return b == amdSPIRVBackEnd || b == otherSPIRVBackEnd }

// backEnd classifies t, and reports false for an architecture that is not known.
func (t Triple) backEnd() (backEnd, bool) {
	arch, rest, _ := strings.Cut(string(t), "-")
	vendor, _, _ := strings.Cut(rest, "-")
	if triple.IsAMDGCN(arch) || arch == "r600" {
		return amdgpuBackEnd, true
	}
	switch arch {
	case "nvptx", "nvptx64":
		return nvptxBackEnd, true
	case "spirv32", "spirv64":
		if vendor == "amd" {
			return amdSPIRVBackEnd, true
		}
		return otherSPIRVBackEnd, true
	case "x86_64", "amd64", "i386", "i686", "aarch64", "arm64",
		"powerpc64le", "ppc64le", "riscv64", "loongarch64", "s390x":
		return hostBackEnd, true
	}
	return hostBackEnd, false
}

// config is [Options] after validation, with the defaults applied.
type config struct {
	Options
	backEnd backEnd
	dialect cexpr.Dialect
	// nonUniformAllowed is set from OpenCL C 2.0 on, where the last work-group of a launch
	// may be smaller than the others.
	nonUniformAllowed bool
}

func newConfig(o Options) (config, error) {
	if o.Triple == "" && o.Language == CUDA {
		o.Triple = NVPTX
	}
	o.Triple = cmp.Or(o.Triple, AMDGCN)
	backEnd, known := o.Triple.backEnd()
	if o.Language == "" && backEnd == nvptxBackEnd {
		o.Language = CUDA
	}
	o.Language = cmp.Or(o.Language, HIP)
	switch {
	case !known:
		return config{}, fmt.Errorf("the triple %q is not known; use %s, %s, %s or a host's",
			o.Triple, AMDGCN, SPIRV, NVPTX)
	case o.Language != HIP && o.Language != CUDA && o.Language != OpenCL:
		return config{}, fmt.Errorf("the language %q is not known; use hip, cuda or opencl", o.Language)
	case o.Language != OpenCL && o.OpenCLStandard != "":
		return config{}, fmt.Errorf("-cl-std is for OpenCL, and the language is %s", o.Language)
	}

	c := config{
		Options: o,
		backEnd: backEnd,
		dialect: cexpr.Dialect{CPlusPlus: o.Language != OpenCL, OpenCL: o.Language == OpenCL},
	}
	switch strings.ToUpper(o.OpenCLStandard) {
	case "", "CL", "CL1.0", "CL1.1", "CL1.2":
	case "CL2.0", "CL3.0":
		c.nonUniformAllowed = true
	case "CLC++", "CLC++1.0", "CLC++2021":
		c.dialect.CPlusPlus = true
	default:
		const standards = "CL1.0, CL1.1, CL1.2, CL2.0, CL3.0, CLC++1.0 or CLC++2021"
		return config{}, fmt.Errorf("-cl-std=%s is not known; use %s", o.OpenCLStandard, standards)
	}
	return c, nil
}

// hasClusters reports whether the target is an NVIDIA processor that groups blocks into clusters.
func (c *config) hasClusters() bool {
	const firstWithClusters = 90
	number := strings.TrimRight(strings.TrimPrefix(c.NVIDIAArch, "sm_"), "af")
	version, _ := strconv.Atoi(number) // 0 for what is not a number
	return c.backEnd == nvptxBackEnd && version >= firstWithClusters
}

// hipMaxBlock returns the largest work-group of a HIP kernel that declares none.
func (c *config) hipMaxBlock() uint32 {
	if c.MaxThreadsPerBlock != nil {
		return *c.MaxThreadsPerBlock
	}
	return target.MaxBlock
}
