package system_test

import (
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/slimming/system"
	"github.com/gfxkit/gfxkit/internal/source/pkgdb"
	it "github.com/gfxkit/gfxkit/internal/testutil/installtest"
)

// No text before a file's entry hides the file from its database, as slimming would then change a package's file.
func FuzzDatabases(f *testing.F) {
	f.Add("P:a;b\nF:opt\nR:b.so\n\nsym /usr/lib/b -> a 17\nobj x\n%FILES%\n/.\n")
	f.Add(strings.Repeat("x", 70<<10))
	f.Fuzz(func(t *testing.T, text string) {
		text = "\n" + text + "\n" // never a link
		finder := system.Owners(it.Files{
			"debian/var/lib/dpkg/info/a.list":       []byte(text + "/usr/lib/a.so\n"),
			"arch/var/lib/pacman/local/a-1-1/files": []byte(text + "%FILES%\nusr/lib/a.so\n"),
			"alpine/lib/apk/db/installed":           []byte(text + "F:usr/lib\nR:a.so\n"),
			"gentoo/var/db/pkg/x/a-1/CONTENTS":      []byte(text + "obj /usr/lib/a.so 0f 17\n"),
			"fedora/var/lib/rpm/rpmdb.sqlite":       []byte("\n/usr/lib/" + text + "a.so"),
		}.Write(t))
		for _, root := range []string{"debian", "arch", "alpine", "gentoo", "fedora"} {
			pkg, owned := finder.Of(root + "/usr/lib/a.so")
			if !owned || pkg.Name != "" && !pkgdb.IsName(pkg.Name) {
				t.Errorf("%s: owned is %v, by %q", root, owned, pkg.Name)
			}
		}
	})
}
