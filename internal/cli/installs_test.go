package cli_test

import (
	"bytes"
	"compress/gzip"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	it "github.com/gfxkit/gfxkit/internal/testutil/installtest"
)

// installCase is a tree, the flags to check it with, and the right answer.
type installCase struct {
	name    string
	files   it.Files
	flags   string
	verdict compat.Verdict
	// says and omits are looked for in the text of check -v.
	says, omits []string
}

// run checks the tree as a directory and as an archive, which must agree.
func (c installCase) run(t *testing.T) {
	t.Run(c.name, func(t *testing.T) {
		status := map[compat.Verdict]int{compat.Fails: 1, compat.NoCode: 1, compat.Unknown: 2}[c.verdict]
		for _, path := range []string{c.files.Write(t), c.files.Tar(t)} {
			args := append([]string{"check", path, "-v"}, strings.Fields(c.flags)...)
			text := clitest.Run(t, args...)
			if got := clitest.Decode[compat.Report](t, clitest.Run(t, append(args, "--json")...)).Verdict; got != c.verdict {
				t.Fatalf("%s: verdict %s, want %s\n%s", path, got, c.verdict, text.Stdout)
			}
			text.Stdout = filepath.ToSlash(strings.Join(strings.Fields(text.Stdout), " "))
			text.Expect(t, status, c.says...)
			for _, unwanted := range c.omits {
				if strings.Contains(text.Stdout, unwanted) {
					t.Errorf("%s: the output has %q:\n%s", path, unwanted, text.Stdout)
				}
			}
		}
	})
}

var (
	rdna23     = []string{"gfx1030", "gfx1100"}
	torchFiles = it.Torch(rdna23, rdna23)
	hip6       = []string{"libamdhip64.so.6"}
)

const torchTensile = "torch/lib/rocblas/library/"

