package software_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	it "github.com/gfxkit/gfxkit/internal/testutil/installtest"
)

const (
	pyTorchNeeds = "c10_hip torch_cpu MIOpen hiprtc hipblas rocblas hipfft hiprand hipsparse hipsolver hipblaslt " +
		"rocsolver hipsparselt rccl aotriton_v2 amdhip64"
	pyExtensionNeeds = "c10 c10_hip torch torch_cpu torch_hip amdhip64"
)

func pyTorchMetadata(version, hip string) it.Files {
	text := fmt.Sprintf("__version__ = '%s'\ncuda = None\nhip = '%s'\n", version, hip)
	return it.Files{
		"torch-" + version + ".dist-info/METADATA": nil,
		"torch/version.py":                         []byte(text),
	}
}

// pyTorchHostLibraries are torch's own libraries without GPU code.
var pyTorchHostLibraries = []pyLibrary{
	{"c10", "", nil},
	{"c10_hip", "c10 amdhip64", nil},
	{"torch_cpu", "c10", nil},
	{"torch", "torch_cpu torch_hip", nil},
	{"torch_python", "torch torch_cpu torch_hip MIOpen amdhip64", nil},
	{"torch_global_deps", "MIOpen hipblas hipsparselt amdhip64", nil},
	{"caffe2_nvrtc", "hiprtc amdhip64", nil},
}

// pyAOTriton returns a version of the library, with a zip file of images for each pack as from 0.13.
func pyAOTriton(version string, packs ...string) it.Files {
	files := it.Files{"libaotriton_v2.so": it.Beside("libaotriton_v2.so."+version, []string{"libamdhip64.so"})}
	for _, pack := range packs {
		files["aotriton.images/amd-"+pack+"/flash/attn_fwd.zip"] = []byte("PK\x05\x06" + strings.Repeat("\x00", 18))
	}
	return files
}

// pyOfficialTorch returns pytorch.org's wheels of torch, torchvision and Triton for ROCm 7.2.
// They bundle ROCm's libraries under names without a version, and keep their sonames.
func pyOfficialTorch(aotriton string) it.Files {
	all := []string{pyTorchTargets}
	libraries := slices.Concat(pyCoreLibraries, pyROCm72.libraries(), pyTorchHostLibraries, []pyLibrary{
		{"torch_hip", pyTorchNeeds + " magma torch_rocshmem", []string{pyTorchTargets, pyMI300, "gfx942"}},
		{"torch_rocshmem", "amdhip64", []string{"gfx90a:xnack- gfx90a:xnack+ gfx942 gfx950 gfx1100 gfx1201"}},
		{"magma", "hipblas hipsparse amdhip64", all},
	})
	lib := it.Merge(
		pyFiles(pyBareName, "$ORIGIN", libraries...),
		pyROCm72.kernelDirs(),
		pyAOTriton(aotriton, "gfx90a", "gfx942", "gfx950", "gfx110x", "gfx115x", "gfx120x"),
	)
	vision := pyLibrary{needs: pyExtensionNeeds, bundles: all}.build(pyBareName, "$ORIGIN/../torchvision.libs")
	vision.Needed = append(vision.Needed, "libjpeg.cd1eb1a2.so.8", "libpng16-ef62451c.so.16")
	return it.Merge(pyTorchMetadata("2.12.0+rocm7.2", "7.2.26015"), lib.In("torch/lib"), it.Files{
		"torch/_C.cpython-312-x86_64-linux-gnu.so": pyModule("$ORIGIN/lib", "torch_python"),
		"torch/share/miopen/db/gfx942130.db.txt":   nil,
		"torch/share/miopen/db/gfx1030_36.db.txt":  nil,

		"torchvision/_C.so":                        vision.Bytes(),
		"torchvision.libs/libjpeg.cd1eb1a2.so.8":   it.Beside("libjpeg.cd1eb1a2.so.8", nil),
		"torchvision.libs/libpng16-ef62451c.so.16": it.Beside("libpng16-ef62451c.so.16", nil),

		"triton/_C/libtriton.so":                      pyModule("", ""),
		"triton/backends/amd/driver.py":               nil,
		"triton/backends/amd/lib/libamdhip64.so":      it.Beside("libamdhip64.so.7", []string{"libhsa-runtime64.so"}),
		"triton/backends/amd/lib/libhsa-runtime64.so": it.Beside("libhsa-runtime64.so.1", nil),
		"triton/backends/amd/lib/ocml.bc":             []byte("BC\xc0\xde"),
	})
}

