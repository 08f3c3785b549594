package compat

import (
	"slices"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Fix is something that the user can do about a verdict.
type Fix struct {
	// Kind is that of the main step. Other steps prepare for it, or hide GPUs that would still fail.
	Kind    FixKind `json:"-"`
	Summary string  `json:"summary"`
	// Risk says in a sentence or two what can go wrong.
	Risk      string    `json:"risk"`
	RiskLevel RiskLevel `json:"risk_level"`
	// Env holds the environment variables to set, and Unset those to remove, if that is the whole fix.
	// In any other fix both are empty, and the variables are in Steps.
	Env   device.Env `json:"env,omitempty"`
	Unset []string   `json:"unset,omitempty"`
	// Steps are all needed, in this order. There is at least one.
	Steps []Step `json:"-"`
}

// Step is one action of a fix. Each [FixKind] says which fields it sets, besides Kind and Summary.
type Step struct {
	Kind    FixKind `json:"kind"`
	Summary string  `json:"summary"`
	// Env holds the environment variables to set for the program, and Unset those to remove.
	Env   device.Env `json:"env,omitempty"`
	Unset []string   `json:"unset,omitempty"`
	// GPUs holds values of [GPU.Index].
	GPUs []int `json:"gpus,omitempty"`
	// Targets are the processors to compile for, or the one that an override names.
	Targets []target.Processor `json:"targets,omitempty"`
	// CompilerFlags and CompilerEnv are for the compiler, and not for the program.
	CompilerFlags []string   `json:"compiler_flags,omitempty"`
	CompilerEnv   device.Env `json:"compiler_env,omitempty"`
	// ROCm is the release to use.
	ROCm inventory.Version `json:"rocm,omitzero"`
	// Packages are requirements as pip takes them.
	Packages []string `json:"packages,omitempty"`
	// Paths are those of parts, or the names of missing libraries.
	Paths []string `json:"paths,omitempty"`
}

// FixKind is a stable identifier for what a fix or a step does. Later releases can add kinds.
type FixKind string

// The kinds that only change environment variables.
const (
	// FixUnsetVariable removes the variables in Unset.
	FixUnsetVariable FixKind = "unset_variable"
	// FixHideGPUs hides GPUs from the program, through Env.
	FixHideGPUs FixKind = "hide_gpus"
	// FixXNACK turns xnack on or off, through Env.
	FixXNACK FixKind = "xnack"
	// FixOverride makes ROCm treat the GPU as the processor in Targets, through Env.
	FixOverride FixKind = "override"
	// FixBypassLibrary keeps the software from using an optional library, through Env.
	FixBypassLibrary FixKind = "bypass_library"
)

// The kinds that change the machine or the software.
const (
	// FixJoinGroups adds the user to the groups that own the device files of GPUs.
	FixJoinGroups FixKind = "join_groups"
	// FixIsolateGPUs withholds the device files of GPUs from the program, as a container can.
	FixIsolateGPUs FixKind = "isolate_gpus"
	// FixReinstall restores the lost files of the parts in Paths.
	FixReinstall FixKind = "reinstall"
	// FixInstallPackages installs Packages, which hold the GPU's code.
	FixInstallPackages FixKind = "install_packages"
	// FixInstallLibraries installs the missing libraries in Paths.
	FixInstallLibraries FixKind = "install_libraries"
	// FixChangeROCm switches to the release in ROCm.
	FixChangeROCm FixKind = "change_rocm"
	// FixRebuild switches to a build for Targets, made with CompilerFlags and CompilerEnv.
	FixRebuild FixKind = "rebuild"
	// FixReplaceBuild replaces the NVIDIA or CPU build in Paths with a ROCm build. It is not judged again.
	FixReplaceBuild FixKind = "replace_build"
	// FixUseVulkan switches to the program's Vulkan back end. It is not judged again.
	FixUseVulkan FixKind = "use_vulkan"
)

// RiskLevel says how likely a fix is to do harm or to fail.
type RiskLevel string

// The levels of risk, from the lowest to the highest.
const (
	// NoRisk is for a supported setup.
	NoRisk RiskLevel = "none"
	// LowRisk is for a fix that is widely reported to work, or that only costs speed.
	LowRisk RiskLevel = "low"
	// MediumRisk is for a fix that works on some machines, or that nobody has confirmed.
	MediumRisk RiskLevel = "medium"
	// HighRisk is for a fix under which some kernels are expected to crash.
	HighRisk RiskLevel = "high"
)

func higherRisk(a, b RiskLevel) RiskLevel {
	levels := []RiskLevel{NoRisk, LowRisk, MediumRisk, HighRisk}
	if slices.Index(levels, b) > slices.Index(levels, a) {
		return b
	}
	return a
}
