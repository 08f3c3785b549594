package doctor

import (
	"cmp"
	"slices"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/fault"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
)

// Report is the result of an examination. Its lists are never nil.
type Report struct {
	// Verdict is [compat.Fails] if a finding is a [Fault]. Otherwise it is [compat.Unknown] if a finding or the
	// verdict of software in use is unknown, and else [compat.OK].
	Verdict compat.Verdict `json:"verdict"`
	// Findings are in order, the worst first. The machine's faults come before the software's, whose fixes assume
	// theirs. The machine's warnings, which no software is known to suffer from, come after the software's.
	Findings []Finding  `json:"findings"`
	Software []Software `json:"software"`
	// System is zero unless the machine is this one, and runs Linux.
	System System `json:"system,omitzero"`
	// Machine is the one that was examined, with its environment variables.
	Machine device.Machine `json:"-"`
}

// Finding is one cause of trouble.
type Finding struct {
	Kind     fault.Kind `json:"kind"`
	Severity Severity   `json:"severity"`
	// Message is for people. It starts in lower case unless with a name, and has no full stop.
	Message string `json:"message"`
	// Fixes are in order, the best first.
	Fixes []compat.Fix `json:"fixes"`
	// Software names the software that the finding is about. It is empty for one about the machine.
	Software []string `json:"software,omitempty"`
	// Service names the systemd service that the variables of the fixes are for. If it is "", they are for the user.
	Service string `json:"service,omitempty"`
}

// Severity says how much a finding matters.
type Severity string

// The severities, from the worst.
const (
	// Fault means that GPU programs fail, or do not find the GPU.
	Fault Severity = "fault"
	// Unknown means that there may be a fault, and that the files do not tell.
	Unknown Severity = "unknown"
	// Warning means that some programs may fail or be slow, or that one of several GPUs cannot be used.
	Warning Severity = "warning"
	// Note means that something does no harm, and may not be what was meant.
	Note Severity = "note"
)

func (s Severity) rank() int { return slices.Index([]Severity{Fault, Unknown, Warning, Note}, s) }

// Software is a program, a Python package or a release of ROCm that was found.
type Software struct {
	Name string `json:"name"`
	Path string `json:"path"`
	// Verdict is for the machine as it is, over all its visible GPUs.
	Verdict compat.Verdict `json:"verdict"`
	// Cause says why the verdict is not [compat.OK].
	Cause string `json:"cause"`
	// GPUs holds the indexes, in [device.Machine.GPUs], of the GPUs that it runs on.
	GPUs []int `json:"gpus"`
	// Unused is set for a release of ROCm that lies beside the one in use. Its failure is no fault.
	Unused bool `json:"unused,omitempty"`
}

// System describes the Linux system around the GPUs.
type System struct {
	Distribution string `json:"distribution,omitempty"`
	Kernel       string `json:"kernel,omitempty"`
	Container    bool   `json:"container,omitempty"`
	WSL          bool   `json:"wsl,omitempty"`
}

// conclude sorts the findings and sets the verdict.
func (r *Report) conclude() {
	isLesser := func(f Finding) bool { return f.Severity == Warning && len(f.Software) == 0 }
	slices.SortStableFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(a.Severity.rank()-b.Severity.rank(), sliceutil.FalseFirst(isLesser(a), isLesser(b)))
	})
	isUnknown := func(s Software) bool { return s.Verdict == compat.Unknown && !s.Unused }
	switch {
	case hasSeverity(r.Findings, Fault):
		r.Verdict = compat.Fails
	case hasSeverity(r.Findings, Unknown), slices.ContainsFunc(r.Software, isUnknown):
		r.Verdict = compat.Unknown
	default:
		r.Verdict = compat.OK
	}
}

func hasSeverity(findings []Finding, severity Severity) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.Severity == severity })
}