func TestOfficialTorchWheel(t *testing.T) {
	files := pyOfficialTorch("0.12.0")
	cases := []pyCase{
		{gpu: "RX 7900 XTX", verdict: compat.OK, never: []string{"EXPERIMENTAL", "fix"}},
		{gpu: "RX 7800 XT", verdict: compat.OK, says: []string{"TORCH_ROCM_AOTRITON_ENABLE_EXPERIMENTAL=1"}},
		{gpu: "RX 9070 XT", verdict: compat.OK},
		{gpu: "MI210", verdict: compat.OK},
		{gpu: "MI300X", verdict: compat.OK},
		{gpu: "MI355X", verdict: compat.OK},
		{
			gpu: "RX 6800", verdict: compat.Limited, failing: "hipblaslt aotriton",
			says: []string{"DISABLE_ADDMM_CUDA_LT=1"},
		},
		{gpu: "Radeon 8060S", verdict: compat.Limited, failing: "librccl", says: []string{"one GPU does not need"}},
		// torch has these two, and ROCm's libraries do not.
		{gpu: "Radeon 780M", verdict: compat.Fails, says: []string{"librocblas.so", "HSA_OVERRIDE_GFX_VERSION=11.0."}},
		{gpu: "Radeon VII", verdict: compat.Fails, says: []string{"librocblas.so"}, never: []string{"HSA_OVERRIDE"}},
		{gpu: "RX 6700 XT", verdict: compat.Fails, says: []string{"HSA_OVERRIDE_GFX_VERSION=10.3.0"}},
		{gpu: "RX 5700 XT", verdict: compat.Fails, never: []string{"HSA_OVERRIDE"}},
	}
	t.Run("environment", func(t *testing.T) { pyCheck(t, it.Venv(files).Write(t), cases) })
	t.Run("archive", func(t *testing.T) { pyCheck(t, files.Tar(t), cases[:1]) })
}

func TestAOTritonIsExperimentalByVersion(t *testing.T) {
	for _, c := range []struct {
		version, gpu   string
		isExperimental bool
	}{
		{"0.9.2", "gfx1201", true}, {"0.10.0", "gfx1201", false},
		{"0.10.0", "gfx1100", false}, {"0.11.0", "gfx1100", true}, {"0.11.1", "gfx1100", false},
		{"0.11.2", "gfx1151", true}, {"0.12.0", "gfx1151", false},
		{"0.8.0", "gfx1101", false}, {"0.13.0", "gfx1101", true},
	} {
		images := pyAOTriton(c.version, c.gpu).In("torch/lib")
		dir := it.Venv(it.Torch([]string{c.gpu}, []string{c.gpu}), images).Write(t)
		text := clitest.Run(t, "check", dir, "--gpu", c.gpu, "--rocm", "7.2").Stdout
		if !strings.HasPrefix(text, "OK") || strings.Contains(text, "ENABLE_EXPERIMENTAL=1") != c.isExperimental {
			t.Errorf("AOTriton %s on %s: want OK, with experimental %t:\n%s", c.version, c.gpu, c.isExperimental, text)
		}
	}
}

const pySDKPath = "$ORIGIN:$ORIGIN/../../_rocm_sdk_core/lib"

// pySDKCore returns TheRock's core wheel.
func pySDKCore(version string) it.Files {
	core := pyFiles(pySoname, "$ORIGIN", pyCoreLibraries...)
	return it.Merge(core.In("_rocm_sdk_core/lib"), it.Files{"rocm_sdk_core-" + version + ".dist-info/METADATA": nil})
}

// pyUnsplitTorch returns AMD's wheels from before they were split. dir is that of the libraries' wheel.
func pyUnsplitTorch(dir string, targets pyTargets, packs ...string) it.Files {
	libraries := it.Merge(pyFiles(pySoname, pySDKPath, targets.libraries()...), targets.kernelDirs())
	torch := append([]pyLibrary{{"torch_hip", pyTorchNeeds, []string{targets.most}}}, pyTorchHostLibraries...)
	return it.Merge(
		pySDKCore("7.10.0"), pyTorchMetadata("2.9.1+rocm7.10.0", "7.2.53150"),
		libraries.In(dir+"/lib"),
		it.Merge(pyFiles(pySoname, "$ORIGIN", torch...), pyAOTriton("0.11.1", packs...)).In("torch/lib"),
		it.Files{
			"torch/test/c10_hip_HIPTest":         pyProgram("$ORIGIN/../lib", "c10_hip amdhip64", "gfx1100"),
			"_rocm_sdk_devel/lib/librocblas.so":  it.Link("../../" + dir + "/lib/librocblas.so.5"),
			"_rocm_sdk_devel/lib/libamdhip64.so": it.Link("../../_rocm_sdk_core/lib/libamdhip64.so.7"),
		},
	)
}

