package software_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit"
	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	it "github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/internal/util/environ"
	"github.com/gfxkit/gfxkit/scan"
)

// These tests compare with glibc's own dynamic linker, on programs that it really runs.

// loadingHIP is a name of HIP that no machine has.
const loadingHIP = "libamdhip64.so.6.99"

// loadingTree is a directory of binaries that gcc links.
type loadingTree struct {
	t   *testing.T
	dir string
}

func newLoadingTree(t *testing.T) loadingTree {
	t.Helper()
	if runtime.GOARCH != "amd64" {
		t.Skip("needs x86-64")
	}
	if _, err := os.Stat("/etc/ld.so.cache"); err != nil {
		testenv.Missing(t, "glibc's ld.so.cache")
	}
	return loadingTree{t: t, dir: it.Files{}.Write(t)}
}

func (tree loadingTree) path(name string) string { return filepath.Join(tree.dir, name) }

func (tree loadingTree) link(name, source string, args ...string) string {
	file := hiptest.Write(tree.t, tree.path(name), nil)
	c := hiptest.Write(tree.t, filepath.Join(tree.t.TempDir(), "a.c"), []byte(source))
	testenv.Run(tree.t, "", "gcc", slices.Concat([]string{"-fPIC", "-o", file, c, "-Wl,--no-as-needed"}, args)...)
	testenv.Check(os.Chmod(file, 0o755))
	return file
}

func (tree loadingTree) library(name, source string, args ...string) string {
	return tree.link(name, source, append(args, "-shared", "-Wl,-soname,"+filepath.Base(name))...)
}

func (tree loadingTree) program(name, source string, args ...string) string {
	return tree.link(name, source+"\nint main(void) { return 0; }", append(args, "-Wl,--allow-shlib-undefined")...)
}

// gpuCode returns the source of an offload bundle for gfx1100.
func (tree loadingTree) gpuCode() string {
	bundle := hiptest.Write(tree.t, filepath.Join(tree.t.TempDir(), "bundle"), hiptest.BundleFor("gfx1100"))
	return fmt.Sprintf(`__asm__(".section .hip_fatbin,\"a\"\n.p2align 12\n.incbin \"%s\"\n.text");`, bundle)
}

// loadingOpener returns source that opens a library at start-up, and exits if it cannot.
func loadingOpener(library string) string {
	return fmt.Sprintf(`#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
__attribute__((constructor)) static void open_it(void) { if (!dlopen(%q, RTLD_NOW)) { puts(dlerror()); exit(1); } }`,
		library)
}

// loadingRun returns what a command prints if it fails, and otherwise "".
func loadingRun(env []string, command ...string) string {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Env = append([]string{}, env...)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Sprintf("%s%v", out, err)
	}
	return ""
}

// loadingCheckHere judges software for this machine, as if it had a gfx1100.
func loadingCheckHere(t *testing.T, env []string, paths ...string) (compat.GPU, compat.Install) {
	t.Helper()
	machine := testenv.Must(device.ForGPU("gfx1100"))
	opts := gfxkit.Options{Scan: scan.Options{Environ: env}, Compat: compat.Options{SameHost: true}}
	report := testenv.Must(gfxkit.Check(t.Context(), paths, []device.Machine{machine}, opts))
	if len(report.GPUs) != 1 {
		t.Fatalf("want one install: %+v", report.Installs)
	}
	return report.GPUs[0], report.Installs[0]
}

