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
	Kind    FixKind `json:"kind"`
	Summary string  `json:"summary"`
	// Risk says in a sentence or two what can go wrong.
	Risk      string    `json:"risk"`
	RiskLevel RiskLevel `json:"risk_level"`
	// Env holds the environment variables to set, and Unset those to remove, if that is the whole fix.
	// In any other fix both are empty, and the variables are in Steps.
	Env   device.Env `json:"env,omitempty"`
	Unset []string   `json:"unset,omitempty"`
	// Steps are all needed, in this order. There is at least one.
	Steps []Step `json:"steps"`
	// SummaryCommands says which shell commands Summary quotes, so that a report can set them apart.
	SummaryCommands SummaryCommands `json:"-"`
}

// SummaryCommands lists the shell commands in a [Fix]'s Summary.
type SummaryCommands struct {
	// Listed are those that get lines of their own, because they are long or several.
	Listed []string
	// Rest is the summary without Listed. It is "" if there are none.
	Rest string
	// Quoted are those that stay in the sentence, and that no step has.
	Quoted []string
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
	// They are empty if users do not compile any of the parts themselves.
	CompilerFlags []string   `json:"compiler_flags,omitempty"`
	CompilerEnv   device.Env `json:"compiler_env,omitempty"`
	// ROCm is the release to use.
	ROCm inventory.Version `json:"rocm,omitzero"`
	// Components names the packages, libraries and programs to replace.
	Components []string `json:"components,omitempty"`
	// Packages are those to install or replace, as their package manager takes them.
	Packages []string `json:"packages,omitempty"`
	// Commands are lines for the system's shell that carry out the step. Summary has them too.
	Commands []string `json:"commands,omitempty"`
	// Paths are those of parts, or the names of missing libraries.
	Paths []string `json:"paths,omitempty"`
	// Kernels are those that cannot start under an override.
	Kernels []string `json:"kernels,omitempty"`
	// Build is a public build that does what the step asks for, if one is known. Commands install it.
	// Its files were not judged.
	Build *PublicBuild `json:"build,omitempty"`
}

// PublicBuild is a build of some software that anyone can download. It comes from a table that is part of gfxkit,
// so a newer one may exist.
type PublicBuild struct {
	// Summary is a phrase for people that names the build, the date and what else the build needs.
	Summary string `json:"summary"`
	// Software is its name as its makers spell it, such as "PyTorch".
	Software string `json:"software"`
	// Version is "" where the commands take the newest.
	Version string `json:"version,omitzero"`
	// Channel is a phrase for the place that publishes it, such as "pytorch.org".
	Channel string    `json:"channel"`
	Nightly bool      `json:"nightly"`
	OS      target.OS `json:"os"`
	// ROCm is the release that it is built with, if that is known.
	ROCm inventory.Version `json:"rocm,omitzero"`
	// Vulkan is set for a build that uses Vulkan in place of ROCm. It has no Targets.
	Vulkan bool `json:"vulkan,omitzero"`
	// Targets are the processors that both the software and its rocBLAS can be had for.
	Targets []target.Processor `json:"targets,omitempty"`
	// Commands are lines for the system's shell that install it.
	Commands []string `json:"commands"`
	// AsOf is the date of the knowledge, such as "2026-08-21", and Source says what was read.
	AsOf   string `json:"as_of"`
	Source string `json:"source"`
}

// Recommendation is the one fix to apply to a machine.
type Recommendation struct {
	Fix
	// GPUs holds the [GPU.Index] of each GPU that runs the software afterwards.
	GPUs []int `json:"gpus"`
}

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
	levels := RiskLevels()
	if slices.Index(levels, b) > slices.Index(levels, a) {
		return b
	}
	return a
}
