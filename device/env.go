package device

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Env holds environment variables by name. A variable that is set but empty is
// present, and the runtime treats it differently from one that is not set.
type Env map[string]string

// The variables that change which GPUs a program sees, and as what.
const (
	EnvOverride    = "HSA_OVERRIDE_GFX_VERSION"
	EnvXNACK       = "HSA_XNACK"
	EnvSRAMECC     = "HSA_ENABLE_SRAMECC"
	EnvROCrVisible = "ROCR_VISIBLE_DEVICES"
	EnvHIPVisible  = "HIP_VISIBLE_DEVICES"
	EnvCUDAVisible = "CUDA_VISIBLE_DEVICES"
)

// runtimeVariables also lists those that change how code is chosen or found.
var runtimeVariables = []string{
	EnvOverride, EnvXNACK, EnvSRAMECC, EnvROCrVisible, EnvHIPVisible, EnvCUDAVisible,
	"HIP_ENABLE_DEFERRED_LOADING", "HIP_FORCE_SPIRV_CODEOBJECT", "HIP_USE_RUNTIME_UNBUNDLER",
	"HIP_ALWAYS_USE_NEW_COMGR_UNBUNDLING_ACTION", "GPU_ENABLE_WGP_MODE",
}

// EnvNodeOverride returns the name of the variable that overrides one node's processor.
func EnvNodeOverride(node int) string { return EnvOverride + "_" + strconv.Itoa(node) }

// RuntimeEnv picks the variables that the runtime reads out of a list such as os.Environ's.
func RuntimeEnv(environ []string) Env {
	env := Env{}
	for _, pair := range environ {
		name, value, ok := strings.Cut(pair, "=")
		if ok && (slices.Contains(runtimeVariables, name) || strings.HasPrefix(name, EnvOverride+"_")) {
			env[name] = value
		}
	}
	return env
}

// With returns a copy of e in which the variables of other are set too.
func (e Env) With(other Env) Env {
	merged := make(Env, len(e)+len(other))
	maps.Copy(merged, e)
	maps.Copy(merged, other)
	return merged
}
