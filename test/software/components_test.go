package software_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
)

func torchExtension(targets string) []byte {
	return installtest.Library("", []string{"libtorch_hip.so", "libamdhip64.so"}, strings.Fields(targets)...).Bytes()
}

func TestPythonPackagesAreJudgedApart(t *testing.T) {
	both, instinct := []string{"gfx1100", "gfx1103"}, "gfx942"
	torch := installtest.Torch(both, both)
	flash := installtest.Files{"flash_attn_2_cuda.cpython-312-x86_64-linux-gnu.so": torchExtension(instinct)}
	vllm := installtest.Files{"vllm/_C.abi3.so": torchExtension("gfx1100 gfx1103")}
	for _, c := range []struct {
		name              string
		packages          []installtest.Files
		verdict           compat.Verdict
		components, cause string
	}{
		{
			"an extension lacks the GPU",
			[]installtest.Files{torch, {"my_ext/_C.so": torchExtension("gfx1100")}},
			compat.Fails, "my_ext=fails torch=ok", "torch works; my_ext was not built for gfx1103",
		},
		{
			"torch lacks it, and so takes its extension along",
			[]installtest.Files{installtest.Torch(both, both[:1]), vllm, {"own/k.so": installtest.Library("", nil, both...).Bytes()}},
			compat.Fails, "own=ok torch=fails vllm=fails",
			"own works; torch was not built for gfx1103; vllm needs a library that was not built for gfx1103",
		},
		{
			"an extra of vLLM",
			[]installtest.Files{torch, vllm, flash},
			compat.Limited, "flash_attn?=fails torch=ok vllm=ok",
			"torch and vllm work; the optional flash_attn was not built for gfx1103",
		},
		{
			"the same package without vLLM",
			[]installtest.Files{torch, flash},
			compat.Fails, "flash_attn=fails torch=ok", "torch works; flash_attn was not built for gfx1103",
		},
		{
			"torch stays required although only an extra is seen to load it",
			[]installtest.Files{installtest.Torch(both[:1], both), flash,
				{"vllm/_C.abi3.so": installtest.Library("", nil, both...).Bytes()}},
			compat.Fails, "flash_attn?=fails torch=fails vllm=ok",
			"vllm works; torch was not built for gfx1103; the optional flash_attn was not built for gfx1103",
		},
	} {
		gpu := firstGPU(t, installtest.Venv(c.packages...).Write(t), "--gpu", "gfx1103")
		if gpu.Verdict != c.verdict || componentVerdicts(gpu) != c.components || gpu.Cause != c.cause {
			t.Errorf("%s: %s, %q, %q", c.name, gpu.Verdict, componentVerdicts(gpu), gpu.Cause)
		}
	}
}

// rocmLibraries returns the lib directory of a release whose hipBLASLt and hipTensor lack gfx1030.
func rocmLibraries() installtest.Files {
	hip, wide := "libamdhip64.so.7", []string{"gfx942", "gfx1030"}
	return installtest.Merge(
		installtest.Runtime("7.1.25424"),
		installtest.Tensile(wide...).In("rocblas/library"),
		installtest.Tensile("gfx942").In("hipblaslt/library"),
		installtest.Files{
			"librocblas.so.5":   installtest.Beside("librocblas.so.5", []string{hip, "libhipblaslt.so.1"}, wide...),
			"libhipblaslt.so.1": installtest.Beside("libhipblaslt.so.1", []string{hip}, "gfx942"),
			"libhiptensor.so.0": installtest.Beside("libhiptensor.so.0", []string{hip, "librocblas.so.5"}, "gfx942"),
		})
}

func programThatLinks(names ...string) []byte {
	program := installtest.Library("", names)
	program.Program, program.RPath = true, "$ORIGIN/../rocm/lib"
	return program.Bytes()
}

func TestOptionalLibrariesCountForThoseWhoUseThem(t *testing.T) {
	top := installtest.Merge(rocmLibraries().In("rocm/lib"), installtest.Files{
		"rocm/.info/version": []byte("7.1.1\n"),
		"bin/gemm":           programThatLinks("librocblas.so.5"),
		"bin/matmul":         programThatLinks("librocblas.so.5", "libhipblaslt.so.1"),
		"bin/contract":       programThatLinks("libhiptensor.so.0"),
	}).Write(t)
	for path, want := range map[string]string{
		"rocm":                       "limited: libhipblaslt.so?=fails libhiptensor.so?=fails librocblas.so=limited",
		"rocm/lib/libhiptensor.so.0": "fails: libhiptensor.so=fails",
		"rocm/lib/libhipblaslt.so.1": "fails: libhipblaslt.so=fails",
		"bin/gemm":                   "ok: gemm=ok",
		"bin/matmul":                 "limited: matmul=limited",
		"bin/contract":               "fails: contract=fails",
		"bin":                        "fails: contract=fails gemm=limited matmul=limited",
	} {
		gpu := firstGPU(t, filepath.Join(top, path), "--gpu", "gfx1030")
		if got := string(gpu.Verdict) + ": " + componentVerdicts(gpu); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
	clitest.Run(t, "check", filepath.Join(top, "bin/gemm"), "--gpu", "gfx1030", "-v").
		Expect(t, 0, "libhipblaslt.so.1", "the software does not need it there")
	// With every kernel loaded at start-up, even a library that nothing calls is fatal.
	eager := firstGPU(t, filepath.Join(top, "bin/gemm"), "--gpu", "gfx1030", "--env", "HIP_ENABLE_DEFERRED_LOADING=0")
	if eager.Verdict.Runs() {
		t.Errorf("with deferred loading off: %s", eager.Verdict)
	}
}

func TestALibraryStaysRequiredBesideAnOptionalOneThatLoadsIt(t *testing.T) {
	files := installtest.Merge(rocmLibraries(), installtest.Files{
		"librocrand.so.1": installtest.Beside("librocrand.so.1", []string{"libamdhip64.so.7"}, "gfx1100"),
	})
	if gpu := firstGPU(t, files.Write(t), "--gpu", "gfx1100"); gpu.Verdict != compat.Fails {
		t.Errorf("rocBLAS lacks the GPU, and the verdict is %s: %s", gpu.Verdict, gpu.Cause)
	}
}
