package compat

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/pathutil"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// This file has every sentence of a judgement. It turns findings, steps and notes into text,
// and nothing reads that text back.

// causeText words a finding. For a part, the text follows the part's name.
func causeText(f *loader.Finding) string {
	text := cmp.Or(bundleCause(&f.Cause), partCause(&f.Cause), softwareCause(&f.Cause), machineCause(&f.Cause))
	switch {
	case f.FailedBundles == 0:
	case f.Category == loader.CategoryBuild:
		text = fmt.Sprintf("lacks it in %d of its %d bundles (one for each source file); such a bundle %s",
			f.FailedBundles, f.TotalBundles, text)
	default:
		text += fmt.Sprintf("; %d of its %d bundles will not load", f.FailedBundles, f.TotalBundles)
	}
	if f.SelectedFile != "" {
		text = fmt.Sprintf("gives %s, which %s", pathutil.BaseName(f.SelectedFile), text)
	}
	if name, _, _ := strings.Cut(f.Lacks.Package, "=="); name != "" {
		text += fmt.Sprintf(" (the GPU's files come with %s)", name)
	}
	if f.Degrades != nil {
		text += ", so " + f.Degrades.Gap.Feature
	}
	if f.Conditional {
		text = "if the doubt turns out badly: " + text
	}
	if len(f.Questions) > 0 && f.Reason != loader.Uncertain {
		text += "; " + questionsText(f.Questions)
	}
	return text
}

// bundleCause words the reasons that are found in an offload bundle, and returns "" for the others.
func bundleCause(c *loader.Cause) string {
	switch c.Reason {
	case loader.NotBuilt:
		return describeTargets(c.Targets, c.GPU.Processor)
	case loader.FeatureMismatch:
		return fmt.Sprintf("has %s, and the GPU is %s", english.List(c.Targets, 0), c.GPU)
	case loader.GenericUnsupported:
		return fmt.Sprintf("has only %s for it, %s", c.Code, needsText(c))
	case loader.SPIRVUnsupported:
		return "has only SPIR-V for it, " + needsText(c)
	case loader.SPIRVOnly:
		return "has only SPIR-V for it, which is compiled when it is loaded: that probably works"
	case loader.SPIRVForced:
		return "has no SPIR-V that this runtime takes, which " + rocm.EnvForceSPIRV + " demands"
	case loader.EntryTaken:
		return fmt.Sprintf("has one %s entry, which the runtime gives to another GPU whose sramecc differs", c.Code)
	case loader.EntryPastLimit:
		return fmt.Sprintf("has %s too far down its table of %d targets: the runtime reads %d bytes of it",
			c.Code, c.Total, rocm.TableLimit)
	case loader.EntryIDRejected:
		return fmt.Sprintf("has it under the name %q, which ROCm %s does not take", c.Name, c.Release)
	case loader.TableTooLong:
		return "has more targets than the runtime reads"
	case loader.CompressionUnknown:
		return fmt.Sprintf("is compressed in format %d, which gfxkit does not know", c.Version)
	case loader.CompressionUnsupported:
		return fmt.Sprintf("has compressed bundles of version %d (CCOB v%[1]d), %s", c.Version, needsText(c))
	case loader.UnbundlerRejectsCompressed:
		return "has compressed bundles, which cannot be unpacked while " + rocm.EnvRuntimeUnbundler + " is set"
	case loader.UnbundlerBroken:
		return "cannot be unpacked while " + rocm.EnvRuntimeUnbundler + " is set"
	case loader.EmptyEntry:
		return fmt.Sprintf("has an empty entry for %s", c.Code)
	case loader.NotRead:
		return fmt.Sprintf("has code for %s that was not read", c.Processor)
	case loader.CorruptEntry:
		return fmt.Sprintf("has code for %s that cannot be read: %s", c.Code, c.ReadError)
	case loader.NotMachineCode:
		return fmt.Sprintf("has %s for %s, not machine code", c.Name, c.Code)
	case loader.NotLinked:
		return fmt.Sprintf("has code for %s that was never linked", c.Code)
	case loader.NotForROCm:
		return fmt.Sprintf("has code for %s that was built for a graphics driver, not for ROCm", c.Code)
	case loader.CodeObjectUnsupported:
		return fmt.Sprintf("has code object v%d, %s", c.Version, needsText(c))
	case loader.NoGenericVersion:
		return fmt.Sprintf("has %s code without a generic version", c.Built)
	case loader.Unverifiable:
		return fmt.Sprintf("has code that is labelled %s", c.Code)
	case loader.Mislabeled:
		return fmt.Sprintf("has code that is labelled %s and was built for %s", c.Code, c.Built)
	}
	return ""
}

