package compat

import (
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// repair is what would give a part the side files that it lacks. At most one field is set.
type repair struct {
	// variable sends the library to the wrong place.
	variable string
	// devicePackage holds the GPU's files.
	devicePackage string
	// reinstall is set where the files were shipped and have been lost.
	reinstall bool
}

// restoring returns the repair for files that ought to be there.
func restoring(side *inventory.SideFiles, gpu target.ID) repair {
	if side.Package == "" {
		return repair{reinstall: true}
	}
	return repair{devicePackage: forGPU(side.Package, gpu)}
}

// repairSteps returns the steps that mend every part that decides the verdict and has a repair,
// and whether all those parts had their files once.
func (f fixSearch) repairSteps() (steps []change, onlyLost bool) {
	var variables, packages []string
	var lost, mended []int
	for p, found := range f.judged.parts {
		if found.repair == (repair{}) || f.judged.verdict != Limited && f.parts[p].Role == inventory.Optional {
			continue
		}
		mended = append(mended, p)
		variables, packages = addNew(variables, found.repair.variable), addNew(packages, found.repair.devicePackage)
		if found.repair.reinstall {
			lost = append(lost, p)
		}
	}
	if len(variables) > 0 {
		steps = append(steps, change{summary: "unset " + english.List(variables, 0) + " and check again", level: LowRisk,
			risk: "The files that the library would then use were not checked."})
	}
	if len(lost) > 0 {
		steps = append(steps, change{summary: "reinstall the " + english.Plural(len(lost), "package", "packages") + " that the missing files belong to"})
	}
	if n := len(packages); n > 0 {
		steps = append(steps, change{
			summary: "install the device " + english.Plural(n, "package", "packages") + ": pip install " + strings.Join(packages, " "), level: LowRisk,
			risk: "A device package must come from the index of the package that it completes. Not every GPU has one.",
		})
	}
	if len(steps) > 0 {
		version, _ := f.formatFlags()
		code := soundBundle([]target.ID{{Processor: f.judged.seen.Target.Processor}}, version)
		steps[0].apply = func(s *scenario) { s.mend(mended, code) }
	}
	return steps, len(lost) > 0 && len(lost) == len(mended)
}

// repairs returns the one fix that mends all parts, if that is enough.
func (f fixSearch) repairs() (fixes []Fix, onlyLost bool) {
	steps, onlyLost := f.repairSteps()
	if len(steps) == 0 {
		return nil, false
	}
	if fixes = f.try(steps...); fixes == nil && len(f.missing) > 0 {
		supply := change{summary: "add the missing " + english.Plural(len(f.missing), "library", "libraries"), apply: func(s *scenario) { s.missing = nil }}
		fixes = f.try(slices.Insert(steps, 0, supply)...)
	}
	return fixes, onlyLost && fixes != nil
}

// mend gives some parts whole side files for the one target of a bundle, in place of what they have for it.
func (s *scenario) mend(parts []int, code inventory.Bundle) {
	id := code.Entries[0].Target
	s.parts = slices.Clone(s.parts)
	for _, p := range parts {
		whole, side := *s.parts[p].Part, *s.parts[p].Side
		side.Absent = false
		side.Choices = append(slices.DeleteFunc(slices.Clone(side.Choices), func(c inventory.Choice) bool {
			return slices.ContainsFunc(c.Targets, func(held target.ID) bool { return held.Processor == id.Processor })
		}), inventory.Choice{Targets: []target.ID{id}, Bundles: []inventory.Bundle{code}})
		whole.Side = &side
		s.parts[p].Part = &whole
	}
}

// avoiding returns the one setting that keeps the software away from each optional library that has a gap.
func (f fixSearch) avoiding() []Fix {
	var steps []change
	for _, library := range sideLibraries {
		hasGap := false
		for p, found := range f.judged.parts {
			side := f.parts[p].Side
			hasGap = hasGap || found.verdict != OK && side != nil && side.Kind == library.kind
		}
		if !hasGap || len(library.avoidWith) == 0 {
			continue
		}
		step := change{summary: library.avoid, risk: library.avoidRisk, level: LowRisk, env: device.Env{}}
		for _, name := range library.avoidWith {
			step.env[name] = "0"
		}
		steps = append(steps, step)
	}
	if len(steps) == 0 {
		return nil
	}
	return f.tryAlone(steps...)
}
