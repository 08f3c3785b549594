package software_test

import (
	"maps"
	"path/filepath"
	"testing"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/testutil/archivetest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	it "github.com/gfxkit/gfxkit/internal/testutil/installtest"
)

// The layouts and ggml's targets are those of Ollama's Dockerfile, CMakePresets.json and build_windows.ps1.
// The verdicts follow its package discover.
const (
	ollamaRadeons = "gfx1030 gfx1100 gfx1101 gfx1102 gfx1150 gfx1151 gfx1200 gfx1201"
	ollamaTargets = "gfx908:xnack- gfx90a:xnack+ gfx90a:xnack- gfx942 gfx950 " + ollamaRadeons
	ollamaROCBLAS = "gfx908 gfx90a gfx942 gfx950 " + ollamaRadeons
	ollamaVulkan  = "Ollama falls back to Vulkan, which was not checked"
	ollamaCPU     = "Ollama falls back to the CPU"
)

// ollamaBase returns what every Linux download has but the GPU back ends.
func ollamaBase() it.Files {
	return it.Merge(it.Files{"bin/ollama": appProgram("", "amdhip64_6.dll")}, it.Files{
		"llama-server":           appProgram("libllama.so.0 libggml.so.0"),
		"libllama.so.0":          appLib("libggml.so.0", ""),
		"libggml.so.0":           appLib("libggml-base.so.0", ""),
		"libggml-base.so.0":      appLib("", ""),
		"libggml-cpu-haswell.so": appLib("libggml-base.so.0", ""),
	}.In("lib/ollama"))
}

func ollamaOtherBackends() it.Files {
	return it.Files{
		"vulkan/libggml-vulkan.so": appLib("libggml-base.so.0 libvulkan.so.1", ""),
		"cuda_v13/libggml-cuda.so": hiptest.Library{NVIDIA: true, Needed: []string{"libcudart.so.13", "libcuda.so.1"}}.Bytes(),
		"cuda_v13/libcudart.so.13": appLib("", ""),
	}.In("lib/ollama")
}

func ollamaROCm(dir, ggml, rocblas string) it.Files {
	return it.Merge(appROCm7(rocblas), it.Files{"libggml-hip.so": appLib(appGGMLNeeds, ggml)}).In("lib/ollama/" + dir)
}

func ollamaLinux() it.Files {
	return it.Merge(ollamaBase(), ollamaOtherBackends(), ollamaROCm("rocm_v7_2", ollamaTargets, ollamaROCBLAS))
}

