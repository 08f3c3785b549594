package compat

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/pathutil"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// This file picks the parts that a rebuild replaces, and sorts them into the things that a user would get or build.

// replacement is a package, library or program, of which some parts must be replaced.
type replacement struct {
	// name is what users call it.
	name  string
	owner inventory.Package
	build inventory.BuildSystem
	// isFileName is set if nothing is known of it but the name of its file.
	isFileName bool
	// targets are the machine's processors that a new build must have, so that no GPU loses its code.
	targets []target.Processor
	// path is that of its first part.
	path string
	// isROCms is set for one of ROCm's libraries, unless a program or another's wheel ships its own copy.
	isROCms bool
}

// addReplacement adds what a part belongs to, or merges it into what is listed.
func addReplacement(list []replacement, added replacement) []replacement {
	i := slices.IndexFunc(list, func(r replacement) bool {
		if r.owner.Name != "" || added.owner.Name != "" {
			return r.owner.Manager == added.owner.Manager && r.owner.Name == added.owner.Name
		}
		return r.name == added.name
	})
	if i < 0 {
		return append(list, added)
	}
	listed := &list[i]
	if listed.name != added.name {
		listed.name, listed.isFileName = listed.owner.Name, false
	}
	if added.build == inventory.Prebuilt { // compiling the rest would not replace this part
		listed.build = inventory.Prebuilt
	}
	listed.targets = sliceutil.AppendUnique(listed.targets, added.targets...)
	return list
}

// replacementOf returns the thing that a part belongs to.
func replacementOf(s scenario, part *loader.Part) replacement {
	r := replacement{owner: part.Owner, build: part.BuildSystem, path: part.Path, isROCms: isROCmLibrary(part)}
	base := pathutil.BaseName(part.Path)
	key := rocm.LibraryKey(base)
	application, _ := rocm.ApplicationOf(s.Software.Application)
	released, backends := rocm.ReleasedLibraryWithKey(key), rocm.BackendsOf(key)
	switch {
	case released != nil:
		r.name, r.build = released.Name, inventory.Prebuilt
	case rocm.LibraryOf(part.Side) != nil:
		r.name, r.build = rocm.LibraryOf(part.Side).Name, inventory.Prebuilt
	case backends != nil && application != nil:
		r.name, r.build = application.Name, backends.BuildSystem
	case backends != nil:
		r.name, r.build = backends.Name, backends.BuildSystem
	default:
		r.name, r.isFileName = base, true
	}

	switch name := pythonPackageOf(s.install.Install, part); {
	case name != "":
		r.name, r.isFileName = name, false
		r.isROCms = rocm.InSDKWheel(filepath.ToSlash(part.Path))
	case application != nil && isInHome(application.Application, part.Path):
		r.name, r.build, r.isFileName = application.Name, inventory.Prebuilt, false
		r.isROCms = false
	case r.isFileName && r.owner.Name != "":
		r.name, r.isFileName = r.owner.Name, false
	}
	if r.build == "" && rocm.IsSystemManager(r.owner.Manager) {
		r.build = inventory.Prebuilt
	}
	return r
}

// pythonPackageOf returns the name of the Python package that a part came in, or "".
func pythonPackageOf(install *inventory.Install, part *loader.Part) string {
	if !rocm.InstallsWheels(part.Owner.Manager) && !rocm.InSiteDir(filepath.ToSlash(part.Path)) {
		return ""
	}
	i := slices.IndexFunc(install.Components, func(c inventory.Component) bool {
		return slices.Contains(c.Own, part.Path)
	})
	if part.Owner.Name != "" || i < 0 {
		return part.Owner.Name
	}
	return install.Components[i].Name
}

// isInHome reports whether a path lies in a directory in which an application ships its own libraries.
func isInHome(application *rocm.Application, name string) bool {
	isSeparator := func(r rune) bool { return r == '/' || r == '\\' || r == '!' }
	elements := strings.FieldsFunc(strings.ToLower(name), isSeparator)
	isShared := application.Manifest != nil && slices.Contains(elements, path.Base(application.Manifest.LibrariesDir))
	return isShared || application.Home.MatchElements(elements)
}

// partsToRebuild returns the indexes of the parts that need another build on any of the processors.
func partsToRebuild(s scenario, processors []target.Processor, alone resultsAlone) []int {
	var indexes []int
	for p, part := range s.Parts() {
		needsIt := func(processor target.Processor) bool { return needsRebuild(&part, p, alone[processor]) }
		if slices.ContainsFunc(processors, needsIt) {
			indexes = append(indexes, p)
		}
	}
	return indexes
}

