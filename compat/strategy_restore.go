package compat

import (
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/pathutil"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// restoreFiles returns one remedy that gives the software the side files and libraries that it lacks,
// if that is enough.
func restoreFiles(f *fixSearch) []remedy {
	if f.scenario.Software == nil {
		return nil
	}
	steps := restoreSteps(f)
	if missing := requiredMissing(f.scenario.Software); len(missing) > 0 {
		// By itself and without a command, the step would only repeat the cause.
		if install := installLibrariesStep(f.scenario, missing); len(steps)+len(install.Commands) > 0 {
			steps = slices.Insert(steps, 0, install)
		}
	}
	if len(steps) == 0 {
		return nil
	}
	if found := f.try(steps...); found != nil {
		return found
	}
	return f.tryWithFurtherSteps(steps, moveFiles)
}

func requiredMissing(software *loader.Software) []inventory.MissingLibrary {
	isRequired := func(l inventory.MissingLibrary) bool { return l.Role != inventory.Optional }
	return sliceutil.Filter(software.Missing, isRequired)
}

// installLibrariesStep installs missing libraries, with the commands of their packages where those are known.
func installLibrariesStep(s scenario, libraries []inventory.MissingLibrary) step {
	install := step{Step: Step{Kind: FixInstallLibraries}, system: s.OS}
	var absent, deleted []inventory.Package
	for _, library := range libraries {
		install.Paths = sliceutil.AppendUnique(install.Paths, library.Name)
		switch {
		case rocm.Requirement(library.Package) == "":
			install.unsupplied = sliceutil.AppendUnique(install.unsupplied, library.Name)
		case library.Package.Installed:
			deleted = append(deleted, library.Package)
		default:
			absent = append(absent, library.Package)
		}
	}
	install.addCommands(rocm.InstallCommand, absent)
	install.addCommands(rocm.ReinstallCommand, deleted)
	if len(install.Commands) > 0 {
		install.risk = LowRisk
	}

	names := install.Paths
	install.apply = editSoftware(func(software *loader.Software) {
		software.Missing = sliceutil.Filter(software.Missing, func(l inventory.MissingLibrary) bool {
			return !slices.Contains(names, l.Name)
		})
	})
	return install
}

// addCommands adds packages to a step, and one command for each manager and environment that they have.
func (s *step) addCommands(command func(inventory.Package, ...string) []string, packages []inventory.Package) {
	added := rocm.CommandsFor(s.system, command, packages)
	s.Packages, s.Commands = append(s.Packages, added.Requirements...), append(s.Commands, added.Lines...)
	s.usesIndex = s.usesIndex || added.UsesIndex
}

// deviceWheel returns a requirement as a package for the installer of the part that it completes.
func deviceWheel(part *inventory.Part, requirement string) inventory.Package {
	wheel := inventory.Package{Manager: inventory.Pip}
	if rocm.InstallsWheels(part.Owner.Manager) {
		wheel = part.Owner
	}
	wheel.Name, wheel.Version, _ = strings.Cut(requirement, "==")
	return wheel
}

// supplierOf returns the package that holds a part's code for a processor.
func supplierOf(part *inventory.Part, processor target.Processor) inventory.Package {
	if part.Side == nil || part.Side.Package == "" {
		return part.Owner
	}
	return deviceWheel(part, rocm.ForProcessor(part.Side.Package, processor))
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
	id := target.ID{Processor: f.judged.Seen.Target.Processor}
	var variables, deleted []string
	var broken, packages []inventory.Package
	for _, p := range parts {
		part, lacks := f.scenario.Parts()[p].Part, f.judged.Parts[p].Lacks
		variables = sliceutil.AppendUnique(variables, lacks.Variable)
		if lacks.Package != "" {
			packages = append(packages, deviceWheel(part, lacks.Package))
		}
		if !lacks.Deleted {
			continue
		}
		deleted = append(deleted, part.Path)
		broken = append(broken, supplierOf(part, id.Processor))
	}

	var steps []step
	if len(variables) > 0 {
		unset := Step{Kind: FixUnsetVariable, Unset: variables}
		steps = append(steps, step{Step: unset, unchecked: true, risk: LowRisk})
	}
	if len(deleted) > 0 {
		steps = append(steps, reinstallStep(f.scenario, deleted, broken))
	}
	if len(packages) > 0 {
		install := step{Step: Step{Kind: FixInstallPackages}, risk: LowRisk, system: f.scenario.OS}
		install.addCommands(rocm.DeviceInstallCommand(packages[0].Version), packages)
		steps = append(steps, install)
	}

	// The steps are only ever tried together, so the first can have the effect of all.
	code := compiledBundle([]target.ID{id}, newestSafeCodeObject(&f.scenario.Runtime))
	steps[0].apply = editSoftware(func(s *loader.Software) {
		for _, p := range parts {
			s.Parts[p].Part = addSideFiles(s.Parts[p].Part, id, code)
		}
	})
	return steps
}

// reinstallStep restores the files of some parts, each of which has the package at the same index.
func reinstallStep(s scenario, paths []string, packages []inventory.Package) step {
	reinstall := step{Step: Step{Kind: FixReinstall, Paths: paths}, system: s.OS}
	for i, pkg := range packages {
		if rocm.Requirement(pkg) == "" {
			reinstall.unsupplied = append(reinstall.unsupplied, pathutil.BaseName(paths[i]))
		}
	}
	reinstall.addCommands(rocm.ReinstallCommand, packages)
	if reinstall.usesIndex {
		reinstall.risk = LowRisk
	}
	return reinstall
}

// addSideFiles returns a copy of a part that has complete side files for a target, in place of those it had.
func addSideFiles(part *inventory.Part, id target.ID, code inventory.Bundle) *inventory.Part {
	isForProcessor := func(choice inventory.Choice) bool {
		return slices.ContainsFunc(choice.Targets, func(held target.ID) bool { return held.Processor == id.Processor })
	}
	side := *part.Side
	if side.Kind == inventory.PerROCm { // its files are all there, and only the variable misleads
		side.Variable = ""
	} else {
		side.Absent = false
		side.Choices = slices.DeleteFunc(slices.Clone(side.Choices), isForProcessor)
		complete := inventory.Choice{Targets: []target.ID{id}, Bundles: []inventory.Bundle{code}}
		side.Choices = append(side.Choices, complete)
	}

	restored := *part
	restored.Side = &side
	return &restored
}
