// Package hipruntime finds HIP's runtime library in a directory, and tells its version.
//
// The library holds no version string. Its versions of HIP and ROCm are taken from the best
// [Source] that gives each: its file name, the wheel that it came in, the version files of its
// release, the name of its directory, or the name of ROCr's library beside it.
package hipruntime

import (
	"cmp"
	"path"
	"strings"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/inventory"
)

// Info is what the files say about a runtime. Any field can be zero.
type Info struct {
	// Library is the real name of the runtime's library.
	Library   string
	ROCm, HIP inventory.Version
	// Sources say where the versions came from, best first.
	Sources []Source
	// Major is the major version of HIP, and AtLeast the highest symbol version that the library defines.
	Major   int
	AtLeast inventory.Version
	// Debian is set for Debian's build, and Patched if that has the patch of [rocm.DebianFallsBack].
	Debian, Patched bool
}

// FindBelow returns the name of HIP's library in one of its usual places below dir, or "".
func FindBelow(root *sysroot.Root, dir string) string {
	for _, pattern := range rocm.HIPSearchDirs() {
		for _, libDir := range root.Glob(dir, pattern) {
			if name := FindIn(root, libDir); name != "" {
				return path.Join(libDir, name)
			}
		}
	}
	return ""
}

// FindIn returns the file name of HIP's library in dir, or "". Of several, it picks the highest major version.
func FindIn(root *sysroot.Root, dir string) string {
	var best string
	for _, entry := range root.List(dir) {
		name := entry.Name
		// Contains is the quickest way to turn down the thousands of names in /usr/lib.
		if !strings.Contains(name, rocm.HIPKey) || !rocm.IsLibraryName(name) || !rocm.IsHIPLibrary(name) {
			continue
		}
		isBetter := best == "" || rocm.HIPMajor(name) > rocm.HIPMajor(best)
		if isBetter && root.Find(dir+"/"+name, vfs.Regular) != "" {
			best = name
		}
	}
	return best
}

// Describe returns what is known about HIP's library. Its Sources are never empty.
func Describe(scopes *scope.Table, library *scope.File) Info {
	host := cmp.Or(library.Host(), &filescan.Host{})
	major := cmp.Or(
		rocm.HIPMajor(host.Soname),
		rocm.HIPMajor(library.RealName),
		rocm.HIPMajor(library.Name),
		host.DefinesHIP.Major,
	)
	root := library.Scope.Root.For(library.RealName)

	// The library has the scope of the binary that loads it. It may lie in another.
	home := library.Scope
	if site, _ := home.Packages.Locate(library.Name); site == "" {
		home = scopes.Enclosing(root, library.RealName)
	}
	// A wheel's files can be symbolic links into a store. Their neighbours are then beside the link.
	name := library.RealName
	inStore := home == library.Scope && home.Kind == scope.Python && !sysroot.Within(name, home.Dir)
	if inStore || !rocm.IsHIPLibrary(name) {
		name = library.Name
	}

	info := detectVersion(home, name, major)
	info.Library = library.RealName
	info.Major = major
	info.AtLeast = host.DefinesHIP
	if len(info.Sources) == 0 {
		info.Sources = []Source{{Kind: SymbolVersions}}
	}
	if debianRoot, ok := rocm.DebianRoot(path.Dir(library.RealName)); ok {
		info.Debian = true
		info.Patched = rocm.DebianIsPatched(info.HIP, func() string {
			return root.Content(debianRoot + "/" + rocm.DpkgStatusFile).Text
		})
	}
	return info
}

// Infer returns what a scope tells about a runtime whose library was not found.
// major is the major version that the binaries ask for, or 0.
func Infer(in *scope.Scope, major int) Info {
	if in.Kind == scope.Release {
		return detectVersion(in, in.Dir+"/"+rocm.HIPLibraryInRelease, major)
	}
	if info, ok := inferDebian(in.Root, major); ok {
		return info
	}
	build := in.Packages.Framework()
	claim := versionClaim{rocm: build.ROCm, hip: build.HIP}
	if claim.isEmpty() || !claim.fits(major) {
		return Info{}
	}
	source := Source{Kind: FrameworkTarget, Name: build.Framework.Name}
	return Info{ROCm: build.ROCm, HIP: build.HIP, Sources: []Source{source}}
}
