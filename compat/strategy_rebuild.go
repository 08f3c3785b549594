package compat

import (
	"slices"
	"strconv"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/channel"
	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// rebuildOrChangeROCm replaces the runtime, the software or, if neither is enough, both.
func rebuildOrChangeROCm(f *fixSearch) []remedy {
	current := &f.scenario.Runtime
	releases := otherReleases(current)
	changeROCm := func() []remedy {
		for _, release := range releases {
			if found := f.try(changeROCmStep(current, release)); found != nil {
				steps := found[0].steps
				steps[slices.IndexFunc(steps, func(s step) bool { return s.Kind == FixChangeROCm })].offerRuntime(f)
				return found
			}
		}
		return nil
	}
	if f.scenario.Software == nil {
		return changeROCm()
	}

	found := f.tryRebuild()
	if f.judged.Category == loader.CategoryRuntime {
		found = append(changeROCm(), found...)
	}
	for _, release := range releases {
		if len(found)+len(f.found) > 0 { // then this release is not at fault
			break
		}
		found = f.tryRebuild(changeROCmStep(current, release))
	}
	return found
}

// tryRebuild tries a rebuild for the GPU after some steps.
func (f *fixSearch) tryRebuild(before ...step) []remedy {
	s := f.scenario.with(before...)
	processor := []target.Processor{s.GPUs[f.gpu.index].Target.Processor}
	if f.judged.Verdict == loader.NoCode {
		return f.try(append(slices.Clip(before), firstBuildStep(s, processor))...)
	}
	alone := judgeEachAlone(s)
	all := partsToRebuild(s, processor, alone)
	switch {
	case len(all)+len(before) == 0:
		return nil
	case len(all) == 0:
		return f.try(before...)
	}
	try := func(indexes []int) []remedy {
		return f.tryAndComplete(append(slices.Clip(before), replaceParts(s, processor, alone, indexes)))
	}
	if fewer := withoutRestorable(s, alone[processor[0]], all); len(fewer) < len(all) {
		if found := try(fewer); found != nil {
			return found
		}
	}
	return try(all)
}

// tryAndComplete tries steps that end in a rebuild. What other builds do not cure,
// such as a missing library, it leaves to further steps.
func (f *fixSearch) tryAndComplete(steps []step) []remedy {
	if missing := requiredMissing(f.scenario.Software); len(missing) > 0 {
		steps = append(steps, installLibrariesStep(f.scenario, missing))
	}
	found := f.try(steps...)
	if found == nil {
		found = f.tryWithFurtherSteps(steps, moveFiles, restoreFiles)
	}
	for i := range found {
		found[i].kind = FixRebuild
	}
	return found
}

// tryWithFurtherSteps returns a remedy of the steps and of one more fix, for what still fails after them.
func (f *fixSearch) tryWithFurtherSteps(steps []step, finders ...func(*fixSearch) []remedy) []remedy {
	changed := f.scenario.with(steps...)
	result := changed.judge()
	rest := &fixSearch{scenario: changed, gpu: f.gpu, judged: f.gpu.detailsIn(result), prerequisites: f.prerequisites}
	if rest.judged.Verdict == loader.NotJudged {
		return nil
	}
	for _, find := range finders {
		for _, further := range find(rest) {
			if all := slices.Concat(steps, further.steps); f.passes(f.scenario.with(all...).judge()) {
				return remedyOf(all...)
			}
		}
	}
	return nil
}

// otherReleases returns the newer releases and then the older, the nearest first.
func otherReleases(current *loader.Runtime) []rocm.Release {
	var newer, older []rocm.Release
	for _, row := range rocm.Releases {
		switch {
		case row.ROCm > current.Oldest():
			newer = append(newer, row.ROCm)
		case row.ROCm < current.Oldest():
			older = append(older, row.ROCm)
		}
	}
	slices.Reverse(older)
	return append(newer, older...)
}

func changeROCmStep(current *loader.Runtime, release rocm.Release) step {
	version := release.Version()
	change := step{Step: Step{Kind: FixChangeROCm, ROCm: version}, upgrade: release > current.Oldest()}
	change.apply = func(s *loader.Scenario) { s.Runtime = loader.ResolveRuntime(inventory.Runtime{ROCm: version}) }
	if linked := current.LinkedMajor; linked != 0 && linked != release.HIP().Version().Major {
		change.linkedHIP, change.risk = linked, LowRisk
	}
	return change
}

// rebuildOperands holds the operands of a step of the kind [FixRebuild].
type rebuildOperands struct {
	replaced []replacement
	// formatFlags are the compiler flags that do not name a target.
	formatFlags []string
	// release is the one whose formats the new builds must have.
	release rocm.Release
	// isAll is set if no required part is kept.
	isAll bool
	// unreadable counts the paths that may need replacing too.
	unreadable int
}

// rebuildStep replaces the parts that do not load on the processors, and no others, with builds that do.
// Its Paths are empty if there is no such part.
func rebuildStep(s scenario, processors []target.Processor) step {
	alone := judgeEachAlone(s)
	return replaceParts(s, processors, alone, partsToRebuild(s, processors, alone))
}

// replaceParts returns the step that replaces the parts at some indexes with builds for the processors.
func replaceParts(s scenario, processors []target.Processor, alone resultsAlone, indexes []int) step {
	rebuild := step{Step: Step{Kind: FixRebuild}, system: s.OS}
	rebuild.rebuild = rebuildOperands{release: s.Runtime.Oldest(), isAll: true, unreadable: s.Software.Unreadable}
	version := newestSafeCodeObject(&s.Runtime)
	var old []loader.Part
	rebuilt := map[string]loader.Part{}
	for p, part := range s.Parts() {
		if _, isReplaced := slices.BinarySearch(indexes, p); !isReplaced {
			rebuild.rebuild.isAll = rebuild.rebuild.isAll && part.Role == inventory.Optional
			continue
		}
		replaced := replacementOf(s, &part)
		// The other GPUs keep what they have, and gain nothing.
		lacking, kept := splitProcessors(s.processors(), func(other target.Processor) bool {
			return !slices.Contains(processors, other) && !loadsAlone(p, alone[other])
		})
		replaced.targets = kept
		old, rebuilt[part.Path] = append(old, part), rebuiltPart(&part, kept, lacking, version)
		rebuild.Paths = append(rebuild.Paths, part.Path)
		rebuild.rebuild.replaced = addReplacement(rebuild.rebuild.replaced, replaced)
	}
	rebuild.setCompilerSettings(old, processors, &s.Runtime)
	rebuild.offerReplacement(s)

	application := applicationAfter(s.Software.Application, rebuild.rebuild.replaced, processors)
	replace := editSoftware(func(software *loader.Software) {
		software.Application = application
		software.Unreadable = 0 // the step's risk says so
		for p, part := range software.Parts {
			if replacement, ok := rebuilt[part.Path]; ok && part.Refusal == nil {
				software.Parts[p] = replacement
			}
		}
	})
	rebuild.apply = func(s *loader.Scenario) {
		replace(s)
		s.WithoutVulkan = true // falling back to it would pass for a success of the rebuild
	}
	if s.Software.Unreadable > 0 {
		rebuild.risk = LowRisk
	}
	return rebuild
}

// firstBuildStep replaces software that has no AMD GPU code with a build for the processors.
func firstBuildStep(s scenario, processors []target.Processor) step {
	build := step{Step: Step{Kind: FixRebuild}, system: s.OS}
	build.rebuild = rebuildOperands{replaced: []replacement{{isFileName: true}}, isAll: true}
	build.setCompilerSettings(nil, processors, &s.Runtime)
	if application := s.Software.Application; application != nil && channel.Named(application.Name) != "" {
		build.offerBuild(s, channel.Request{Software: channel.Named(application.Name), Processors: processors})
	}
	var targets []target.ID
	for _, p := range processors {
		targets = append(targets, target.ID{Processor: p})
	}
	version := newestSafeCodeObject(&s.Runtime)
	build.apply = func(s *loader.Scenario) { s.Software = compiledLibrary(targets, version) }
	return build
}

// applicationAfter returns an application with the processors on its own list, if it has one and is replaced.
func applicationAfter(
	old *inventory.Application, replaced []replacement, processors []target.Processor,
) *inventory.Application {
	if old == nil || len(old.Targets) == 0 ||
		!slices.ContainsFunc(replaced, func(r replacement) bool { return r.name == old.Name }) {
		return old
	}
	application := *old
	application.Targets = slices.Concat(old.Targets, processors)
	return &application
}

func splitProcessors(all []target.Processor, test func(target.Processor) bool) (yes, no []target.Processor) {
	return sliceutil.Filter(all, test), slices.DeleteFunc(slices.Clone(all), test)
}

// setCompilerSettings fills in what a rebuild step says about the new builds of some parts.
func (s *step) setCompilerSettings(old []loader.Part, processors []target.Processor, runtime *loader.Runtime) {
	flags, env := formatSettings(old, runtime)
	s.Targets = processors
	if len(flags)+len(env) > 0 {
		// The formats are at fault, so a target needs naming only if it is absent too.
		s.Targets = sliceutil.Filter(processors, func(p target.Processor) bool {
			return slices.ContainsFunc(old, func(part loader.Part) bool { return partLacks(&part, p) })
		})
	}
	for _, replaced := range s.rebuild.replaced {
		s.Components = sliceutil.AppendUnique(s.Components, replaced.name)
		s.Packages = sliceutil.AppendUnique(s.Packages, replaced.owner.Name)
	}
	if !slices.ContainsFunc(s.rebuild.replaced, func(r replacement) bool { return r.build != inventory.Prebuilt }) {
		return
	}
	s.rebuild.formatFlags, s.CompilerFlags, s.CompilerEnv = flags, flags, env
	if len(s.Targets) > 0 {
		s.CompilerFlags = slices.Concat([]string{rocm.FlagOffloadArch + english.Join(s.Targets, ",")}, flags)
	}
}

// newestSafeCodeObject returns the newest version of code object that the runtime is sure to load.
func newestSafeCodeObject(runtime *loader.Runtime) int {
	for version := rocm.NewestCodeObject; version > 0; version-- {
		if runtime.Surely(rocm.LoadsCodeObject(version)) {
			return version
		}
	}
	return 0
}

// formatSettings returns the compiler settings that avoid those formats of the parts which the runtime may not load.
func formatSettings(parts []loader.Part, runtime *loader.Runtime) (flags []string, env device.Env) {
	readsCompression := func(version int) bool {
		format := rocm.CompressedFormat(version)
		return format != nil && runtime.Surely(&format.Loads)
	}
	badCodeObject := func(e inventory.Entry) bool {
		return e.Header.Format == codeobject.ELF && !runtime.Surely(rocm.LoadsCodeObject(e.Header.Version))
	}
	var hasBadCompression, hasBadCodeObject bool
	for _, part := range parts {
		for _, class := range part.Classes {
			if class.Container == inventory.Compressed && !readsCompression(class.CompressionVersion) {
				hasBadCompression = true
			}
			hasBadCodeObject = hasBadCodeObject || slices.ContainsFunc(class.Entries, badCodeObject)
		}
	}

	switch {
	case !hasBadCompression:
	case readsCompression(rocm.OldestUsableCompression):
		env = device.Env{rocm.EnvCompressionVersion: strconv.Itoa(rocm.OldestUsableCompression)}
	default:
		flags = append(flags, rocm.FlagNoCompress)
	}
	if hasBadCodeObject {
		flags = append(flags, rocm.FlagCodeObjectVersion(newestSafeCodeObject(runtime)))
	}
	return flags, env
}

// compiledLibrary returns software that is one library, built for the targets.
func compiledLibrary(targets []target.ID, version int) *loader.Software {
	bundle := compiledBundle(targets, version)
	return &loader.Software{Parts: []loader.Part{{
		Part:    &inventory.Part{Role: inventory.Required, Loading: inventory.Linked},
		Classes: []loader.BundleClass{{Bundle: &bundle, Count: 1}},
	}}}
}

// compiledBundle returns what a compiler makes for the targets, in one version of code object.
func compiledBundle(targets []target.ID, version int) inventory.Bundle {
	bundle := inventory.Bundle{Container: inventory.Plain}
	for _, id := range targets {
		header := codeobject.Header{Format: codeobject.ELF, Target: id, Version: version, HSA: true}
		if id.Processor.IsGeneric() {
			header.GenericVersion = 1
		}
		// The kernels are not nil, which would stand for code that was not read.
		entry := inventory.Entry{Target: id, Size: 1, Header: header, Kernels: []codeobject.Kernel{}}
		bundle.Entries = append(bundle.Entries, entry)
	}
	return bundle
}
