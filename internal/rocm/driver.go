package rocm

import (
	"slices"

	"github.com/gfxkit/gfxkit/target"
)

// XNACKNeedsRetry reports whether the kernel driver allows xnack on a GPU only if it was
// loaded with amdgpu.noretry=0. That is so for the older discrete GPUs.
//
// Source: Linux, drivers/gpu/drm/amd/amdkfd/kfd_process.c.
func XNACKNeedsRetry(p target.Processor) bool {
	return slices.Contains(processors{"gfx900", "gfx906", "gfx908"}, p)
}

// IsPreVega reports whether a processor is of gfx7 or gfx8, whose doorbells newer runtimes do not support.
//
// Source: ROCm/rocm-systems projects/rocr-runtime, core/runtime/amd_gpu_agent.cpp.
func IsPreVega(p target.Processor) bool {
	major := p.ISA().Major
	return major == 7 || major == 8
}

// LacksSharedAtomics reports whether a processor has no atomics on memory that it shares with the CPU.
//
// Source: measured.
func LacksSharedAtomics(p target.Processor) bool { return p.ISA().Major == 7 }
