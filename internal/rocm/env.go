package rocm

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/util/strutil"
)

// The environment variables that change which GPUs a program sees, and as what.
//
// Source: measured; ROCm/rocm-systems projects/rocr-runtime/runtime/hsa-runtime/core/util/flag.h.
const (
	EnvOverride    = "HSA_OVERRIDE_GFX_VERSION"
	EnvXNACK       = "HSA_XNACK"
	EnvSRAMECC     = "HSA_ENABLE_SRAMECC"
	EnvROCrVisible = "ROCR_VISIBLE_DEVICES"
	EnvHIPVisible  = "HIP_VISIBLE_DEVICES"
	EnvCUDAVisible = "CUDA_VISIBLE_DEVICES"
)

// The environment variables that change how HIP loads code, or describes a GPU.
//
// Source: measured; ROCm/clr rocclr/utils/flags.cpp and hipamd/src/hip_fatbin.cpp.
const (
	EnvDeferredLoading  = "HIP_ENABLE_DEFERRED_LOADING"
	EnvForceSPIRV       = "HIP_FORCE_SPIRV_CODEOBJECT"
	EnvRuntimeUnbundler = "HIP_USE_RUNTIME_UNBUNDLER"
	EnvNewUnbundler     = "HIP_ALWAYS_USE_NEW_COMGR_UNBUNDLING_ACTION"
	EnvWGPMode          = "GPU_ENABLE_WGP_MODE"
)

// EnvLogLevel sets how much HIP logs. At 1 it logs errors.
const EnvLogLevel = "AMD_LOG_LEVEL"

// EnvRayKeepsDevices keeps Ray from setting [EnvHIPVisible] for its workers.
const EnvRayKeepsDevices = "RAY_EXPERIMENTAL_NOSET_HIP_VISIBLE_DEVICES"

var runtimeVariables = [...]string{
	EnvOverride, EnvXNACK, EnvSRAMECC, EnvROCrVisible, EnvHIPVisible, EnvCUDAVisible,
	EnvDeferredLoading, EnvForceSPIRV, EnvRuntimeUnbundler, EnvNewUnbundler, EnvWGPMode, EnvDisableStrict,
}

// IsRuntimeVariable reports whether the runtime or a known application reads an environment variable
// in a way that gfxkit models.
func IsRuntimeVariable(name string) bool {
	return slices.Contains(runtimeVariables[:], name) || IsNodeOverride(name) || IsApplicationVariable(name)
}

// SimilarVariable returns the runtime's variable of which name is a misspelling or only the start, or "".
func SimilarVariable(name string) string {
	if IsRuntimeVariable(name) {
		return ""
	}
	if similar := strutil.Closest(name, runtimeVariables[:]); similar != "" {
		return similar
	}
	stem := strings.TrimRight(name, "0123456789")
	if stem != name && strutil.Closest(stem, []string{EnvOverride}) != "" {
		return nodeOverridePrefix + name[len(stem):]
	}
	for _, known := range runtimeVariables {
		if strings.Contains(name, "_") && strings.HasPrefix(known, strings.ToUpper(name)+"_") {
			return known
		}
	}
	return ""
}

// IsMaskVariable reports whether an environment variable hides devices or compute units
// in a way that gfxkit does not model.
//
// Source: ROCm/clr rocclr/utils/flags.hpp; ROCr's core/util/flag.h.
func IsMaskVariable(name string) bool {
	return name == "GPU_DEVICE_ORDINAL" || name == "HSA_CU_MASK" || name == "ROC_GLOBAL_CU_MASK"
}

const nodeOverridePrefix = EnvOverride + "_"

// EnvNodeOverride returns the environment variable that overrides the processor of one KFD node.
func EnvNodeOverride(node int) string { return nodeOverridePrefix + strconv.Itoa(node) }

// IsNodeOverride reports whether name has the form of [EnvNodeOverride].
func IsNodeOverride(name string) bool { return strings.HasPrefix(name, nodeOverridePrefix) }

// IsOverride reports whether name overrides the processor of every GPU, or of one.
func IsOverride(name string) bool { return name == EnvOverride || IsNodeOverride(name) }

// IsHIPDeviceList reports whether name is one of the two lists of visible devices that HIP itself reads.
func IsHIPDeviceList(name string) bool { return name == EnvHIPVisible || name == EnvCUDAVisible }
