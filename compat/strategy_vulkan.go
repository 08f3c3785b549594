package compat

import (
	"github.com/gfxkit/gfxkit/internal/channel"
	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/pathutil"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// vulkanStep holds the operands of a step of the kind [FixUseVulkan].
type vulkanStep struct {
	// software names what has the back end. It is "", and facts is nil, if it is not known to have one.
	software    string
	facts       *rocm.Vulkan
	isInstalled bool
}

// useVulkan cannot be judged again, as it leaves ROCm. It is for a GPU that needs other code or another ROCm.
// On Windows, where no override works, it is offered even for software that is not known to have the back end.
func useVulkan(f *fixSearch) []remedy {
	software := f.scenario.Software
	if software == nil || !needsMoreThanSettings(f) {
		return nil
	}
	vulkan := step{Step: Step{Kind: FixUseVulkan}, risk: LowRisk, system: f.scenario.OS}
	var isTorch, isDebians bool
	for _, part := range software.Parts {
		key := rocm.LibraryKey(pathutil.BaseName(part.Path))
		isTorch = isTorch || rocm.TorchExtensionKeys.Match(key)
		if backends := rocm.BackendsOf(key); backends != nil && part.Refusal == nil {
			vulkan.vulkan = vulkanStep{software: backends.Name, facts: &backends.Vulkan}
			vulkan.Paths = append(vulkan.Paths, part.Path)
			isDebians = part.Owner.Manager == inventory.APT && rocm.Match(backends.DebianPackage, part.Owner.Name)
		}
	}

	application, _ := rocm.ApplicationOf(software.Application)
	switch {
	case application != nil:
		isInstalled := software.Application.HasVulkan
		// An application that falls back to Vulkan by itself uses it already, or needs only a setting.
		if application.Application.Vulkan == nil || isInstalled && f.judged.Fallback != 0 {
			return nil
		}
		vulkan.vulkan = vulkanStep{application.Name, application.Application.Vulkan, isInstalled}
	case isTorch: // it has no such back end, whatever else is installed beside it
		return nil
	case vulkan.vulkan.facts == nil && f.scenario.OS != target.Windows:
		return nil
	}

	if facts := vulkan.vulkan.facts; isDebians && facts.DebianPackage != "" && !vulkan.vulkan.isInstalled {
		vulkan.addCommands(rocm.InstallCommand, []inventory.Package{
			{Manager: inventory.APT, Name: facts.DebianPackage},
			{Manager: inventory.APT, Name: rocm.DebianVulkanDriver},
		})
	}
	if len(vulkan.Commands) == 0 && !vulkan.vulkan.isInstalled {
		processors := []target.Processor{f.scenario.GPUs[f.gpu.index].Target.Processor}
		request := channel.Request{
			Software: channel.Named(vulkan.vulkan.software), Processors: processors, Vulkan: true,
		}
		vulkan.offerBuild(f.scenario, request)
	}
	vulkan.apply = func(*loader.Scenario) {} // it is more than a setting
	// Vulkan opens the same device files, and an application's rules for GPUs hold for it too.
	first := sliceutil.Filter(f.prerequisites, func(s step) bool {
		return s.Kind == FixJoinGroups || s.Kind == FixApplicationSetting
	})
	return remedyOf(append(first, vulkan)...)
}

func needsMoreThanSettings(f *fixSearch) bool {
	category := f.judged.Category
	if f.judged.Verdict == loader.Fails && (category == loader.CategoryBuild || category == loader.CategoryRuntime) {
		return true
	}
	// A stale variable can hide that the GPU has no code.
	return f.judged.Verdict != loader.Unknown && len(f.found) > 0 && f.found[0].kind == FixRebuild
}