func TestOllamaOnLinux(t *testing.T) {
	const iGPUs, override = "OLLAMA_IGPU_ENABLE=1", "HSA_OVERRIDE_GFX_VERSION=10.3.0"
	appRun(t, appForms(t, ollamaLinux(), "bin/ollama"), []appCase{
		{gpus: "RX 7900 XTX", want: "ok", never: []string{"reinstall", "Vulkan"}},
		{gpus: "RX 5700 XT", want: "limited", says: []string{ollamaVulkan}, never: appCrashes, recommends: "none"},
		{gpus: "RX 6700 XT", want: "limited", says: []string{ollamaVulkan, "systemctl edit ollama"}, recommends: override},
		{gpus: "Radeon 890M", want: "fails", says: []string{ollamaCPU}, never: []string{"--offload-arch"}, recommends: iGPUs},
		{gpus: "gfx1036+RX 7900 XTX", want: "ok", says: []string{"Ollama does not use GPU 0 (gfx1036)"}, recommends: "none"},
	})
	appRun(t, appDir(t, ollamaLinux()), []appCase{
		{gpus: "MI300X", want: "ok"},
		{gpus: "RX 580", want: "limited", says: []string{ollamaVulkan}, never: appCrashes},
		{gpus: "RX 6700 XT", flags: "--env " + override, want: "ok", says: []string{"does not see a shell's variables"}},
		{gpus: "RX 5700 XT", flags: "--env OLLAMA_VULKAN=0", want: "fails", says: []string{ollamaCPU}, never: appCrashes,
			recommends: "OLLAMA_VULKAN=1"},
		{gpus: "RX 5700 XT", flags: "--env GGML_VK_VISIBLE_DEVICES=-1", want: "fails", says: []string{ollamaCPU}},
		{gpus: "RX 7900 XTX", flags: "--env HIP_VISIBLE_DEVICES=-1", want: "limited", says: []string{ollamaVulkan},
			recommends: "-HIP_VISIBLE_DEVICES"},
		{gpus: "RX 7900 XTX", flags: "--env OLLAMA_LLM_LIBRARY=rocm", want: "fails", recommends: "-OLLAMA_LLM_LIBRARY"},
		{gpus: "RX 7900 XTX", flags: "--env OLLAMA_LLM_LIBRARY=vulkan", want: "limited", says: []string{ollamaVulkan}},
		{gpus: "RX 7900 XTX", flags: "--env OLLAMA_LLM_LIBRARY=rocm_v7_2", want: "ok"},
		{gpus: "RX 7900 XTX", flags: "--env HSA_OVERRIDE_GFX_VERSION=10.3.0", want: "fails", recommends: "-HSA_OVERRIDE_GFX_VERSION"},

		{gpus: "gfx1151", want: "ok"},
		{gpus: "gfx1151", flags: "--env OLLAMA_IGPU_ENABLE=false", want: "fails", says: []string{ollamaCPU}, recommends: iGPUs},
		{gpus: "Radeon 890M", flags: "--env " + iGPUs, want: "ok"},
		{gpus: "Radeon 890M", flags: "--env OLLAMA_IGPU_ENABLE=yes", want: "ok"},
		{gpus: "Radeon 680M", want: "fails", says: []string{override}, never: appCrashes, recommends: iGPUs},
		{gpus: "Radeon 780M", flags: "--env " + iGPUs, want: "limited", says: []string{ollamaVulkan}},
		{gpus: "gfx90c", want: "fails", says: []string{"through Vulkan"}, recommends: iGPUs},

		{gpus: "RX 7900 XTX+gfx1036", want: "ok"},
		{gpus: "gfx1036+RX 5700 XT", want: "limited"},
		{gpus: "gfx1036+RX 7900 XTX", flags: "--env " + iGPUs, want: "limited ok"},
		{gpus: "RX 5700 XT+RX 7900 XTX", want: "limited ok"},
		{gpus: "RX 5700 XT+RX 7900 XTX", flags: "--env OLLAMA_VULKAN=0", want: "fails ok",
			says: []string{"Ollama does not use this GPU"}, never: []string{"the CPU"}},
	})
}

func TestOllamaDownloadsApart(t *testing.T) {
	rocm := ollamaROCm("rocm_v7_2", ollamaTargets, ollamaROCBLAS)
	appRun(t, appForms(t, rocm, ""), []appCase{
		{gpus: "RX 7900 XTX", want: "ok"},
		{gpus: "RX 5700 XT", want: "fails", says: []string{ollamaCPU, "main download"}, never: appCrashes},
	})
	appRun(t, appForms(t, it.Merge(ollamaBase(), ollamaOtherBackends()), "bin/ollama"), []appCase{
		{gpus: "RX 7900 XTX", want: "unknown", says: []string{"uses Vulkan", "ollama-linux-amd64-rocm"}},
	})

	image := func(env ...string) map[string]string {
		layer := it.Merge(ollamaBase(), rocm).In("usr").TarBytes()
		tar := archivetest.Tar(archivetest.Image(append(env, "OLLAMA_HOST=0.0.0.0:11434"), layer)...)
		return map[string]string{"an image": hiptest.Write(t, filepath.Join(t.TempDir(), "image.tar"), tar)}
	}
	appRun(t, image(), []appCase{{gpus: "Radeon 890M", want: "fails", says: []string{"docker run -e"}, never: []string{"systemctl"}}})
	appRun(t, image("OLLAMA_IGPU_ENABLE=1"), []appCase{{gpus: "Radeon 890M", want: "ok"}})
}

func TestOllamasServiceSetsVariables(t *testing.T) {
	system := func(program string) map[string]string {
		units := it.Files{
			"ollama.service":                 []byte("[Service]\nExecStart=" + program + " serve\nEnvironment=\"PATH=/bin\"\n"),
			"ollama.service.d/override.conf": []byte("[Service]\nEnvironment=\"HSA_OVERRIDE_GFX_VERSION=10.3.0\"\n"),
		}
		files := it.Merge(ollamaLinux().In("usr/local"), units.In("etc/systemd/system"), it.Files{"opt/old/bin/ollama": nil})
		return map[string]string{"a system": files.Tar(t)}
	}
	appRun(t, system("/usr/local/bin/ollama"), []appCase{
		{gpus: "RX 6700 XT", want: "ok", never: []string{"a shell's variables"}},
		{gpus: "RX 7900 XTX", want: "fails", says: []string{"systemctl edit ollama"}, recommends: "-HSA_OVERRIDE_GFX_VERSION"},
	})
	appRun(t, system("/opt/old/bin/ollama"), []appCase{{gpus: "RX 6700 XT", want: "limited"}})
}