func TestCheckTorchEnvironments(t *testing.T) {
	hipblaslt := it.Merge(it.Files{"torch/lib/libhipblaslt.so": it.Beside("libhipblaslt.so.0", []string{"libamdhip64.so"})},
		it.Tensile("gfx1100").In("torch/lib/hipblaslt/library"))
	const lite = "torch/lib/hipblaslt/library/"
	extras := it.Files{lite + "hipblasltExtOpLibrary.dat": it.TensileIndex("extop_gfx1100.co"), lite + "extop_gfx1100.co": hiptest.CodeObject("gfx1100", 4)}
	aotriton := it.Files{"torch/lib/aotriton.images/amd-gfx11xx/flash/attn_fwd/FONLY__a.aks2": []byte("AKS2")}
	foreign := func(version, cuda string) it.Files {
		return it.Files{
			"torch/version.py":                       []byte("__version__ = '" + version + "'\ncuda = " + cuda + "\nhip = None\n"),
			"torch/lib/libtorch_cpu.so":              it.Beside("libtorch_cpu.so", nil),
			"bitsandbytes/libbitsandbytes_rocm62.so": it.Beside("", hip6, "gfx1030"),
			"triton/backends/amd/driver.py":          nil,
		}
	}
	bitsandbytes := it.Files{
		"bitsandbytes/libbitsandbytes_rocm61.so":  it.Beside("", hip6, "gfx1030", "gfx1100"),
		"bitsandbytes/libbitsandbytes_rocm62.so":  it.Beside("", []string{"librocblas.so.4", "libamdhip64.so.6"}, "gfx1100"),
		"bitsandbytes/libbitsandbytes_rocm70.so":  it.Beside("", []string{"libhipblas.so.3", "libamdhip64.so.7"}, "gfx1201"),
		"bitsandbytes/libbitsandbytes_cuda124.so": hiptest.Library{NVIDIA: true, Needed: []string{"libcudart.so.12"}}.Bytes(),
	}
	mixed := hiptest.Write(t, filepath.Join(t.TempDir(), "agents.txt"), []byte("gfx000\ngfx1030\ngfx1100\n"))
	stray := it.Library("", hip6, "gfx906")
	stray.Program = true
	for _, c := range []installCase{
		{"covered", it.Venv(torchFiles), "--gpu gfx1100", compat.OK, []string{"all 3 parts", "ROCm 6.2", "torch/lib/libamdhip64.so", "torch's version"}, nil},
		{"two kinds of GPU", it.Venv(torchFiles), "--machine " + mixed, compat.OK, []string{"Give each process one kind of GPU"}, nil},
		{"one of them hidden", it.Venv(torchFiles), "--env HIP_VISIBLE_DEVICES=1 --machine " + mixed, compat.OK, nil, []string{"one kind"}},
		{"a relative in every part", it.Venv(torchFiles), "--gpu gfx1031", compat.Fails, []string{"2 libraries and 1 kernel directory were not built", "HSA_OVERRIDE_GFX_VERSION=10.3.0"}, nil},
		{"under that override", it.Venv(torchFiles), "--gpu gfx1031 --env HSA_OVERRIDE_GFX_VERSION=10.3.0", compat.OK, nil, nil},
		{"rocBLAS lacks it", it.Venv(it.Torch([]string{"gfx1101"}, []string{"gfx1100"})), "--gpu gfx1101", compat.Fails,
			[]string{"1 library and 1 kernel directory were not built", "rocblas/library built for gfx1100"}, []string{"OVERRIDE"}},
		{"torch lacks it", it.Venv(it.Torch([]string{"gfx1100"}, []string{"gfx1101"})), "--gpu gfx1101", compat.Fails,
			[]string{"libtorch_hip.so was not built", "libtorch_hip.so built for gfx1100"}, []string{"OVERRIDE"}},
		{"only the directory lacks it", it.Venv(torchFiles.Without(t, torchTensile+"TensileLibrary_lazy_gfx1030.dat")), "--gpu gfx1030", compat.Fails,
			[]string{"rocBLAS error: Cannot read", "gfx1030"}, nil},
		{"files of the index are gone", it.Venv(torchFiles.Without(t, torchTensile+it.MixedStem+"_gfx1030.hsaco", torchTensile+it.FallbackStem+".dat")),
			"--gpu gfx1030", compat.Fails, []string{"broken install", it.MixedStem + "_gfx1030.hsaco", it.FallbackStem + ".dat", "reinstall"}, []string{"use a build"}},
		{"a reinstall would not be enough", it.Venv(it.Torch([]string{"gfx1100"}, rdna23).Without(t, torchTensile+it.FallbackStem+".dat")),
			"--gpu gfx1030", compat.Fails, []string{"broken install", "Best fix: use a build"}, []string{"reinstall"}},
		{"two optional libraries lack it", it.Venv(torchFiles, hipblaslt, aotriton), "--gpu gfx1030", compat.Limited,
			[]string{"TORCH_BLAS_PREFER_HIPBLASLT=0", "TORCH_ROCM_AOTRITON_ENABLE_EXPERIMENTAL=0"}, []string{"Or:"}},
		{"another GPU's files are gone", it.Venv(torchFiles.Without(t, torchTensile+it.MixedStem+"_gfx1100.co")), "--gpu gfx1030", compat.OK, nil, nil},
		{"the index is truncated", it.Venv(torchFiles, it.Files{torchTensile + "TensileLibrary_lazy_gfx1030.dat": it.TensileIndex("a", "b")[:40]}),
			"--gpu gfx1030", compat.Unknown, []string{"corrupt Tensile index: it is truncated"}, nil},
		{"hipBLASLt lacks it", it.Venv(torchFiles, hipblaslt), "--gpu gfx1030", compat.Limited, []string{"matrix products", "TORCH_BLAS_PREFER_HIPBLASLT=0"}, nil},
		{"hipBLASLt has it", it.Venv(torchFiles, hipblaslt), "--gpu gfx1100", compat.OK, nil, nil},
		{"hipBLASLt is corrupt", it.Venv(torchFiles, hipblaslt, it.Files{"torch/lib/hipblaslt/library/Kernels.so-000-gfx1100.hsaco": []byte("\x7fEL")}),
			"--gpu gfx1100", compat.Limited, []string{"truncated"}, nil},
		{"hipBLASLt is made required", it.Venv(torchFiles, hipblaslt), "--gpu gfx1030 --role hipblaslt=required", compat.Fails, nil, []string{"PREFER"}},
		{"hipBLASLt is ignored", it.Venv(torchFiles, hipblaslt), "--gpu gfx1030 --role libhipblaslt*=ignored --role hipblaslt=ignored", compat.OK, nil, nil},
		{"rocBLAS is made optional", it.Venv(it.Torch(rdna23, []string{"gfx1100"})), "--gpu gfx1030 --role librocblas*=optional", compat.Limited, nil, nil},
		{"AOTriton lacks it", it.Venv(torchFiles, aotriton), "--gpu gfx1030", compat.Limited, []string{"attention", "TORCH_ROCM_AOTRITON_ENABLE_EXPERIMENTAL=0"}, nil},
		{"AOTriton has its family", it.Venv(torchFiles, aotriton), "--gpu gfx1100", compat.OK, []string{"does not show whether gfx1100 was built"}, nil},
		{"hipBLASLt has its extra operations", it.Venv(torchFiles, hipblaslt, extras), "--gpu gfx1100", compat.OK, nil, nil},
		{"it has lost them", it.Venv(torchFiles, hipblaslt, extras.Without(t, lite+"extop_gfx1100.co")), "--gpu gfx1100", compat.Limited,
			[]string{"extop_gfx1100.co", "reinstall"}, nil},
		{"it has none for this GPU", it.Venv(torchFiles, hipblaslt, it.Files{lite + "hipblasltExtOpLibrary.dat": it.TensileIndex("extop_gfx942.co")}),
			"--gpu gfx1100", compat.OK, nil, nil},
		{"MIOpen has no database", it.Venv(torchFiles, it.Files{"torch/share/miopen/db/gfx1030_36.db": nil}), "--gpu gfx1100", compat.OK, []string{"first run is slow"}, nil},
		{"rocFFT has no cache", it.Venv(torchFiles, it.Files{"torch/lib/rocfft/rocfft_kernel_cache_gfx1030.db": nil}), "--gpu gfx1100", compat.OK, []string{"rocFFT has no"}, nil},
		{"aiter lacks it", it.Venv(torchFiles, it.Files{"aiter_meta/hsa/gfx942/a.co": hiptest.CodeObject("gfx942", 5)}), "--gpu gfx1100", compat.Limited, []string{"aiter's"}, nil},
		{"CUDA torch", it.Venv(foreign("2.5.1+cu124", "'12.4'")), "--gpu gfx1030", compat.NoCode, []string{"torch 2.5.1+cu124", "NVIDIA", "uninstall it first"}, nil},
		{"CUDA torch from PyPI", it.Venv(foreign("2.5.1", "'12.4'")), "--gpu gfx1030", compat.NoCode, []string{"NVIDIA"}, nil},
		{"CPU torch", it.Venv(foreign("2.5.1+cpu", "None")), "--gpu gfx1030", compat.NoCode, []string{"CPU-only", "uninstall it first"}, nil},
		{"CPU torch beside a HIP program", it.Venv(foreign("2.5.1+cpu", "None"), it.Files{"llama_cpp/libggml-hip.so": it.Beside("", nil, "gfx1030")}),
			"--gpu gfx1030", compat.OK, nil, nil},
		{"Triton alone", it.Venv(it.Files{"triton/backends/amd/driver.py": nil}), "--gpu gfx1030", compat.Unknown, []string{"Triton compiles"}, nil},
		{"bitsandbytes picks 6.2", it.Venv(torchFiles, bitsandbytes), "--gpu gfx1100", compat.OK, []string{"alternative"}, []string{"libhipblas.so.3"}},
		{"its pick lacks the GPU", it.Venv(torchFiles, bitsandbytes), "--gpu gfx1030", compat.Fails, []string{"uses libbitsandbytes_rocm62.so; code that gfx1030 needs was built only for gfx1100"}, nil},
		{"its pick follows --rocm", it.Venv(torchFiles, bitsandbytes), "--gpu gfx1030 --rocm 6.1", compat.OK, nil, nil},
		{"it has no pick", it.Venv(torchFiles, bitsandbytes), "--gpu gfx1100 --rocm 6.3", compat.Fails, []string{"none for 6.3"}, nil},
		{"an extension finds torch's libraries", it.Venv(torchFiles, it.Files{"ext/_C.so": it.Library("", []string{"libtorch_hip.so", "libamdhip64.so.6"}, "gfx1100").Bytes()}),
			"--gpu gfx1030", compat.Fails, []string{"_C.so was not built", "ext/_C.so"}, []string{"Missing"}},
		{"files that are never loaded", it.Venv(torchFiles, it.Files{
			"torch/test/hip_atomic_test": stray.Bytes(), "torch/bin/test_api": stray.Bytes(), "torch/lib/libtorch_hip.so.debug": stray.Bytes(),
			"torch/test/cut.so": stray.Bytes()[:100], "torch/lib/gone.so": it.Link("nowhere"),
		}), "--gpu gfx1030", compat.OK, []string{"hip_atomic_test", "a debug file"}, nil},
		{"a test is made required", it.Venv(torchFiles, it.Files{"torch/bin/test_api": stray.Bytes()}), "--gpu gfx1030 --role test_api=required", compat.Fails, nil, nil},
	} {
		c.run(t)
	}
}