// loadingAgrees checks that the verdict is that of the dynamic linker, with its error, and that a setting cures both.
func loadingAgrees(t *testing.T, env []string, path string, command ...string) compat.GPU {
	t.Helper()
	gpu, install := loadingCheckHere(t, env, path)
	failure := loadingRun(env, command...)
	if gpu.Verdict.Runs() != (failure == "") || !strings.Contains(failure, gpu.Error) {
		t.Fatalf("the verdict is %s (%s) with the error %q, but the program ends with %q",
			gpu.Verdict, gpu.Cause, gpu.Error, failure)
	}
	if len(install.Missing) > 0 {
		t.Errorf("also listed as missing: %+v", install.Missing)
	}
	for _, fix := range gpu.Fixes {
		if len(fix.Env) == 0 {
			continue
		}
		var fixed []string
		for name, value := range device.Env(environ.Map(env)).With(fix.Env) {
			fixed = append(fixed, name+"="+value)
		}
		if failure := loadingRun(fixed, command...); failure != "" {
			t.Errorf("with %q the program ends with %q", fixed, failure)
		}
		if after, _ := loadingCheckHere(t, fixed, path); after.Verdict != compat.OK {
			t.Errorf("with %q the verdict is %s: %s", fixed, after.Verdict, after.Cause)
		}
	}
	return gpu
}

func TestLibraryMissingOnThisMachine(t *testing.T) {
	tree := newLoadingTree(t)
	numa := tree.library("elsewhere/libnuma.so.99", "")
	hsa := tree.library("rocm/lib/libhsa-runtime64.so.99", "", numa)
	hip := tree.library("rocm/lib/"+loadingHIP, "", hsa, "-Wl,-rpath,$ORIGIN")
	blas := tree.library("rocm/lib/librocsparse.so.99", tree.gpuCode(), hip)
	program := tree.program("app/bin/app", tree.gpuCode(), blas, hip)
	rocm, others := "ROCM_PATH="+tree.path("rocm"), "LD_LIBRARY_PATH="+tree.path("elsewhere")

	for name, c := range map[string]struct {
		env     []string
		missing string
		fix     compat.FixKind
	}{
		"ROCm is nowhere":      {nil, "librocsparse.so.99", compat.FixInstallLibraries},
		"ROCm is off the path": {[]string{rocm, others}, "librocsparse.so.99", compat.FixLibraryPath},
		"HIP lacks a host library": {
			[]string{"LD_LIBRARY_PATH=" + tree.path("rocm/lib")}, "libnuma.so.99", compat.FixInstallLibraries,
		},
	} {
		t.Run(name, func(t *testing.T) {
			gpu := loadingAgrees(t, c.env, program, program)
			loadingExpect(t, gpu, compat.Fails, compat.ReasonMissingLibrary, c.fix)
			loadingContains(t, gpu.Error, c.missing)
		})
	}

	t.Run("the path alone is not enough", func(t *testing.T) {
		gpu := loadingAgrees(t, []string{rocm}, program, program)
		loadingExpect(t, gpu, compat.Fails, compat.ReasonMissingLibrary, compat.FixLibraryPath)
		loadingContains(t, gpu.Fixes[0].Summary, "libnuma.so.99", tree.path("rocm/lib"))
	})
	t.Run("preloaded", func(t *testing.T) {
		gpu := loadingAgrees(t, []string{"LD_LIBRARY_PATH=" + tree.path("rocm/lib"), "LD_PRELOAD=" + numa}, program, program)
		loadingExpect(t, gpu, compat.OK, "")
	})
	t.Run("a library that is named", func(t *testing.T) {
		gpu, _ := loadingCheckHere(t, []string{others}, tree.library("mine/libmine.so", tree.gpuCode(), hip))
		loadingExpect(t, gpu, compat.Fails, compat.ReasonMissingLibrary, compat.FixInstallLibraries)
	})
	t.Run("for another machine", func(t *testing.T) {
		gpu, _ := loadingCheck(t, program, "--gpu", "gfx1100")
		if gpu.Verdict != compat.Unknown {
			t.Errorf("got %s: %s", gpu.Verdict, gpu.Cause)
		}
	})
}