func TestOllamasVariablesAreTakenFromTheShell(t *testing.T) {
	got := device.RuntimeEnv([]string{"OLLAMA_IGPU_ENABLE=1", "OLLAMA_VULKAN=0", "OLLAMA_API_KEY=secret"})
	if want := (device.Env{"OLLAMA_IGPU_ENABLE": "1", "OLLAMA_VULKAN": "0"}); !maps.Equal(got, want) {
		t.Errorf("the machine's variables are %v, want %v", got, want)
	}
}

func TestOllamaBeforeVersion030(t *testing.T) {
	base := ollamaBase().Without(t, "lib/ollama/llama-server")
	rocm := ollamaROCm("rocm", ollamaTargets+" gfx1010 gfx1012 gfx1103", ollamaROCBLAS)
	appRun(t, appForms(t, it.Merge(base, ollamaOtherBackends(), rocm), "bin/ollama"), []appCase{
		{gpus: "Radeon 890M", want: "ok", says: []string{"Before 0.12.4"}, never: []string{"OLLAMA_IGPU_ENABLE"}},
		{gpus: "RX 5700 XT", want: "fails", says: []string{ollamaCPU}, never: appCrashes, recommends: "OLLAMA_VULKAN=1"},
		{gpus: "RX 5700 XT", flags: "--env OLLAMA_VULKAN=1", want: "limited"},
		{gpus: "gfx1036+RX 7900 XTX", want: "ok"},
	})
}

func TestOllamaOnWindows(t *testing.T) {
	const rocblas = "gfx1031 " + ollamaRadeons // so that it keeps one GPU that ggml lacks
	files := it.Merge(it.Files{
		"ollama.exe":                        appEXE("kernel32.dll"),
		"lib/ollama/llama-server.exe":       appEXE("ggml-base.dll"),
		"lib/ollama/ggml-base.dll":          appDLL("", ""),
		"lib/ollama/vulkan/ggml-vulkan.dll": appDLL("ggml-base.dll vulkan-1.dll", ""),
	}, it.Merge(appTensile(rocblas), it.Files{
		"ggml-hip.dll":     appDLL("ggml-base.dll libhipblas.dll rocblas.dll amdhip64_7.dll", ollamaRadeons),
		"libhipblas.dll":   appDLL("rocblas.dll", ""),
		"rocblas.dll":      appDLL("amdhip64_7.dll libhipblaslt.dll", rocblas),
		"libhipblaslt.dll": appDLL("amdhip64_7.dll", "gfx1100 gfx1201"),
		"amdhip64_7.dll":   appDLL("", ""),
	}).In("lib/ollama/rocm_v7_1"))
	appRun(t, appForms(t, files, "ollama.exe"), []appCase{
		{gpus: "RX 7900 XTX", want: "ok"},
		{gpus: "RX 6600", want: "limited", says: []string{ollamaVulkan}, never: []string{"HSA_OVERRIDE"}},
		{gpus: "RX 6700 XT", want: "fails", says: []string{"ggml-hip.dll was not built"}, never: []string{"falls back"}},
		{gpus: "Radeon 890M", want: "fails", says: []string{"your account's environment variables"}, never: []string{"systemctl"}},
		{gpus: "gfx1036+RX 9070 XT", want: "ok"},
	})
}

func TestOllamasRulesAreOnlyForOllama(t *testing.T) {
	dir := ollamaLinux().Write(t)
	library := map[string]string{"one library": filepath.Join(dir, "lib/ollama/rocm_v7_2/librocblas.so.5")}
	plain := []appCase{
		{gpus: "RX 5700 XT", want: "fails", never: []string{"falls back"}},
		{gpus: "Radeon 890M", want: "ok"},
	}
	appRun(t, library, plain)

	other := hiptest.Library{
		Program: true, Needed: []string{"libamdhip64.so.7"}, RPath: "$ORIGIN/../lib/ollama/rocm_v7_2",
		Bundles: [][]byte{hiptest.BundleFor("gfx1150")},
	}
	appRun(t, appDir(t, it.Merge(ollamaLinux(), it.Files{"bin/other": other.Bytes()})), plain)
}
