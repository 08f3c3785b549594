package compat

import (
	"cmp"
	"slices"

	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/environ"
	"github.com/gfxkit/gfxkit/target"
)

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
	// FixApplicationSetting sets one of the application's own variables, through Env.
	FixApplicationSetting FixKind = "application_setting"
	// FixLibraryPath tells the dynamic linker where the missing libraries are, through Env.
	FixLibraryPath FixKind = "library_path"
	// FixAllowExecStack makes glibc accept libraries that ask for an executable stack, through Env.
	FixAllowExecStack FixKind = "allow_execstack"
)

// The kinds that change the machine or the software.
const (
	// FixJoinGroups adds the user to the groups that own the device files of GPUs.
	FixJoinGroups FixKind = "join_groups"
	// FixIsolateGPUs withholds the device files of GPUs from the program, as a container can.
	FixIsolateGPUs FixKind = "isolate_gpus"
	// FixReinstall restores the parts in Paths, which lost files or were slimmed.
	FixReinstall FixKind = "reinstall"
	// FixInstallPackages installs Packages, which hold the GPU's code.
	FixInstallPackages FixKind = "install_packages"
	// FixInstallLibraries installs the missing libraries in Paths.
	FixInstallLibraries FixKind = "install_libraries"
	// FixClearExecStack marks the libraries in Paths as needing no executable stack.
	FixClearExecStack FixKind = "clear_execstack"
	// FixMoveFiles moves the parts in Paths to a directory whose path has no space.
	FixMoveFiles FixKind = "move_files"
	// FixChangeROCm switches to the release in ROCm. Where the software brings its own, Build can have another.
	FixChangeROCm FixKind = "change_rocm"
	// FixRebuild switches to a build for Targets: Build, or one made with CompilerFlags and CompilerEnv.
	FixRebuild FixKind = "rebuild"
	// FixReplaceBuild replaces the NVIDIA or CPU build in Paths with a ROCm build, such as Build.
	// It is not judged again.
	FixReplaceBuild FixKind = "replace_build"
	// FixUseVulkan switches to the program's Vulkan back end. It is not judged again.
	FixUseVulkan FixKind = "use_vulkan"
)

// strategy is one way of looking for fixes.
type strategy struct {
	applies func(*fixSearch) bool
	// find returns remedies that [fixSearch.try] or [fixSearch.tryAlone] has seen pass.
	// The exceptions are replaceBuild and useVulkan.
	find func(*fixSearch) []remedy
}

// strategies run in this order, which is also the order of the fixes in a report.
// To add a kind of fix, write its constant, its function and its row here, and its sentence in messages_fixes.go.
var strategies = [...]strategy{
	{isLimited, hideLimitingGPUs},
	{isLimited, restoreOptionalFiles},
	{isLimited, bypassLibraries},
	{always, changeApplicationSettings},
	{always, removeRefusals},

	{doesNotRun, correctSettings},
	{onlyOtherGPUFails, rebuildForAllGPUs},

	{needsRemedy, moveFiles},
	{needsRemedy, replaceBuild},
	{needsRemedy, restoreFiles},
	{needsRemedy, switchXNACK},
	{needsOtherCode, rebuildOrChangeROCm},
	{needsRemedy, overrideProcessor},
	{needsRemedy, useVulkan},
}

func always(*fixSearch) bool { return true }

func isLimited(f *fixSearch) bool { return f.judged.Verdict == loader.Limited }

func doesNotRun(f *fixSearch) bool { return !f.judged.Verdict.Runs() }

// settingsSuffice reports whether [correctSettings] found a remedy. Nothing more drastic is offered then.
func settingsSuffice(f *fixSearch) bool {
	return slices.ContainsFunc(f.found, func(r remedy) bool { return r.onlyPrerequisites })
}

func needsRemedy(f *fixSearch) bool { return doesNotRun(f) && !settingsSuffice(f) }

func onlyOtherGPUFails(f *fixSearch) bool {
	return settingsSuffice(f) && f.judged.Category == loader.CategoryOtherGPU && !f.scenario.install.wantsOnlySettings()
}

