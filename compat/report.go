package compat

import (
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Report is the judgement of some software on some machines. Its lists are never nil.
// Elements for identical machines share their lists: copy before changing them.
type Report struct {
	// Verdict is the worst of the machines' verdicts, and [Unknown] if there is no machine.
	Verdict  Verdict   `json:"verdict"`
	Installs []Install `json:"installs"`
	Machines []Machine `json:"machines"`
	// GPUs has one element for each install and each GPU that no environment variable hides.
	GPUs     []GPU               `json:"gpus"`
	Problems []inventory.Problem `json:"problems"`
	// Wanted is the code that the judgement needed and the scan had skipped.
	Wanted Wanted `json:"-"`
}

// Wanted lists the processors whose code was not read. A second scan that reads it would improve the report.
type Wanted struct {
	// Targets are those whose code or indexes were needed, and Kernels those whose kernels were.
	Targets, Kernels []target.Processor
}

// Install is a set of parts that load one runtime, and the runtime that they were judged for.
type Install struct {
	Root    string            `json:"root"`
	OS      target.OS         `json:"os"`
	Runtime inventory.Runtime `json:"runtime"`
	// Covers lists the processors that the required parts have code for. It is filled only
	// when there is no machine to judge. Code that was not read counts for the target in its name.
	Covers   []target.Processor         `json:"covers,omitzero"`
	Missing  []inventory.MissingLibrary `json:"missing"`
	Builds   []inventory.Build          `json:"builds"`
	Skipped  []inventory.Skipped        `json:"skipped"`
	Warnings []string                   `json:"warnings"`
	// Slimmed is set if gfxkit removed the code of some GPUs.
	Slimmed *inventory.Slimmed `json:"slimmed,omitempty"`
}

// Machine is the outcome for one machine, over all its GPUs and all installs.
type Machine struct {
	Name    string  `json:"name"`
	Verdict Verdict `json:"verdict"`
	// Group is the same for machines that are identical in all that the judgement reads.
	// Groups are numbered from 0, in the order of their first machines.
	Group int `json:"group"`
	// Reason, Cause and Fixes are filled when a program would see no GPU to judge.
	Reason Reason `json:"reason,omitzero"`
	Cause  string `json:"cause"`
	Fixes  []Fix  `json:"fixes"`
	// Recommendation is nil if all is [OK], or if no fix is known.
	Recommendation *Recommendation `json:"recommendation,omitempty"`
	// Hidden lists the GPUs that an environment variable or a container leaves out.
	Hidden []HiddenGPU `json:"hidden"`
	// Notes say what was inferred about the machine.
	Notes []string `json:"notes"`
	// ByName is set for a machine that is only a GPU's name.
	ByName bool `json:"-"`
	// GPUs is this machine's slice of [Report.GPUs].
	GPUs []GPU `json:"-"`
}

// HiddenGPU is a GPU that a program would not see.
type HiddenGPU struct {
	Index  int       `json:"index"`
	Name   string    `json:"name"`
	Target target.ID `json:"target"`
	// By names the environment variable or the application that hides the GPU.
	// It is "" for a GPU that was not passed into the container.
	By string `json:"by"`
}

// GPU is the judgement of one install on one GPU.
type GPU struct {
	// Install is the root of the install, and Machine the name of the machine.
	Install string `json:"install"`
	Machine string `json:"machine"`
	// Index is the GPU's position among the machine's GPUs, from 0, before any is hidden.
	Index int    `json:"index"`
	Name  string `json:"name"`
	// Target is the hardware's target ID. SeenAs is the one that the runtime uses, after any override.
	Target  target.ID `json:"target"`
	SeenAs  target.ID `json:"seen_as"`
	Verdict Verdict   `json:"verdict"`
	// Reason identifies the cause for programs, and Cause words it for people.
	Reason Reason `json:"reason"`
	Cause  string `json:"cause"`
	// Slimmed is set if slimming is among the causes. [Install.Slimmed] says for which GPUs.
	Slimmed bool `json:"slimmed,omitzero"`
	// Fallback is set if the application uses something else in place of ROCm on this GPU.
	Fallback Fallback `json:"fallback,omitzero"`
	// Error is the message that the user would see, if it is known.
	Error string `json:"error"`
	Parts []Part `json:"parts"`
	// Components are the packages, programs and libraries that can be used apart, sorted by name.
	Components []Component `json:"components"`
	// Fixes are in order, the best first. Each is enough by itself.
	Fixes    []Fix    `json:"fixes"`
	Warnings []string `json:"warnings"`
}

// Fallback is what an application uses in place of ROCm on a GPU. Later releases can add values.
type Fallback string

// With FallbackVulkan the GPU's verdict is [Limited], although Vulkan is not checked. With the others it is [Fails].
const (
	FallbackVulkan    Fallback = "vulkan"
	FallbackCPU       Fallback = "cpu"
	FallbackOtherGPUs Fallback = "other_gpus"
)

var fallbacks = [...]Fallback{
	rocm.FallbackVulkan: FallbackVulkan, rocm.FallbackCPU: FallbackCPU, rocm.FallbackOtherGPUs: FallbackOtherGPUs,
}

// Part is the judgement of one part on one GPU. An optional part that [Fails] makes the GPU [Limited].
type Part struct {
	Path    string         `json:"path"`
	Role    inventory.Role `json:"role"`
	Verdict Verdict        `json:"verdict"`
	Reason  Reason         `json:"reason"`
	// Cause follows the part's name in a sentence. It is "" for a part that passes.
	Cause string `json:"cause"`
	// Slimmed is set if slimming removed code that the part needs on this GPU.
	Slimmed bool `json:"slimmed,omitzero"`
	// Targets are those that the part holds any code for.
	Targets []target.ID `json:"targets"`
	// Note says why a part passes although it lacks some code for the GPU.
	Note string `json:"note,omitzero"`
	// LostKernels names the kernels that cannot be launched on the GPU, where others of the part can.
	LostKernels []string `json:"lost_kernels,omitempty"`
}

// Component is the judgement of one component on one GPU, as if it were used alone.
// An optional component that [Fails] makes the GPU [Limited].
type Component struct {
	Name    string         `json:"name"`
	Role    inventory.Role `json:"role"`
	Verdict Verdict        `json:"verdict"`
	Reason  Reason         `json:"reason"`
	// Cause is "" for a component that passes.
	Cause string `json:"cause"`
}