func TestCheckReadsWhichMembersAOTritonHas(t *testing.T) {
	const pack = "torch/lib/aotriton.images/amd-gfx11xx/flash/attn_fwd/"
	image := []byte("code")
	rdna3 := []string{"gfx1100", "gfx1103", "gfx1151"}
	files := it.Venv(it.Torch(rdna3, rdna3), it.Files{
		pack + "a.aks2": it.AKS2(t, map[string][]byte{"a--Arch_gfx1100": image}),
		pack + "b.aks2": it.AKS2(t, map[string][]byte{"b--Arch_gfx1100": image, "b--Arch_gfx1151": image, "b--Arch_gfx1103": nil}),
	})
	installCase{"built", files, "--gpu gfx1151", compat.OK, nil, []string{"does not show"}}.run(t)
	installCase{"not built", files, "--gpu gfx1103", compat.Limited, []string{"built for gfx1100, gfx1151", "attention"}, nil}.run(t)
}

func TestCheckSplitWheels(t *testing.T) {
	split := func(name, pattern string, needed ...string) []byte {
		return hiptest.Library{Needed: needed, Kpack: &hiptest.Kpack{KernelName: name, SearchPaths: []string{pattern}, Bundles: 2}}.Bytes()
	}
	host := it.Files{
		"rocm_sdk_core-7.14.0.dist-info/METADATA":      nil,
		"rocm_sdk_libraries-7.14.0.dist-info/METADATA": nil,
		"torch-2.11.0+rocm7.14.0.dist-info/METADATA":   nil,
		"_rocm_sdk_core/lib/libamdhip64.so.7":          it.Library("libamdhip64.so.7", nil).Bytes(),
		"_rocm_sdk_libraries/lib/librocrand.so.1":      split("rand", "../.kpack/rand_@GFXARCH@.kpack", "libamdhip64.so.7"),
		"torch/lib/libtorch_hip.so":                    split("torch", "../.kpack/torch_@GFXARCH@.kpack", "librocrand.so.1", "libamdhip64.so.7"),
	}
	archive := func(name, id string, keys ...string) it.Files {
		toc := map[string][]string{}
		for _, key := range keys {
			toc[key] = []string{id}
		}
		return it.Files{name + "_" + id + ".kpack": it.Kpack(toc)}
	}
	rand := func(id string) it.Files { return archive("_rocm_sdk_libraries/.kpack/rand", id, "rand#0", "rand#1") }
	torch := func(id string) it.Files { return archive("torch/.kpack/torch", id, "torch#0", "torch#1") }
	cut := it.Files{"torch/.kpack/torch_gfx1100.kpack": torch("gfx1100")["torch/.kpack/torch_gfx1100.kpack"][:90]}
	for _, c := range []installCase{
		{"no device wheel", it.Venv(host), "--gpu gfx1100", compat.Fails,
			[]string{"pip install rocm-sdk-device-gfx1100==7.14.0 amd-torch-device-gfx1100==2.11.0+rocm7.14.0", "device kernel image is invalid"}, []string{"no AMD GPU code"}},
		{"device wheels would not be enough", it.Venv(host, it.Files{"ext/_C.so": it.Library("", []string{"libamdhip64.so.7"}, "gfx942").Bytes()}), "--gpu gfx1100", compat.Fails,
			[]string{"are in the package amd-torch-device-gfx1100", "Best fix: use a build of ext that has gfx1100", "and install the device packages for this GPU: pip install"}, nil},
		{"a library is missing too", it.Venv(host.Without(t, "_rocm_sdk_libraries/lib/librocrand.so.1")), "--gpu gfx1100", compat.Fails,
			[]string{"Best fix: install the missing library librocrand.so.1, and install the device package for this GPU: pip install amd-torch-device-gfx1100"}, nil},
		{"the runtime has dropped the GPU", it.Venv(host), "--gpu gfx803", compat.Fails, nil, []string{"pip install"}},
		{"both device wheels", it.Venv(host, rand("gfx1100"), torch("gfx1100")), "--gpu gfx1100", compat.OK, []string{"ROCm 7.14", "rocm-sdk-core"}, nil},
		{"one of them", it.Venv(host, rand("gfx1100")), "--gpu gfx1100", compat.Fails, []string{"amd-torch-device-gfx1100"}, []string{"rocm-sdk-device"}},
		{"another GPU's", it.Venv(host, rand("gfx1100"), torch("gfx1100")), "--gpu gfx1101", compat.Fails,
			[]string{"rocm-sdk-device-gfx1101", "HSA_OVERRIDE_GFX_VERSION=11.0.0"}, nil},
		{"generic", it.Venv(host, rand("gfx11-generic"), torch("gfx1101")), "--gpu gfx1101", compat.OK, nil, nil},
		{"a bundle is not in the archive", it.Venv(host, torch("gfx1100"), archive("_rocm_sdk_libraries/.kpack/rand", "gfx1100", "rand#0")), "--gpu gfx1100", compat.Fails,
			[]string{"1 of its 2 offload bundles", "rand#1"}, nil},
		{"a specific archive hides the whole one", it.Venv(host, rand("gfx90a"), torch("gfx90a"), archive("torch/.kpack/torch", "gfx90a:xnack-", "rocshmem#0")),
			"--gpu gfx90a", compat.Fails, []string{"torch_gfx90a:xnack-.kpack"}, nil},
		{"a truncated archive", it.Venv(host, rand("gfx1100"), cut), "--gpu gfx1100", compat.Fails, []string{"corrupt kpack archive"}, nil},
		{"a runtime without kpack", it.Venv(host, rand("gfx1100"), torch("gfx1100")), "--gpu gfx1100 --rocm 7.2", compat.Fails, []string{"needs ROCm 7.12"}, nil},
		{"the device wheel alone", torch("gfx1100"), "--gpu gfx1030", compat.Fails, []string{"built for gfx1100"}, nil},
	} {
		c.run(t)
	}
}

