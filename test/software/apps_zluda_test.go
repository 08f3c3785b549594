package software_test

import (
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	it "github.com/gfxkit/gfxkit/internal/testutil/installtest"
)

var zludaUnknown = appCase{
	gpus: "RX 7800 XT", want: "unknown",
	says: []string{"ZLUDA runs CUDA software"}, never: []string{"uninstall", "built for NVIDIA"},
}

func zludaTorch() it.Files {
	return it.Merge(it.Files{"pyvenv.cfg": []byte("home = C:\\Python311\n")}, it.Files{
		"torch-2.6.0+cu118.dist-info/METADATA": nil,
		"torch/version.py":                     []byte("__version__ = '2.6.0+cu118'\ncuda = '11.8'\nhip = None\n"),
		"torch/lib/torch_cuda.dll":             hiptest.DLL{NVIDIA: true, Imports: []string{"cublas64_11.dll", "nvcuda.dll"}}.Bytes(),
		"torch/lib/cublas64_11.dll":            hiptest.DLL{NVIDIA: true}.Bytes(),
	}.In("Lib/site-packages")).In("venv")
}

func TestZLUDAOnWindows(t *testing.T) {
	zluda := it.Files{
		"zluda.exe":         appEXE("kernel32.dll"),
		"nvcuda.dll":        appDLL("amdhip64_7.dll", ""),
		"nvml.dll":          appDLL("", ""),
		"cublas64_11.dll":   appDLL("rocblas.dll", ""),
		"cublasLt64_11.dll": appDLL("libhipblaslt.dll", ""),
		"cudnn64_9.dll":     appDLL("amdhip64_7.dll MIOpen.dll", ""),
	}.In("zluda")
	replaced := it.Files{"venv/Lib/site-packages/torch/lib/cublas64_11.dll": zluda["zluda/cublas64_11.dll"]}
	sdk := it.Merge(appTensile("gfx1100 gfx1101"), it.Files{
		"amdhip64_7.dll": appDLL("", ""),
		"rocblas.dll":    appDLL("amdhip64_7.dll", "gfx1100 gfx1101"),
	})

	appRun(t, appForms(t, zluda, ""), []appCase{zludaUnknown})
	appRun(t, appForms(t, it.Merge(zluda, zludaTorch()), ""), []appCase{zludaUnknown})
	appRun(t, appForms(t, it.Merge(zludaTorch(), replaced), ""), []appCase{zludaUnknown})
	lacksGPU := appCase{gpus: "RX 6600", want: "fails", says: []string{"rocblas"}, never: []string{"uninstall", "Vulkan"}}
	appRun(t, appForms(t, it.Merge(zluda, zludaTorch(), sdk.In("sdk/bin")), ""), []appCase{zludaUnknown, lacksGPU})
	inTorch := it.Merge(zludaTorch(), replaced, sdk.In("venv/Lib/site-packages/torch/lib"))
	appRun(t, appDir(t, inTorch), []appCase{zludaUnknown, lacksGPU})

	appRun(t, appDir(t, zludaTorch()), []appCase{{gpus: "RX 7800 XT", want: "no_code", says: []string{"uninstall"}}})
}

func TestZLUDAOnLinux(t *testing.T) {
	zluda := it.Files{"libnvcuda.so": appLib("libamdhip64.so.7", ""), "libcuda.so.1": it.Link("libnvcuda.so")}
	program := it.Files{"render": hiptest.Library{Program: true, NVIDIA: true, Needed: []string{"libcuda.so.1"}}.Bytes()}
	appRun(t, appForms(t, it.Merge(program, zluda.In("zluda")), ""), []appCase{zludaUnknown})

	onPath := zludaUnknown
	onPath.flags = "--env LD_LIBRARY_PATH=" + zluda.Write(t)
	appRun(t, appDir(t, program), []appCase{onPath, {gpus: "RX 7800 XT", want: "no_code"}})
}
