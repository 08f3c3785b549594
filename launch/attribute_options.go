package launch

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/cexpr"
)

// Language is the language of a kernel's source.
type Language string

// The languages.
const (
	HIP    Language = "hip"
	CUDA   Language = "cuda"
	OpenCL Language = "opencl"
)

// Triple is the LLVM target that source is compiled for. Those of other SPIR-V
// flavours and of hosts, such as "x86_64-unknown-linux-gnu", are understood too.
type Triple string

// The triples of GPUs.
const (
	AMDGCN Triple = "amdgcn-amd-amdhsa"
	SPIRV  Triple = "spirv64-amd-amdhsa"
	NVPTX  Triple = "nvptx64-nvidia-cuda"
)

// Options are the facts of a compilation that bear on attributes. The zero value is a
// HIP kernel for amdgcn.
type Options struct {
	// Language defaults to CUDA on NVIDIA's triples, and to HIP elsewhere.
	Language Language
	// Triple defaults to NVPTX for CUDA, and to AMDGCN for the others.
	Triple Triple
	// OpenCLStandard is the value of -cl-std, such as "CL2.0". The default is CL1.2.
	OpenCLStandard string
	// MaxThreadsPerBlock is --gpu-max-threads-per-block: HIP's default for the largest block.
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

func (t Triple) backEnd() (backEnd, bool) {
	arch, rest, _ := strings.Cut(string(t), "-")
	switch arch {
	case "amdgcn", "r600":
		return amdgpuBackEnd, true
	case "nvptx", "nvptx64":
		return nvptxBackEnd, true
	case "spirv32", "spirv64":
		if vendor, _, _ := strings.Cut(rest, "-"); vendor == "amd" {
			return amdSPIRVBackEnd, true
		}
		return otherSPIRVBackEnd, true
	case "x86_64", "amd64", "i386", "i686", "aarch64", "arm64", "powerpc64le", "ppc64le", "riscv64", "loongarch64", "s390x":
		return hostBackEnd, true
	}
	return hostBackEnd, false
}

// compilation is Options, checked and with its defaults filled in.
type compilation struct {
	Options
	backEnd backEnd
	dialect cexpr.Dialect
	// partialBlocks is set from OpenCL C 2.0 on, where a grid need not be whole blocks.
	partialBlocks bool
}

func (o Options) compilation() (compilation, error) {
	if o.Triple == "" && o.Language == CUDA {
		o.Triple = NVPTX
	}
	o.Triple = cmp.Or(o.Triple, AMDGCN)
	end, known := o.Triple.backEnd()
	if o.Language == "" && end == nvptxBackEnd {
		o.Language = CUDA
	}
	o.Language = cmp.Or(o.Language, HIP)
	c := compilation{Options: o, backEnd: end, dialect: cexpr.Dialect{CPlusPlus: o.Language != OpenCL, OpenCL: o.Language == OpenCL}}
	switch {
	case !known:
		return c, fmt.Errorf("the triple %q is not known; use %s, %s, %s or a host's", o.Triple, AMDGCN, SPIRV, NVPTX)
	case o.Language != HIP && o.Language != CUDA && o.Language != OpenCL:
		return c, fmt.Errorf("the language %q is not known; use hip, cuda or opencl", o.Language)
	case o.Language != OpenCL && o.OpenCLStandard != "":
		return c, fmt.Errorf("-cl-std is for OpenCL, and the language is %s", o.Language)
	}
	switch strings.ToUpper(o.OpenCLStandard) {
	case "", "CL", "CL1.0", "CL1.1", "CL1.2":
	case "CL2.0", "CL3.0":
		c.partialBlocks = true
	case "CLC++", "CLC++1.0", "CLC++2021":
		c.dialect.CPlusPlus = true
	default:
		return c, fmt.Errorf("-cl-std=%s is not known; use CL1.0, CL1.1, CL1.2, CL2.0, CL3.0, CLC++1.0 or CLC++2021", o.OpenCLStandard)
	}
	return c, nil
}

// hasClusters reports whether the NVIDIA processor is sm_90 or later.
func (c *compilation) hasClusters() bool {
	version, _ := strconv.Atoi(strings.TrimRight(strings.TrimPrefix(c.NVIDIAArch, "sm_"), "af"))
	return c.backEnd == nvptxBackEnd && version >= 90
}

func (c *compilation) isSPIRV() bool {
	return c.backEnd == amdSPIRVBackEnd || c.backEnd == otherSPIRVBackEnd
}