func TestCheckAlternativesAndOtherBuilds(t *testing.T) {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	if _, err := w.Write(hiptest.BundleFor("gfx1030")); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	blender := it.Files{
		"blender":                          it.Library("", nil).Bytes(),
		"lib/kernel_gfx1201.fatbin.zst":    it.Zstd(hiptest.BundleFor("gfx1201")),
		"lib/kernel_gfx1100.fatbin.zst":    it.Zstd(hiptest.BundleFor("gfx1100")),
		"lib/kernel_gfx1102.fatbin.zst":    it.Zstd(hiptest.BundleFor("gfx1030")),
		"lib/kernel_gfx906.fatbin.zst":     it.Zstd(hiptest.BundleFor("gfx906"))[:30],
		"lib/kernel_sm_86.cubin.zst":       it.Zstd([]byte("not ours")),
		"lib/kernel_rt_gfx1201.fatbin.zst": it.Zstd(hiptest.BundleFor("gfx1201")),
	}
	plain := blender.Without(t, "lib/kernel_rt_gfx1201.fatbin.zst")
	perDirectory := it.Files{"kernels/gfx1030/a.hsaco": hiptest.CodeObject("gfx1030", 5), "kernels/gfx1100/a.hsaco": hiptest.CodeObject("gfx1100", 5)}
	twoLibraries := it.Files{"libone.so": it.Beside("", nil, "gfx1030"), "libtwo.so": it.Beside("", nil, "gfx1100")}
	program := func(needed ...string) []byte {
		return hiptest.Library{Program: true, Needed: needed, RunPath: "$ORIGIN"}.Bytes()
	}
	for _, c := range []installCase{
		{"Blender has it", plain, "--gpu gfx1201", compat.OK, []string{"alternative", "kernel_*.fatbin.zst"}, nil},
		{"Blender lacks it", plain, "--gpu gfx1101", compat.Fails, []string{"HSA_OVERRIDE_GFX_VERSION=11.0.0"}, nil},
		{"the pick holds other code", plain, "--gpu gfx1102", compat.Fails, []string{"built only for gfx1030"}, nil},
		{"the pick is truncated", plain, "--gpu gfx906", compat.Unknown, []string{"cannot decompress"}, nil},
		{"ray tracing lacks it", blender, "--gpu gfx1100", compat.Limited, []string{"kernel_rt_*"}, nil},
		{"gzip", it.Files{"kernel_gfx1030.fatbin.gz": zipped.Bytes()}, "--gpu gfx1030", compat.OK, nil, nil},
		{"a directory for each GPU", perDirectory, "--gpu gfx1100", compat.OK, nil, nil},
		{"made required", perDirectory, "--gpu gfx1100 --role *.hsaco=required", compat.Fails, nil, nil},
		{"libraries are all required", twoLibraries, "--gpu gfx1100", compat.Fails, nil, nil},
		{"made alternatives", twoLibraries, "--gpu gfx1100 --role lib*.so=alternative", compat.OK, nil, nil},
		{"NVIDIA", it.Files{"libggml-cuda.so": hiptest.Library{NVIDIA: true}.Bytes(), "server": program()}, "--gpu gfx1100", compat.NoCode, []string{"NVIDIA"}, nil},
		{"CPU", it.Files{"server": program("libc.so.6")}, "--gpu gfx1100", compat.NoCode, []string{"CPU-only"}, nil},
		{"hipRTC", it.Files{"server": program("libhiprtc.so.6", "libamdhip64.so.6")}, "--gpu gfx1100", compat.Unknown, []string{"compiles its kernels"}, nil},
		{"MIOpen's databases alone", it.Files{"share/miopen/db/gfx90a68.db": nil}, "--gpu gfx90a", compat.Unknown, []string{"compiles its kernels"}, nil},
		{"a directory of tests", it.Files{"tests/test_add": it.Beside("", nil, "gfx1030")}, "--gpu gfx1100", compat.Fails, nil, nil},
		{"a missing library", it.Files{"server": program("libkernels.so", "librocblas.so.4"), "libkernels.so": it.Beside("", nil, "gfx1100")},
			"--gpu gfx1100", compat.Unknown, []string{"librocblas.so.4 is missing; the required part that was found passes"}, nil},
		{"two missing libraries", it.Files{"server": program("libhipblas.so.2", "librocblas.so.4")},
			"--gpu gfx1100", compat.Unknown, []string{"libhipblas.so.2 and librocblas.so.4 are missing", "libhipblas.so.2 and librocblas.so.4, which server needs"}, nil},
		{"not followed", it.Files{"server": program("libkernels.so", "librocblas.so.4"), "libkernels.so": it.Beside("", nil, "gfx1100")},
			"--gpu gfx1100 --no-deps", compat.OK, nil, nil},
		{"a failure outranks it", it.Files{"libkernels.so": it.Beside("", []string{"librocblas.so.4"}, "gfx1100")}, "--gpu gfx1030", compat.Fails, []string{"librocblas.so.4"}, nil},
		{"an optional one is missing", it.Files{"libkernels.so": it.Beside("", []string{"libhipblaslt.so.0"}, "gfx1100")}, "--gpu gfx1100", compat.Limited, nil, nil},
		{"a required library needs it too", it.Files{"server": program("libhipblaslt.so.0", "libkernels.so"),
			"libhipblaslt.so.0": it.Beside("", []string{"librocrand.so.9"}, "gfx1100"), "libkernels.so": it.Beside("", []string{"librocrand.so.9"}, "gfx1100")},
			"--gpu gfx1100", compat.Unknown, []string{"librocrand.so.9"}, nil},
		{"Tensile's files hide no program", it.Merge(it.Tensile("gfx1100"), it.Files{"server": it.Beside("", nil, "gfx1030")}), "--gpu gfx1100", compat.Fails, nil, nil},
		{"another major version", it.Files{"server": program("librocblas.so.4"), "librocblas.so.5": it.Beside("librocblas.so.5", nil, "gfx1100")},
			"--gpu gfx1100", compat.Unknown, []string{"librocblas.so.4", "librocblas.so.5"}, nil},
		{"another major of HIP", it.Merge(it.Runtime("7.0.51831"), it.Files{"libkernels.so": it.Beside("", hip6, "gfx1100")}),
			"--gpu gfx1100", compat.Unknown, []string{"libamdhip64.so.6", "libamdhip64.so.7"}, nil},
		{"no HIP at all", it.Files{"libkernels.so": it.Beside("", []string{"libamdhip64.so.7"}, "gfx1100")}, "--gpu gfx1100", compat.OK, []string{"assumed"}, nil},
	} {
		c.run(t)
	}
}

