package software_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	it "github.com/gfxkit/gfxkit/internal/testutil/installtest"
)

const (
	blenderCycles  = "4.5/scripts/addons_core/cycles/"
	blenderTargets = "gfx1010 gfx1011 gfx1012 gfx1030 gfx1031 gfx1032 gfx1034 gfx1035 gfx1036 " +
		"gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151"
	// blenderDenoiser has the targets of Open Image Denoise 2.3.3.
	blenderDenoiser = "gfx902 gfx909 gfx90c gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 " +
		"gfx1100 gfx1101 gfx1102 gfx1103 gfx1200 gfx1201"
)

func blenderKernels(targets string) it.Files {
	files := it.Files{"source/kernel/device/hip/kernel.cpp": nil, "lib/kernel_sm_86.cubin.zst": it.Zstd([]byte("CUDA"))}
	for processor := range strings.FieldsSeq(targets) {
		code := it.Zstd(hiptest.BundleFor(processor))
		files["lib/kernel_"+processor+".fatbin.zst"] = code
		files["lib/kernel_rt_"+processor+".hipfb.zst"] = code
	}
	return files.In(blenderCycles)
}

func blenderLinux(targets string) it.Files {
	program := hiptest.Library{
		Program: true, RunPath: "$ORIGIN/lib", Strings: []string{"libamdhip64.so.6"},
		Needed: []string{"libOpenImageDenoise.so.2", "libvulkan.so.1", "libSM.so.6", "libICE.so.6", "libXxf86vm.so.1"},
	}
	const core = "libOpenImageDenoise_core.so.2.3.3"
	return it.Merge(blenderKernels(targets), it.Files{
		"blender":                      program.Bytes(),
		"lib/libOpenImageDenoise.so.2": appLib(core, ""),
		"lib/" + core:                  appLib("", ""),
		"lib/libOpenImageDenoise_device_hip.so.2.3.3":  appLib(core+" libamdhip64.so.6", blenderDenoiser),
		"lib/libOpenImageDenoise_device_cuda.so.2.3.3": hiptest.Library{NVIDIA: true, Needed: []string{"libcuda.so.1"}}.Bytes(),
		"lib/libhiprt64.so":                            hiptest.Library{Strings: []string{"libamdhip64.so"}}.Bytes(),
	})
}

func TestBlenderOnLinux(t *testing.T) {
	forms := appForms(t, blenderLinux(blenderTargets), "blender")
	appRun(t, forms, []appCase{
		{gpus: "RX 7900 XTX", want: "ok"},
		{gpus: "RX 5700 XT", want: "limited", says: []string{"denoising on the GPU"}},
		{gpus: "Radeon 890M", want: "limited"},
		{gpus: "gfx1036+RX 7900 XTX", want: "ok ok"},
		{gpus: "RX 9070 XT", want: "unknown", says: []string{"if hipcc is installed"}},
		{gpus: "Radeon VII", want: "fails", says: []string{"Blender falls back to the CPU"}, never: append(appCrashes, "--offload-arch")},
		{gpus: "gfx90c+RX 7900 XTX", want: "ok", says: []string{"Blender does not use GPU 0"}},
	})

	dir := forms["a directory"]
	appRun(t, map[string]string{
		"the denoiser": filepath.Join(dir, "lib/libOpenImageDenoise_device_hip.so.2.3.3"),
		"HIP RT":       filepath.Join(dir, blenderCycles, "lib/kernel_rt_gfx1100.hipfb.zst"),
	}, []appCase{{gpus: "RX 5700 XT", want: "fails"}})

	withoutRT := blenderLinux(blenderTargets).Without(t, blenderCycles+"lib/kernel_rt_gfx1100.hipfb.zst")
	appRun(t, appDir(t, withoutRT), []appCase{{gpus: "RX 7900 XTX", want: "limited", says: []string{"hardware ray tracing"}}})
	appRun(t, appDir(t, blenderLinux("gfx900 gfx90c gfx1030")), []appCase{{gpus: "gfx90c", want: "ok"}})
}

func TestBlenderOnWindows(t *testing.T) {
	files := it.Merge(blenderKernels(blenderTargets), it.Files{
		"blender.exe":                appEXE("kernel32.dll bundled.dll", "amdhip64_6.dll"),
		"blender.shared/bundled.dll": appDLL("", ""),
		"blender.shared/OpenImageDenoise_device_hip.dll": appDLL("amdhip64_6.dll", blenderDenoiser),
	})
	appRun(t, appForms(t, files, "blender.exe"), []appCase{
		{gpus: "RX 7900 XTX", want: "ok"},
		{gpus: "RX 5700 XT", want: "limited"},
		{gpus: "RX 9070 XT", want: "fails", says: []string{"HIP binary kernel"}, never: []string{"Vulkan", "hipcc"}},
	})
}
