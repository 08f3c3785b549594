package system_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/slimming/system"
	it "github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// expectOwners takes "MANAGER NAME" by file, and "" for one that is not owned.
func expectOwners(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	finder := system.Owners(dir)
	for name, want := range want {
		got := ""
		if pkg, owned := finder.Of(name); owned {
			got = strings.TrimSpace(fmt.Sprint(pkg.Manager, " ", pkg.Name))
		}
		if got != want {
			t.Errorf("%s is owned by %q, want %q", name, got, want)
		}
	}
}

func TestLists(t *testing.T) {
	const site = "usr/lib/python3/dist-packages/"
	dir := it.Files{
		"debian/lib": it.Link("usr/lib"),
		"debian/var/lib/dpkg/info/librocblas0:amd64.list": []byte("/.\n/lib\n/lib/librocblas.so.0\n"),
		"debian/var/lib/dpkg/info/python3-torch.list":     []byte("/" + site + "torch/a.so\n"),
		"debian/var/lib/dpkg/info/--odd.list":             []byte("/data/odd.so\n"),
		"debian/" + site + "torch-2.6.dist-info/RECORD":   []byte("torch/a.so,,\ntorch/b.so,,\n"),
		"arch/var/lib/pacman/local/hip-blas-6.4-1/files":  []byte("%FILES%\nopt/\nopt/rocm/lib/a.so\n"),
		"alpine/lib/apk/db/installed":                     []byte("P:a\nF:usr/lib\nR:a.so\n\nP:b\nF:opt\nR:b.so\n"),
		"gentoo/var/db/pkg/sci-libs/rocBLAS-6.4/CONTENTS": []byte("dir /usr\nobj /usr/lib64/a b.so 0f 17\n"),
	}.Write(t)
	expectOwners(t, dir, map[string]string{
		"debian/usr/lib/librocblas.so.0": "apt librocblas0",
		"debian/usr/lib/libmine.so":      "",
		"debian/" + site + "torch/a.so":  "apt python3-torch",
		"debian/" + site + "torch/b.so":  "",
		"debian/data/odd.so":             "apt",
		"arch/opt/rocm/lib/a.so":         "pacman hip-blas",
		"arch/opt/rocm/lib/b.so":         "",
		"alpine/usr/lib/a.so":            "apk a",
		"alpine/opt/b.so":                "apk b",
		"alpine/opt/a.so":                "",
		"gentoo/usr/lib64/a b.so":        "portage",
		"gentoo/usr/lib64/a":             "",
		"unpacked/usr/lib/librocblas.so": "",

		"nix/store/0123456789abcdfghijklmnpqrsvwxyz-rocblas-6.4.3/lib/a.so": "nix rocblas",
	})
	expectOwners(t, filepath.Join(dir, "debian/usr/lib"), map[string]string{"librocblas.so.0": "apt librocblas0"})
}

// The package has enough files for its header to be split over many of SQLite's pages.
func TestRPM(t *testing.T) {
	rpm, rpmbuild := testenv.Tool(t, "rpm"), testenv.Tool(t, "rpmbuild")
	const library = "usr/lib64/rocblas/library/"
	want := map[string]string{library + "mine.hsaco": "", "opt/venv/Kernels-7-gfx1100.hsaco": ""}
	files := it.Files{}
	for i := range 1000 {
		name := fmt.Sprintf("%sKernels-%d-gfx1100.hsaco", library, i)
		files[name], want[name] = nil, "dnf"
	}
	top := t.TempDir()
	spec := "Name: rocblas\nVersion: 1\nRelease: 1\nSummary: s\nLicense: MIT\nBuildArch: noarch\nAutoReqProv: no\n" +
		"%description\n%files\n/usr/lib64/rocblas\n"
	testenv.Check(os.WriteFile(filepath.Join(top, "spec"), []byte(spec), 0o600))
	testenv.Run(t, top, rpmbuild, "-bb", "--buildroot", files.Write(t), "-D", "_topdir "+top, "-D", "_tmppath "+top,
		"-D", "_dbpath "+top+"/db", "spec")
	root := t.TempDir()
	testenv.Run(t, top, rpm, "--dbpath", root+"/usr/lib/sysimage/rpm", "-i", "--justdb", "--nodeps",
		"RPMS/noarch/rocblas-1-1.noarch.rpm")
	expectOwners(t, root, want)
}
