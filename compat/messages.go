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
// and nothing reads that text back. Write for someone who is new to ROCm: say what is wrong
// with which thing, in the terms that they would search for.

// partText words the finding on a part, which has code for some targets. The text follows the
// part's name. For a part that fails, it always includes all of those targets.
func partText(f *loader.Finding, targets []target.ID) string {
	var clauses []string
	if f.SelectedFile != "" {
		clauses = append(clauses, "this release of ROCm uses "+pathutil.BaseName(f.SelectedFile))
	}
	// The list of targets says it all, unless some other file or bundle of the part has the processor.
	hasProcessor := slices.ContainsFunc(targets, func(id target.ID) bool { return id.Processor == f.GPU.Processor })
	listSuffices := f.Reason == loader.NotBuilt && f.IsNotBuilt() && !hasProcessor
	if !listSuffices {
		clauses = append(clauses, cmp.Or(bundleCause(&f.Cause), sideFileCause(&f.Cause)))
	}
	if f.FailedBundles > 0 {
		clauses = append(clauses, fmt.Sprintf("this affects %d of its %d offload bundles (one for each source file)",
			f.FailedBundles, f.TotalBundles))
	}
	switch {
	case f.Verdict != loader.Fails && !f.Conditional:
	case len(targets) == 0 && listSuffices:
		clauses = append(clauses, "has no code for any GPU")
	case len(targets) == 0:
	case f.Reason == loader.NotBuilt && !listSuffices:
		clauses = append(clauses, "as a whole it is built for "+english.Join(targets, ", "))
	default:
		clauses = append(clauses, "built for "+english.Join(targets, ", "))
	}
	if name, _, _ := strings.Cut(f.Lacks.Package, "=="); name != "" {
		clauses = append(clauses, "this GPU's files are in the package "+name)
	}
	if f.Degrades != nil {
		clauses = append(clauses, "the software cannot use "+f.Degrades.Gap.Feature)
	}
	if f.Conditional {
		return "may fail: " + strings.Join(clauses, "; ")
	}
	return strings.Join(clauses, "; ")
}

