package slim

import (
	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Report says what slimming did or would do. Its lists are never nil.
type Report struct {
	Path string `json:"path"`
	// Output is the copy that was asked for, or "".
	Output string `json:"output,omitzero"`
	// Applied is set once the changes have been made, in place or in the copy.
	Applied bool `json:"applied"`
	// Refusals say what kept GPUs would lose. With any, nothing was changed, and the rest describes the rejected plan.
	Refusals []Refusal `json:"refusals"`

	// GPUs are the processors of the kept GPUs, and Kept the code that stays for them.
	GPUs []target.Processor `json:"gpus"`
	Kept []Kept             `json:"kept"`
	// BytesBefore and BytesAfter are the size of all the files, with hard links counted once.
	BytesBefore int64 `json:"bytes_before"`
	BytesAfter  int64 `json:"bytes_after"`
	// SystemBytes is what [Options.System] would save besides.
	SystemBytes int64 `json:"system_bytes"`
	// Files are those that hold code which no kept GPU loads, sorted by path.
	Files   []File   `json:"files"`
	Targets []Target `json:"targets"`

	// Reinstall has lines for the system's shell that restore the packages of the changed files, where they are known.
	Reinstall []string `json:"reinstall"`
	Warnings  []string `json:"warnings"`
}

// Action is what happens to a file. Later releases can add actions.
type Action string

const (
	// Rewrite replaces the file with a new one.
	Rewrite Action = "rewrite"
	// Delete removes the file.
	Delete Action = "delete"
	// Skip leaves a file as it is, although it may hold code for other GPUs.
	Skip Action = "skip"
)

// File is a file with code that no kept GPU loads. In a wheel, its sizes are those after unpacking.
type File struct {
	Path        string `json:"path"`
	Action      Action `json:"action"`
	BytesBefore int64  `json:"bytes_before"`
	BytesAfter  int64  `json:"bytes_after"`
	// Reason is a clause for people.
	Reason string `json:"reason"`
	// Owner is set for a file that is skipped because a system package manager owns it.
	Owner inventory.Package `json:"owner,omitzero"`
}

// Target is the room that the code for one target takes in the files.
type Target struct {
	// Name is a processor, a generic target, or a family that side files are named for, such as "gfx11xx".
	Name        string `json:"name"`
	BytesBefore int64  `json:"bytes_before"`
	BytesAfter  int64  `json:"bytes_after"`
}

// Kept is code that stays, and the GPU that loads it.
type Kept struct {
	Target target.Processor `json:"target"`
	GPU    target.Processor `json:"gpu"`
	Reason KeepReason       `json:"reason"`
}

// KeepReason says why code stays. Later releases can add reasons.
type KeepReason string

const (
	// KeepOwn is for the GPU's own code.
	KeepOwn KeepReason = "own"
	// KeepGeneric is for a generic target or SPIR-V.
	KeepGeneric KeepReason = "generic"
	// KeepOverride is for the code that the GPU loads under an override that is set or recommended.
	KeepOverride KeepReason = "override"
	// KeepRelative is for a related processor's code, which Debian's runtime loads on the GPU.
	KeepRelative KeepReason = "relative"
	// KeepOtherGPU is for a GPU of [Options.Host] that would make a kept one fail if it had no code.
	KeepOtherGPU KeepReason = "other_gpu"
)

// Refusal is what a kept GPU would lose.
type Refusal struct {
	Machine string           `json:"machine"`
	GPU     target.Processor `json:"gpu"`
	// Path is the part whose verdict would get worse, or the whole software.
	Path   string         `json:"path"`
	Before compat.Verdict `json:"before"`
	After  compat.Verdict `json:"after"`
	// Cause is a clause for people.
	Cause string `json:"cause"`
}
