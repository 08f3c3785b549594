package hipruntime

import (
	"path"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
)

// inferDebian returns the runtime that a Debian package was built for, if root is one.
// AMD's own packages have the same format, but lie in /opt and use the runtime there.
func inferDebian(root *sysroot.Root, major int) (Info, bool) {
	if major == 0 || root.Host || root.IsWholeSystem() || root.Exists(root.Abs("opt")) {
		return Info{}, false
	}
	changelogs := root.Glob(root.Dir, path.Join(rocm.DebianDocDirs, rocm.DebianChangelog))
	if len(changelogs) == 0 && len(root.Glob(root.Dir, rocm.DebianLibDirs)) == 0 {
		return Info{}, false
	}
	var changelog string
	if len(changelogs) > 0 {
		changelog = root.Content(changelogs[0]).Text
	}
	suite := rocm.DebianSuiteOf(major, changelog)
	if suite == nil {
		return Info{}, false
	}
	source := Source{Kind: DebianPackage, Name: suite.Name}
	return Info{HIP: suite.HIP.Version(), Debian: true, Patched: suite.Patched, Sources: []Source{source}}, true
}