// bundleCause words the reasons that are found in a binary, and returns "" for the others.
func bundleCause(c *loader.Cause) string {
	switch c.Reason {
	case loader.NotBuilt:
		if len(c.Targets) == 0 {
			return fmt.Sprintf("code that %s needs was built for no GPU", c.GPU.Processor)
		}
		held := slices.SortedFunc(slices.Values(c.Targets), target.ID.Compare)
		return fmt.Sprintf("code that %s needs was built only for %s", c.GPU.Processor, english.Join(held, ", "))
	case loader.FeatureMismatch, loader.KpackFeatureMismatch:
		return fmt.Sprintf("its code needs %s, but the GPU runs as %s", english.Join(c.Targets, " or "), c.GPU)
	case loader.GenericUnsupported:
		return fmt.Sprintf("has only generic code (%s) for this GPU, %s", c.Code, needsText(c))
	case loader.SPIRVUnsupported:
		return "has only SPIR-V for this GPU, " + needsText(c)
	case loader.SPIRVOnly:
		return "has only SPIR-V for this GPU, which ROCm compiles at load time; that probably works"
	case loader.SPIRVForced:
		return rocm.EnvForceSPIRV + " demands SPIR-V, and it has none that this runtime loads"
	case loader.EntryTaken:
		return fmt.Sprintf("has one %s code object, which ROCm gives to another GPU whose sramecc differs", c.Code)
	case loader.EntryPastLimit:
		return fmt.Sprintf("lists %s too late among its %d targets: ROCm reads only the first %d bytes of that list",
			c.Code, c.Total, rocm.TableLimit)
	case loader.EntryIDRejected:
		return fmt.Sprintf("has this GPU's code under the name %q, which ROCm %s does not accept", c.Name, c.Release)
	case loader.TableTooLong:
		return "has more targets in one offload bundle than this runtime can read"
	case loader.CompressionUnknown:
		return fmt.Sprintf("has compressed offload bundles of version %d, which gfxkit cannot read", c.Version)
	case loader.CompressionUnsupported:
		return fmt.Sprintf("has compressed offload bundles of version %d (CCOB v%[1]d), %s", c.Version, needsText(c))
	case loader.UnbundlerRejectsCompressed:
		return fmt.Sprintf("has compressed offload bundles, which ROCm cannot unpack while %s is set",
			rocm.EnvRuntimeUnbundler)
	case loader.UnbundlerBroken:
		return fmt.Sprintf("ROCm cannot unpack its code while %s is set", rocm.EnvRuntimeUnbundler)
	case loader.EmptyEntry:
		return fmt.Sprintf("its code object for %s is empty", c.Code)
	case loader.NotRead:
		return fmt.Sprintf("its code for %s was not read", c.Processor)
	case loader.CorruptEntry:
		return fmt.Sprintf("its code for %s cannot be read: %s", c.Code, c.ReadError)
	case loader.NotMachineCode:
		return fmt.Sprintf("its code for %s is %s, not machine code", c.Code, c.Name)
	case loader.NotLinked:
		return fmt.Sprintf("its code for %s was never linked", c.Code)
	case loader.NotForROCm:
		return fmt.Sprintf("its code for %s was built for a graphics driver, not for ROCm", c.Code)
	case loader.CodeObjectUnsupported:
		return fmt.Sprintf("uses code object v%d, %s", c.Version, needsText(c))
	case loader.NoGenericVersion:
		return fmt.Sprintf("its %s code lacks the generic version number that ROCm requires", c.Built)
	case loader.Unverifiable:
		return fmt.Sprintf("has code labelled %s, which gfxkit cannot verify", c.Code)
	case loader.Mislabeled:
		return fmt.Sprintf("its code labelled %s was really built for %s", c.Code, c.Built)
	case loader.Unreadable:
		return "cannot be read: " + c.ReadError
	case loader.NoReadableCode:
		return "has no GPU code that could be read"
	case loader.LinkInput:
		return "is an object file or static library, which cannot run by itself; check the file that it is linked into"
	case loader.LinkInputNotBuilt:
		return fmt.Sprintf("is an object file or static library without code for %s", c.GPU.Processor)
	case loader.OpenMPImage:
		return "has OpenMP offload code for this GPU; gfxkit does not know the rules of OpenMP's runtime"
	case loader.OtherGPUNotBuilt:
		return fmt.Sprintf("has no code for %s, so ROCm does not load it on this GPU either", gpuText(c.OtherGPU))
	}
	return ""
}

// sideFileCause words the reasons that are found in side files, and returns "" for the others.
func sideFileCause(c *loader.Cause) string {
	switch c.Reason {
	case loader.KernelDirMissing:
		return fmt.Sprintf("does not exist, but %s loads its kernels from it", c.Name)
	case loader.KernelDirMisdirected:
		return fmt.Sprintf("does not exist, but %s points to it", c.Name)
	case loader.SideFilesMissing:
		const listed = 8
		files := english.Count(len(c.Names), "file")
		return fmt.Sprintf("is a broken install: it lacks %s that %s needs (%s)",
			files, c.Processor, english.List(c.Names, listed))
	case loader.CacheOnly:
		return fmt.Sprintf("is only a cache: %s compiles its kernels when it runs", c.Library.Name)
	case loader.NoFileForRelease:
		return fmt.Sprintf("has files for ROCm %s, but none for %s", english.List(c.Releases, 0), c.Release)
	case loader.ReleaseNotKnown:
		return fmt.Sprintf("has files for ROCm %s; say which you have with --rocm", english.List(c.Releases, 0))
	case loader.KpackDisabled:
		return fmt.Sprintf("keeps its code in kpack archives, which %s turns off", c.Name)
	case loader.KpackUnsupported:
		return "keeps its code in kpack archives, " + needsText(c)
	case loader.KpackMissing:
		return fmt.Sprintf("keeps its code in kpack archives, and %s is missing", pathutil.BaseName(c.Name))
	case loader.KpackNotBuilt:
		return fmt.Sprintf("has no kpack archive for %s", c.GPU.Processor)
	case loader.KpackIncomplete:
		const listed = 3
		return fmt.Sprintf("%s lacks %d of its %s (%s)", pathutil.BaseName(c.Name),
			len(c.Names), english.Count(c.Total, "offload bundle"), english.List(c.Names, listed))
	case loader.KpackOtherGPU:
		return "has code for this GPU, but this runtime gives every GPU the code for " + gpuText(c.OtherGPU)
	}
	return ""
}

