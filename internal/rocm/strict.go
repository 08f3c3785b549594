package rocm

import "github.com/gfxkit/gfxkit/target"

// EnvDisableStrict set to "0" makes the runtime report a chip of revision 0 as its [StrictVariant].
//
// Source: ROCr's list of environment variables, and LLVM's tests of offload-arch (2026-11).
const EnvDisableStrict = "HSA_DISABLE_GFX12_STRICT"

// StrictVariant returns the processor that the first silicon of p can be reported as, or "" if there is none.
// It lacks some of p's instructions, and loads none of its code.
func StrictVariant(p target.Processor) target.Processor {
	if p == "gfx1250" {
		return "gfx1250-strict"
	}
	return ""
}

// FirstRevisionSuffix follows the processor in the name of hipBLASLt's subdirectory for a chip of revision 0.
//
// Source: rocblaslt_revisioned_arch_name in ROCm/rocm-libraries projects/hipblaslt.
const FirstRevisionSuffix = "v0"
