package software_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/testutil/archivetest"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// runtimeMachine writes a KFD topology with a GPU of ASIC revision 0 for each gfx_target_version.
func runtimeMachine(t *testing.T, versions ...int) string {
	const nodes = "sys/class/kfd/kfd/topology/nodes/"
	files := installtest.Files{nodes + "0/properties": []byte("cpu_cores_count 8\nsimd_count 0\n")}
	for i, version := range versions {
		files[fmt.Sprint(nodes, i+1, "/properties")] = fmt.Appendf(nil,
			"simd_count 80\nvendor_id 4098\ndevice_id 1\ncapability 8192\ngfx_target_version %d\n", version)
	}
	return files.Write(t)
}

// runtimeOutcomes returns the verdict and error of each GPU, as in "ok; fails: Aborted".
func runtimeOutcomes(t *testing.T, args ...string) string {
	t.Helper()
	report := clitest.Decode[compat.Report](t, clitest.Run(t, append([]string{"check", "--json"}, args...)...))
	var outcomes []string
	for _, gpu := range report.GPUs {
		outcome := string(gpu.Verdict)
		if gpu.Verdict == compat.Fails {
			outcome += ": " + gpu.Error
		}
		outcomes = append(outcomes, outcome)
	}
	return strings.Join(outcomes, "; ")
}

// No runtime newer than 7.2 can be run, so these follow HIP's source.
func TestRuntimeErrorsAfter72(t *testing.T) {
	const image, file = "fails: device kernel image is invalid", "fails: invalid kernel file"
	iGPUFirst, iGPULast := runtimeMachine(t, 100306, 110000), runtimeMachine(t, 110000, 100306)
	ref := &hiptest.Kpack{KernelName: "l", SearchPaths: []string{"l_@GFXARCH@.kpack"}, Bundles: 1}
	split := hiptest.Library{Kpack: ref}
	archive := func(id string) []byte { return installtest.Kpack(map[string][]string{"l#0": {id}}) }
	dir := installtest.Files{
		"libfat.so":       hiptest.LibraryFor("gfx1100").Bytes(),
		"one/libsplit.so": split.Bytes(), "one/l_gfx1100.kpack": archive("gfx1100"),
		"two/libsplit.so": split.Bytes(), "two/l_gfx1100.kpack": archive("gfx1100"),
		"two/l_gfx1036.kpack": archive("gfx1036"),
	}.Write(t)

	for _, c := range []struct{ library, machine, release, want string }{
		{"libfat.so", iGPUFirst, "7.13", image + "; " + image},
		{"libfat.so", iGPULast, "7.13", "ok; " + file},
		{"libfat.so", iGPUFirst, "10.1", image + "; ok"},
		{"libfat.so", iGPULast, "10.1", "ok; " + file},
		{"one/libsplit.so", iGPULast, "7.2", "fails: Segmentation fault; fails: Segmentation fault"},
		{"one/libsplit.so", iGPUFirst, "7.13", image + "; ok"},
		{"one/libsplit.so", iGPUFirst, "10.0", file + "; ok"},
		{"two/libsplit.so", iGPUFirst, "7.13", "ok; fails: no kernel image is available for execution on the device"},
		{"two/libsplit.so", iGPUFirst, "10.0", "ok; ok"},
	} {
		got := runtimeOutcomes(t, filepath.Join(dir, c.library), "--machine", c.machine, "--rocm", c.release)
		if got != c.want {
			t.Errorf("%s on %s, iGPU first %t: got %q, want %q",
				c.library, c.release, c.machine == iGPUFirst, got, c.want)
		}
	}
}

