package compat

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/target"
)

// The variables that change how HIP chooses code.
const (
	envDeferredLoading = "HIP_ENABLE_DEFERRED_LOADING"
	envForceSPIRV      = "HIP_FORCE_SPIRV_CODEOBJECT"
	envOwnUnbundler    = "HIP_USE_RUNTIME_UNBUNDLER"
	envNewUnbundler    = "HIP_ALWAYS_USE_NEW_COMGR_UNBUNDLING_ACTION"
)

// trial is one run of a scenario, in which every open question has an answer.
type trial struct {
	scenario
	guesses guesses
	release release
	view    device.View
}

// outcome is the result of a trial, or of all trials of a scenario merged.
type outcome struct {
	guesses guesses
	view    device.View
	gpus    []judgedGPU
}

// judgedGPU has no verdict if the GPU is hidden.
type judgedGPU struct {
	finding
	seen  device.SeenGPU
	parts []finding
}

// finding is a verdict on a bundle, a part or a GPU, with its grounds.
type finding struct {
	verdict Verdict
	fault   fault
	// cause is a clause. For a part, it follows the part's name: "has gfx1030 and gfx1100".
	cause string
	// symptom is the error that the user would see.
	symptom string
	// warning is a sentence that holds even though the code loads.
	warning string
	// repair is set for a part that lacks side files which can be had.
	repair repair
	// advice is what to do about software that is built for something else.
	advice string
}

// fault sorts the failures by what cures them.
type fault uint8

const (
	faultOther fault = iota
	// faultNoCode: nothing was built for the GPU.
	faultNoCode
	// faultRuntime: the code or the GPU is right, and this release does not take it.
	faultRuntime
	// faultNeighbour: the GPU's own code is fine, and another GPU spoils it.
	faultNeighbour
)

var loads = finding{verdict: OK}

func (s scenario) begin(g guesses) *trial {
	t := &trial{scenario: s, guesses: g}
	t.release = s.runtime.candidates[t.guesses.choose("which release of ROCm this is (name it with --rocm)", len(s.runtime.candidates))]
	machine := device.Machine{OS: s.os, Devices: t.withSRAMECC(), Env: s.env}
	t.view = t.quirks().view(machine)
	return t
}

func (s scenario) try(g guesses) outcome {
	t := s.begin(g)
	gpus := make([]judgedGPU, len(s.gpus))
	for i, seen := range t.view.GPUs {
		gpus[i].seen = seen
		if seen.State != device.Hidden && seen.State != device.Unreachable {
			gpus[i].parts = make([]finding, len(s.parts))
		}
	}
	for p := range s.parts {
		t.judgePart(p, gpus)
	}
	for i := range gpus {
		if gpus[i].parts != nil {
			gpus[i].finding = t.judgeGPU(i, gpus)
		}
	}
	return outcome{t.guesses, t.view, gpus}
}

// withSRAMECC guesses the state of sramecc where the machine does not tell it.
func (t *trial) withSRAMECC() []device.Device {
	gpus := slices.Clone(t.gpus)
	for i := range gpus {
		if id := &gpus[i].Target; id.SRAMECC == target.Any && id.Processor.Has(target.SRAMECC) {
			question := "whether the GPU has sramecc on (name it as " + string(id.Processor) + ":sramecc+ or :sramecc-)"
			id.SRAMECC = []target.Setting{target.On, target.Off}[t.guesses.choose(question, 2)]
		}
	}
	return gpus
}

// flag reads one of HIP's switches, which are on for "true" or a number other than 0.
func (t *trial) flag(name string, unset bool) bool {
	value, set := t.env[name]
	if !set || value == "" {
		return unset
	}
	n, _ := strconv.Atoi(strings.TrimSpace(value))
	return n != 0 || value == "true"
}

// usesComgr reports whether HIP has comgr unpack plain bundles. Debian's patch is on the other path.
func (t *trial) usesComgr() bool {
	return t.follows(&hasComgrUnbundler) && !t.flag(envOwnUnbundler, !t.follows(&prefersComgrUnbundler))
}

// unread is the finding on code or an index that the scan skipped. It asks for a second scan.
func (t *trial) unread(p target.Processor) finding {
	if t.trustLabels {
		return loads
	}
	t.wanted.Targets = addNew(t.wanted.Targets, p)
	return finding{verdict: Unknown, cause: "has code for " + string(p) + " that was not read"}
}
