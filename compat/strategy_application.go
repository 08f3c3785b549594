package compat

import (
	"maps"
	"slices"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
)

// applicationStep holds the operands of a step of the kind [FixApplicationSetting].
type applicationStep struct {
	name string
	// enablesVulkan is set if the step leads to Vulkan, and not to ROCm.
	enablesVulkan bool
}

// applicationNote holds the operands of a note on an application's own rules.
type applicationNote struct {
	topic     applicationTopic
	installed *inventory.Application
	// leftOut is the judgement of the GPU that the note is about.
	leftOut  *loader.GPUResult
	gpu      loader.GPURef
	variable string
}

type applicationTopic uint8

const (
	topicLeavesOut  applicationTopic = iota + 1 // leftOut, gpu
	topicService                                // variable
	topicIGPUCaveat                             // no fields
	topicSpareIGPU                              // no fields
	topicNoROCm                                 // no fields
)

// rulesOf returns the application that some software is, and its rules. Both are nil for any other software.
func rulesOf(software *loader.Software) (*rocm.Library, *rocm.Rules) {
	if software == nil {
		return nil, nil
	}
	return rocm.ApplicationOf(software.Application)
}

// changeApplicationSettings makes an application use a GPU that its own rules leave out:
// through ROCm if settings can do that, and through Vulkan.
func changeApplicationSettings(f *fixSearch) []remedy {
	library, rules := rulesOf(f.scenario.Software)
	if library == nil || f.judged.Fallback == 0 {
		return nil
	}
	needed := neededSettings(f, library, rules)

	// The later strategies do not run on a GPU that passes, and would take Vulkan for a success.
	onROCm := *f
	onROCm.scenario.WithoutVulkan = true
	onROCm.prerequisites = slices.Concat(f.prerequisites, needed)
	if found := correctSettings(&onROCm); len(found) > 0 {
		if doesNotRun(f) && len(correctSettings(f)) > 0 {
			return nil // that strategy comes next
		}
		return found
	}
	if f.judged.Fallback == rocm.FallbackVulkan {
		return slices.Concat(restoreFiles(&onROCm), overrideProcessor(&onROCm))
	}

	vulkan := turnOnVulkan(f, library, rules, needed)
	if len(vulkan) == 0 {
		f.prerequisites = onROCm.prerequisites // no later strategy passes without them
		return nil
	}
	found := slices.Concat(restoreFiles(&onROCm), overrideProcessor(&onROCm), vulkan)
	slices.SortStableFunc(found, func(a, b remedy) int { return sliceutil.FalseFirst(a.isRisky(), b.isRisky()) })
	return found
}

// turnOnVulkan returns the remedy that lets the application reach the GPU through Vulkan, or none. It ends the search.
func turnOnVulkan(f *fixSearch, library *rocm.Library, rules *rocm.Rules, needed []step) []remedy {
	steps := slices.Clone(needed)
	if rules.Vulkan != nil {
		if on, _ := rules.Vulkan.Read(f.scenario.Env); !on {
			steps = append(steps, turnOn(library, rules.Vulkan))
		}
	}
	if len(steps) == 0 {
		return nil
	}
	last := &steps[len(steps)-1]
	last.application.enablesVulkan, last.risk = true, LowRisk
	found := f.tryAlone(steps...)
	for i := range found {
		found[i].onlyPrerequisites = true
	}
	return found
}

// neededSettings returns the steps that undo what the application's own variables do to a GPU.
func neededSettings(f *fixSearch, library *rocm.Library, rules *rocm.Rules) []step {
	var steps []step
	if name := rules.BackendVariable; f.scenario.Env[name] != "" {
		steps = append(steps, f.scenario.unsetStep(name))
	}
	if rules.IGPUs != nil && f.scenario.IsIntegrated(f.gpu.index) {
		if on, _ := rules.IGPUs.Read(f.scenario.Env); !on {
			steps = append(steps, turnOn(library, rules.IGPUs))
		}
	}
	return steps
}

func turnOn(library *rocm.Library, setting *rocm.Switch) step {
	on := setVariable(FixApplicationSetting, setting.Variable, "1")
	on.application = applicationStep{name: library.Name}
	return on
}

// applicationNotes returns what an application's own rules mean for a GPU, besides its verdict.
func applicationNotes(s scenario, result loader.Result, i int) []note {
	library, rules := rulesOf(s.Software)
	if library == nil {
		return nil
	}
	var notes []note
	add := func(n applicationNote) {
		n.installed = s.Software.Application
		notes = append(notes, note{kind: noteApplication, application: n})
	}
	if len(s.Parts()) == 0 && len(s.Software.Missing) == 0 && library.Application.ROCmDownload != "" {
		add(applicationNote{topic: topicNoROCm})
	}
	if !result.GPUs[i].Verdict.Runs() {
		if rules.SpareIGPUCaveat != "" && s.GPUs[i].Integrated && earlierCardRuns(s, result, i) {
			add(applicationNote{topic: topicSpareIGPU})
		}
		return notes
	}

	for other := range result.GPUs {
		if gpu := &result.GPUs[other]; gpu.Seen.State == device.Hidden && gpu.Fallback != 0 {
			add(applicationNote{topic: topicLeavesOut, leftOut: gpu, gpu: s.Ref(other)})
		}
	}
	if rules.IGPUCaveat != "" && s.GPUs[i].Integrated {
		add(applicationNote{topic: topicIGPUCaveat})
	}
	if name := firstOwnVariable(s); name != "" && s.Software.Application.Settings != "" {
		add(applicationNote{topic: topicService, variable: name})
	}
	return notes
}

// earlierCardRuns reports whether the software runs on a card that comes before a GPU.
func earlierCardRuns(s scenario, result loader.Result, gpu int) bool {
	for i := range gpu {
		if !s.GPUs[i].Integrated && result.GPUs[i].Verdict.Runs() {
			return true
		}
	}
	return false
}

// firstOwnVariable returns the first of the variables that bear on the verdict and do not ship with the software.
func firstOwnVariable(s scenario) string {
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		_, shipped := s.install.shippedEnv[name]
		if !shipped && rocm.IsRuntimeVariable(name) {
			return name
		}
	}
	return ""
}