// causeText words the finding on a GPU or a machine.
func causeText(f *loader.Finding) string {
	text := cmp.Or(softwareCause(&f.Cause), machineCause(&f.Cause))
	if len(f.Questions) > 0 && f.Reason != loader.Uncertain {
		return text + "; " + questionsText(f.Questions)
	}
	return text
}

// softwareCause words the reasons that sum up the software on a GPU, and returns "" for the others.
func softwareCause(c *loader.Cause) string {
	switch c.Reason {
	case loader.AllPartsLoad:
		switch c.Total {
		case 1:
			return "ROCm can load the software's GPU code"
		case 2:
			return "ROCm can load the GPU code of both parts"
		}
		return fmt.Sprintf("ROCm can load the GPU code of all %s parts", english.Number(c.Total))
	case loader.PartsNotBuilt:
		return fmt.Sprintf("%s %s not built for %s", partsText(c), english.Plural(len(c.Parts), "was", "were"), c.GPU)
	case loader.PartsFailByOtherGPU:
		return partsText(c) + " will not load because of another GPU"
	case loader.PartsFail:
		return fmt.Sprintf("%s will not load on %s", partsText(c), c.GPU)
	case loader.PartsUnknown:
		return partsText(c) + " could not be judged"
	case loader.OptionalPartFatal:
		return c.Name + " is optional, but on this runtime its failure to load stops the whole program"
	case loader.PathsUnreadable:
		return english.Count(c.Count, "path") + " could not be read"
	case loader.LibrariesMissing:
		return missingLibrariesText(c.Names, c.Total)
	case loader.OptionalLibraryMissing:
		format := english.Plural(len(c.Names),
			"the optional library %s is missing", "the optional libraries %s are missing")
		return fmt.Sprintf(format, english.List(c.Names, 0))
	case loader.NoGPUCode:
		return "no AMD GPU code was found"
	case loader.OtherBuild, loader.CompiledAtRunTime:
		return c.Build.Reason
	}
	return ""
}

func missingLibrariesText(names []string, passing int) string {
	missing := fmt.Sprintf(english.Plural(len(names), "%s is missing", "%s are missing"), english.List(names, 0))
	switch passing {
	case 0:
		return missing + ", and may hold GPU code"
	case 1:
		return missing + "; the required part that was found passes"
	}
	return fmt.Sprintf("%s; the %s required parts that were found pass", missing, english.Number(passing))
}