// needsOtherCode reports whether another build or another release could help.
func needsOtherCode(f *fixSearch) bool {
	if !needsRemedy(f) || buildAdvice(f) != "" || f.scenario.install.wantsOnlySettings() {
		return false
	}
	isUnreadOrMissing := f.judged.Verdict == loader.Unknown && f.judged.Category == loader.CategoryOther
	reinstallSuffices := onlyLacksDeletedFiles(f) &&
		slices.ContainsFunc(f.found, func(r remedy) bool { return r.kind == FixReinstall })
	return !isUnreadOrMissing && !reinstallSuffices
}

// correctSettings unsets harmful variables, opens devices and hides other GPUs, and does nothing else.
func correctSettings(f *fixSearch) []remedy {
	found := f.try()
	for i := range found {
		found[i].onlyPrerequisites = true
	}
	return found
}

// rebuildForAllGPUs is the alternative to hiding a GPU that has no code.
func rebuildForAllGPUs(f *fixSearch) []remedy {
	if f.scenario.Software == nil {
		return nil
	}
	return f.tryAlone(rebuildStep(f.scenario, f.scenario.processors()))
}

// moveFiles takes the space out of the path of each part that fails for it.
func moveFiles(f *fixSearch) []remedy {
	move := step{Step: Step{Kind: FixMoveFiles}}
	for p := range f.judged.Parts {
		if f.judged.Parts[p].Reason == loader.SpaceInPath {
			move.Paths = append(move.Paths, f.scenario.Parts()[p].Path)
		}
	}
	if len(move.Paths) == 0 {
		return nil
	}
	move.apply = editSoftware(func(s *loader.Software) {
		for p := range s.Parts {
			moved := *s.Parts[p].Part
			moved.SpaceInPath = false
			s.Parts[p].Part = &moved
		}
	})
	return f.try(move)
}

func buildAdvice(f *fixSearch) string {
	if f.judged.Build == nil {
		return ""
	}
	return f.judged.Build.Advice
}

// replaceBuild cannot be judged again, as the files of the other build are not known.
func replaceBuild(f *fixSearch) []remedy {
	advice := buildAdvice(f)
	if advice == "" {
		return nil
	}
	replace := step{Step: Step{Kind: FixReplaceBuild, Paths: []string{f.judged.Build.Path}}, advice: advice}
	replace.uninstall = f.judged.Build.Uninstall
	replace.offerROCmBuild(f)
	return remedyOf(replace)
}

func switchXNACK(f *fixSearch) []remedy {
	gpu := f.scenario.GPUs[f.gpu.index].Target
	if !gpu.Processor.Has(target.XNACK) || f.scenario.OS == target.Windows {
		return nil
	}
	mode := "1"
	if gpu.XNACK == target.On {
		mode = "0"
	}
	xnack := setVariable(FixXNACK, rocm.EnvXNACK, mode)
	xnack.risk = LowRisk
	if mode == "1" && rocm.XNACKNeedsRetry(gpu.Processor) {
		xnack.needsRetry, xnack.risk = true, MediumRisk
	}
	return f.try(xnack)
}

// bypassLibraries keeps the software from using each optional library that does not pass, all in one remedy.
func bypassLibraries(f *fixSearch) []remedy {
	var libraries []*rocm.Library
	for p, part := range f.scenario.Parts() {
		library := rocm.LibraryOf(part.Side)
		canBypass := library != nil && library.Gap.Bypass != nil
		if canBypass && f.judged.Parts[p].Verdict != loader.OK && !slices.Contains(libraries, library) {
			libraries = append(libraries, library)
		}
	}
	slices.SortFunc(libraries, func(a, b *rocm.Library) int {
		return cmp.Or(cmp.Compare(a.KernelDir.Layout, b.KernelDir.Layout), cmp.Compare(a.Name, b.Name))
	})

	var steps []step
	for _, library := range libraries {
		bypass := Step{Kind: FixBypassLibrary, Env: environ.Map(library.Gap.Bypass.Env)}
		steps = append(steps, step{Step: bypass, library: library, risk: LowRisk})
	}
	return f.tryAlone(steps...)
}