func TestCheckShortensLongPathsAndListsEveryTarget(t *testing.T) {
	deep := "a-folder-with-quite-a-long-name/and-another-one-below-it/lib"
	targets := []string{"gfx803", "gfx900", "gfx906", "gfx1030", "gfx1100", "gfx1101"}
	dir := it.Files{
		"server":            hiptest.Library{Program: true, Needed: []string{"libone.so", "libtwo.so"}, RunPath: "$ORIGIN/" + deep}.Bytes(),
		deep + "/libone.so": it.Beside("", nil, targets...), deep + "/libtwo.so": it.Beside("", nil, targets...),
	}.Write(t)
	run := func(gpu string) clitest.Result {
		return clitest.Run(t, "check", filepath.Join(dir, "server"), "--gpu", gpu)
	}
	const builtFor = "built for gfx803, gfx900, gfx906, gfx1030, gfx1100, gfx1101\n"
	run("gfx1201").Expect(t, 1, filepath.FromSlash("…/libone.so")+"  "+builtFor, "… is "+filepath.Join(dir, deep)+"\n")
	run("gfx90c").Expect(t, 1, builtFor)
}

func TestCheckJudgesInstallsApart(t *testing.T) {
	newCode := hiptest.Library{Needed: hip6, RunPath: "$ORIGIN", Bundles: [][]byte{hiptest.Bundle(hiptest.Entries(6, "gfx1100")...)}}.Bytes()
	release := func(version string) it.Files {
		return it.Merge(it.Runtime(version), it.Files{"librocrand.so.1": newCode}).In("lib")
	}
	files := it.Merge(
		it.Files{"etc/os-release": nil, "usr/bin/true": it.Beside("", nil), "opt/rocm": it.Link("/opt/rocm-6.3.0"),
			"usr/lib/librocrand.so.1": it.Link("/opt/rocm/lib/librocrand.so.1")},
		release("6.1.40091").In("opt/rocm-6.1.0"), release("6.3.42131").In("opt/rocm-6.3.0"),
		it.Venv(torchFiles).In("opt/new"), it.Venv(it.Torch([]string{"gfx1030"}, rdna23)).In("opt/old"))
	want := []string{"opt/new 6.2 ok", "opt/old 6.2 fails", "opt/rocm-6.1.0 6.1 fails", "opt/rocm-6.3.0 6.3 ok"}
	for _, path := range []string{files.Write(t), files.Tar(t)} {
		report := clitest.Decode[compat.Report](t, clitest.Run(t, "check", path, "--gpu", "gfx1100", "--json"))
		var got []string
		for i, install := range report.Installs {
			got = append(got, filepath.ToSlash(install.Root[len(path)+1:])+" "+install.Runtime.ROCm.String()+" "+string(report.GPUs[i].Verdict))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s:\ngot  %q\nwant %q", path, got, want)
		}
	}
}