func TestLibraryBesideTheProgram(t *testing.T) {
	tree := newLoadingTree(t)
	hip := tree.library("app/lib/"+loadingHIP, "")
	program := tree.program("app/bin/app", tree.gpuCode(), hip)
	hiptest.Write(t, tree.path("app/build.sh"), []byte("#!/bin/sh\nmake app\n"))
	for _, path := range []string{program, tree.path("app")} {
		gpu := loadingAgrees(t, nil, path, program)
		loadingExpect(t, gpu, compat.Fails, compat.ReasonMissingLibrary, compat.FixLibraryPath)
	}

	script := "#!/bin/sh\nLD_LIBRARY_PATH=${0%/*}/lib exec ${0%/*}/bin/app\n"
	launcher := hiptest.Write(t, tree.path("app/start"), []byte(script))
	for _, path := range []string{program, tree.path("app")} {
		loadingExpect(t, loadingAgrees(t, nil, path, "/bin/sh", launcher), compat.OK, "")
	}
}

func TestOriginOfALinkedLibrary(t *testing.T) {
	tree := newLoadingTree(t)
	hip := tree.library("store/a/"+loadingHIP, "")
	mine := tree.library("store/b/libmine.so", tree.gpuCode(), hip, "-Wl,-rpath,$ORIGIN")
	it.Files{"view/" + loadingHIP: it.Link(hip), "view/libmine.so": it.Link(mine)}.WriteIn(t, tree.dir)
	program := tree.program("view/app", "", mine, "-Wl,-rpath,$ORIGIN")
	loadingExpect(t, loadingAgrees(t, nil, tree.dir, program), compat.OK, "")
}

func TestExecutableStackOnThisMachine(t *testing.T) {
	tree := newLoadingTree(t)
	hip := tree.library(loadingSite+"torch/lib/"+loadingHIP, "", "-Wl,-z,execstack")
	torch := tree.library(loadingSite+"torch/lib/libtorch_hip.so", tree.gpuCode(), hip, "-Wl,-rpath,$ORIGIN")
	loadingAgrees(t, nil, tree.path("lib"), tree.program("python", loadingOpener(torch)))
	if _, install := loadingCheckHere(t, nil, tree.path("lib")); len(install.Warnings) > 0 {
		t.Errorf("this machine's glibc is taken for unknown: %q", install.Warnings)
	}
}

func TestMissingLibrariesThatAreNoFailure(t *testing.T) {
	stubs := newLoadingTree(t)
	hip, torch := stubs.library(loadingHIP, ""), stubs.library("libtorch_hip.so", "")
	ffmpeg := stubs.library("libavcodec.so.999", "")
	code := stubs.gpuCode()

	for name, build := range map[string]func(loadingTree) string{
		"an extension outside its environment": func(tree loadingTree) string {
			return tree.library("ext.cpython-312-x86_64-linux-gnu.so", code, hip)
		},
		"a library for a program that brings HIP": func(tree loadingTree) string {
			return tree.library("libops.so", code, torch, hip)
		},
		"a package that is not installed": func(tree loadingTree) string {
			tree.program("usr/bin/app", code, hip)
			return tree.dir
		},
		"what torch loads first, and its optional codecs": func(tree loadingTree) string {
			tree.library(loadingSite+"torch/lib/"+loadingHIP, "")
			tree.library(loadingSite+"torch/lib/libtorch_hip.so", code, hip, "-Wl,-rpath,$ORIGIN")
			tree.library(loadingSite+"mine/_C.abi3.so", code, hip, torch)
			tree.library(loadingSite+"torio/lib/libtorio_ffmpeg9.so", "", torch, ffmpeg)
			return tree.dir
		},
		"a library that no program needs": func(tree loadingTree) string {
			own := tree.library(loadingHIP, "")
			tree.program("server", code, own, "-Wl,-rpath,$ORIGIN")
			tree.library("libhipsparse.so.99", "", own, stubs.library("librocsparse.so.99", ""), "-Wl,-rpath,$ORIGIN")
			return tree.dir
		},
		"one tool among several": func(tree loadingTree) string {
			own := tree.library(loadingHIP, "")
			tree.program("server", code, own, "-Wl,-rpath,$ORIGIN")
			tree.program("player", code, own, ffmpeg, "-Wl,-rpath,$ORIGIN")
			return tree.dir
		},
	} {
		t.Run(name, func(t *testing.T) {
			if gpu, _ := loadingCheckHere(t, nil, build(newLoadingTree(t))); gpu.Verdict == compat.Fails {
				t.Errorf("it fails: %s", gpu.Cause)
			}
		})
	}
}