func TestUnsplitSDKWheels(t *testing.T) {
	const rdna3 = "gfx1100 gfx1101 gfx1102"
	const withIGPU = rdna3 + " gfx1103"
	// A library that has none of a family's GPUs is built for a default one.
	family := pyTargets{most: withIGPU, lt: withIGPU, sparseLt: "gfx942", rccl: rdna3, ck: withIGPU}
	for _, dir := range []string{"_rocm_sdk_libraries_gfx110X_all", "_rocm_sdk_libraries_custom"} {
		t.Run(dir, func(t *testing.T) {
			files := pyUnsplitTorch(dir, family, "gfx11xx")
			pyCheck(t, it.Venv(files).Write(t), []pyCase{
				{gpu: "RX 7900 XTX", verdict: compat.OK},
				{gpu: "Radeon 780M", verdict: compat.Limited, failing: "librccl", never: []string{"HSA_OVERRIDE"}},
				{gpu: "MI300X", verdict: compat.Fails, never: []string{"rocm-sdk-device"}},
				{gpu: "RX 5700 XT", verdict: compat.Fails, never: []string{"rocm-sdk-device"}},
			})
		})
	}
}

// pySplit returns a library whose bundles are in the kpack archives of a group.
func pySplit(l pyLibrary, group, rpath string) []byte {
	library := l.build(pySoname, rpath)
	if count := len(library.Bundles); count > 0 {
		paths := []string{"../.kpack/" + group + "_@GFXARCH@.kpack"}
		library.Bundles, library.Kpack = nil, &hiptest.Kpack{KernelName: l.stem, SearchPaths: paths, Bundles: count}
	}
	return l.bytes(library)
}

// pySplitWheels returns a host wheel's libraries in lib, and one GPU's archive if it has any of their bundles.
func pySplitWheels(group, rpath, gpu string, libraries ...pyLibrary) it.Files {
	files, keys := it.Files{}, map[string][]string{}
	for _, library := range libraries {
		files["lib/"+pySoname(library.stem)] = pySplit(library, group, rpath)
		for i, targets := range library.bundles {
			if slices.Contains(strings.Fields(targets), gpu) {
				keys[fmt.Sprintf("%s#%d", library.stem, i)] = []string{gpu}
			}
		}
	}
	if len(keys) > 0 {
		files[".kpack/"+group+"_"+gpu+".kpack"] = it.Kpack(keys)
	}
	return files
}

// pySplitTorch returns TheRock's wheels of ROCm 7.14, with the device wheels of one GPU.
func pySplitTorch(gpu string) it.Files {
	const all = "gfx90a gfx942 gfx1010 gfx1100 gfx1101 gfx1103"
	only := func(targets string) string {
		return strings.Join(slices.DeleteFunc(strings.Fields(targets), func(p string) bool { return p != gpu }), " ")
	}
	const hipDNNKernels = "lib/hipdnn_plugins/engines/hip_kernel_provider/asm_kernels"
	const notRDNA1 = "gfx90a gfx942 gfx1100 gfx1101 gfx1103"
	built := pyTargets{most: all, lt: notRDNA1, sparseLt: "gfx942", rccl: "gfx90a gfx942 gfx1010 gfx1100 gfx1101"}
	maths := built.libraries()
	collectives := maths[len(maths)-1]
	libraries := it.Merge(
		pySplitWheels("blas_lib", pySDKPath, gpu, maths[:len(maths)-1]...),
		pySplitWheels("rccl_lib", pySDKPath, gpu, collectives),
		it.Tensile(gpu).In("lib/rocblas/library/"+gpu),
		it.Files{
			hipDNNKernels + "/gfx942/fmha_v3_fwd/a.co":   hiptest.CodeObject("gfx942", 5),
			"share/rocjitsu/translations/0123abcd.hsaco": hiptest.CodeObject("gfx1250", 6),
		},
	)
	torch := pySplitWheels("torch", "$ORIGIN", gpu, append([]pyLibrary{
		{"torch_hip", pyTorchNeeds + " torch_rocshmem", []string{all, "gfx942", "gfx942", "gfx942", all}},
		{"torch_rocshmem", "amdhip64", []string{"gfx90a gfx942 gfx1100"}},
	}, pyTorchHostLibraries...)...)
	torch = it.Merge(torch, pyAOTriton("0.13.0", strings.Fields(only(notRDNA1))...).In("lib"))
	if only(built.lt) != "" {
		libraries = it.Merge(libraries, it.Tensile(gpu).In("lib/hipblaslt/library/"+gpu))
		libraries["lib/libMIOpenCKGroupedConv_"+gpu+".so"] = pyModule(pySDKPath, "amdhip64", gpu)
	}
	if only(built.sparseLt) != "" {
		libraries = it.Merge(libraries, it.Tensile(gpu).In("lib/hipsparselt/library/"+gpu))
	}
	return it.Merge(
		pySDKCore("7.14.0"), pyTorchMetadata("2.12.0+rocm7.14.0", "7.14.0"),
		it.Files{
			"rocm_sdk_libraries-7.14.0.dist-info/METADATA":                      nil,
			"rocm_sdk_device_" + gpu + "-7.14.0.dist-info/METADATA":             nil,
			"amd_torch_device_" + gpu + "-2.12.0+rocm7.14.0.dist-info/METADATA": nil,
			"_rocm_sdk_core/lib/librocdecode.so.1":                              pyModule("$ORIGIN", "amdhip64", all),
		},
		libraries.In("_rocm_sdk_libraries"), torch.In("torch"),
	)
}

