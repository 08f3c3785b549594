package software_test

import (
	"debug/elf"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	it "github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

const loadingSite = "lib/python3.12/site-packages/"

// loadingTorch returns an environment with a ROCm build of torch for gfx1100.
func loadingTorch(hip hiptest.Library) it.Files {
	hip.Soname = "libamdhip64.so.6"
	library := it.Library("libtorch_hip.so", []string{"libamdhip64.so"}, "gfx1100")
	library.RPath, library.Machine = "$ORIGIN", hip.Machine
	return it.Files{
		"pyvenv.cfg":                              nil,
		loadingSite + "torch/version.py":          []byte("__version__ = '2.4.1+rocm6.3'\nhip = '6.3.42134'\n"),
		loadingSite + "torch/lib/libamdhip64.so":  hip.Bytes(),
		loadingSite + "torch/lib/libtorch_hip.so": library.Bytes(),
	}
}

// loadingCheck runs the command, and returns the report, which must have one GPU.
func loadingCheck(t *testing.T, args ...string) (compat.GPU, compat.Install) {
	t.Helper()
	report := clitest.Decode[compat.Report](t, clitest.Run(t, append([]string{"check", "--json"}, args...)...))
	if len(report.GPUs) != 1 {
		t.Fatalf("want one GPU: %+v", report.GPUs)
	}
	return report.GPUs[0], report.Installs[0]
}

func loadingExpect(
	t *testing.T, gpu compat.GPU, verdict compat.Verdict, reason compat.Reason, fixes ...compat.FixKind,
) {
	t.Helper()
	var kinds []compat.FixKind
	for _, fix := range gpu.Fixes {
		kinds = append(kinds, fix.Kind)
	}
	if gpu.Verdict != verdict || verdict != compat.OK && gpu.Reason != reason || !slices.Equal(kinds, fixes) {
		t.Fatalf("got %s (%s: %s) with fixes %v, want %s (%s) with %v\n%+v",
			gpu.Verdict, gpu.Reason, gpu.Cause, kinds, verdict, reason, fixes, gpu.Parts)
	}
}

func loadingContains(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q lacks %q", text, word)
		}
	}
}

func TestCUDAPackageBesideROCmTorch(t *testing.T) {
	cuda := it.Library("", []string{"libc10_cuda.so", "libtorch_cuda.so", "libcudart.so.12"}).Bytes()
	environment := func(more it.Files) it.Files { return it.Merge(loadingTorch(hiptest.Library{}), more.In(loadingSite)) }

	for name, file := range map[string]string{
		"torchvision": "torchvision/_C.so",
		"vllm":        "vllm/_C.abi3.so",
		"selective":   "selective.cpython-312-x86_64-linux-gnu.so",
	} {
		t.Run(name, func(t *testing.T) {
			files := environment(it.Files{file: cuda})
			for _, path := range []string{files.Write(t), files.Tar(t)} {
				gpu, install := loadingCheck(t, path, "--gpu", "gfx1100")
				loadingExpect(t, gpu, compat.Fails, compat.ReasonWrongBuild, compat.FixReplaceBuild)
				loadingContains(t, gpu.Cause, "torch works", name)
				loadingContains(t, gpu.Fixes[0].Summary, "uninstall "+name)
				if len(install.Missing) > 0 {
					t.Errorf("it is reported twice: %+v", install.Missing)
				}
			}
		})
	}

	t.Run("with another fault, each fix cures both", func(t *testing.T) {
		gpu, _ := loadingCheck(t, environment(it.Files{"torchvision/_C.so": cuda}).Write(t), "--gpu", "gfx1101")
		if len(gpu.Fixes) == 0 {
			t.Fatal("there is no fix")
		}
		for _, fix := range gpu.Fixes {
			loadingContains(t, fix.Summary, "uninstall torchvision", "gfx110")
		}
	})

	rocm := it.Library("", []string{"libtorch_hip.so"}, "gfx1100").Bytes()
	plainCUDA := hiptest.Library{Needed: []string{"libcudart.so.12", "libcuda.so.1"}, NVIDIA: true}.Bytes()
	for name, files := range map[string]it.Files{
		"a package with both builds": {"kernels/cu126/_ops.so": cuda, "kernels/rocm/_ops.so": rocm},
		"files that do not link torch": {
			"bitsandbytes/libbitsandbytes_cuda124.so": plainCUDA, "nvidia/cublas/lib/libcublas.so.12": plainCUDA,
		},
		"a test": {"other/tests/_C.so": cuda},
	} {
		t.Run(name, func(t *testing.T) {
			gpu, _ := loadingCheck(t, environment(files).Write(t), "--gpu", "gfx1100")
			loadingExpect(t, gpu, compat.OK, "")
		})
	}
}

func TestCUDAPackageOnWindows(t *testing.T) {
	torch := hiptest.DLL{Imports: []string{"amdhip64_7.dll"}, Bundles: [][]byte{hiptest.BundleFor("gfx1100")}}
	dir := it.Files{
		"torch/version.py":        []byte("__version__ = '2.9.0+rocm7.1'\nhip = '7.1.25424'\n"),
		"torch/lib/torch_hip.dll": torch.Bytes(),
		"torchvision/_C.pyd":      hiptest.DLL{Imports: []string{"KERNEL32.dll", "c10_cuda.dll"}}.Bytes(),
	}.In("Lib/site-packages").Write(t)
	gpu, _ := loadingCheck(t, dir, "--gpu", "gfx1100")
	loadingExpect(t, gpu, compat.Fails, compat.ReasonWrongBuild, compat.FixReplaceBuild)
	loadingContains(t, gpu.Cause, "torchvision")
}