// partCause words the other reasons for a part, and returns "" for the rest.
func partCause(c *loader.Cause) string {
	switch c.Reason {
	case loader.Unreadable:
		return "cannot be read: " + c.ReadError
	case loader.NoReadableCode:
		return "holds no GPU code that could be read"
	case loader.LinkInput:
		return "is link input for it, not code that can run: check the linked file"
	case loader.LinkInputNotBuilt:
		return "is link input, and " + describeTargets(c.Targets, c.GPU.Processor)
	case loader.OpenMPImage:
		return "has an OpenMP image for it, which another runtime loads, by rules that gfxkit lacks"
	case loader.OtherGPUNotBuilt:
		return fmt.Sprintf("has code for it, but none for %s, and the runtime then gives up", gpuText(c.OtherGPU))
	case loader.KernelDirMissing:
		return fmt.Sprintf("is not there, and %s keeps its kernels in it", c.Name)
	case loader.KernelDirMisdirected:
		return fmt.Sprintf("is not there, though %s names it", c.Name)
	case loader.SideFilesMissing:
		const listed = 8
		return fmt.Sprintf("is a broken install: %s that %s needs %s missing: %s", english.Count(len(c.Names), "file"),
			c.Processor, english.Plural(len(c.Names), "is", "are"), english.List(c.Names, listed))
	case loader.CacheOnly:
		return fmt.Sprintf("is only a cache: %s compiles its kernels when it runs", c.Library.Name)
	case loader.NoFileForRelease:
		return fmt.Sprintf("has files for ROCm %s, and none for %s", english.List(c.Releases, 0), c.Release)
	case loader.ReleaseNotKnown:
		return fmt.Sprintf("has files for ROCm %s; say which you have with --rocm", english.List(c.Releases, 0))
	case loader.KpackDisabled:
		return fmt.Sprintf("keeps its code in kpack archives, which %s turns off", c.Name)
	case loader.KpackUnsupported:
		return "keeps its code in kpack archives, " + needsText(c)
	case loader.KpackMissing:
		return fmt.Sprintf("keeps its code in kpack archives, and %s is not there", pathutil.BaseName(c.Name))
	case loader.KpackNotBuilt:
		return "has no kpack archive for it; it " + describeTargets(c.Targets, c.GPU.Processor)
	case loader.KpackFeatureMismatch:
		return fmt.Sprintf("has no kpack archive for it; it has %s, and the GPU is %s", english.List(c.Targets, 0), c.GPU)
	case loader.KpackIncomplete:
		const listed = 3
		return fmt.Sprintf("has %d of its %s missing from %s: %s",
			len(c.Names), english.Count(c.Total, "bundle"), pathutil.BaseName(c.Name), english.List(c.Names, listed))
	case loader.KpackOtherGPU:
		return "has code for it, but this runtime gives every GPU the code for " + gpuText(c.OtherGPU)
	}
	return ""
}

