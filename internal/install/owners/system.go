package owners

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/pkgdb"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/inventory"
)

// systemManager returns the manager of a root's own packages, or "". Any distribution can have another's
// tools installed, so a database counts only if it has something in it.
func systemManager(root *sysroot.Root) inventory.Manager {
	has := func(pattern string) bool { return len(root.Glob(root.Dir, pattern)) > 0 }
	_, status, _ := root.Resolve(root.Abs(rocm.DpkgStatusFile))
	hasRPM := has(pkgdb.OldRPMDir+"/*") || has(pkgdb.RPMDir+"/*")
	switch {
	case status.Size > 0:
		return inventory.APT
	case has(pkgdb.PacmanDir + "/*-*"):
		return inventory.Pacman
	case hasRPM && has(pkgdb.ZypperProgram):
		return inventory.Zypper
	case hasRPM:
		return inventory.DNF
	case has(rocm.DebianLibDirs) && has(rocm.DebianDocDir):
		return inventory.APT
	}
	return ""
}

// systemOwner returns the distribution's package of a file. soname is "" for all but libraries.
func (f *Finder) systemOwner(root *sysroot.Root, name, soname string) inventory.Package {
	inside := relative(name, root.Dir)
	top, _, _ := strings.Cut(inside, "/")
	if !sysroot.IsPackageDir(top) || top == "var" {
		return inventory.Package{}
	}
	pkg := inventory.Package{Manager: systemManager(root)}
	switch pkg.Manager {
	case inventory.APT:
		pkg.Name = cmp.Or(f.recordedName(root, pkg.Manager, inside), unpackedName(root, inside, soname))
	case inventory.Pacman:
		pkg.Name = f.recordedName(root, pkg.Manager, inside)
	case inventory.DNF:
		isInPackagedDir := path.Dir(inside) == "usr/lib64" || isInAMDRelease(inside)
		if soname != "" && isInPackagedDir && !rocm.InSiteDir(name) {
			pkg.Provides = rocm.RPMCapability(soname)
		}
	case inventory.Zypper: // it installs by capability, but reinstalls only by name
		if library := rocm.ReleasedLibraryWithKey(rocm.LibraryKey(soname)); library != nil && isInAMDRelease(inside) {
			pkg.Name = library.Package
		}
	}
	if pkg.Name == "" && pkg.Provides == "" {
		return inventory.Package{}
	}
	return pkg
}

func isInAMDRelease(inside string) bool {
	return strings.HasPrefix(inside, strings.TrimSuffix(rocm.AMDReleaseDirs, "*"))
}

// recordedName returns the package that the manager's database lists a path for, or "".
func (f *Finder) recordedName(root *sysroot.Root, manager inventory.Manager, inside string) string {
	switch manager {
	case inventory.APT:
		// Older packages list /lib, which is now a link to /usr/lib.
		lists := database{root: root, dir: root.Abs(pkgdb.DpkgDir), suffix: pkgdb.DpkgSuffix}
		name, _, _ := strings.Cut(f.search(lists, inside, strings.TrimPrefix(inside, "usr/")), ":")
		return name
	case inventory.Pacman:
		entry := f.search(database{root: root, dir: root.Abs(pkgdb.PacmanDir), file: pkgdb.PacmanFiles}, inside)
		name, _ := pkgdb.SplitName(entry, afterName)
		return name
	}
	return ""
}

// unpackedName is for Debian's packages that were unpacked without dpkg. It returns the name that
// a library's package would have, if the root has the documents of such a package.
func unpackedName(root *sysroot.Root, inside, soname string) string {
	if !strings.HasPrefix(inside, "usr/lib/") || root.Exists(root.Abs(pkgdb.DpkgDir)) {
		return ""
	}
	patterns := []string{rocm.DebianPackageOf(soname)}
	if backends := rocm.BackendsOf(rocm.LibraryKey(inside)); backends != nil {
		patterns = append(patterns, backends.DebianPackage)
	}
	for _, entry := range root.List(root.Abs(rocm.DebianDocDir)) {
		if slices.ContainsFunc(patterns, func(pattern string) bool { return rocm.Match(pattern, entry.Name) }) {
			return entry.Name
		}
	}
	return ""
}
