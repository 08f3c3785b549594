package compat

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/kernelname"
	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/pathutil"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// The files named messages*.go have every sentence of a judgement. They turn findings, steps and
// notes into text, and nothing reads that text back. Write for someone who is new to ROCm: say what
// is wrong with which thing, in the terms that they would search for.

// partText words the finding on a part, which has code for some targets. The text follows the
// part's name. For a part that fails, it always includes all of those targets.
func partText(f *loader.Finding, targets []target.ID, wasSlimmed bool) string {
	var clauses []string
	if f.SelectedFile != "" {
		clauses = append(clauses, "this release of ROCm uses "+pathutil.BaseName(f.SelectedFile))
	}
	// The list of targets says it all, unless some other file or bundle of the part has the processor.
	hasProcessor := slices.ContainsFunc(targets, func(id target.ID) bool { return id.Processor == f.GPU.Processor })
	listSuffices := f.Reason == loader.NotBuilt && f.IsNotBuilt() && !hasProcessor
	switch {
	case f.Slimmed != nil:
		clauses = append(clauses, slimmedPartCause(f))
	case !listSuffices:
		clauses = append(clauses, partCause(&f.Cause))
	}
	if f.FailedBundles > 0 {
		clauses = append(clauses, fmt.Sprintf("this affects %d of its %d offload bundles (one for each source file)",
			f.FailedBundles, f.TotalBundles))
		if len(f.Kernels) > 0 {
			lost := english.Plural(len(f.Kernels), "the kernel that is lost is ", "the kernels that are lost include ")
			clauses = append(clauses, lost+kernelNamesText(f.Kernels))
		}
	}
	switch {
	case f.Verdict != loader.Fails && !f.Conditional:
	case len(targets) == 0 && listSuffices && f.Slimmed == nil:
		clauses = append(clauses, "has no code for any GPU")
	case len(targets) == 0:
	case f.Slimmed != nil:
		clauses = append(clauses, "it still has "+english.Join(targets, ", "))
	case wasSlimmed: // it was built for more
		clauses = append(clauses, "has code for "+english.Join(targets, ", "))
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

// kernelNamesText lists the first few kernels, with all the instances of a template as one.
func kernelNamesText(symbols []string) string {
	const listed, sampled = 3, 200
	var names []string
	for _, symbol := range symbols[:min(len(symbols), sampled)] {
		names = sliceutil.AppendUnique(names, kernelname.Bare(symbol))
	}
	return english.List(names[:min(len(names), listed)], 0)
}

// partNoteText says why a part passes although it lacks some code for a GPU. It returns "" if it lacks none.
func partNoteText(f *loader.Finding, part *loader.Part, gpu target.Processor) string {
	switch {
	case f.Reason == loader.NotNeeded:
		return fmt.Sprintf("will not load on %s, but the software does not need it there", gpu)
	case f.LeftOut > 0:
		return fmt.Sprintf("leaves %s out of %s on purpose (%s), and does not launch those kernels on it",
			gpu, english.Count(f.LeftOut, "offload bundle"), part.Partial.Contents)
	}
	return ""
}

func partCause(c *loader.Cause) string {
	return cmp.Or(bundleCause(c), sideFileCause(c), refusalCause(c), hostCallText(c))
}

// causeText words the finding on a GPU or a machine.
func causeText(f *loader.Finding) string {
	c := &f.Cause
	switch {
	case f.Reason != loader.PartsFail || len(f.Questions) > 0:
	case f.Worst == loader.HostCallNeedsAtomics:
		return "the kernels of " + partsText(c) + " need PCIe atomics, which this GPU's link lacks"
	case f.Worst == loader.SpaceInPath:
		return partsText(c) + " will not load from a path with a space"
	}
	text := cmp.Or(refusalSummary(c), softwareCause(c), machineCause(c), applicationCause(c))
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
		return partsText(c) + " " + notBuiltText(c, len(c.Parts), c.GPU.Processor)
	case loader.PartsFailByOtherGPU:
		return partsText(c) + " will not load because of another GPU"
	case loader.PartsFail:
		return fmt.Sprintf("%s will not load on %s", partsText(c), c.GPU)
	case loader.PartsLimited:
		return fmt.Sprintf("some kernels of %s cannot be launched on this GPU", partsText(c))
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
	case loader.DriverRefusesGPU:
		return "the kernel's compute driver (KFD) does not offer this GPU to ROCm"
	case loader.NoSharedAtomics:
		return fmt.Sprintf("%s lacks atomics on shared memory, so ROCm uses it only if a newer GPU is visible too",
			c.Processor)
	case loader.OtherGPUPreVega:
		return fmt.Sprintf("ROCm %s does not start on a machine with a GPU older than Vega, such as %s",
			c.Release, gpuText(c.OtherGPU))
	case loader.OtherGPUCrashesHIP:
		return fmt.Sprintf("ROCm %s does not support %s, and aborts or segfaults when it sees that GPU",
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

// forGPUText returns the words before an instruction that say which GPU it is for.
func forGPUText(gpu loader.GPURef) string { return "for " + gpuText(gpu) + ", " }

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
