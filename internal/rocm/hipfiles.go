package rocm

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/inventory"
)

// This file says what HIP's runtime library is called, where it lies, and which files tell its version.
//
// Source: measured with Debian's and conda-forge's builds; ROCm/clr hipamd/CMakeLists.txt;
// ROCm/rocm-systems projects/rocm-core/CMakeLists.txt. The text of the version files has not been confirmed.

const (
	// HIPKey is the [LibraryKey] of HIP's runtime library.
	HIPKey = "amdhip64"
	// HIPLibraryInRelease is that library, relative to the top directory of a release.
	HIPLibraryInRelease = "lib/libamdhip64.so"
	// HSALibraryPrefix starts the real name of ROCr's library. The number of [HIPWithHSA] follows.
	HSALibraryPrefix = "libhsa-runtime64.so.1."
)

// IsHIPLibrary reports whether a file name is that of HIP's runtime library, of any version and on any system.
func IsHIPLibrary(name string) bool { return LibraryKey(name) == HIPKey }

// HIPSoname returns the name by which Linux software links a major version of HIP.
func HIPSoname(major int) string { return "lib" + HIPKey + ".so." + strconv.Itoa(major) }

// HIPMajor returns the major version in a name of HIP's runtime library, or 0.
func HIPMajor(name string) int {
	name = strings.ToLower(path.Base(name))
	if name == "amdhip64.dll" {
		return 5 // Windows has had the version in the name since HIP 6
	}
	_, version, ok := strings.Cut(name, ".so.")
	if !ok {
		_, version, _ = strings.Cut(name, "_")
	}
	version, _, _ = strings.Cut(version, ".")
	major, _ := strconv.Atoi(version)
	return major
}

// HIPSearchDirs returns glob patterns for the directory of HIP's runtime library, in the order to try them.
// They are relative to a release, a root file system, a site-packages directory or a Python environment.
func HIPSearchDirs() []string {
	dirs := []string{
		".", "lib", "lib64", "bin", "lib/*-linux-gnu",
		"usr/lib/*-linux-gnu", "usr/lib64", "usr/lib", "opt/rocm/lib", "opt/rocm-*/lib",
	}
	var inEnvironment []string
	for _, library := range WithBundledRuntime() {
		dirs = append(dirs, library.Python.Runtime.SiteDirs...)
		inEnvironment = append(inEnvironment, library.Python.Runtime.EnvironmentDirs...)
	}
	return append(dirs, inEnvironment...)
}

// The files that tell a release's versions, relative to its top directory.
const (
	// ReleaseInfoDir holds ReleaseVersionFile.
	ReleaseInfoDir = ".info"
	// ReleaseVersionFile has the version of ROCm, as in "6.3.3-74". conda-forge's build lacks it.
	ReleaseVersionFile = ReleaseInfoDir + "/version"
	// HIPVersionFile assigns HIPMajorField and HIPMinorField, one to a line.
	HIPVersionFile = "share/hip/version"
	// HIPVersionFileWindows takes the place of HIPVersionFile on Windows.
	HIPVersionFileWindows = "bin/.hipVersion"

	HIPMajorField = "HIP_VERSION_MAJOR"
	HIPMinorField = "HIP_VERSION_MINOR"
)

// IsVersionFile reports whether a slash-separated path is that of a file whose text tells a version of
// ROCm, HIP or a [Framework]. It goes by the end of the path alone, as the rest may be a symbolic link.
func IsVersionFile(name string) bool {
	if HasPathSuffix(name, ReleaseVersionFile) ||
		HasPathSuffix(name, strings.TrimPrefix(HIPVersionFile, "share/")) ||
		HasPathSuffix(name, strings.TrimPrefix(HIPVersionFileWindows, "bin/")) {
		return true
	}
	return slices.ContainsFunc(WithBundledRuntime(), func(l *Library) bool {
		framework := l.Python.Framework
		return framework != nil && HasPathSuffix(name, framework.VersionFile)
	})
}

// ReleaseInDirName returns the version in a directory such as /opt/rocm-6.3.3 or, on Windows, ROCm/6.2.
// For any other directory it is zero.
func ReleaseInDirName(dir string) inventory.Version {
	text, ok := strings.CutPrefix(path.Base(dir), "rocm-")
	if !ok && path.Base(path.Dir(dir)) != "ROCm" {
		return inventory.Version{}
	}
	version, _ := inventory.ParseVersion(text)
	return version
}

// firstSplit returns the major versions of the first release in which ROCm's and HIP's differ.
func firstSplit() (rocmMajor, hipMajor int) {
	for _, row := range Releases {
		rocmMajor, hipMajor = row.ROCm.Version().Major, row.HIP.Version().Major
		if rocmMajor != hipMajor {
			break
		}
	}
	return rocmMajor, hipMajor
}

// MayHaveHIPMajor reports whether a release of ROCm can have a major version of HIP.
// Unlike [Release.HIP], it also answers for releases that are not in [Releases].
func MayHaveHIPMajor(release inventory.Version, hipMajor int) bool {
	splitROCm, splitHIP := firstSplit()
	afterSplit := release.Major >= splitROCm && hipMajor >= splitHIP
	return release.Major == hipMajor || afterSplit
}

// HIPTellsRelease reports whether a version of HIP is from the time when ROCm had the same number.
func HIPTellsRelease(hip inventory.Version) bool {
	_, splitHIP := firstSplit()
	return hip.Major > 0 && hip.Major < splitHIP
}
