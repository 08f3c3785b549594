package device

import "github.com/gfxkit/gfxkit/target"

// Backend is a driver or API that describes devices.
type Backend string

// Device is one GPU as the hardware is, before any variable relabels or hides it.
// A zero field means that the source does not have that attribute.
type Device struct {
	Backend Backend
	Name    string
	// Target is the AMD target ID, and zero on other makers' devices. A feature is
	// [target.Any] if the processor lacks it or the source does not tell its state.
	// xnack is the mode that a process gets without HSA_XNACK.
	Target target.ID
	// AMD is set for AMD's GPUs, also for one whose processor could not be told.
	AMD bool
	// Software is set for a renderer or OpenCL device that runs on the CPU.
	Software bool
	// Integrated is set for a GPU that is part of the CPU's package.
	Integrated bool
	// ComputeUnits counts CUs, never WGPs.
	ComputeUnits int
	// Node is the device's number in the KFD topology, where CPUs count too.
	Node *int
	// Access says whether this process may open the device.
	Access Access
	// UUID is what the visibility variables can name the device by: "GPU-" and 16 hex digits.
	// It identifies one card, so machine files do not hold it.
	UUID string
}

// Access is the outcome of opening a GPU's device files.
type Access string

// The outcomes.
const (
	// Usable devices opened, or come from a description in which nothing can be opened.
	Usable Access = ""
	// NotPassed devices were left out of this container. The runtime skips them.
	NotPassed Access = "not_passed"
	// Denied devices exist, but the user lacks the permission. The runtime then finds no GPU at all.
	Denied Access = "denied"
)