// machineCause words the reasons that hold whatever the software is, and returns "" for the others.
func machineCause(c *loader.Cause) string {
	switch c.Reason {
	case loader.Usable:
		return "ROCm can use this GPU"
	case loader.BadDeviceList:
		return variablesText(c.Variables...) + " has an empty item, so ROCm does not start"
	case loader.OverrideMalformed:
		return variablesText(c.Variables...) + " is not three decimal numbers such as 10.3.0, so ROCm finds no GPU"
	case loader.OverrideUnknown:
		return variablesText(c.Variables...) + " names no known processor, so ROCm ignores the GPU"
	case loader.OverrideAcrossFamilies:
		return fmt.Sprintf("%s makes ROCm treat it as %s, whose instruction set differs: "+
			"expect a crash or a hung machine", variablesText(c.Variables...), c.GPU)
	case loader.PermissionDenied:
		return fmt.Sprintf("this user has no permission to open %s, so ROCm finds no GPU", gpuText(c.OtherGPU))
	case loader.ProcessorNotIdentified:
		return "its processor could not be identified; name it with --gpu"
	case loader.ProcessorTooNew:
		return fmt.Sprintf("gfxkit does not know the processor %s", c.Processor)
	case loader.ProcessorUnsupported:
		if c.Needs == 0 {
			return fmt.Sprintf("ROCm %s does not support %s", c.Release, c.Processor)
		}
		return fmt.Sprintf("ROCm %s does not support %s, which needs ROCm %s or later", c.Release, c.Processor, c.Needs)
	case loader.ProcessorNeverSupported:
		return fmt.Sprintf("no release of ROCm supports %s", c.Processor)
	case loader.NoSharedAtomics:
		return fmt.Sprintf("%s lacks atomics on shared memory, so ROCm uses it only if a newer GPU is visible too",
			c.Processor)
	case loader.OtherGPUPreVega:
		return fmt.Sprintf("ROCm %s does not start on a machine with a GPU older than Vega, such as %s",
			c.Release, gpuText(c.OtherGPU))
	case loader.OtherGPUAbortsHIP:
		return fmt.Sprintf("ROCm %s does not support %s, and aborts when it sees that GPU",
			c.Release, gpuText(c.OtherGPU))
	case loader.TooManyTargets:
		return fmt.Sprintf("ROCm %s crashes when it sees more than two kinds of GPU, and here it sees %d",
			c.Release, c.Count)
	case loader.Uncertain:
		return questionsText(c.Questions)
	case loader.NoReachableGPU:
		return "the machine has no AMD GPU that a program can reach"
	case loader.AllGPUsHidden:
		format := english.Plural(len(c.Variables), "%s leaves no GPU visible", "%s leave no GPU visible")
		return fmt.Sprintf(format, variablesText(c.Variables...))
	}
	return ""
}

// partNoun is what a kind of part is called.
type partNoun struct{ one, many string }

func nounOf(part *inventory.Part) partNoun {
	switch {
	case rocm.LibraryOf(part.Side) != nil:
		return partNoun{"kernel directory", "kernel directories"}
	case part.Side != nil && part.Side.Kind != inventory.Kpack:
		return partNoun{"set of files", "sets of files"}
	case part.Path == "" || rocm.IsLibraryName(pathutil.BaseName(part.Path)):
		return partNoun{"library", "libraries"}
	case part.Loading == inventory.Linked:
		return partNoun{"program", "programs"}
	}
	return partNoun{"file", "files"}
}

// partsText names one part, or counts several: "2 libraries and 1 kernel directory".
func partsText(c *loader.Cause) string {
	optional := ""
	if c.Role == inventory.Optional {
		optional = "optional "
	}
	if len(c.Parts) == 1 {
		part := c.Parts[0]
		name := pathutil.BaseName(part.Path)
		switch library := rocm.LibraryOf(part.Side); {
		case library != nil:
			return fmt.Sprintf("%s's %skernel directory", library.Name, optional)
		case name == "" || name == "*": // a planned build, or a whole directory of alternatives
			return "the " + optional + nounOf(part).one
		case optional != "":
			return "the optional " + name
		}
		return name
	}

	var nouns []partNoun
	counts := map[partNoun]int{}
	for _, part := range c.Parts {
		noun := nounOf(part)
		if counts[noun] == 0 {
			nouns = append(nouns, noun)
		}
		counts[noun]++
	}
	texts := make([]string, len(nouns))
	for i, noun := range nouns {
		n := counts[noun]
		texts[i] = fmt.Sprintf("%s %s%s", english.Number(n), optional, english.Plural(n, noun.one, noun.many))
	}
	return english.List(texts, 0)
}

