package scan_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	it "github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/scan"
)

func scanned(t *testing.T, opts scan.Options, paths ...string) *inventory.Inventory {
	t.Helper()
	inv, err := scan.Scan(t.Context(), paths, opts)
	if err != nil {
		t.Fatal(err)
	}
	return inv
}

func relative(dir, path string) string {
	return strings.TrimLeft(filepath.ToSlash(strings.TrimPrefix(path, dir)), "/!")
}

// outline lists the parts, and the missing libraries with a "?" before each.
func outline(dir string, inv *inventory.Inventory) string {
	var lines []string
	for _, install := range inv.Installs {
		for _, part := range install.Parts {
			lines = append(lines, relative(dir, part.Path))
		}
		for _, library := range install.Missing {
			lines = append(lines, "?"+library.Name)
		}
	}
	for _, problem := range inv.Problems {
		lines = append(lines, "!"+relative(dir, problem.Path))
	}
	return strings.Join(lines, " ")
}

var (
	kernels = hiptest.LibraryFor("gfx1100").Bytes()
	system  = it.Files{"etc/ld.so.conf": []byte("# comment\ninclude ld.so.conf.d/*.conf\ninclude /etc/ld.so.conf /etc/../etc/ld.so.conf\n"), "usr/share/x": nil}
)

func program(rpath, runpath string, needed ...string) []byte {
	return hiptest.Library{Program: true, RPath: rpath, RunPath: runpath, Needed: needed}.Bytes()
}