// softwareCause words the reasons that sum up the software on a GPU, and returns "" for the others.
func softwareCause(c *loader.Cause) string {
	switch c.Reason {
	case loader.AllPartsLoad:
		switch c.Total {
		case 1:
			return "it has code that this runtime loads"
		case 2:
			return "both parts have code that this runtime loads"
		}
		return "all " + english.Count(c.Total, "part") + " have code that this runtime loads"
	case loader.PartsNotBuilt:
		return partsText(c) + english.Plural(c.Count, " has", " have") + " no code for it"
	case loader.PartsFailByOtherGPU:
		return partsText(c) + " will not load, because of another GPU"
	case loader.PartsFail:
		return partsText(c) + " will not load on it"
	case loader.PartsUnknown:
		return partsText(c) + " could not be judged"
	case loader.OptionalPartFatal:
		return c.Name + " is optional, but on this runtime its gap stops the whole program"
	case loader.PathsUnreadable:
		return english.Count(c.Count, "path") + " could not be read"
	case loader.LibrariesMissing:
		cause := c.Names[0] + " is missing"
		if len(c.Names) > 1 {
			cause = english.Number(len(c.Names)) + " libraries are missing"
		}
		if c.Total == 0 {
			return cause + ", and may hold GPU code"
		}
		return cause + "; the " + english.Plural(c.Total, "required part that is here passes", english.Number(c.Total)+" required parts that are here pass")
	case loader.OptionalLibraryMissing:
		return "the optional " + c.Names[0] + " is missing"
	case loader.NoGPUCode:
		return "no AMD GPU code was found"
	case loader.OtherBuild, loader.CompiledAtRunTime:
		return c.Build.Reason
	}
	return ""
}

// machineCause words the reasons that hold whatever the software is, and returns "" for the others.
func machineCause(c *loader.Cause) string {
	switch c.Reason {
	case loader.Usable:
		return "ROCm can use this GPU"
	case loader.BadDeviceList:
		return variablesText(c.Variables...) + " has an empty item, so the runtime does not start"
	case loader.OverrideMalformed:
		return variablesText(c.Variables...) + " is not three decimal numbers such as 10.3.0, so the runtime finds no GPU"
	case loader.OverrideUnknown:
		return variablesText(c.Variables...) + " names no processor, so the runtime drops the GPU"
	case loader.OverrideAcrossFamilies:
		return fmt.Sprintf("%s passes it off as %s, whose instruction set differs: expect a crash or a hung machine",
			variablesText(c.Variables...), c.GPU)
	case loader.PermissionDenied:
		return fmt.Sprintf("this user has no permission to open %s, so the runtime finds no GPU", gpuText(c.OtherGPU))
	case loader.ProcessorNotIdentified:
		return "its processor could not be told; name it with --gpu"
	case loader.ProcessorTooNew:
		return fmt.Sprintf("gfxkit does not know the processor %s", c.Processor)
	case loader.ProcessorUnsupported:
		if c.Needs == 0 {
			return fmt.Sprintf("ROCm %s does not support %s", c.Release, c.Processor)
		}
		return fmt.Sprintf("ROCm %s does not know %s; ROCm %s is the first that does", c.Release, c.Processor, c.Needs)
	case loader.ProcessorNeverSupported:
		return fmt.Sprintf("no release of ROCm supports %s", c.Processor)
	case loader.NoSharedAtomics:
		return fmt.Sprintf("HIP needs atomics on shared memory, which %s lacks, and no newer GPU is visible to lend them",
			c.Processor)
	case loader.OtherGPUPreVega:
		return fmt.Sprintf("ROCm %s does not start on a machine with a GPU older than Vega, such as %s",
			c.Release, gpuText(c.OtherGPU))
	case loader.OtherGPUAbortsHIP:
		return fmt.Sprintf("HIP of ROCm %s does not know %s, and aborts when it sees GPU %d",
			c.Release, c.OtherGPU.Processor, c.OtherGPU.Index)
	case loader.TooManyTargets:
		return fmt.Sprintf("ROCm %s crashes when it sees more than two kinds of GPU, and here it sees %d", c.Release, c.Count)
	case loader.Uncertain:
		return questionsText(c.Questions)
	case loader.NoReachableGPU:
		return "the machine has no AMD GPU that a program can reach"
	case loader.AllGPUsHidden:
		return variablesText(c.Variables...) + english.Plural(len(c.Variables), " leaves", " leave") + " no GPU visible"
	}
	return ""
}

