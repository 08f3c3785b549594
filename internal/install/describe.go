package install

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gfxkit/gfxkit/internal/install/hipruntime"
	"github.com/gfxkit/gfxkit/internal/install/kerneldir"
	"github.com/gfxkit/gfxkit/internal/install/ldso"
	"github.com/gfxkit/gfxkit/internal/install/roles"
	"github.com/gfxkit/gfxkit/internal/install/scanfs"
	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/install/splitbinary"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// describer turns groups into the plain data of package inventory, and reads the side files that this takes.
type describer struct {
	fsys     *scanfs.FS
	env      scanfs.Env
	scopes   *scope.Table
	assigner *roles.Assigner
	opts     Options
}

// describe returns the install that a group is, without its environment, builds and skipped files.
func (d describer) describe(g *group, name string) inventory.Install {
	install := inventory.Install{
		Root:    d.fsys.Display(name),
		OS:      osOf(g.objects),
		Runtime: d.runtime(g),
		Parts:   d.parts(g),
		Missing: d.missing(g),
		Refused: d.refusals(g),
	}
	d.markParts(install.Parts, g)
	install.Components = d.components(&install, g)
	d.addApplication(&install, g)
	d.addOwners(&install, g)
	return install
}

// osOf returns the system of the last binary with GPU code or, without one, of the first binary.
func osOf(objects []*ldso.Object) target.OS {
	var system target.OS
	for _, object := range objects {
		host := object.File.Host()
		if host == nil {
			continue
		}
		if system == "" || object.File.HasCode() {
			system = host.OS
		}
	}
	return system
}

// runtime combines what is known about a group's runtime with what its binaries ask for.
func (d describer) runtime(g *group) inventory.Runtime {
	runtime := describeRuntime(d.fsys, g.runtime(d.scopes))
	runtime.LinkedMajor = cmp.Or(g.hip.LinkedMajor, runtime.LinkedMajor)
	if g.hip.AtLeast.Compare(runtime.AtLeast) > 0 {
		runtime.AtLeast = g.hip.AtLeast
	}
	if g.hip.Library == nil && g.hip.OtherMajor != "" {
		runtime.OtherMajor = d.fsys.Display(g.hip.OtherMajor)
	}
	return runtime
}

func describeRuntime(fsys *scanfs.FS, info hipruntime.Info) inventory.Runtime {
	runtime := inventory.Runtime{
		ROCm:        info.ROCm,
		HIP:         info.HIP,
		Source:      sourcesMessage(info),
		LinkedMajor: info.Major,
		AtLeast:     info.AtLeast,
		Debian:      info.Debian,
		Patched:     info.Patched,
	}
	if info.Library != "" {
		runtime.Path = fsys.Display(info.Library)
	}
	return runtime
}

// parts returns the parts of a group, sorted by path.
func (d describer) parts(g *group) []inventory.Part {
	parts := d.objectParts(g.objects)
	for _, set := range g.sets {
		if set.Kind == inventory.Kpack && slices.ContainsFunc(parts, isKpack) {
			continue // the deleted archives were a split binary's, or one of several sets
		}
		part := set.Part(d.fsys)
		d.annotateSet(&part, set, g)
		parts = append(parts, part)
	}
	for _, k := range g.kernelDirs {
		parts = append(parts, kerneldir.Read(d.fsys, k.dir, k.role, d.opts.forKernelDirs()))
	}
	isRequired := func(missing ldso.Missing) bool { return d.assigner.OfMissing(missing) == inventory.Required }
	d.assigner.Adjust(parts, slices.ContainsFunc(g.missing, isRequired))
	slices.SortStableFunc(parts, func(a, b inventory.Part) int { return cmp.Compare(a.Path, b.Path) })
	return parts
}

func isKpack(part inventory.Part) bool { return part.Side != nil && part.Side.Kind == inventory.Kpack }

// objectParts returns the parts among loaded files. It records those that are ignored or cannot be read.
func (d describer) objectParts(objects []*ldso.Object) []inventory.Part {
	var parts []inventory.Part
	var archives []*ldso.Object
	split := splitbinary.NewReader(d.fsys, d.env, d.opts.forSplitBinaries())
	for _, object := range objects {
		switch file := object.File; {
		case object.Role == inventory.Ignored:
			if file.HasCode() {
				d.fsys.Skip(file.Name, scanfs.SkipReason{Cause: scanfs.IgnoredByRule})
			}
		case file.IsKpack():
			archives = append(archives, object)
		case file.IsDebugFile():
			if file.IsArg() {
				d.fsys.AddProblem(file.RealName, errDebugFile)
			}
		case file.IsSplit():
			parts = append(parts, split.BinaryPart(file, object.Role))
		case file.HasCode():
			parts = append(parts, file.Part(d.fsys, object.Role))
		case file.Content.Err == nil:
		case object.Role == inventory.Optional: // as a part, it cannot cost more than its role allows
			parts = append(parts, file.Part(d.fsys, object.Role))
		case file.Origin != scope.Dependency || !rocm.IsHostLibrary(file.Key()):
			d.fsys.AddProblem(file.RealName, file.Content.Err)
		}
	}
	return append(parts, split.UnreferencedParts(archives)...)
}

// missing returns the libraries that a group lacks, sorted by name. Each occurs once, with its strongest role.
func (d describer) missing(g *group) []inventory.MissingLibrary {
	byName := map[string]inventory.MissingLibrary{}
	for _, missing := range g.missing {
		role := d.assigner.OfMissing(missing)
		if role == inventory.Ignored {
			continue
		}
		library := inventory.MissingLibrary{
			Name:     missing.Name,
			NeededBy: d.fsys.Display(missing.NeededBy.File.ReportName()),
			Role:     role,
		}
		if missing.OtherMajor != "" {
			library.Found = d.fsys.Display(missing.OtherMajor)
		}
		if listed, ok := byName[library.Name]; !ok || roles.Stronger(role, listed.Role) {
			byName[library.Name] = library
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b inventory.MissingLibrary) int {
		return cmp.Compare(a.Name, b.Name)
	})
}