func TestDependencies(t *testing.T) {
	const k = "libk.so.1"
	middle := it.Library("", []string{k}).Bytes()
	otherCPU := hiptest.LibraryFor("gfx1100")
	otherCPU.Machine = 183
	for _, c := range []struct {
		name  string
		files it.Files
		env   string
		want  string
	}{
		{"${ORIGIN}", it.Files{"bin/app": program("", "/none:${ORIGIN}/../lib", k), "lib/" + k: kernels}, "", "lib/" + k},
		{"not beside it without a path", it.Files{"bin/app": program("", "", k), "bin/" + k: kernels}, "", "?" + k},
		{"RPATH before LD_LIBRARY_PATH", it.Files{"bin/app": program("$ORIGIN/a", "", k), "bin/a/" + k: kernels, "b/" + k: kernels}, "b", "bin/a/" + k},
		{"LD_LIBRARY_PATH before RUNPATH", it.Files{"bin/app": program("", "$ORIGIN/a", k), "bin/a/" + k: kernels, "b/" + k: kernels}, "b", "b/" + k},
		{"RPATH is inherited", it.Files{"bin/app": program("$ORIGIN", "", "libm1.so"), "bin/libm1.so": middle, "bin/" + k: kernels}, "", "bin/" + k},
		{"RUNPATH is not", it.Files{"bin/app": program("", "$ORIGIN", "libm1.so"), "bin/libm1.so": middle, "bin/" + k: kernels}, "", "?" + k},
		{"a linked program starts from where it is", it.Files{"bin/app": it.Link("../real/app"), "real/app": program("", "$ORIGIN", k), "real/" + k: kernels}, "", "real/" + k},
		{"another CPU is passed over", it.Files{"bin/app": program("", "$ORIGIN/a:$ORIGIN/b", k), "bin/a/" + k: otherCPU.Bytes(), "bin/b/" + k: kernels}, "", "bin/b/" + k},
		{"two names, one file", it.Files{"bin/app": program("", "$ORIGIN", k, "libj.so"), "bin/" + k: kernels, "bin/libj.so": it.Link(k)}, "", "bin/" + k},
		{"a cycle", it.Files{"bin/app": program("$ORIGIN", "", "liba.so"), "bin/liba.so": it.Beside("", []string{"libb.so"}, "gfx1100"), "bin/libb.so": it.Beside("", []string{"liba.so"})}, "", "bin/liba.so"},
		{"host libraries are not reported as missing", it.Files{"bin/app": program("", "", "libnuma.so.99", "libhsa-runtime64.so.9", "libamdhip64.so.99")}, "", ""},
		{"a corrupt dependency", it.Files{"bin/app": program("", "$ORIGIN", k), "bin/" + k: kernels[:70]}, "", "!bin/" + k},
		{"ggml opens its back end", it.Files{"bin/app": program("", "$ORIGIN", "libggml.so"), "bin/libggml.so": it.Beside("", nil), "bin/libggml-hip.so": kernels}, "", "bin/libggml-hip.so"},
		{"a root's configuration", it.Merge(system, it.Files{"bin/app": program("", "", k), "etc/ld.so.conf.d/rocm.conf": []byte("/opt/rocm/lib\n"),
			"opt/rocm": it.Link("/etc/alternatives/rocm"), "etc/alternatives/rocm": it.Link("/opt/r"), "opt/r/lib/" + k: kernels}), "", "opt/r/lib/" + k},
		{"a root's absolute RUNPATH", it.Merge(system, it.Files{"bin/app": program("", "/x", k), "x/" + k: it.Link("../../../../y/k"), "y/k": kernels}), "", "y/k"},
		{"LD_LIBRARY_PATH points into a root", it.Merge(system, it.Files{"bin/app": program("", "", k), "b/" + k: kernels}), "b", "b/" + k},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := c.files.Write(t)
			var opts scan.Options
			if c.env != "" {
				opts.Environ = []string{"LD_LIBRARY_PATH=" + filepath.Join(dir, c.env)}
			}
			if got := outline(dir, scanned(t, opts, filepath.Join(dir, "bin/app"))); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestNothingLeadsOutOfARoot(t *testing.T) {
	outside := it.Files{"libk.so": kernels}.Write(t)
	files := it.Merge(system, it.Files{
		"usr/bin/app": program("", outside, "libk.so"), "usr/lib/libk.so": it.Link(outside + "/libk.so"), "usr/lib/up": it.Link(strings.Repeat("../", 20) + outside),
	})
	for _, path := range []string{files.Write(t), files.Write(t) + "/usr/bin/app", files.Tar(t)} {
		if got := outline(path, scanned(t, scan.Options{Environ: []string{"LD_LIBRARY_PATH=" + outside}}, path)); got != "?libk.so" {
			t.Errorf("%s: got %q", path, got)
		}
	}
}

func TestAFileReachedTwiceCountsOnce(t *testing.T) {
	dir := it.Files{"a/libk.so.1.0": kernels, "a/libk.so": it.Link("libk.so.1.0"), "b": it.Link("a"), "app": program("$ORIGIN/b", "", "libk.so")}.Write(t)
	if err := os.Link(filepath.Join(dir, "a/libk.so.1.0"), filepath.Join(dir, "hard.so")); err != nil {
		t.Skip(err)
	}
	if got := outline(dir, scanned(t, scan.Options{}, dir, dir, filepath.Join(dir, "b"))); len(strings.Fields(got)) != 1 {
		t.Errorf("got %q, want one part", got)
	}
}

func TestAnExtensionGetsTheWheelsRuntime(t *testing.T) {
	elsewhere := it.Runtime("6.3.42134").Write(t)
	extension := it.Library("", []string{"libamdhip64.so.6", "libtorch_hip.so"}, "gfx1100")
	extension.RunPath = elsewhere
	dir := it.Venv(it.Torch([]string{"gfx1100"}, []string{"gfx1100"}), it.Files{"ext/_C.so": extension.Bytes()}).Write(t)
	for _, path := range []string{dir, filepath.Join(dir, it.Site, "ext/_C.so")} {
		inv := scanned(t, scan.Options{Environ: []string{"LD_LIBRARY_PATH=" + elsewhere}}, path)
		if in := inv.Installs[0]; len(inv.Installs) != 1 || len(in.Parts) != 4 || in.Runtime.HIP.String() != "6.2" {
			t.Errorf("%s: %d installs, HIP %s: %s", path, len(inv.Installs), in.Runtime.HIP, outline(dir, inv))
		}
	}
}

func TestFindRuntime(t *testing.T) {
	bare := func(soname, defines string) []byte {
		return hiptest.Library{Soname: soname, DefinesHIP: defines}.Bytes()
	}
	const debian = "usr/lib/x86_64-linux-gnu"
	status := func(version string) it.Files {
		return it.Files{"var/lib/dpkg/status": []byte("Package: a\nVersion: 5.2.3-99\n\nPackage: libamdhip64-5\nStatus: install ok installed\nVersion: " + version + "\n")}
	}
	for _, c := range []struct {
		name  string
		files it.Files
		// want is ROCm/HIP, then flags.
		want string
	}{
		{"the file's name", it.Runtime("6.3.42134-9a63ab0").In("lib"), "/6.3"},
		{"ROCm 10", it.Merge(it.Runtime("7.16.1").In("lib"), it.Files{".info/version": []byte("10.1.0-12\n")}), "10.1/7.16"},
		{"a stale .info/version", it.Merge(it.Runtime("6.1.40091").In("lib"), it.Files{".info/version": []byte("6.3.3-74\n")}), "/6.1"},
		{"share/hip/version", it.Files{"lib/libamdhip64.so": bare("libamdhip64.so.6", ""), "share/hip/version": []byte("HIP_VERSION_MAJOR=6\nHIP_VERSION_MINOR=4\n")}, "/6.4"},
		{"the directory's name", it.Files{"opt/rocm-6.2.4/lib/libamdhip64.so.6": bare("libamdhip64.so.6", "")}, "6.2/"},
		{"the HSA runtime", it.Files{"libamdhip64.so.6": bare("libamdhip64.so.6", ""), "libhsa-runtime64.so.1.13.0": nil}, "/6.1"},
		{"only symbol versions", it.Files{"libamdhip64.so.6": bare("libamdhip64.so.6", "hip_6.2"), "libhsa-runtime64.so.1.14.0": nil}, "/ >=6.2"},
		{"a torch wheel", it.Venv(it.Torch(nil, nil)), "6.2/6.2"},
		{"AMD's wheel", it.Venv(it.Files{"_rocm_sdk_core/lib/libamdhip64.so.7": bare("libamdhip64.so.7", ""), "rocm_sdk_core-7.10.0a20251124.dist-info/RECORD": nil}), "7.10/"},
		{"Debian 12", it.Merge(it.Runtime("5.2.21153").In(debian), status("5.2.3-8")), "/5.2 debian"},
		{"the first patched one", it.Merge(it.Runtime("5.2.21153").In(debian), status("5.2.3-11")), "/5.2 debian patched"},
		{"Debian 13", it.Runtime("5.7.31921").In(debian), "/5.7 debian patched"},
		{"Debian without the patch", it.Runtime("6.4.43484").In(debian), "/6.4 debian"},
		{"AMD's 5.7", it.Runtime("5.7.31921").In("lib"), "/5.7"},
	} {
		t.Run(c.name, func(t *testing.T) {
			runtime, err := scan.FindRuntime(c.files.Write(t))
			if err != nil {
				t.Fatal(err)
			}
			words := []string{runtime.ROCm.String() + "/" + runtime.HIP.String()}
			for i, word := range []string{">=" + runtime.AtLeast.String(), "debian", "patched"} {
				if []bool{!runtime.AtLeast.IsZero(), runtime.Debian, runtime.Patched}[i] {
					words = append(words, word)
				}
			}
			if got := strings.Join(words, " "); got != c.want || runtime.Source == "" {
				t.Errorf("got %q from %q, want %q", got, runtime.Source, c.want)
			}
			if again, err := scan.FindRuntime(runtime.Path); err != nil || again != runtime {
				t.Errorf("by its own path: %+v, %v; want %+v", again, err, runtime)
			}
		})
	}
}

func TestFindRuntimeRefuses(t *testing.T) {
	dir := it.Files{"libk.so": kernels, "cut/libamdhip64.so.6": kernels[:70]}.Write(t)
	for name, want := range map[string]string{"": "holds no HIP runtime", "libk.so": "is not a HIP runtime", "cut": "truncated", "gone": "gone: "} {
		if _, err := scan.FindRuntime(filepath.Join(dir, name)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", name, err, want)
		}
	}
}

func TestWindowsImports(t *testing.T) {
	dll := hiptest.ReadFile(t, filepath.Join(filepath.Dir(hiptest.Sample(t)), "sample.dll"))
	dir := it.Files{"ROCm/6.2/bin/sample.dll": dll, "ROCm/6.2/bin/AmdHip64_6.dll": dll}.Write(t)
	install := scanned(t, scan.Options{}, filepath.Join(dir, "ROCm/6.2/bin/sample.dll")).Installs[0]
	missing := slices.ContainsFunc(install.Missing, func(l inventory.MissingLibrary) bool { return l.Name == "rocblas.dll" })
	if install.OS != "windows" || install.Runtime.ROCm.String() != "6.2" || install.Runtime.LinkedMajor != 6 || !missing {
		t.Errorf("got %s, %+v, %+v", install.OS, install.Runtime, install.Missing)
	}
}