func partsText(c *loader.Cause) string {
	if c.Total == 1 {
		return fmt.Sprintf("the %s part", c.Role)
	}
	return fmt.Sprintf("%d of %d %s parts", c.Count, c.Total, c.Role)
}

// describeTargets words what a part holds, starting with the targets that are nearest to the GPU.
func describeTargets(held []target.ID, gpu target.Processor) string {
	if len(held) == 0 {
		return "has no code for any GPU"
	}
	sorted := slices.SortedFunc(slices.Values(held), target.ID.Compare)
	const shown = 3
	if len(sorted) <= shown+1 {
		return "has " + english.List(sorted, 0)
	}
	first := slices.IndexFunc(sorted, func(id target.ID) bool {
		return rocm.SameFamily(id.Processor, gpu) || id.Processor.Compare(gpu) > 0
	})
	if first < 0 {
		first = len(sorted)
	}
	slices.Reverse(sorted[:first])
	return "has " + english.List(slices.Concat(sorted[first:], sorted[:first]), shown)
}

func needsText(c *loader.Cause) string {
	if c.Needs != 0 {
		return fmt.Sprintf("which needs ROCm %s", c.Needs)
	}
	return fmt.Sprintf("which ROCm %s does not load", c.Release)
}

func questionsText(questions []loader.Question) string {
	texts := make([]string, len(questions))
	for i, q := range questions {
		switch q.Topic {
		case loader.WhichRelease:
			texts[i] = "which release of ROCm this is (name it with --rocm)"
		case loader.HasBehavior:
			texts[i] = fmt.Sprintf("whether ROCm %s %s", q.Release, q.Behavior.Question)
		case loader.KnowsProcessor:
			gpu := cmp.Or(string(q.Processor), "the GPU whose processor could not be told")
			texts[i] = fmt.Sprintf("whether ROCm %s knows %s", q.Release, gpu)
		case loader.SRAMECCIsOn:
			texts[i] = fmt.Sprintf("whether the GPU has sramecc on (name it as %s:sramecc+ or :sramecc-)", q.Processor)
		case loader.LoadsLibrary:
			texts[i] = fmt.Sprintf("whether the program loads %s, which would stop it", q.Path)
		}
	}
	return "it is not known " + english.List(texts, 0)
}

func variablesText(variables ...loader.Variable) string {
	texts := make([]string, len(variables))
	for i, v := range variables {
		texts[i] = v.Name + "=" + v.Value
		if v.Value == "" {
			texts[i] = v.Name + ", which is set and empty,"
		}
	}
	return english.List(texts, 0)
}

func gpuText(gpu loader.GPURef) string {
	return fmt.Sprintf("GPU %d (%s)", gpu.Index, cmp.Or(string(gpu.Processor), gpu.Name, "unnamed"))
}

func gpuNameText(gpu *device.Device) string {
	return cmp.Or(gpu.Name, string(gpu.Target.Processor), "an AMD GPU")
}

// runtimeSourceText says where the version of a runtime came from.
func runtimeSourceText(rt *loader.Runtime) string {
	switch rt.Basis {
	case loader.VersionNotStated:
		if len(rt.Candidates) == 1 {
			return "its version is not stated"
		}
		return fmt.Sprintf("its version is not stated, so each release from %s on was tried", rt.Oldest())
	case loader.NewestLinked:
		return fmt.Sprintf("assumed: the newest with HIP %d, which the software links; no runtime was found", rt.LinkedMajor)
	case loader.NewestKnown:
		return "assumed: the newest known; no runtime was found"
	}
	return rt.Source
}

