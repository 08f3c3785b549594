package software_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	it "github.com/gfxkit/gfxkit/internal/testutil/installtest"
)

func TestWholeROCmInstall(t *testing.T) {
	top := filepath.Join(pyOptROCm().In("rocm-7.2.0").Write(t), "rocm-7.2.0")
	pyCheck(t, top, []pyCase{
		{gpu: "MI300X", verdict: compat.OK},
		{gpu: "MI210", verdict: compat.OK},
		{gpu: "RX 7900 XTX", verdict: compat.Limited, failing: "libhiptensor"},
		{gpu: "RX 6800", verdict: compat.Limited, failing: "libhiptensor hipblaslt"},
		{gpu: "Radeon 890M", verdict: compat.Limited, failing: "libhiptensor librccl"},
		{gpu: "RX 5700 XT", verdict: compat.Fails},
	})
	for _, name := range []string{"libhiptensor.so.0", "librccl.so.1", "libhipsparselt.so.0", "rdc/hsaco"} {
		t.Run(name, func(t *testing.T) {
			pyCheck(t, filepath.Join(top, "lib", name), []pyCase{{gpu: "Radeon 890M", verdict: compat.Fails}})
		})
	}
}

const pyImageSite = "usr/local/lib/python3.12/dist-packages"

// pyImage returns a system with ROCm in /opt, and Python packages that use it.
func pyImage(packages ...it.Files) it.Files {
	return it.Merge(
		pyOptROCm().In("opt/rocm-7.2.0"),
		it.Merge(packages...).In(pyImageSite),
		it.Files{
			"opt/rocm":           it.Link("rocm-7.2.0"),
			"etc/os-release":     []byte("ID=ubuntu\n"),
			"etc/ld.so.conf":     []byte("/opt/rocm/lib\n"),
			"usr/bin/python3.12": pyProgram("", ""),
		},
	)
}

// pyCheckInImage judges the Python packages of a [pyImage], and not the ROCm beside them.
func pyCheckInImage(t *testing.T, image it.Files, cases []pyCase) {
	t.Helper()
	top := image.Write(t)
	pyCheck(t, filepath.Join(top, pyImageSite), cases,
		"--env", "LD_LIBRARY_PATH="+filepath.Join(top, "opt/rocm/lib"))
}

func TestVLLMImage(t *testing.T) {
	const built = "gfx90a gfx942 gfx950 gfx1100 gfx1101 gfx1200 gfx1201 gfx1150 gfx1151"
	const rocm, suffix = "/opt/rocm/lib", ".cpython-312-x86_64-linux-gnu.so"
	extension := func(targets string) []byte { return pyModule(rocm, pyExtensionNeeds, targets) }
	torch := append([]pyLibrary{{"torch_hip", pyTorchNeeds, []string{built, pyMI300}}}, pyTorchHostLibraries...)
	packages := it.Merge(
		pyTorchMetadata("2.12.0+git6bbd260", "7.2.26015"),
		pyFiles(pySoname, "$ORIGIN:"+rocm, torch...).In("torch/lib"),
		pyAOTriton("0.12.0", "gfx90a", "gfx942", "gfx950", "gfx110x", "gfx115x", "gfx120x").In("torch/lib"),
		it.Files{
			"vllm/_C.abi3.so":                     extension(built),
			"vllm/_C_stable_libtorch.abi3.so":     extension(built),
			"vllm/_moe_C_stable_libtorch.abi3.so": extension(built),
			"vllm/_rocm_C.abi3.so":                extension(built),
			"vllm/cumem_allocator.abi3.so":        pyModule(rocm, "amdhip64"),

			"flash_attn/__init__.py":                   nil,
			"flash_attn_2_cuda" + suffix:               extension("gfx90a " + pyMI300),
			"aiter/jit/module_rmsnorm.so":              extension(pyMI300),
			"aiter_meta/hsa/gfx942/fmha_v3_fwd/a.co":   hiptest.CodeObject("gfx942", 5),
			"aiter_meta/hsa/gfx950/fmha_v3_fwd/a.co":   hiptest.CodeObject("gfx950", 5),
			"deep_ep_cpp" + suffix:                     extension(pyMI300),
			"mori/_jit-sources/libmori_shmem_ops.so.1": pyModule(rocm, "amdhip64", pyMI300),
		},
	)
	const instinctOnly = "module_rmsnorm hsa deep_ep_cpp libmori_shmem_ops"
	pyCheckInImage(t, pyImage(packages), []pyCase{
		{gpu: "MI300X", verdict: compat.OK},
		{gpu: "MI210", verdict: compat.Limited, failing: instinctOnly},
		{
			gpu: "RX 7900 XTX", verdict: compat.Limited, failing: instinctOnly + " flash_attn_2_cuda",
			says: []string{"vllm", " work; ", "aiter, deep_ep, flash_attn"},
		},
		{gpu: "Radeon 8060S", verdict: compat.Limited, failing: instinctOnly + " flash_attn_2_cuda librccl"},
		{gpu: "RX 6800", verdict: compat.Fails},
	})
}

