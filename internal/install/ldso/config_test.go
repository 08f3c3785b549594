package ldso

import (
	"slices"
	"strings"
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

// Each "*/.." multiplies the ways to spell the same directory, and so do links that lead back.
func TestAnIncludeWithManySpellingsIsExpandedInBoundedSpace(t *testing.T) {
	const conf = "opt/ld.so.conf.d/a.conf"
	for _, step := range []string{"*/../", "*/"} {
		files := installtest.Files{conf: []byte("/opt/lib\n"), "opt/lib/a": nil}
		for _, name := range []string{"a", "b", "c", "d"} {
			files[name] = installtest.Link(".")
		}
		pattern := strings.Repeat(step, 12) + conf
		files["etc/ld.so.conf"] = []byte("include /" + pattern + "\n")
		system := scantest.New(t, files)
		if got := system.Root.Glob(system.Root.Dir, pattern); len(got) > 2000 {
			t.Errorf("%s: got %d names for one file", step, len(got))
		}
		if dirs := readSystemDirs(system.Root); !slices.Contains(dirs, system.Name("opt/lib")) {
			t.Errorf("%s: /opt/lib is not in %q", step, dirs)
		}
	}
}