func TestRuntimeStrictVariant(t *testing.T) {
	library := hiptest.LibraryFor("gfx1250").Write(t, filepath.Join(t.TempDir(), "libadd.so"))
	machine := runtimeMachine(t, 120500)
	for _, c := range []struct{ release, variable, want string }{
		{"7.14", "0", "ok"}, {"10.1", "0", "fails"}, {"10.1", "", "ok"}, {"10.3", "", "unknown"}, {"10.3", "1", "ok"},
	} {
		got := runtimeOutcomes(t, library, "--machine", machine, "--rocm", c.release,
			"--env", "HSA_DISABLE_GFX12_STRICT="+c.variable)
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestRuntimeSpaceInPath(t *testing.T) {
	library := hiptest.LibraryFor("gfx1030").Bytes()
	dir := installtest.Files{
		"My Models/libadd.so":  library,
		"My Models/add.hipfb":  hiptest.BundleFor("gfx1030"),
		"My Models/libadd.tar": archivetest.Tar(archivetest.File("lib/libadd.so", library)),
		"inside.tar":           archivetest.Tar(archivetest.File("my lib/libadd.so", library)),
	}.Write(t)
	for _, c := range []struct{ path, release, want string }{
		{"My Models/libadd.so", "5.7", "ok"},
		{"My Models/libadd.so", "6.0", "fails: shared object initialization failed"},
		{"My Models/libadd.so", "6.1", "fails: no kernel image is available for execution on the device"},
		{"My Models/libadd.so", "6.3", "fails: invalid device function"},
		{"My Models/libadd.so", "6.4", "unknown"},
		{"My Models/libadd.so", "7.0", "ok"},
		{"My Models/add.hipfb", "6.3", "ok"},
		{"My Models/libadd.tar", "6.3", "ok"},
		{"inside.tar", "6.3", "fails: invalid device function"},
	} {
		got := runtimeOutcomes(t, filepath.Join(dir, c.path), "--gpu", "gfx1030", "--rocm", c.release)
		if got != c.want {
			t.Errorf("%s on %s: got %q, want %q", c.path, c.release, got, c.want)
		}
	}
}

func TestRuntimeOfADebianPackage(t *testing.T) {
	const multiarch = "usr/lib/x86_64-linux-gnu/libadd.so"
	entry := func(version, distribution, date string) string {
		return fmt.Sprintf("add (%s) %s; urgency=medium\n\n  * New.\n\n -- A B <a@example.org>  %s 10:00:00 +0100\n",
			version, distribution, date)
	}
	for _, c := range []struct {
		path      string
		major     int
		changelog string
		want      string
	}{
		{multiarch, 5, "", "ok 5.7 Debian"},
		{multiarch, 5, entry("1-1", "unstable", "Tue,  4 Feb 2025"), "ok 5.7 Debian"},
		{multiarch, 5, entry("1-1", "unstable", "Sat, 04 Feb 2023"), "fails 5.2 Debian"},
		{multiarch, 5, entry("1-1+deb12u1", "bookworm", "Tue, 04 Feb 2025"), "fails 5.2 Debian"},
		{"usr/bin/add", 5, entry("1-1", "unstable", "Tue, 04 Feb 2025"), "ok 5.7 Debian"},
		{multiarch, 6, "", "fails 6.4 Debian"},
		{multiarch, 7, "", "fails 7.2 Debian"},
		{"opt/rocm-5.7.1/lib/libadd.so", 5, entry("1-1", "stable", "Tue, 04 Feb 2025"), "fails 5.7"},
		{"usr/lib64/libadd.so", 5, "", "fails 5.7"},
	} {
		library := hiptest.Library{
			Needed:  []string{fmt.Sprint("libamdhip64.so.", c.major)},
			Bundles: [][]byte{hiptest.Bundle(hiptest.Entries(4, "gfx1030")...)},
		}
		files := installtest.Files{c.path: library.Bytes()}
		if c.changelog != "" {
			files["usr/share/doc/add/changelog.Debian.gz"] = archivetest.Gzip([]byte(c.changelog))
		}
		report := clitest.Decode[compat.Report](t,
			clitest.Run(t, "check", files.Write(t), "--gpu", "gfx1031", "--json"))
		runtime := report.Installs[0].Runtime
		got := fmt.Sprintf("%s %s", report.Verdict, runtime.HIP)
		if runtime.Debian {
			got += " Debian"
		}
		if got != c.want || runtime.Source == "" {
			t.Errorf("%+v: got %q, from %q", c, got, runtime.Source)
		}
	}
}

// The expectations were measured with the offload libraries of LLVM 19 and 22.
func TestRuntimeOpenMP(t *testing.T) {
	dir := t.TempDir()
	hiptest.Write(t, filepath.Join(dir, "add.c"),
		[]byte("void add(float *p) {\n#pragma omp target map(p[0:1])\np[0] += 1;\n}\n"))
	for _, c := range []struct {
		target, version string
		wants           map[string]string
	}{
		{"gfx1100", "4", map[string]string{"6.1": "unknown"}},
		{"gfx1100", "5", map[string]string{"6.1": "ok", "7.2": "unknown"}},
		{"gfx1100", "6", map[string]string{"6.1": "fails: HSA_STATUS_ERROR_INVALID_CODE", "6.3": "ok", "7.2": "ok"}},
		{"gfx11-generic", "6", map[string]string{"6.3": "fails", "7.2": "ok"}},
	} {
		testenv.Run(t, dir, "clang-22", "-fopenmp", "--offload-arch="+c.target, "-mcode-object-version="+c.version,
			"-nogpulib", "-nogpuinc", "-fPIC", "-O1", "add.c", "-nostdlib", "-shared", "-o", "libadd.so",
			"-Xoffload-linker", "--unresolved-symbols=ignore-all")
		for release, want := range c.wants {
			got := runtimeOutcomes(t, filepath.Join(dir, "libadd.so"), "--gpu", "gfx1100", "--rocm", release)
			if !strings.HasPrefix(got, want) {
				t.Errorf("%s v%s on %s: got %q, want %q", c.target, c.version, release, got, want)
			}
		}
	}
}