func TestJAXPlugin(t *testing.T) {
	const built = "gfx908 gfx90a gfx9-4-generic gfx10-3-generic gfx11-generic gfx12-generic"
	const rpath = "$ORIGIN/../rocm/lib:$ORIGIN/../../rocm/lib:/opt/rocm/lib"
	const xlaNeeds = "amdhip64 rocblas hipblaslt MIOpen hipfft rccl"
	packages := it.Files{
		"jax_rocm7_pjrt-0.9.1.dist-info/METADATA":  nil,
		"jax_plugins/xla_rocm7/xla_rocm_plugin.so": pyModule(rpath, xlaNeeds, built),
		"jax_rocm7_plugin/_linalg.so":              pyModule(rpath, "amdhip64", built),
		"jax_rocm7_plugin/_prng.so":                pyModule(rpath, "amdhip64", built),
		"jax_rocm7_plugin/_solver.so":              pyModule(rpath, "amdhip64 hipblas hipsolver", built),
		"jax_rocm7_plugin/_sparse.so":              pyModule(rpath, "amdhip64 hipsparse"),
		"jax_rocm7_plugin/_rnn.so":                 pyModule(rpath, "amdhip64 MIOpen"),
	}
	pyCheckInImage(t, pyImage(packages), []pyCase{
		{gpu: "RX 7900 XTX", verdict: compat.OK},
		{gpu: "MI300X", verdict: compat.OK},
		{gpu: "Radeon 890M", verdict: compat.Limited, failing: "librccl"},
		// Every library has code for this one.
		{
			gpu: "RX 7600", verdict: compat.Fails,
			says: []string{"JAX refuses", "no supported devices", "HSA_OVERRIDE_GFX_VERSION=11.0."},
		},
		{gpu: "RX 5700 XT", verdict: compat.Fails},
	})
}

func TestONNXRuntime(t *testing.T) {
	const rpath = "$ORIGIN:/opt/rocm/lib"
	migraphx := it.Files{
		"onnxruntime_pybind11_state.so":        pyModule(rpath, ""),
		"libonnxruntime.so.1.22.1":             pyModule(rpath, ""),
		"libonnxruntime_providers_shared.so":   pyModule(rpath, ""),
		"libonnxruntime_providers_migraphx.so": pyModule(rpath, "migraphx_c onnxruntime_providers_shared amdhip64"),
	}
	rocm := it.Files{"libonnxruntime_providers_rocm.so": pyModule(rpath,
		"onnxruntime_providers_shared rocblas MIOpen hipfft amdhip64",
		pyROCmTargets, "gfx908 gfx90a gfx942", "gfx90a gfx942")}
	cases := []pyCase{
		{gpu: "RX 7900 XTX", verdict: compat.OK, says: []string{"libmigraphx_device"}},
		{gpu: "MI300X", verdict: compat.OK},
		{gpu: "Radeon 890M", verdict: compat.OK},
		{gpu: "RX 5700 XT", verdict: compat.Fails, says: []string{"libmigraphx_device"}},
	}
	for name, files := range map[string]it.Files{"MIGraphX": migraphx, "both providers": it.Merge(migraphx, rocm)} {
		t.Run(name, func(t *testing.T) { pyCheckInImage(t, pyImage(files.In("onnxruntime/capi")), cases) })
	}
	t.Run("the C library", func(t *testing.T) {
		top := pyImage(migraphx.In("onnxruntime/capi")).Write(t)
		library := filepath.Join(top, pyImageSite, "onnxruntime/capi/libonnxruntime.so.1.22.1")
		pyCheck(t, library, cases, "--env", "LD_LIBRARY_PATH="+filepath.Join(top, "opt/rocm/lib"))
	})
}

// pyBitsandbytes returns a version's wheel. Each of its files is given as "release: targets".
func pyBitsandbytes(version string, releases ...string) it.Files {
	const needs = "hipblas hiprand hipblaslt amdhip64"
	cuda := hiptest.Library{NVIDIA: true, Needed: []string{"libcudart.so.12"}}
	files := it.Files{
		"bitsandbytes-" + version + ".dist-info/METADATA": nil,
		"bitsandbytes/libbitsandbytes_cpu.so":             pyModule("", ""),
		"bitsandbytes/libbitsandbytes_cuda128.so":         cuda.Bytes(),
	}
	for _, row := range releases {
		release, targets, _ := strings.Cut(row, ":")
		library := pyLibrary{needs: needs, bundles: []string{targets}}.build(pySoname, "")
		if release[0] == '6' {
			library.Needed = []string{"libhipblas.so.2", "libamdhip64.so.6"}
		}
		files["bitsandbytes/libbitsandbytes_rocm"+release+".so"] = library.Bytes()
	}
	return files
}