func TestSplitSDKWheels(t *testing.T) {
	for installed, cases := range map[string][]pyCase{
		"gfx1100": {
			{gpu: "RX 7900 XTX", verdict: compat.OK, never: []string{"pip install"}},
			{
				gpu: "MI300X", verdict: compat.Fails,
				says: []string{"rocm-sdk-device-gfx942==7.14.0", "amd-torch-device-gfx942"},
			},
		},
		"gfx1101": {{gpu: "RX 7800 XT", verdict: compat.OK, never: []string{"pip install"}}},
		"gfx90a":  {{gpu: "MI210", verdict: compat.OK}},
		"gfx942":  {{gpu: "MI300X", verdict: compat.OK}},
		"gfx1103": {{gpu: "Radeon 780M", verdict: compat.Limited, failing: "librccl", never: []string{"pip install"}}},
		"gfx1010": {{gpu: "RX 5700 XT", verdict: compat.Limited, failing: "hipblaslt", never: []string{"pip install"}}},
	} {
		t.Run(installed, func(t *testing.T) { pyCheck(t, it.Venv(pySplitTorch(installed)).Write(t), cases) })
	}
	t.Run("an installed wheel has lost its archive", func(t *testing.T) {
		files := pySplitTorch("gfx1100").Without(t, "torch/.kpack/torch_gfx1100.kpack")
		want := pyCase{gpu: "gfx1100", verdict: compat.Fails, says: []string{"reinstall"}}
		pyCheck(t, it.Venv(files).Write(t), []pyCase{want})
	})
}

// auditwheel adds a hash to the name of each library that it copies into a wheel.
func TestRenamedLibrariesKeepTheirRoles(t *testing.T) {
	hashed := func(stem string) string { return "lib" + stem + "-1a2b3c4d.so.1" }
	libraries := slices.Concat(pyCoreLibraries, pyROCm72.libraries())
	files := pyROCm72.kernelDirs().In("engine.libs")
	for _, library := range libraries {
		renamed := library.build(hashed, "$ORIGIN")
		renamed.Soname = hashed(library.stem)
		files["engine.libs/"+renamed.Soname] = library.bytes(renamed)
	}
	extension := pyLibrary{needs: "MIOpen hipblas hipsparselt rccl amdhip64", bundles: []string{pyROCmTargets}}
	files["engine/_C.so"] = extension.build(hashed, "$ORIGIN/../engine.libs").Bytes()
	pyCheck(t, it.Venv(files).Write(t), []pyCase{
		{gpu: "RX 7900 XTX", verdict: compat.OK},
		{gpu: "RX 6800", verdict: compat.Limited, failing: "hipblaslt"},
		{gpu: "Radeon 8060S", verdict: compat.Limited, failing: "librccl-1a2b3c4d"},
	}, "--rocm", "7.2")
}

// MIOpen compiles its own kernels when it runs, so every bundle in it can be Composable Kernel's.
func TestMIOpenWithNoOrdinaryBundle(t *testing.T) {
	for _, c := range []struct {
		targets, gpu string
		verdict      compat.Verdict
	}{
		{"gfx90a gfx942", "gfx1100", compat.OK},
		{"gfx90a gfx942", "gfx950", compat.Fails},
		{"gfx90a gfx11-generic gfx12-generic", "gfx1030", compat.OK},
		{"gfx90a gfx11-generic gfx12-generic", "gfx942", compat.Fails},
		{"gfx90a gfx1100", "gfx1103", compat.Fails},
		{"gfx90a gfx1030", "gfx906", compat.Fails},
	} {
		dir := it.Files{"libMIOpen.so.1": pyModule("", "amdhip64", c.targets)}.Write(t)
		if gpu := firstGPU(t, dir, "--gpu", c.gpu, "--rocm", "7.2"); gpu.Verdict != c.verdict {
			t.Errorf("built for %s, on %s: %s, want %s", c.targets, c.gpu, gpu.Verdict, c.verdict)
		}
	}
}
