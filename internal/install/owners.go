package install

import (
	"context"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/install/kerneldir"
	"github.com/gfxkit/gfxkit/internal/install/ldso"
	"github.com/gfxkit/gfxkit/internal/install/owners"
	"github.com/gfxkit/gfxkit/internal/install/scanfs"
	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/shell"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// addOwners sets the packages of an install's parts and missing libraries, if the options ask for them.
func (d describer) addOwners(install *inventory.Install, g *group) {
	if !d.opts.Owners {
		return
	}
	finder := owners.New(d.fsys)
	files := map[string]*scope.File{}
	for _, object := range g.objects {
		files[d.fsys.Display(object.File.ReportName())] = object.File
	}
	for _, set := range g.sets {
		files[d.fsys.Display(set.Pattern)] = set.Members[0].File
	}
	dirs := map[string]*kerneldir.Dir{}
	for _, k := range g.kernelDirs {
		dirs[d.fsys.Display(k.dir.Name)] = k.dir
	}

	for i := range install.Parts {
		part := &install.Parts[i]
		if file := files[part.Path]; file != nil {
			part.Owner, part.BuildSystem = finder.OfFile(file), buildSystemOf(file)
		} else if dir := dirs[part.Path]; dir != nil {
			part.Owner, part.BuildSystem = ownerOfKernelDir(finder, dir, g), inventory.Prebuilt
			if part.Side != nil && part.Side.Slimmed != nil {
				// The files come back only with their own package, which need not be the library's.
				if own := finder.OfDir(dir.Scope, dir.Name); own.Name != "" {
					part.Owner = own
				}
			}
		}
	}
	firstMissing := map[string]ldso.Missing{}
	for _, missing := range slices.Backward(g.missing) {
		firstMissing[missing.Name] = missing
	}
	for i := range install.Missing {
		library := &install.Missing[i]
		if missing, ok := firstMissing[library.Name]; ok {
			library.Package = finder.Supplier(missing)
		}
	}
}

// ownerOfKernelDir returns the package of the library that reads a directory, since the two are
// replaced together. A directory that a variable points to, or that has no library, has its own.
func ownerOfKernelDir(finder *owners.Finder, dir *kerneldir.Dir, g *group) inventory.Package {
	var library *scope.File
	for _, object := range g.objects {
		if dir.Library.Keys.Match(object.File.Key()) && object.File.IsNearer(library, dir.Name) {
			library = object.File
		}
	}
	if library == nil || dir.Variable != "" {
		return finder.OfDir(dir.Scope, dir.Name)
	}
	return finder.OfFile(library)
}

func buildSystemOf(file *scope.File) inventory.BuildSystem {
	_, top := file.Scope.Packages.Locate(file.Name)
	for _, library := range rocm.WithBundledRuntime() {
		if top != "" && rocm.Match(library.Python.Dir, top) {
			return inventory.Prebuilt
		}
	}
	if rocm.ReleasedLibraryWithKey(file.Key()) != nil || file.Scope.Kind == scope.Release {
		return inventory.Prebuilt
	}
	if backends := rocm.BackendsOf(file.Key()); backends != nil {
		return backends.BuildSystem
	}
	if file.Needs(rocm.TorchExtensionKeys) {
		return inventory.TorchExtensionBuild
	}
	return ""
}

// uninstallCommand returns the command that removes a framework's build from an environment, and the manager
// that installed it. The command is "" if there is none.
func uninstallCommand(fsys *scanfs.FS, in *scope.Scope) (string, inventory.Manager) {
	build := in.Packages.Framework()
	owner := owners.New(fsys).OfDir(in, build.Dir)
	names := []string{owner.Name}
	if rocm.InstallsWheels(owner.Manager) {
		names = build.Framework.Uninstall
	}
	if names[0] == "" {
		return "", owner.Manager
	}
	system := target.Linux
	if strings.Contains(build.Dir, "/Lib/") { // Lib/site-packages
		system = target.Windows
	}
	return shell.Join(system, rocm.UninstallCommand(owner, names...)...), owner.Manager
}

type ownersIfKey struct{}

// WithOwnersIf returns a context that carries [Options.OwnersIf] past the public options of package scan.
func WithOwnersIf(ctx context.Context, wanted func(*inventory.Install) bool) context.Context {
	return context.WithValue(ctx, ownersIfKey{}, wanted)
}

// OwnersIf returns what [WithOwnersIf] was given, or nil.
func OwnersIf(ctx context.Context) func(*inventory.Install) bool {
	wanted, _ := ctx.Value(ownersIfKey{}).(func(*inventory.Install) bool)
	return wanted
}
