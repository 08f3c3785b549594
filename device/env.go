package device

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/environ"
)

// Env holds environment variables by name. A variable that is set but empty is
// present, and the runtime treats it differently from one that is not set.
type Env map[string]string

// The environment variables that change which GPUs a program sees, and with which target.
const (
	// EnvOverride is HSA_OVERRIDE_GFX_VERSION. It makes the runtime treat every GPU as another processor.
	EnvOverride = rocm.EnvOverride
	// EnvXNACK is HSA_XNACK. It turns the xnack feature on or off.
	EnvXNACK = rocm.EnvXNACK
	// EnvSRAMECC is HSA_ENABLE_SRAMECC. It sets the state that the runtime reports for the sramecc feature.
	EnvSRAMECC = rocm.EnvSRAMECC
	// EnvROCrVisible is ROCR_VISIBLE_DEVICES. It selects the GPUs that ROCr, the layer below HIP, offers.
	EnvROCrVisible = rocm.EnvROCrVisible
	// EnvHIPVisible is HIP_VISIBLE_DEVICES. It selects which of those GPUs HIP offers.
	EnvHIPVisible = rocm.EnvHIPVisible
	// EnvCUDAVisible is CUDA_VISIBLE_DEVICES. HIP reads it if HIP_VISIBLE_DEVICES is not set.
	EnvCUDAVisible = rocm.EnvCUDAVisible
)

// EnvNodeOverride returns the name of the environment variable that overrides the processor of one
// KFD node, such as HSA_OVERRIDE_GFX_VERSION_2.
func EnvNodeOverride(node int) string { return rocm.EnvNodeOverride(node) }

// RuntimeEnv returns the environment variables that the runtime reads, from a list such as os.Environ returns.
func RuntimeEnv(list []string) Env {
	return environ.MapFunc(list, rocm.IsRuntimeVariable)
}

// With returns a copy of e in which the variables of other are set too.
func (e Env) With(other Env) Env {
	merged := make(Env, len(e)+len(other))
	maps.Copy(merged, e)
	maps.Copy(merged, other)
	return merged
}

// misspellings returns a warning for each name that is nearly that of a variable which the runtime reads.
// Any other name is in order: a machine file may hold whatever --env set.
func (e Env) misspellings() []string {
	var warnings []string
	for name := range e {
		if similar := rocm.SimilarVariable(name); similar != "" {
			warnings = append(warnings,
				fmt.Sprintf("ROCm does not read the variable %.80q; did you mean %s?", name, similar))
		}
	}
	slices.Sort(warnings)
	return warnings
}
