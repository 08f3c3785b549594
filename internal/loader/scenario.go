package loader

import (
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/target"
)

// Scenario is some software on one machine. Judging it changes nothing, so copies may share their slices.
type Scenario struct {
	// Software is nil to judge the machine alone.
	Software *Software
	Runtime  Runtime
	GPUs     []device.Device
	Env      device.Env
	OS       target.OS
	// TrustEntryIDs takes code that the scan did not read to be what its name says.
	TrustEntryIDs bool
	// WithoutVulkan keeps an application from falling back to Vulkan, so that only ROCm can make a GPU pass.
	WithoutVulkan bool
}

// Result is the judgement of a scenario.
type Result struct {
	// View is the machine as the runtime sees it, under the first answer to each question.
	View device.View
	// GPUs has one element for each GPU of the scenario.
	GPUs []GPUResult
	// Unread lists the processors whose code was needed, and which the scan had skipped.
	Unread []target.Processor
	// UnreadKernels lists those whose kernels were needed, and had not been read.
	UnreadKernels []target.Processor
}

// GPUResult is the judgement of one GPU. Its verdict is [NotJudged] if the program cannot see it.
type GPUResult struct {
	Finding
	Seen device.SeenGPU
	// Parts has one element for each part of the software.
	Parts []Finding
}

// IsVisible reports whether the runtime offers the GPU to the program.
func (g *GPUResult) IsVisible() bool { return g.Seen.State == device.Visible }

// isJudged reports whether a GPU gets a verdict: it is neither hidden nor outside the container.
func isJudged(seen device.SeenGPU) bool {
	return seen.State != device.Hidden && seen.State != device.Unreachable
}

// Parts returns the parts of the software, if there is any.
func (s *Scenario) Parts() []Part {
	if s.Software == nil {
		return nil
	}
	return s.Software.Parts
}

// Ref identifies the GPU at an index of s.GPUs.
func (s *Scenario) Ref(i int) GPURef {
	ref := GPURef{Index: i, Processor: s.GPUs[i].Target.Processor}
	if ref.Processor == "" {
		ref.Name = s.GPUs[i].Name
	}
	return ref
}

// IsIntegrated reports whether the GPU at an index of s.GPUs is part of a CPU's package.
func (s *Scenario) IsIntegrated(i int) bool {
	return s.GPUs[i].Integrated || s.GPUs[i].Target.Processor.Integrated()
}

// Variable returns an environment variable with its value in s.
func (s *Scenario) Variable(name string) Variable { return Variable{Name: name, Value: s.Env[name]} }

// Judge simulates the scenario under every combination of answers to its open questions,
// and merges the results.
func (s *Scenario) Judge() Result {
	var runs []run
	var unread, unreadKernels []target.Processor
	for sim := range s.pinIrrelevantSRAMECC().simulations() {
		result := sim.runApplication()
		runs = append(runs, run{Result: result, assumed: sim.hip.assumed})
		unread = sliceutil.AppendUnique(unread, result.Unread...)
		unreadKernels = sliceutil.AppendUnique(unreadKernels, result.UnreadKernels...)
	}
	merged := mergeRuns(runs)
	merged.Unread, merged.UnreadKernels = unread, unreadKernels
	return merged
}

// NoGPU returns the finding on a machine where no GPU of a result was judged, and otherwise false.
func (s *Scenario) NoGPU(result Result) (Finding, bool) {
	var hiding []Variable
	for i := range result.GPUs {
		gpu := &result.GPUs[i]
		if gpu.Verdict != NotJudged {
			return Finding{}, false
		}
		if gpu.Seen.HiddenBy != "" {
			hiding = sliceutil.AppendUnique(hiding, s.Variable(gpu.Seen.HiddenBy))
		}
	}
	if len(hiding) == 0 {
		return unknown(Cause{Reason: NoReachableGPU}), true
	}
	return fails(CategoryOther, nil, Cause{Reason: AllGPUsHidden, Variables: hiding}), true
}

// Selections calls visit with the targets whose code a GPU may load.
// It does so for each GPU that is judged, under each combination of answers.
func (s *Scenario) Selections(visit func(gpu int, targets []target.ID)) {
	for sim := range s.simulations() {
		for i, seen := range sim.devices.view.GPUs {
			if isJudged(seen) {
				visit(i, selectedTargets(sim.hip, s.Parts(), seen.Target))
			}
		}
	}
}

func selectedTargets(h *hip, parts []Part, gpu target.ID) []target.ID {
	var selected []target.ID
	for _, part := range parts {
		isUsed := func(id target.ID) bool { return id.Processor == gpu.Processor && id.Matches(gpu) }
		if part.Side != nil {
			// Libraries pick side files by rules of their own, so every name that suits counts.
			isUsed = func(id target.ID) bool { return id.Matches(gpu) || h.fallsBack(id, gpu) }
		}
		selected = sliceutil.AppendUnique(selected, sliceutil.Filter(part.Targets, isUsed)...)
		for _, class := range part.Classes {
			if entry := selectEntry(h, class.Bundle, gpu, nil); entry != nil {
				selected = sliceutil.AppendUnique(selected, entry.Target)
			}
		}
	}
	return selected
}
