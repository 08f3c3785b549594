package owners

import (
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/install/hipruntime"
	"github.com/gfxkit/gfxkit/internal/install/ldso"
	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/pkgdb"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Supplier returns the package that supplies a missing library. It names only packages that are
// on record or that hold one of ROCm's libraries: any other name would be a guess.
func (f *Finder) Supplier(missing ldso.Missing) inventory.Package {
	needer := missing.NeededBy.File
	if pkg := f.deletedFrom(needer, missing.Name); pkg.Name != "" {
		pkg.Installed = true
		return checked(pkg)
	}
	library := rocm.ReleasedLibraryWithKey(rocm.LibraryKey(missing.Name))
	// Where another major version is installed, the packages on offer are of that one.
	// A wheel that brings its own runtime cannot use the system's libraries.
	if library == nil || missing.OtherMajor != "" || needer.Host().OS != target.Linux || hasBundledHIP(needer.Scope) {
		return inventory.Package{}
	}
	switch owner := f.OfFile(needer); owner.Manager {
	case inventory.Nix, inventory.Spack:
		return inventory.Package{}
	case inventory.Conda, inventory.Mamba, inventory.Micromamba:
		if !library.InCondaForge() {
			return inventory.Package{}
		}
		return inventory.Package{Manager: owner.Manager, Name: library.Package, Environment: owner.Environment}
	default:
		return checked(f.systemSupplier(needer, owner.Manager, missing.Name, library))
	}
}

func hasBundledHIP(in *scope.Scope) bool {
	return slices.ContainsFunc(in.Packages.PreloadedDirs(), func(dir string) bool {
		return hipruntime.FindIn(in.Root, dir) != ""
	})
}

// deletedFrom returns the package that has a library on record beside a binary, or in a system directory.
func (f *Finder) deletedFrom(needer *scope.File, soname string) inventory.Package {
	root := needer.Scope.Root.For(needer.RealName)
	beside := path.Join(path.Dir(needer.RealName), soname)
	if site, _ := needer.Scope.Packages.Locate(beside); site != "" {
		wheels := database{root: root, dir: site, suffix: rocm.DistInfoSuffix, file: pkgdb.WheelFiles}
		if f.search(wheels, relative(beside, site)) != "" {
			return f.owner(needer.Scope, beside, "")
		}
	}
	if prefix := f.condaPrefix(root, path.Dir(beside)); prefix != "" {
		return f.condaOwner(root, path.Join(prefix, "lib", soname))
	}
	if !isForRoot(needer, root) {
		return inventory.Package{}
	}
	manager := systemManager(root)
	dirs := slices.Concat([]string{path.Dir(beside), root.Abs("usr/lib")}, root.Glob(root.Dir, rocm.DebianLibDirs))
	for _, dir := range dirs {
		name := path.Join(dir, soname)
		if root.Exists(name) { // it is there, and out of the binary's reach or for another CPU
			continue
		}
		if pkg := f.recordedName(root, manager, relative(name, root.Dir)); pkg != "" {
			return inventory.Package{Manager: manager, Name: pkg}
		}
	}
	return inventory.Package{}
}

// isForRoot is false for a binary on this machine whose CPU has no packages of ROCm.
func isForRoot(binary *scope.File, root *sysroot.Root) bool {
	return !root.Host || rocm.HasPackagesFor(binary.Host().Machine)
}

// systemSupplier returns the package of AMD's repository or of the distribution, whichever the binary goes with.
func (f *Finder) systemSupplier(
	needer *scope.File, owner inventory.Manager, soname string, library *rocm.ReleasedLibrary,
) inventory.Package {
	root := needer.Scope.Root.For(needer.RealName)
	pkg := inventory.Package{Manager: owner}
	if !rocm.IsSystemManager(owner) {
		if !isForRoot(needer, root) {
			return inventory.Package{}
		}
		pkg.Manager = systemManager(root)
	}
	release, isAMDs := amdRelease(needer, root)
	switch {
	case pkg.Manager == "":
	case pkg.Manager == inventory.Pacman:
		pkg.Name = library.Package
	case isAMDs && pkg.Manager == inventory.APT:
		core := f.recordedName(root, pkg.Manager, relative(path.Join(release, rocm.ReleaseVersionFile), root.Dir))
		pkg.Name = library.Package
		if suffix, ok := strings.CutPrefix(core, rocm.AMDCorePackage); ok {
			pkg.Name += suffix
		}
	case isAMDs:
		pkg.Name = library.Package
	case pkg.Manager == inventory.APT:
		pkg.Name = rocm.DebianPackageOf(soname)
	default:
		pkg.Provides = rocm.RPMCapability(soname)
	}
	return pkg
}

// amdRelease reports whether a binary goes with AMD's packages, and returns the directory of
// their release if that is installed. The distribution's own binaries never do.
func amdRelease(binary *scope.File, root *sysroot.Root) (dir string, ok bool) {
	inside := relative(binary.RealName, root.Dir)
	if binary.Scope.Kind == scope.Release && isInAMDRelease(inside) {
		return binary.Scope.Dir, true
	}
	searchesAMDs := slices.ContainsFunc(slices.Concat(binary.Host().RPath, binary.Host().RunPath),
		func(dir string) bool { return isInAMDRelease(strings.TrimPrefix(dir, "/")) })
	isDistributions := strings.HasPrefix(inside, "usr/") && !strings.HasPrefix(inside, "usr/local/")
	if isDistributions && !searchesAMDs {
		return "", false
	}
	if marks := root.Glob(root.Dir, path.Join(rocm.AMDReleaseDirs, rocm.ReleaseVersionFile)); len(marks) > 0 {
		dir, _ = root.ResolveDir(strings.TrimSuffix(marks[0], "/"+rocm.ReleaseVersionFile))
		return dir, true
	}
	return "", searchesAMDs || isInAMDRelease(inside)
}
