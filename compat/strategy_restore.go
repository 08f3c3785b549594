package compat

import (
	"slices"

	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// restoreFiles returns one remedy that gives every required part the side files that it lacks, if that is enough.
func restoreFiles(f *fixSearch) []remedy {
	steps := restoreSteps(f)
	if len(steps) == 0 {
		return nil
	}
	found := f.try(steps...)
	missing := f.scenario.Software.Missing
	if found != nil || len(missing) == 0 {
		return found
	}
	install := step{Step: Step{Kind: FixInstallLibraries}}
	for _, library := range missing {
		install.Paths = append(install.Paths, library.Name)
	}
	install.apply = editSoftware(func(s *loader.Software) { s.Missing = nil })
	return f.try(slices.Insert(steps, 0, install)...)
}

// restoreOptionalFiles is restoreFiles for software that already runs.
func restoreOptionalFiles(f *fixSearch) []remedy { return f.tryAlone(restoreSteps(f)...) }

// restorableParts returns the indexes of the parts that decide the verdict, and lack files that can be obtained.
func restorableParts(f *fixSearch) []int {
	var restorable []int
	for p := range f.judged.Parts {
		decides := f.judged.Verdict == loader.Limited || f.scenario.Parts()[p].Role != inventory.Optional
		if decides && f.judged.Parts[p].Lacks != (loader.Lack{}) {
			restorable = append(restorable, p)
		}
	}
	return restorable
}

func onlyLacksDeletedFiles(f *fixSearch) bool {
	return !slices.ContainsFunc(restorableParts(f), func(p int) bool { return !f.judged.Parts[p].Lacks.Deleted })
}

func restoreSteps(f *fixSearch) []step {
	parts := restorableParts(f)
	if len(parts) == 0 {
		return nil
	}
	var variables, deleted, packages []string
	for _, p := range parts {
		lacks := f.judged.Parts[p].Lacks
		variables = sliceutil.AppendUnique(variables, lacks.Variable)
		packages = sliceutil.AppendUnique(packages, lacks.Package)
		if lacks.Deleted {
			deleted = append(deleted, f.scenario.Parts()[p].Path)
		}
	}

	var steps []step
	if len(variables) > 0 {
		unset := Step{Kind: FixUnsetVariable, Unset: variables}
		steps = append(steps, step{Step: unset, unchecked: true, risk: LowRisk})
	}
	if len(deleted) > 0 {
		steps = append(steps, step{Step: Step{Kind: FixReinstall, Paths: deleted}})
	}
	if len(packages) > 0 {
		steps = append(steps, step{Step: Step{Kind: FixInstallPackages, Packages: packages}, risk: LowRisk})
	}

	// The steps are only ever tried together, so the first can have the effect of all.
	id := target.ID{Processor: f.judged.Seen.Target.Processor}
	code := compiledBundle([]target.ID{id}, newestSafeCodeObject(&f.scenario.Runtime))
	steps[0].apply = editSoftware(func(s *loader.Software) {
		for _, p := range parts {
			s.Parts[p].Part = addSideFiles(s.Parts[p].Part, id, code)
		}
	})
	return steps
}

// addSideFiles returns a copy of a part that has complete side files for a target, in place of those it had.
func addSideFiles(part *inventory.Part, id target.ID, code inventory.Bundle) *inventory.Part {
	isForProcessor := func(choice inventory.Choice) bool {
		return slices.ContainsFunc(choice.Targets, func(held target.ID) bool { return held.Processor == id.Processor })
	}
	side := *part.Side
	side.Absent = false
	side.Choices = slices.DeleteFunc(slices.Clone(side.Choices), isForProcessor)
	side.Choices = append(side.Choices, inventory.Choice{Targets: []target.ID{id}, Bundles: []inventory.Bundle{code}})

	restored := *part
	restored.Side = &side
	return &restored
}