// remedyText words all the steps of a remedy as one instruction.
func remedyText(r *remedy) string {
	texts := make([]string, len(r.steps))
	for i := range r.steps {
		s := &r.steps[i]
		texts[i] = stepText(s)
		if r.onlySettings() {
			continue // the variables are printed as commands
		}
		for _, name := range slices.Sorted(maps.Keys(s.Env)) {
			texts[i] += fmt.Sprintf(" (%s=%s)", name, s.Env[name])
		}
	}
	return strings.Join(texts, ", and ")
}

// stepText words a step as an instruction that starts in lower case.
func stepText(s *step) string {
	switch s.Kind {
	case FixUnsetVariable:
		text := "unset " + english.List(s.Unset, 0)
		switch {
		case s.shipped:
			return text + " (the image sets it)"
		case s.unchecked:
			return text + " and check again"
		}
		return text
	case FixHideGPUs:
		const listed = 3
		names := make([]string, len(s.hidden))
		for i, gpu := range s.hidden {
			names[i] = gpuText(gpu)
		}
		return "hide " + english.List(names, listed)
	case FixXNACK:
		if s.Env[rocm.EnvXNACK] == "0" {
			return "turn xnack off"
		}
		return "turn xnack on"
	case FixOverride:
		if s.override.perNode {
			return fmt.Sprintf("run %s code on it with an override for its node", s.Targets[0])
		}
		return fmt.Sprintf("run %s code on it with an override", s.Targets[0])
	case FixBypassLibrary:
		return s.library.Gap.Bypass.Action
	case FixJoinGroups:
		return `join the groups that own the device files ("sudo usermod -aG render,video $USER", then log in again)`
	case FixIsolateGPUs:
		return "keep the GPU that is older than Vega from the program, " +
			"as in a container that is given only the other GPUs' /dev/dri/renderD* files"
	case FixReinstall:
		return fmt.Sprintf("reinstall the %s that the missing files belong to", english.Plural(len(s.Paths), "package", "packages"))
	case FixInstallPackages:
		return fmt.Sprintf("install the device %s: pip install %s",
			english.Plural(len(s.Packages), "package", "packages"), strings.Join(s.Packages, " "))
	case FixInstallLibraries:
		return "add the missing " + english.Plural(len(s.Paths), "library", "libraries")
	case FixChangeROCm:
		if s.upgrade {
			return fmt.Sprintf("use ROCm %s or later", s.ROCm)
		}
		return fmt.Sprintf("use ROCm %s", s.ROCm)
	case FixRebuild:
		return rebuildText(s)
	case FixReplaceBuild:
		return s.advice
	case FixUseVulkan:
		return "use the program's Vulkan back end, if it has one; no override works on Windows"
	}
	return ""
}

func rebuildText(s *step) string {
	settings := slices.Clone(s.CompilerFlags)
	for _, name := range slices.Sorted(maps.Keys(s.CompilerEnv)) {
		settings = append(settings, fmt.Sprintf("%s=%s in the compiler's environment", name, s.CompilerEnv[name]))
	}
	if len(s.Targets) == 0 {
		return "rebuild it with " + english.List(settings, 0)
	}
	return fmt.Sprintf("use a build that has %s (compile with %s)", english.List(s.Targets, 0), english.List(settings, 0))
}

func remedyRiskText(r *remedy) string {
	var sentences []string
	for i := range r.steps {
		sentences = append(sentences, stepRisks(&r.steps[i])...)
	}
	if len(sentences) == 0 {
		return "None."
	}
	return strings.Join(sentences, " ")
}

const retrySentence = "On this GPU the driver grants xnack only if it was loaded with amdgpu.noretry=0."

