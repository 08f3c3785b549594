package compat

import (
	"slices"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// This file works out what slimmed software was like before. Only the targets of the removed code are known.
// It is taken to have been sound, and in the format of the code that is left.

// blameSlimming marks the findings of a result that slimming caused, by judging the original too.
func (s scenario) blameSlimming(result *loader.Result) {
	mayHaveLost := func(gpu loader.GPUResult) bool { return gpu.Verdict > loader.OK || gpu.Fallback != 0 }
	if s.install.slimmed == nil || !slices.ContainsFunc(result.GPUs, mayHaveLost) {
		return
	}
	original := s.original()
	before := original.Judge()
	s.BlameSlimming(result, &before, s.install.slimmed)
}

// original returns the scenario as it was before slimming.
func (s scenario) original() scenario {
	s.install.unslim(func(int) bool { return true })(&s.Scenario)
	return s
}

// unslim returns the effect of putting the removed code back into the parts whose indexes are chosen.
func (p *preparedInstall) unslim(isChosen func(part int) bool) func(*loader.Scenario) {
	return editSoftware(func(software *loader.Software) {
		for i, part := range software.Parts {
			if part.Slimmed == nil || !isChosen(i) {
				continue
			}
			original, isKnown := p.originals[part.Part]
			if !isKnown {
				original = loader.NewPart(originalPart(*part.Part, codeVersionOf(&part, &p.runtime)))
				p.originals[part.Part] = original
			}
			software.Parts[i] = original
		}
	})
}

// codeVersionOf returns the version of a part's code objects or, if none was read, one that the runtime loads.
func codeVersionOf(part *loader.Part, runtime *loader.Runtime) int {
	isProcessors := func(e inventory.Entry) bool {
		return e.Header.Format == codeobject.ELF && !e.Target.Processor.IsGeneric()
	}
	for _, class := range part.Classes {
		if i := slices.IndexFunc(class.Entries, isProcessors); i >= 0 {
			return class.Entries[i].Header.Version
		}
	}
	return newestSafeCodeObject(runtime)
}

func originalPart(part inventory.Part, version int) *inventory.Part {
	part.Bundles = originalBundles(part.Bundles, version)
	if part.Side == nil {
		return &part
	}
	side := *part.Side
	part.Side = &side
	side.Choices = slices.Clone(side.Choices)
	for i := range side.Choices {
		choice := &side.Choices[i]
		// Where a file's name has no GPU, its code gives the targets.
		isNamedByCode := side.Kind == inventory.PerGPU && slices.Equal(choice.Targets, targetsOf(choice.Bundles))
		choice.Bundles = originalBundles(choice.Bundles, version)
		if isNamedByCode {
			choice.Targets = targetsOf(choice.Bundles)
		}
	}
	if side.Slimmed == nil {
		return &part
	}
	for _, id := range side.Slimmed.Removed {
		code := inventory.Bundle{Container: inventory.Bare, Entries: []inventory.Entry{removedEntry(id, version)}}
		choice := inventory.Choice{Targets: []target.ID{id}, Bundles: []inventory.Bundle{code}}
		side.Choices = append(side.Choices, choice)
	}
	side.Slimmed = nil
	return &part
}

func targetsOf(bundles []inventory.Bundle) []target.ID {
	return (&inventory.Part{Bundles: bundles}).Targets()
}

func originalBundles(bundles []inventory.Bundle, version int) []inventory.Bundle {
	bundles = slices.Clone(bundles)
	for i := range bundles {
		bundle := &bundles[i]
		if bundle.Slimmed == nil {
			continue
		}
		bundle.Entries = slices.Clone(bundle.Entries)
		for _, id := range bundle.Slimmed.Removed {
			bundle.Entries = append(bundle.Entries, removedEntry(id, version))
		}
		bundle.Slimmed = nil
	}
	return bundles
}

func removedEntry(id target.ID, version int) inventory.Entry {
	if id.Processor.IsGeneric() {
		version = max(version, rocm.GenericCodeObject)
	}
	return compiledBundle([]target.ID{id}, version).Entries[0]
}
