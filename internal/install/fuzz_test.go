package install_test

import (
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/install"
	"github.com/gfxkit/gfxkit/internal/source/pkgdb"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/scantest"
)

// This covers the readers of packages pyenv, hipruntime and owners. Whatever the version files and the package
// records say, the libraries are found, the soname decides HIP's major version, and a package's name is one word.
func FuzzVersionFilesAndRecords(f *testing.F) {
	f.Add("__version__ = '2.5.1+rocm6.2'\nhip: Optional[str] = '6.2.41133'\n", "torch-2.5.1")
	f.Add("cuda = '12.4'\nhip = None\ntorch/lib/libk.so,,\n/usr/lib/libk.so\n", "a b-1-2")
	f.Add("5.7.1\nHIP_VERSION_MAJOR=7\nHIP_VERSION_MINOR=1\n", "--x")
	f.Add(`{"files": ["lib/libk.so"]}`, "rocblas-6.3.3-h1_0")
	library := installtest.Beside("", []string{"libamdhip64.so.6"}, "gfx1100")
	release := installtest.Merge(installtest.Runtime("6"), installtest.Files{"libk.so": library})
	f.Fuzz(func(t *testing.T, text, name string) {
		isReserved := func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`/\:*?"<>|`, r) }
		if len(name) > 100 || strings.ContainsFunc(name, isReserved) {
			t.Skip("not a file's name on every system")
		}
		const site = "venv/lib/python3.12/site-packages/"
		files := installtest.Merge(release.In(site+"torch/lib"), release.In("conda/lib"), release.In("usr/lib"))
		for _, file := range []string{
			"venv/pyvenv.cfg", site + "torch/version.py",
			site + name + ".dist-info/RECORD", site + name + ".dist-info/INSTALLER",
			"conda/conda-meta/history", "conda/conda-meta/" + name + ".json",
			"conda/.info/version", "conda/share/hip/version",
			"var/lib/dpkg/status", "var/lib/dpkg/info/" + name + ".list",
		} {
			files[file] = []byte(strings.TrimLeft(text, "\x00")) // never a link
		}
		root := scantest.New(t, files).Root
		input := install.Input{FS: root.FS, Paths: []string{root.Dir}}
		found := install.Find(t.Context(), input, install.Options{Wants: scantest.Every, Owners: true})
		libraries := 0
		for _, in := range found.Installs {
			for _, part := range in.Parts {
				// A torch that says that it is for CUDA is reported as a build, without parts.
				if strings.HasSuffix(part.Path, "libk.so") && !strings.Contains(part.Path, "site-packages") {
					libraries++
				}
				if name := part.Owner.Name; name != "" && !pkgdb.IsName(name) {
					t.Errorf("%s is in the package %q", part.Path, name)
				}
			}
			if hip := in.Runtime.HIP; in.Runtime.Path != "" && !hip.IsZero() && hip.Major != 6 {
				t.Errorf("%s is HIP %s", in.Runtime.Path, hip)
			}
		}
		if libraries != 2 {
			t.Errorf("found %d of the 2 libraries outside torch", libraries)
		}
	})
}
