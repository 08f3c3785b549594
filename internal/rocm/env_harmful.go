package rocm

import (
	"slices"
	"strconv"
	"strings"
)

// The environment variables that name a release's top directory. Compilers and build scripts read them.
const (
	EnvROCmPath = "ROCM_PATH"
	EnvHIPPath  = "HIP_PATH"
)

// EnvOrdinal selects OpenCL's devices. HIP ignores it.
//
// Source: measured; ROCm/clr rocclr/device/rocm/rocdevice.cpp.
const EnvOrdinal = "GPU_DEVICE_ORDINAL"

// EnvLegacyIPC set to 1 makes ROCr share memory between processes through calls that only AMD's own
// build of amdgpu has. With the one in Linux, hipIpcGetMemHandle then fails.
//
// Source: ROCm/ROCR-Runtime#270 (2024-12-18); ROCm/rocm-systems#2209.
const EnvLegacyIPC = "HSA_ENABLE_IPC_MODE_LEGACY"

// Slowdown is how a variable for debugging or tuning slows a program.
type Slowdown uint8

// The zero Slowdown is none.
const (
	// LogsCalls means that a line is written for each call of a library.
	LogsCalls Slowdown = iota + 1
	// Serializes means that the CPU waits for each kernel or copy.
	Serializes
	// MasksUnits means that some compute units stay idle.
	MasksUnits
)

// slowVariables has the lowest number at which each variable takes effect. With 0, any text does.
//
// Source: ROCm/clr 88a6cc3b8 (2024-10-23) rocclr/utils/flags.hpp; ROCr's core/util/flag.h (2025-08-09);
// the pages on logging in the manuals of rocBLAS 7.0 and MIOpen 6.1.
var slowVariables = [...]struct {
	name     string
	from     int
	slowdown Slowdown
}{
	{EnvLogLevel, 3, LogsCalls},
	{"ROCBLAS_LAYER", 1, LogsCalls},
	{"MIOPEN_ENABLE_LOGGING", 1, LogsCalls},
	{"MIOPEN_ENABLE_LOGGING_CMD", 1, LogsCalls},
	{"AMD_SERIALIZE_KERNEL", 1, Serializes},
	{"AMD_SERIALIZE_COPY", 1, Serializes},
	{"HIP_LAUNCH_BLOCKING", 1, Serializes},
	{"HSA_CU_MASK", 0, MasksUnits},
	{"ROC_GLOBAL_CU_MASK", 0, MasksUnits},
}

// SlowdownOf returns how an environment variable with this value slows programs, or 0.
func SlowdownOf(name, value string) Slowdown {
	for _, row := range slowVariables {
		if row.name != name || value == "" {
			continue
		}
		number, _ := strconv.Atoi(value)
		if slices.Contains([]string{"on", "yes", "true", "enable", "enabled"}, strings.ToLower(value)) {
			number = 1
		}
		if row.from == 0 || number >= row.from {
			return row.slowdown
		}
	}
	return 0
}

// KernelDirVariables returns the environment variables that name a library's directory of kernels.
func KernelDirVariables() []string {
	var names []string
	for _, library := range libraries {
		if library.KernelDir != nil && library.KernelDir.PathVariable != "" {
			names = append(names, library.KernelDir.PathVariable)
		}
	}
	return names
}
