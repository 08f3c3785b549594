package compat

import (
	"slices"
	"strconv"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// rebuildOrChangeROCm replaces the runtime, the software or, if neither is enough, both.
func rebuildOrChangeROCm(f *fixSearch) []remedy {
	releases := otherReleases(&f.scenario.Runtime)
	changeROCm := func() []remedy {
		for _, release := range releases {
			if found := f.try(release); found != nil {
				return found
			}
		}
		return nil
	}
	if f.scenario.Software == nil {
		return changeROCm()
	}

	processor := []target.Processor{f.scenario.GPUs[f.gpu].Target.Processor}
	found := f.try(rebuildStep(f.scenario, processor))
	if f.judged.Category == loader.CategoryRuntime {
		found = append(changeROCm(), found...)
	}
	for _, release := range releases {
		if len(found) > 0 {
			break
		}
		found = f.try(release, rebuildStep(f.scenario.with(release), processor))
	}
	return found
}

// otherReleases returns a step to each other release: the newer ones and then the older, the nearest first.
func otherReleases(current *loader.Runtime) []step {
	var newer, older []step
	for _, row := range rocm.Releases {
		version := row.ROCm.Version()
		change := step{Step: Step{Kind: FixChangeROCm, ROCm: version}, upgrade: row.ROCm > current.Oldest()}
		change.apply = func(s *loader.Scenario) { s.Runtime = loader.ResolveRuntime(inventory.Runtime{ROCm: version}) }
		if linked := current.LinkedMajor; linked != 0 && linked != row.HIP.Version().Major {
			change.linkedHIP, change.risk = linked, LowRisk
		}
		switch {
		case change.upgrade:
			newer = append(newer, change)
		case row.ROCm < current.Oldest():
			older = append(older, change)
		}
	}
	slices.Reverse(older)
	return append(newer, older...)
}

// rebuildStep switches to a build that has code for the processors, in formats that the runtime reads.
func rebuildStep(s scenario, processors []target.Processor) step {
	anyPartLacks := func(p target.Processor) bool {
		return slices.ContainsFunc(s.Parts(), func(part loader.Part) bool { return requiredPartLacks(part, p) })
	}
	rebuild := step{Step: Step{Kind: FixRebuild, Targets: processors}}
	rebuild.CompilerFlags, rebuild.CompilerEnv = formatSettings(s.Parts(), &s.Runtime)
	if len(rebuild.CompilerFlags)+len(rebuild.CompilerEnv) > 0 {
		// The formats are at fault, so a target needs naming only if it is absent too.
		rebuild.Targets = sliceutil.Filter(processors, anyPartLacks)
	}
	if len(rebuild.Targets) > 0 {
		offloadArch := rocm.FlagOffloadArch + english.Join(rebuild.Targets, ",")
		rebuild.CompilerFlags = slices.Insert(rebuild.CompilerFlags, 0, offloadArch)
	}

	// The other GPUs keep what they have, and gain nothing.
	var built []target.ID
	for _, p := range s.processors() {
		if slices.Contains(processors, p) || !anyPartLacks(p) {
			built = append(built, target.ID{Processor: p})
		}
	}
	version := newestSafeCodeObject(&s.Runtime)
	rebuild.apply = func(s *loader.Scenario) { s.Software = compiledLibrary(built, version) }
	return rebuild
}

// requiredPartLacks reports whether a part is required, and has a bundle without an entry for the processor itself.
func requiredPartLacks(part loader.Part, p target.Processor) bool {
	if part.Role == inventory.Optional {
		return false
	}
	if part.Side != nil {
		return !slices.ContainsFunc(part.Targets, func(id target.ID) bool { return id.Processor == p })
	}
	return slices.ContainsFunc(part.Classes, func(class loader.BundleClass) bool {
		return !slices.ContainsFunc(class.Entries, func(e inventory.Entry) bool { return e.Target.Processor == p })
	})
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
		bundle.Entries = append(bundle.Entries, inventory.Entry{Target: id, Size: 1, Header: header})
	}
	return bundle
}