func needsText(c *loader.Cause) string {
	if c.Needs != 0 {
		return fmt.Sprintf("which needs ROCm %s or later", c.Needs)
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
			gpu := cmp.Or(string(q.Processor), "the GPU that could not be identified")
			texts[i] = fmt.Sprintf("whether ROCm %s supports %s", q.Release, gpu)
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
			texts[i] = v.Name + " (set, but empty)"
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
		return fmt.Sprintf("assumed: no runtime was found, "+
			"and this is the newest with HIP %d, which the software links", rt.LinkedMajor)
	case loader.NewestKnown:
		return "assumed: no runtime was found, and this is the newest known"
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
		names := english.List(s.Unset, 0)
		switch {
		case s.shipped:
			return fmt.Sprintf("unset %s (the image sets it)", names)
		case s.unchecked:
			return fmt.Sprintf("unset %s and check again", names)
		}
		return "unset " + names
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
			return fmt.Sprintf("make ROCm treat this GPU as %s, with an override for its node", s.Targets[0])
		}
		return fmt.Sprintf("make ROCm treat this GPU as %s, with an override", s.Targets[0])
	case FixBypassLibrary:
		return fmt.Sprintf("keep %s from using %s", s.library.Gap.Bypass.Callers, s.library.Name)
	case FixJoinGroups:
		return `join the groups that own the device files ("sudo usermod -aG render,video $USER", then log in again)`
	case FixIsolateGPUs:
		return "keep the GPU that is older than Vega away from the program, " +
			"for example in a container that gets only the other GPUs' /dev/dri/renderD* files"
	case FixReinstall:
		return english.Plural(len(s.Paths),
			"reinstall the package that the missing files belong to",
			"reinstall the packages that the missing files belong to")
	case FixInstallPackages:
		return fmt.Sprintf("install the device %s for this GPU: pip install %s",
			english.Plural(len(s.Packages), "package", "packages"), strings.Join(s.Packages, " "))
	case FixInstallLibraries:
		return fmt.Sprintf("install the missing %s %s",
			english.Plural(len(s.Paths), "library", "libraries"), english.List(s.Paths, 0))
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
		return "use the program's Vulkan back end, if it has one; overrides do not work on Windows"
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
	return fmt.Sprintf("use a build that has %s (compile with %s)",
		english.List(s.Targets, 0), english.List(settings, 0))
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

const retrySentence = "On this GPU the driver allows xnack only if it was loaded with amdgpu.noretry=0."

// stepRisks returns the sentences that say what can go wrong with a step.
func stepRisks(s *step) []string {
	switch {
	case s.unchecked:
		return []string{"The files that the library would then use were not checked."}
	case s.linkedHIP != 0:
		const format = "The software links HIP %d, so you also need a build of it for that ROCm."
		return []string{fmt.Sprintf(format, s.linkedHIP)}
	}
	switch s.Kind {
	case FixHideGPUs:
		return []string{"The program cannot use a hidden GPU."}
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
			risks = append(risks, `The node number assumes one CPU; run "gfxkit detect" on the machine to confirm it.`)
		}
		if s.override.affectsOthers {
			const format = "It applies to every GPU: an override for one node needs ROCm %s or later."
			risks = append(risks, fmt.Sprintf(format, rocm.ReadsNodeOverride.History.FirstAfter(0)))
		}
		return risks
	case FixBypassLibrary:
		return []string{s.library.Gap.Bypass.Cost}
	case FixInstallPackages:
		return []string{"Install it from the same package index as the rest. Not every GPU has a device package."}
	case FixUseVulkan:
		return []string{"Vulkan does not use ROCm, and was not checked."}
	}
	return nil
}

func overrideRiskText(r *overrideRisk) string {
	reports := [...]string{
		rocm.WidelyWorks:  "It is unofficial, but widely reported to work.",
		rocm.MixedReports: "It is unofficial, and reported to work for some and to crash for others.",
		rocm.Unconfirmed:  "It is unofficial, and no report confirms that it works.",
	}[r.experience]
	switch {
	case r.missingInstructions != "":
		return fmt.Sprintf("Risky: %s has %s instructions that %s lacks, and a kernel that uses one crashes. %s",
			r.as, r.missingInstructions, r.gpu, reports)
	case r.fewerRegisters:
		const percent = 100
		has, assumed := r.gpu.Limits().VGPRs32.Total, r.as.Limits().VGPRs32.Total
		return fmt.Sprintf("Risky: %s has %d%% more vector registers than %s. %s %s",
			r.as, (assumed-has)*percent/has, r.gpu, kernelsText(r), reports)
	case r.experience == rocm.WidelyWorks:
		return "Both have the same instruction set. " + reports
	}
	return "Risky, although both have the same instruction set. " + reports
}