func TestInspectListsSideFilesAsOnePart(t *testing.T) {
	files := it.Merge(it.Tensile("gfx1030", "gfx1100").In("rocblas/library"), it.Files{
		"tests/test_add":       it.Beside("", nil, "gfx1030"),
		"libsplit.so":          hiptest.Library{Kpack: &hiptest.Kpack{KernelName: "a", SearchPaths: []string{"a_@GFXARCH@.kpack"}, Bundles: 1}}.Bytes(),
		"a_gfx1100.kpack":      it.Kpack(map[string][]string{"a#0": {"gfx1100"}}),
		"k_gfx1100.fatbin.zst": it.Zstd(hiptest.BundleFor("gfx1100")),
		"k_gfx1030.fatbin.zst": it.Zstd(hiptest.BundleFor("gfx1030")),
	})
	for _, path := range []string{files.Write(t), files.Tar(t)} {
		listing := clitest.Decode[struct {
			Files   []struct{ Path string }
			Targets []struct {
				CodeObjects int `json:"code_objects"`
			}
		}](t, clitest.Run(t, "inspect", path, "--json"))
		// Each GPU has five files of Tensile's and a compressed one, and then the test or the archive.
		if len(listing.Files) != 4 || len(listing.Targets) != 2 || listing.Targets[0].CodeObjects != 7 || listing.Targets[1].CodeObjects != 7 {
			t.Errorf("%s: %+v", path, listing)
		}
	}
}

func TestDiffSeesAGPUDroppedFromRocBLAS(t *testing.T) {
	before, after := it.Tensile("gfx906", "gfx1030").In("rocblas/library"), it.Tensile("gfx1030").In("rocblas/library")
	clitest.Run(t, "diff", before.Write(t), after.Write(t)).Expect(t, 1, "gfx906")
}