// stepRisks returns the sentences that say what can go wrong with a step.
func stepRisks(s *step) []string {
	switch {
	case s.unchecked:
		return []string{"The files that the library would then use were not checked."}
	case s.linkedHIP != 0:
		return []string{fmt.Sprintf("The software links HIP %d, so it must be a build for that ROCm too.", s.linkedHIP)}
	}
	switch s.Kind {
	case FixHideGPUs:
		return []string{"The program cannot use what is hidden."}
	case FixXNACK:
		if s.Env[rocm.EnvXNACK] == "0" {
			return []string{"Programs that rely on page faults to reach host memory stop working."}
		}
		const slower = "Kernels can run more slowly, and every library in the process must have code for that mode."
		if s.needsRetry {
			return []string{retrySentence, slower}
		}
		return []string{slower}
	case FixOverride:
		risks := []string{overrideRiskText(&s.override.risk)}
		if s.override.assumesNode {
			risks = append(risks, `The node number assumes one CPU; "gfxkit detect" on the machine shows the true one.`)
		}
		if s.override.affectsOthers {
			risks = append(risks, fmt.Sprintf("It relabels every GPU: one for a single node needs ROCm %s.",
				rocm.ReadsNodeOverride.History.FirstAfter(0)))
		}
		return risks
	case FixBypassLibrary:
		return []string{s.library.Gap.Bypass.Cost}
	case FixInstallPackages:
		return []string{"A device package must come from the index of the package that it completes. Not every GPU has one."}
	case FixUseVulkan:
		return []string{"It does not go through ROCm, and was not checked."}
	}
	return nil
}

func overrideRiskText(r *overrideRisk) string {
	reports := [...]string{
		rocm.WidelyWorks:  "widely reported to work",
		rocm.MixedReports: "reported to work for some and to crash for others",
		rocm.Unconfirmed:  "and no report confirms it",
	}[r.experience]
	switch {
	case r.missingInstructions != "":
		return fmt.Sprintf("Risky: %s has %s instructions that %s lacks, and a kernel that uses one crashes. Unofficial, %s.",
			r.as, r.missingInstructions, r.gpu, reports)
	case r.fewerRegisters:
		return fmt.Sprintf("Risky: %s has half again as many registers as %s%s. Unofficial, %s.", r.as, r.gpu, kernelsText(r), reports)
	case r.experience == rocm.WidelyWorks:
		return "Same instruction set; unofficial, " + reports + "."
	}
	return "Risky: same instruction set, but unofficial, " + reports + "."
}

func kernelsText(r *overrideRisk) string {
	switch {
	case r.kernels == 0:
		return ", and a kernel that needs them cannot start"
	case r.tooLarge == 0 && !r.someUnreadable:
		return ", though that stops 0 of " + english.Count(r.kernels, "kernel") + " here"
	}
	counted := fmt.Sprintf(", and %s of %s cannot fit at full block size", english.Number(r.tooLarge), english.Count(r.kernels, "kernel"))
	if r.someUnreadable {
		counted += " (others could not be read)"
	}
	return counted
}

// noteTexts words warnings. The result is never nil.
func noteTexts(notes []note) []string {
	texts := make([]string, len(notes))
	for i := range notes {
		texts[i] = noteText(&notes[i])
	}
	return texts
}