// withoutRestorable leaves out the parts that only lack files which can be installed,
// unless what they belong to is replaced anyway, or no part would be left.
func withoutRestorable(s scenario, alone *loader.GPUResult, indexes []int) []int {
	nameOf := func(p int) string { return replacementOf(s, &s.Parts()[p]).name }
	var replaced []string
	for _, p := range indexes {
		if alone.Parts[p].Lacks == (loader.Lack{}) {
			replaced = append(replaced, nameOf(p))
		}
	}
	if len(replaced) == 0 || len(replaced) == len(indexes) {
		return indexes
	}
	return sliceutil.Filter(indexes, func(p int) bool { return slices.Contains(replaced, nameOf(p)) })
}

// resultsAlone has the judgement on each processor of a machine, as if it were the only one.
type resultsAlone map[target.Processor]*loader.GPUResult

// judgeEachAlone judges the first GPU of each processor as a machine's only one, and without the variables
// that a fix would unset. What still fails then is the software's fault.
func judgeEachAlone(s scenario) resultsAlone {
	results := resultsAlone{}
	alone := s
	alone.Env = s.Env.With(nil)
	// Whether the driver grants xnack depends on the other GPUs.
	hasXNACK := func(gpu loader.GPUResult) bool { return gpu.Seen.Target.XNACK == target.On }
	keepsXNACK := s.Env[rocm.EnvXNACK] != "1" || slices.ContainsFunc(s.judge().GPUs, hasXNACK)
	maps.DeleteFunc(alone.Env, func(name, _ string) bool {
		return rocm.IsRuntimeVariable(name) && (name != rocm.EnvXNACK || !keepsXNACK)
	})
	for _, gpu := range s.GPUs {
		if gpu.Access == device.NotPassed || results[gpu.Target.Processor] != nil {
			continue
		}
		gpu.Access = device.Usable
		alone.GPUs = []device.Device{gpu}
		results[gpu.Target.Processor] = &alone.judge().GPUs[0]
	}
	return results
}

func loadsAlone(p int, alone *loader.GPUResult) bool {
	return alone != nil && p < len(alone.Parts) && alone.Parts[p].Verdict.Runs()
}

// needsRebuild reports whether a part keeps the software from running on a GPU, and another build would not.
func needsRebuild(part *loader.Part, p int, alone *loader.GPUResult) bool {
	if alone == nil || p >= len(alone.Parts) || part.Refusal != nil || loadsAlone(p, alone) {
		return false
	}
	switch found := &alone.Parts[p]; {
	case found.Lacks.Variable != "", found.Reason == loader.KpackDisabled, found.Reason == loader.CacheOnly:
		return false
	case part.Role == inventory.Optional:
		// The judgement names only the first such library.
		mayBeFatal := func(q loader.Question) bool { return q.Topic == loader.LoadsLibrary }
		stopsProcess := alone.Reason == loader.OptionalPartFatal || slices.ContainsFunc(alone.Questions, mayBeFatal)
		return stopsProcess && part.Loading == inventory.Linked && part.Side == nil
	case found.Reason == loader.SpaceInPath, found.Reason == loader.HostCallNeedsAtomics:
		return partLacks(part, alone.Seen.Target.Processor)
	}
	return true
}

// partLacks reports whether a part has a bundle without an entry for the processor itself.
func partLacks(part *loader.Part, p target.Processor) bool {
	if part.Side != nil {
		return !slices.ContainsFunc(part.Targets, func(id target.ID) bool { return id.Processor == p })
	}
	return slices.ContainsFunc(part.Classes, func(class loader.BundleClass) bool {
		return !slices.ContainsFunc(class.Entries, func(e inventory.Entry) bool { return e.Target.Processor == p })
	})
}

// rebuiltPart returns a part as a new build of it would be: with plain code for the processors in built,
// and for its old targets but those in lacking, since an override may rely on one.
func rebuiltPart(old *loader.Part, built, lacking []target.Processor, version int) loader.Part {
	var targets []target.ID
	for _, p := range built {
		targets = append(targets, target.ID{Processor: p})
	}
	for _, id := range old.Targets {
		if p := id.Processor; !p.IsGeneric() && p != target.SPIRV && !slices.Contains(lacking, p) {
			targets = sliceutil.AppendUnique(targets, target.ID{Processor: p})
		}
	}

	part := *old.Part
	part.Damage, part.Bundles = "", []inventory.Bundle{compiledBundle(targets, version)}
	if part.Loading != inventory.Linked {
		part.Loading = inventory.Module // code that HIP does not load would stay unknown
	}
	part.Side = nil
	if rocm.LibraryOf(old.Side) != nil { // an application may look into the kernel directory
		part.Side = &inventory.SideFiles{Kind: old.Side.Kind}
		for _, id := range targets {
			code := compiledBundle([]target.ID{id}, version)
			choice := inventory.Choice{Targets: []target.ID{id}, Bundles: []inventory.Bundle{code}}
			part.Side.Choices = append(part.Side.Choices, choice)
		}
	}
	return loader.NewPart(&part)
}