func TestBitsandbytesWheel(t *testing.T) {
	const built = ": gfx90a gfx942 gfx950 gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1200 gfx1201"
	wheel := pyBitsandbytes("0.50.1", "64"+built, "70"+built, "71"+built, "72"+built, "714"+built+" gfx908 gfx1030")
	pyCheck(t, it.Venv(pyOfficialTorch("0.12.0"), wheel).Write(t), []pyCase{
		{gpu: "RX 7900 XTX", verdict: compat.OK},
		{gpu: "MI300X", verdict: compat.OK},
		{gpu: "Radeon 890M", verdict: compat.Limited, failing: "librccl"},
		{gpu: "RX 6800", verdict: compat.Fails, says: []string{"torchvision work", "libbitsandbytes_rocm72.so"}},
	})
}

// Each file has one GPU, so the verdict shows which was picked.
func TestBitsandbytesPicksItsFile(t *testing.T) {
	const gpu, other = ": gfx1100", ": gfx942"
	for _, c := range []struct {
		name, version, hip, env string
		files                   []string
		says                    string // "" if it works
	}{
		{"the exact release", "0.50.1", "7.14.0", "", []string{"72" + other, "714" + gpu}, ""},
		{"the nearest below", "0.50.1", "7.13.0", "", []string{"71" + other, "72" + gpu, "714" + other}, ""},
		{"and not one above", "0.50.1", "7.13.0", "", []string{"72" + other, "714" + gpu}, "_rocm72.so"},
		{"else the nearest above", "0.50.1", "7.0.0", "", []string{"64" + other, "71" + gpu, "72" + other}, ""},
		{"never another major release", "0.50.1", "7.14.0", "", []string{"63" + gpu, "64" + gpu}, "none for 7.14"},
		{"no fallback before 0.50", "0.49.2", "7.2.0", "", []string{"70" + gpu, "71" + gpu}, "none for 7.2"},
		{"torch's HIP, and not the runtime's release", "0.49.2", "7.2.0", "", []string{"72" + gpu, "714" + other}, ""},
		{"7.14 is 84", "0.49.2", "7.14.0", "", []string{"714" + gpu}, `looks for "libbitsandbytes_rocm84.so"`},
		{"so a copy under that name works", "0.49.2", "7.14.0", "", []string{"714" + other, "84" + gpu}, ""},
		{"the variable", "0.50.1", "7.14.0", "71", []string{"71" + gpu, "714" + other}, ""},
		{"it has no fallback", "0.50.1", "7.14.0", "73", []string{"72" + gpu, "714" + gpu}, "unset BNB_ROCM_VERSION"},
		{"only digits", "0.50.1", "7.14.0", "7.2", []string{"72" + gpu, "714" + gpu}, "unset BNB_ROCM_VERSION"},
		{"it is not read before 0.50", "0.49.2", "7.2.0", "71", []string{"71" + other, "72" + gpu}, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			torch := it.Merge(pySplitTorch("gfx1100"), pyTorchMetadata("2.12.0+rocm7.14.0", c.hip))
			want := pyCase{gpu: "gfx1100", verdict: compat.OK}
			if c.says != "" {
				want.verdict, want.says = compat.Fails, []string{c.says}
			}
			var flags []string
			if c.env != "" {
				flags = []string{"--env", "BNB_ROCM_VERSION=" + c.env}
			}
			pyCheck(t, it.Venv(torch, pyBitsandbytes(c.version, c.files...)).Write(t), []pyCase{want}, flags...)
		})
	}
}

func TestBitsandbytesNeedsWhatItsPickLoads(t *testing.T) {
	wheel := pyBitsandbytes("0.50.1", "72: gfx1100", "71: gfx1100")
	wheel["bitsandbytes/libbitsandbytes_rocm72.so"] = pyModule("", "rocalution amdhip64", "gfx1100")
	dir := it.Venv(pySplitTorch("gfx1100"), wheel).Write(t)
	if gpu := firstGPU(t, dir, "--gpu", "gfx1100"); gpu.Verdict.Runs() {
		t.Errorf("the nearest file lacks a library, and the verdict is %s", gpu.Verdict)
	}
	if gpu := firstGPU(t, dir, "--gpu", "gfx1100", "--env", "BNB_ROCM_VERSION=71"); gpu.Verdict != compat.OK {
		t.Errorf("another file is picked, and the verdict is %s: %s", gpu.Verdict, gpu.Cause)
	}
}