func noteText(n *note) string {
	switch n.kind {
	case noteRuntimeTooNew:
		return fmt.Sprintf("This runtime is newer than gfxkit, which took the rules of ROCm %s.", n.release)
	case noteOtherHIPMajor:
		return fmt.Sprintf("The software links HIP %d, and will not start with HIP %d alone. Only its GPU code was judged for ROCm %s.",
			n.linkedHIP, n.foundHIP, n.release)
	case noteUnusableHIP:
		return fmt.Sprintf("The software needs HIP %d. The one found here, %s, is another major version and will not do.",
			n.linkedHIP, n.path)
	case noteOtherBuild:
		return buildText(n.build)
	case noteOverrideOnWindows:
		return rocm.EnvOverride + " has no effect on Windows."
	case noteNodeOverrideIgnored:
		return fmt.Sprintf("%s has no effect: an override for one node needs ROCm %s.", n.variable.Name, n.needs)
	case noteOverrideIsOwn:
		return variablesText(n.variable) +
			" changes nothing: it names the GPU's own processor. An override must name one that the software holds."
	case noteOverrideInEffect:
		return fmt.Sprintf("%s makes it run %s code. %s", variablesText(n.variable), n.override.as, overrideRiskText(&n.override))
	case noteXNACKRefused:
		return rocm.EnvXNACK + "=1 has no effect: the driver refuses it while it can reach an RDNA GPU, hidden or not."
	case noteCaveats:
		return caveatsText(&n.caveats, n.gpu)
	case noteUseOtherGPUs:
		return variablesText(n.variable) + " keeps the program on what passes."
	case noteNoGenericTargets:
		return fmt.Sprintf("ROCm %s loads no generic target; they need ROCm %s.", n.release, n.needs)
	case noteHiddenNotPlanned:
		return fmt.Sprintf("A %s that %s hides was not planned for.", n.gpu, n.variable.Name)
	case notePlannedOverride:
		return fmt.Sprintf("%s passes %s off as %s, and the plan follows it; leave the variable out to plan for the hardware.",
			variablesText(n.variable), n.gpu, n.as)
	case noteSRAMECCVariants:
		return fmt.Sprintf("%s is there twice: a machine has such cards with sramecc on and off, "+
			"and the runtime gives an entry to only one kind.", n.gpu)
	case noteRetiredProcessor:
		return fmt.Sprintf("Current LLVM no longer compiles for %s; use the compiler of that ROCm.", n.gpu)
	}
	return ""
}

func buildText(build *inventory.Build) string { return build.Reason + ": " + build.Advice + "." }

func caveatsText(c *loader.Caveats, gpu target.Processor) string {
	var sentences []string
	add := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	if c.XNACKNeedsRetry {
		add(retrySentence)
	}
	if c.XNACKMayStartOn {
		add("The code needs xnack off, and some kernels start this APU with it on. %s=0 makes sure.", rocm.EnvXNACK)
	}
	if c.FallbackCode != "" {
		add("It runs %s code through a patch in Debian's runtime. AMD's own would refuse it.", c.FallbackCode)
	}
	if c.SharedIndex != nil {
		add("Give each process one kind of GPU: this %s can use the first one's index for all, "+
			"which is slower on the others and is reported to crash.", c.SharedIndex.Name)
	}
	if c.FamilyOnly != nil {
		add("%s's folder is for a family, and does not tell whether %s was built.", c.FamilyOnly.Name, gpu)
	}
	if c.Experimental != nil {
		optIn := c.Experimental.KernelDir.Experimental
		add("%s uses %s on %s only with %s=1.", optIn.Caller, c.Experimental.Name, gpu, optIn.Variable)
	}
	if c.NoCache != nil {
		add("%s has no database for %s. It compiles what it needs, so the first run is slow.", c.NoCache.Name, gpu)
	}
	return strings.Join(sentences, " ")
}

func genericCostTexts(c *genericCosts) []string {
	var texts []string
	add := func(format string, args ...any) { texts = append(texts, fmt.Sprintf(format, args...)) }
	for _, row := range c.extra {
		add("It lacks the extra %s instructions of %s.", row.Kind, english.List(row.Processors, 0))
	}
	for _, kind := range c.absent {
		add("It has no %s instructions.", kind)
	}
	if len(c.moreRegisters) > 0 {
		add("The compiler plans for fewer registers than there are on %s.", english.List(c.moreRegisters, 0))
	}
	if len(c.moreLDS) > 0 {
		const kib = 1024
		add("A kernel gets at most %d KiB of LDS, less than there is on %s.",
			c.generic.Limits().LDSBytes/kib, english.List(c.moreLDS, 0))
	}
	add("rocBLAS's and hipBLASLt's side files take no generic target, and must still be built for %s.", english.List(c.served, 0))
	return texts
}