func TestOptionalLibraryThatIsLinked(t *testing.T) {
	tree := newLoadingTree(t)
	hip, lt := tree.library(loadingSite+"torch/lib/"+loadingHIP, ""), tree.library("gone/libhipblaslt.so.99", "")
	torch := tree.library(loadingSite+"torch/lib/libtorch_hip.so", tree.gpuCode(), hip, lt, "-Wl,-rpath,$ORIGIN")
	python := tree.program("gone/python", loadingOpener(torch))
	gpu := loadingAgrees(t, nil, tree.path("lib"), python)
	loadingExpect(t, gpu, compat.Fails, compat.ReasonMissingLibrary, compat.FixInstallLibraries)
}

func TestExecutableStackWithDebiansGlibc(t *testing.T) {
	const libraries = "usr/lib/x86_64-linux-gnu"
	const execStack, plain = "-Wl,-z,execstack", "-Wl,-z,noexecstack"
	for _, suite := range []string{"bookworm", "trixie", "sid"} {
		for name, c := range map[string]struct {
			program, hip string
			linked       bool
			refused      bool
		}{
			"opened":                       {program: plain, hip: execStack, refused: true},
			"opened, with no such request": {program: plain, hip: plain},
			"linked":                       {program: plain, hip: execStack, linked: true},
			"the program has one":          {program: execStack, hip: execStack},
		} {
			t.Run(suite+"/"+name, func(t *testing.T) {
				glibc := filepath.Join(testenv.Debian(t, suite, "libc6"), libraries)
				if suite == "bookworm" {
					glibc = strings.Replace(glibc, "usr/lib", "lib", 1)
				}
				tree := newLoadingTree(t)
				it.Files{
					"etc/os-release":                    nil,
					libraries + "/libc.so.6":            hiptest.ReadFile(t, filepath.Join(glibc, "libc.so.6")),
					libraries + "/ld-linux-x86-64.so.2": hiptest.ReadFile(t, filepath.Join(glibc, "ld-linux-x86-64.so.2")),
				}.WriteIn(t, tree.dir)
				hip := tree.library("app/"+loadingHIP, "", c.hip)
				plugin := tree.library("app/libggml-hip.so", tree.gpuCode(), hip, "-Wl,-rpath,$ORIGIN")
				args := []string{tree.library("app/libggml.so", loadingOpener(plugin)), c.program, "-Wl,-rpath,$ORIGIN"}
				if c.linked {
					args = append(args, hip)
				}
				program := tree.program("app/llama-cli", "", args...)
				command := []string{filepath.Join(glibc, "ld-linux-x86-64.so.2"), "--library-path", glibc, program}

				gpu, _ := loadingCheck(t, program, "--gpu", "gfx1100")
				failure := loadingRun(nil, command...)
				if isRefused := c.refused && suite != "bookworm"; !isRefused {
					if loadingExpect(t, gpu, compat.OK, ""); failure != "" {
						t.Errorf("the program ends with %q", failure)
					}
					return
				}
				loadingContains(t, failure, rocm.ExecStackRefused.Text)
				if gpu.Verdict != compat.Fails || gpu.Reason != compat.ReasonExecStack || len(gpu.Fixes) < 2 {
					t.Fatalf("got %s (%s), with the fixes %+v", gpu.Verdict, gpu.Cause, gpu.Fixes)
				}
				tunables := "GLIBC_TUNABLES=" + gpu.Fixes[1].Env["GLIBC_TUNABLES"]
				if failure := loadingRun([]string{tunables}, command...); failure != "" {
					t.Errorf("with %s the program ends with %q", tunables, failure)
				}
			})
		}
	}
}
