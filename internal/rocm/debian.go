package rocm

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// This file holds the ways in which Debian's builds differ from AMD's.
//
// Source: measured with Debian's libamdhip64-5, -6 and -7; the changelog of rocm-hipamd 6.4.3-5.

// DebianROCr returns the release whose ROCr Debian pairs with a release's HIP.
// Debian 13 has HIP 5.7 and the ROCr of 6.1.
func DebianROCr(r Release) Release {
	if r == 5_07 {
		return 6_01
	}
	return r
}

var gfx103x = processors{"gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036"}

var debianFallbacks = [...]struct{ code, gpus processors }{
	{processors{"gfx900", "gfx902", "gfx909", "gfx90c"}, processors{"gfx900", "gfx902", "gfx906", "gfx90c"}},
	{processors{"gfx1010"}, processors{"gfx1011", "gfx1012", "gfx1013"}},
	{gfx103x, gfx103x},
}

// DebianFallsBack reports whether Debian's patched HIP 5 loads one processor's code on a related GPU.
func DebianFallsBack(code, gpu target.Processor) bool {
	for _, row := range debianFallbacks {
		if slices.Contains(row.code, code) && slices.Contains(row.gpus, gpu) {
			return true
		}
	}
	return false
}

const (
	// DpkgStatusFile is the database of installed packages, relative to the root directory.
	DpkgStatusFile = "var/lib/dpkg/status"
	// DebianHIPPackage is the package of HIP 5, whose record in that file tells whether it is patched.
	DebianHIPPackage = "libamdhip64-5"
)

// The patch of [DebianFallsBack] came with version 5.2.3-11 of the package, and left with HIP 6.
const (
	firstPatchedHIP      Release = 5_02
	firstPatchedUpstream         = "5.2.3"
	firstPatchedRevision         = 11
)

// DebianRoot reports whether dir is a multiarch library directory such as /usr/lib/x86_64-linux-gnu,
// and returns what comes before /usr. HIP's library has no marker for Debian's build, but only Debian
// and its derivatives install it there.
func DebianRoot(dir string) (root string, ok bool) {
	root, inLib := strings.CutSuffix(path.Dir(dir), "/usr/lib")
	return root, inLib && strings.HasSuffix(dir, "-linux-gnu")
}

// DebianIsPatched reports whether Debian's build of a version of HIP has the patch of [DebianFallsBack].
// Where the version does not decide, it calls dpkgRecord for the record of [DebianHIPPackage].
func DebianIsPatched(hip inventory.Version, dpkgRecord func() string) bool {
	first := firstPatchedHIP.Version()
	if hip != first {
		return hip.Major == first.Major && hip.Minor > first.Minor
	}
	_, rest, _ := strings.Cut(dpkgRecord(), "Version: "+firstPatchedUpstream+"-")
	digits := strings.TrimSuffix(rest, strings.TrimLeft(rest, "0123456789"))
	revision, _ := strconv.Atoi(digits)
	return revision >= firstPatchedRevision
}

// The marks of a Debian package, as glob patterns relative to its root.
const (
	DebianLibDirs = "usr/lib/*-linux-gnu"
	// DebianDocDir has a directory for each package, also in a root that was only unpacked.
	DebianDocDir  = "usr/share/doc"
	DebianDocDirs = DebianDocDir + "/*"
	// DebianChangelog lies in one of DebianDocDirs. Its newest entry comes first.
	DebianChangelog = "changelog.Debian.gz"
)

// DebianSuite is a release of Debian, with its runtime.
type DebianSuite struct {
	Name string
	HIP  Release
	// Patched is set if that has the patch of [DebianFallsBack].
	Patched bool
	// codename, number and released are set where a later suite has the same major version of HIP.
	codename, number, released string
}

// debianSuites is as of December 2026. Ubuntu's builds are Debian's.
var debianSuites = [...]DebianSuite{
	{Name: "Debian 12", HIP: 5_02, codename: "bookworm", number: "12", released: "2023-06-10"},
	{Name: "Debian 13", HIP: 5_07, Patched: true},
	{Name: "Debian unstable", HIP: 6_04},
	{Name: "Debian experimental", HIP: 7_02},
}

// DebianSuiteOf returns the suite of a package that links a major version of HIP, or nil.
// changelog is the start of its [DebianChangelog], or "".
func DebianSuiteOf(hipMajor int, changelog string) *DebianSuite {
	for i := range debianSuites {
		suite := &debianSuites[i]
		if suite.HIP.Version().Major == hipMajor && (suite.released == "" || suite.has(changelog)) {
			return suite
		}
	}
	return nil
}

// has reports whether a changelog's newest entry is older than the suite, or is an update to it.
func (s *DebianSuite) has(changelog string) bool {
	heading, body, _ := strings.Cut(changelog, "\n") // rocrand (5.3.3-4) unstable; urgency=medium
	for _, mark := range []string{") " + s.codename, "deb" + s.number + "u", "~bpo" + s.number} {
		if strings.Contains(heading, mark) {
			return true
		}
	}
	_, trailer, _ := strings.Cut(body, "\n -- ") // Name <address>  Sat, 04 Feb 2023 10:00:00 +0100
	trailer, _, _ = strings.Cut(trailer, "\n")
	_, dateText, _ := strings.Cut(trailer, ">")
	date, err := time.Parse("Mon, 2 Jan 2006 15:04:05 -0700", strings.Join(strings.Fields(dateText), " "))
	return err == nil && date.Format(time.DateOnly) < s.released
}
