package software_test

import (
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	it "github.com/gfxkit/gfxkit/internal/testutil/installtest"
)

func pyDLL(imports string, bundles ...string) []byte {
	dll := hiptest.DLL{Imports: []string{"KERNEL32.dll"}}
	for name := range strings.FieldsSeq(imports) {
		dll.Imports = append(dll.Imports, name+".dll")
	}
	for _, targets := range bundles {
		dll.Bundles = append(dll.Bundles, hiptest.BundleFor(strings.Fields(targets)...))
	}
	return dll.Bytes()
}

// AMD's wheels for Windows have no RCCL, rocSHMEM, hipSPARSELt or MAGMA, and nothing for Instinct GPUs.
func TestAMDWheelsOnWindows(t *testing.T) {
	const hip, built = "amdhip64_7", "gfx1100 gfx1101 gfx1102 gfx1150 gfx1151 gfx1200 gfx1201"
	libraries := it.Merge(
		it.Tensile(strings.Fields(built)...).In("rocblas/library"),
		it.Tensile(strings.Fields(strings.Replace(built, "gfx1102", "", 1))...).In("hipblaslt/library"),
		it.Files{
			"rocblas.dll":      pyDLL(hip+" libhipblaslt", built),
			"libhipblaslt.dll": pyDLL(hip + " origami"),
			"origami.dll":      pyDLL(hip),
			"hipblas.dll":      pyDLL(hip + " rocblas rocsolver"),
			"rocsolver.dll":    pyDLL(hip+" rocblas", built),
			"hipsparse.dll":    pyDLL(hip + " rocsparse"),
			"rocsparse.dll":    pyDLL(hip, built),
			"hipfft.dll":       pyDLL(hip + " rocfft"),
			"rocfft.dll":       pyDLL(hip + " hiprtc0702"),
			"rocrand.dll":      pyDLL(hip, built),
			"MIOpen.dll":       pyDLL(hip+" rocblas libhipblaslt hiprtc0702", built),
		},
	)
	site := it.Merge(
		pyTorchMetadata("2.9.1+rocm7.2.1", "7.2.53211"),
		libraries.In("_rocm_sdk_libraries_custom/bin"),
		it.Files{
			"rocm_sdk_core-7.2.1.dist-info/METADATA":             nil,
			"rocm_sdk_libraries_custom-7.2.1.dist-info/METADATA": nil,
			"_rocm_sdk_core/bin/amdhip64_7.dll":                  pyDLL("amd_comgr0702"),
			"_rocm_sdk_core/bin/amd_comgr0702.dll":               pyDLL(""),
			"_rocm_sdk_core/bin/hiprtc0702.dll":                  pyDLL("amd_comgr0702"),

			"torch/_C.cp312-win_amd64.pyd": pyDLL("torch_python python312"),
			"torch/lib/torch_python.dll":   pyDLL("torch_hip torch_cpu"),
			"torch/lib/torch_cpu.dll":      pyDLL("rocm-openblas"),
			"torch/lib/torch_hip.dll": pyDLL(
				hip+" torch_cpu MIOpen hipblas rocblas libhipblaslt hipfft hipsparse rocsolver aotriton_v2", built),
			"torch/lib/aotriton_v2.dll":                                   pyDLL(hip),
			"torch/lib/aotriton.images/amd-gfx11xx/flash/attn_fwd/a.aks2": []byte("AKS2"),
			"torch/lib/aotriton.images/amd-gfx120x/flash/attn_fwd/a.aks2": []byte("AKS2"),

			"bitsandbytes-0.50.1.dist-info/METADATA":   nil,
			"bitsandbytes/libbitsandbytes_rocm72.dll":  pyDLL(hip+" hipblas rocblas", built),
			"bitsandbytes/libbitsandbytes_rocm714.dll": pyDLL(hip+" hipblas rocblas", built+" gfx1030"),
		},
	)
	venv := it.Merge(it.Files{"pyvenv.cfg": []byte("home = C:\\Python312\n")}, site.In("Lib/site-packages"))
	noHelp := []string{"rocm-sdk-device", "HSA_OVERRIDE_GFX_VERSION="}
	pyCheck(t, venv.Write(t), []pyCase{
		{gpu: "RX 7900 XTX", verdict: compat.OK, says: []string{"Windows"}},
		{gpu: "Radeon 8060S", verdict: compat.OK},
		{gpu: "RX 7600", verdict: compat.Limited, failing: "hipblaslt", never: noHelp},
		{gpu: "Radeon 780M", verdict: compat.Fails, never: noHelp},
		{gpu: "RX 6800", verdict: compat.Fails, never: noHelp},
	})
}