// loadingImage returns a system with a stand-in for glibc, whose cache the real ldconfig has written.
func loadingImage(t *testing.T, glibc string, files it.Files) it.Files {
	t.Helper()
	linker := hiptest.Library{Soname: "ld-linux-x86-64.so.2", Machine: elf.EM_X86_64}
	if glibc != "2.41" {
		linker.Strings = []string{"Fatal glibc error: cannot enable executable stack as tunable requires"}
	}
	libc := hiptest.Library{
		Soname: "libc.so.6", Needed: []string{linker.Soname}, Machine: elf.EM_X86_64,
		Strings: []string{"GNU C Library (GNU libc) stable release version " + glibc + "."},
	}
	image := it.Merge(it.Files{
		"etc/os-release": nil, "usr/lib/libc.so.6": libc.Bytes(), "usr/lib/" + linker.Soname: linker.Bytes(),
	}, files)
	root := image.Write(t)
	hiptest.Write(t, filepath.Join(root, "etc", "ld.so.conf"), []byte("/usr/lib\n/cached\n"))
	testenv.Run(t, "", "/sbin/ldconfig", "-X", "-i", "-r", root)
	image["etc/ld.so.cache"] = hiptest.ReadFile(t, filepath.Join(root, "etc", "ld.so.cache"))
	return image
}

func TestExecutableStackInAnImage(t *testing.T) {
	torch := loadingTorch(hiptest.Library{ExecStack: true, Machine: elf.EM_X86_64}).In("r&d")
	check := func(glibc string, more it.Files, args ...string) (compat.GPU, compat.Install) {
		image := loadingImage(t, glibc, it.Merge(torch, more)).Tar(t)
		return loadingCheck(t, append([]string{image, "--gpu", "gfx1100"}, args...)...)
	}

	gpu, install := check("2.40", nil)
	loadingExpect(t, gpu, compat.OK, "")
	if len(install.Warnings) > 0 {
		t.Errorf("an older glibc gets the warnings %q", install.Warnings)
	}

	gpu, _ = check("2.41", nil)
	loadingExpect(t, gpu, compat.Fails, compat.ReasonExecStack, compat.FixClearExecStack)
	loadingContains(t, gpu.Fixes[0].Summary,
		"patchelf --clear-execstack '/r&d/"+loadingSite+"torch/lib/libamdhip64.so'")

	gpu, _ = check("2.42", nil)
	loadingExpect(t, gpu, compat.Fails, compat.ReasonExecStack, compat.FixClearExecStack, compat.FixAllowExecStack)
	gpu, _ = check("2.42", nil, "--env", "GLIBC_TUNABLES="+gpu.Fixes[1].Env["GLIBC_TUNABLES"])
	loadingExpect(t, gpu, compat.OK, "")

	python := hiptest.Library{Program: true, ExecStack: true, Machine: elf.EM_X86_64}
	gpu, _ = check("2.42", it.Files{"r&d/bin/python3": python.Bytes()})
	loadingExpect(t, gpu, compat.OK, "")
}

func TestExecutableStackWithUnknownGlibc(t *testing.T) {
	gpu, install := loadingCheck(t, loadingTorch(hiptest.Library{ExecStack: true}).Write(t), "--gpu", "gfx1100")
	loadingExpect(t, gpu, compat.OK, "")
	loadingContains(t, strings.Join(install.Warnings, "\n"), "libamdhip64.so", "glibc 2.41 and later", "patchelf")
}

func TestLibraryMissingInAnImage(t *testing.T) {
	library := func(soname string, needed ...string) []byte {
		return hiptest.Library{Soname: soname, Needed: needed, Machine: elf.EM_X86_64}.Bytes()
	}
	program := it.Library("", []string{"libamdhip64.so.6", "libgomp.so.1", "libcuda.so.1"}, "gfx1100")
	program.Program, program.Machine = true, elf.EM_X86_64
	base := it.Files{"usr/bin/app": program.Bytes(), "usr/lib/libamdhip64.so.6": library("libamdhip64.so.6")}
	gomp := library("libgomp.so.1")

	for name, c := range map[string]struct {
		more    it.Files
		verdict compat.Verdict
		warning string
	}{
		"it is nowhere":           {nil, compat.Fails, ""},
		"it is there":             {it.Files{"usr/lib/libgomp.so.1": gomp}, compat.OK, ""},
		"only the cache has it":   {it.Files{"cached/libgomp.so.1": gomp}, compat.OK, ""},
		"it is off the path":      {it.Files{"srv/libgomp.so.1": gomp}, compat.OK, "adds /srv to LD_LIBRARY_PATH"},
		"Apptainer can mount one": {it.Files{".singularity.d/runscript": nil}, compat.OK, "libgomp.so.1"},
	} {
		t.Run(name, func(t *testing.T) {
			gpu, install := loadingCheck(t, loadingImage(t, "2.39", it.Merge(base, c.more)).Tar(t), "--gpu", "gfx1100")
			if c.verdict == compat.Fails {
				loadingExpect(t, gpu, compat.Fails, compat.ReasonMissingLibrary, compat.FixInstallLibraries)
				loadingContains(t, gpu.Error, "libgomp.so.1: cannot open shared object file")
			} else {
				loadingExpect(t, gpu, c.verdict, "")
			}
			warnings := strings.Join(install.Warnings, "\n")
			if !strings.Contains(warnings, c.warning) || c.warning == "" && warnings != "" {
				t.Errorf("the warnings are %q, want %q", warnings, c.warning)
			}
		})
	}

	t.Run("an archive is not a system", func(t *testing.T) {
		gpu, _ := loadingCheck(t, base.Tar(t), "--gpu", "gfx1100")
		loadingExpect(t, gpu, compat.OK, "")
	})
}
