package hipruntime

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/install/pyenv"
	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/inventory"
)

// Source is where a version was read. Package install turns it into words.
type Source struct {
	Kind SourceKind
	// Name is the framework, distribution, file or suite, for the kinds that have one.
	Name string
}

// SourceKind is the kind of a [Source].
type SourceKind uint8

// The kinds of source, from the most reliable to the least.
const (
	// FileName is the library's real name, such as libamdhip64.so.6.3.42134.
	FileName SourceKind = iota + 1
	// FrameworkVersion is the version file of the framework that the library came in.
	FrameworkVersion
	// DistributionVersion is the version of the wheel that the library came in.
	DistributionVersion
	// VersionFile is a file of the library's release, such as .info/version.
	VersionFile
	// DirName is the name of the release's directory, such as rocm-6.3.3.
	DirName
	// HSAName is the real name of ROCr's library in the same directory.
	HSAName
	// SymbolVersions are the library's own, which give only a lower bound.
	SymbolVersions
	// FrameworkTarget is the version that a framework was built for, where there is no library at all.
	FrameworkTarget
	// DebianPackage is the suite of Debian that a package is from, where there is no library at all.
	DebianPackage
)

// versionClaim is what one source says about a runtime. Either version can be zero.
type versionClaim struct {
	rocm, hip inventory.Version
	source    Source
}

func (c versionClaim) isEmpty() bool { return c.rocm.IsZero() && c.hip.IsZero() }

// fits reports whether the claim can be about a HIP of this major version. Every claim fits 0.
func (c versionClaim) fits(major int) bool {
	if major == 0 {
		return true
	}
	hipFits := c.hip.IsZero() || c.hip.Major == major
	rocmFits := c.rocm.IsZero() || rocm.MayHaveHIPMajor(c.rocm, major)
	return hipFits && rocmFits
}

// detectVersion takes each version from the best source that gives it. The library need not exist.
func detectVersion(in *scope.Scope, library string, major int) Info {
	root := in.Root.For(library)
	libDir := path.Dir(library)

	claims := []versionClaim{fileNameClaim(library), wheelClaim(in.Packages, library)}
	claims = append(claims, releaseClaims(root, path.Dir(libDir))...)
	var info Info
	for _, claim := range claims {
		info.accept(claim, major)
	}
	if len(info.Sources) == 0 {
		info.accept(hsaClaim(root, libDir), major)
	}
	return info
}

// accept takes the versions that info still lacks from a claim, unless the claim is about another library.
func (info *Info) accept(claim versionClaim, major int) {
	addsROCm := info.ROCm.IsZero() && !claim.rocm.IsZero()
	addsHIP := info.HIP.IsZero() && !claim.hip.IsZero()
	if !addsROCm && !addsHIP {
		return
	}
	// Where ROCm and HIP share a number, a release that differs is left over from another library.
	isStale := addsROCm && rocm.HIPTellsRelease(info.HIP) && claim.rocm != info.HIP
	if isStale || !claim.fits(major) {
		return
	}
	info.ROCm = cmp.Or(info.ROCm, claim.rocm)
	info.HIP = cmp.Or(info.HIP, claim.hip)
	info.Sources = append(info.Sources, claim.source)
}

func fileNameClaim(library string) versionClaim {
	_, version, _ := strings.Cut(path.Base(library), ".so.")
	return versionClaim{hip: parseOrZero(version), source: Source{Kind: FileName}}
}

// wheelClaim returns the version of the Python package that a library lies in.
func wheelClaim(packages *pyenv.Packages, library string) versionClaim {
	_, pkg := packages.Locate(library)
	for _, known := range rocm.WithBundledRuntime() {
		bundled, framework := known.Python.Runtime, known.Python.Framework
		switch {
		case bundled.Package != pkg:
		case bundled.Distribution != "":
			source := Source{Kind: DistributionVersion, Name: bundled.Distribution}
			return versionClaim{rocm: parseOrZero(packages.Version(bundled.Distribution)), source: source}
		case framework != nil && packages.Framework().Framework == framework:
			build := packages.Framework()
			source := Source{Kind: FrameworkVersion, Name: framework.Name}
			return versionClaim{rocm: build.ROCm, hip: build.HIP, source: source}
		}
	}
	return versionClaim{}
}

// releaseClaims returns what the top directory of a release says, best first.
func releaseClaims(root *sysroot.Root, top string) []versionClaim {
	read := func(file string) string { return root.Content(path.Join(top, file)).Text }
	claims := []versionClaim{{
		rocm:   parseOrZero(read(rocm.ReleaseVersionFile)),
		source: Source{Kind: VersionFile, Name: rocm.ReleaseVersionFile},
	}}
	for _, file := range []string{rocm.HIPVersionFile, rocm.HIPVersionFileWindows} {
		values := pyenv.Assignments(read(file))
		claims = append(claims, versionClaim{
			hip:    parseOrZero(values[rocm.HIPMajorField] + "." + values[rocm.HIPMinorField]),
			source: Source{Kind: VersionFile, Name: file},
		})
	}
	return append(claims, versionClaim{rocm: rocm.ReleaseInDirName(top), source: Source{Kind: DirName}})
}

// hsaClaim goes by ROCr's library in dir, whose number tells the release if no other release had it.
func hsaClaim(root *sysroot.Root, dir string) versionClaim {
	names := root.Glob(dir, rocm.HSALibraryPrefix+"*")
	if len(names) == 0 {
		return versionClaim{}
	}
	digits, _, _ := strings.Cut(strings.TrimPrefix(path.Base(names[0]), rocm.HSALibraryPrefix), ".")
	number, _ := strconv.Atoi(digits)
	return versionClaim{hip: rocm.HIPWithHSA(number).Version(), source: Source{Kind: HSAName}}
}

func parseOrZero(text string) inventory.Version {
	version, _ := inventory.ParseVersion(text)
	return version
}