func kernelsText(r *overrideRisk) string {
	if r.kernels == 0 {
		return "A kernel that needs the extra registers cannot start."
	}
	counted := fmt.Sprintf("%s of %s", english.Number(r.tooLarge), english.Count(r.kernels, "kernel"))
	if r.someUnreadable {
		return fmt.Sprintf("At full work-group size, %s cannot start; others could not be read.", counted)
	}
	if r.tooLarge == 0 {
		return fmt.Sprintf("That stops %s here.", counted)
	}
	return fmt.Sprintf("At full work-group size, %s cannot start.", counted)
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
		return fmt.Sprintf("This runtime is newer than gfxkit, which used the rules of ROCm %s.", n.release)
	case noteOtherHIPMajor:
		return fmt.Sprintf("The software links HIP %d, and will not start with only HIP %d. "+
			"Just its GPU code was judged for ROCm %s.", n.linkedHIP, n.foundHIP, n.release)
	case noteUnusableHIP:
		return fmt.Sprintf("The software needs HIP %d. It cannot use %s, which is another major version.",
			n.linkedHIP, n.path)
	case noteOtherBuild:
		return fmt.Sprintf("%s: %s.", n.build.Reason, n.build.Advice)
	case noteOverrideOnWindows:
		return rocm.EnvOverride + " has no effect on Windows."
	case noteNodeOverrideIgnored:
		return fmt.Sprintf("%s has no effect: an override for one node needs ROCm %s or later.",
			n.variable.Name, n.needs)
	case noteOverrideIsOwn:
		return variablesText(n.variable) + " changes nothing: it names the GPU's own processor. " +
			"An override must name one that the software was built for."
	case noteOverrideInEffect:
		return fmt.Sprintf("%s makes ROCm treat this GPU as %s. %s",
			variablesText(n.variable), n.override.as, overrideRiskText(&n.override))
	case noteXNACKRefused:
		return rocm.EnvXNACK + "=1 has no effect: the driver refuses xnack beside an RDNA GPU, even a hidden one."
	case noteCaveats:
		return caveatsText(&n.caveats, n.gpu)
	case noteUseOtherGPUs:
		return fmt.Sprintf("To use only the GPUs that pass, set %s.", variablesText(n.variable))
	case noteNoGenericTargets:
		return fmt.Sprintf("ROCm %s does not load generic targets, which need ROCm %s or later.", n.release, n.needs)
	case noteHiddenNotPlanned:
		return fmt.Sprintf("The plan leaves out a %s that %s hides.", n.gpu, n.variable.Name)
	case notePlannedOverride:
		return fmt.Sprintf("%s makes ROCm treat %s as %s, and the plan does too. Unset it to plan for the hardware.",
			variablesText(n.variable), n.gpu, n.as)
	case noteSRAMECCVariants:
		return fmt.Sprintf("%s is listed twice: one machine has such cards with sramecc on and off, "+
			"and ROCm gives a code object to only one kind.", n.gpu)
	case noteRetiredProcessor:
		return fmt.Sprintf("Current LLVM no longer compiles for %s; use the compiler of that ROCm.", n.gpu)
	}
	return ""
}

func caveatsText(c *loader.Caveats, gpu target.Processor) string {
	var sentences []string
	add := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	if c.XNACKNeedsRetry {
		add(retrySentence)
	}
	if c.XNACKMayStartOn {
		add("The code needs xnack off, but some Linux kernels turn it on for this iGPU. Set %s=0 to be sure.",
			rocm.EnvXNACK)
	}
	if c.FallbackCode != "" {
		add("This GPU runs %s code through a patch in Debian's runtime. AMD's own runtime would refuse it.",
			c.FallbackCode)
	}
	if c.SharedIndex != nil {
		add("Give each process one kind of GPU: this %s can use the first GPU's kernel index for all of them, "+
			"which is slower and is reported to crash.", c.SharedIndex.Name)
	}
	if c.FamilyOnly != nil {
		add("%s's directory is named for a GPU family, and does not show whether %s was built.", c.FamilyOnly.Name, gpu)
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
	add("The kernel directories of %s cannot use a generic target, and must still be built for %s.",
		english.List(c.libraries, 0), english.List(c.served, 0))
	return texts
}
