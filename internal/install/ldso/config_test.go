package ldso

import (
	"slices"
	"testing"

	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/scantest"
)

// No ld.so.conf leads out of its root, lists a directory twice, or hides the default directories.
func FuzzConfig(f *testing.F) {
	f.Add("include ld.so.conf.d/*.conf /etc/ld.so.conf\n/opt/lib # comment\n/../..\n/up\n/opt/../opt/lib")
	f.Add("include ../../../../etc/*.conf [\nhwcap 1 x\n/")
	f.Fuzz(func(t *testing.T, text string) {
		system := scantest.New(t, installtest.Files{
			"etc/ld.so.conf":          []byte("\n" + text), // never a link
			"etc/ld.so.conf.d/a.conf": []byte("\n" + text),
			"opt/lib/a":               nil,
			"usr/lib/a":               nil,
			"up":                      installtest.Link("../../.."),
		})
		dirs := readSystemDirs(system.Root)
		for i, dir := range dirs {
			if !sysroot.Within(dir, system.Root.Dir) || slices.Contains(dirs[:i], dir) {
				t.Errorf("%s is outside the root, or twice in %q", dir, dirs)
			}
		}
		if !slices.Contains(dirs, system.Name("usr/lib")) {
			t.Errorf("/usr/lib is not in %q", dirs)
		}
	})
}
