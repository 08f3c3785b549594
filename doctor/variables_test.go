package doctor

import (
	"testing"

	"github.com/gfxkit/gfxkit/device"
	it "github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/target"
)

const override = "HSA_OVERRIDE_GFX_VERSION"

func TestOverrides(t *testing.T) {
	runAll(t, []simulated{
		{name: "malformed", gpus: "gfx1031 gfx1031", env: override + "=gfx1030", want: "fault bad_override", says: says("unset " + override)},
		{name: "empty", gpus: "gfx1031", env: override + "=", want: "fault bad_override"},
		{name: "no such processor", gpus: "gfx1031", env: override + "=10.3.9", want: "fault bad_override"},
		{name: "another family", gpus: "gfx1010", env: override + "=10.3.0", want: "fault bad_override", says: says("gfx1010", "unset")},
		{name: "another family for a second iGPU", gpus: "gfx1101 gfx1036", env: override + "=11.0.0",
			want: "warning bad_override", says: says("HIP_VISIBLE_DEVICES:0")},
		{name: "another family for a first iGPU", gpus: "gfx1036 gfx1101", env: override + "=11.0.0",
			want: "fault bad_override", says: says("HIP_VISIBLE_DEVICES:1")},
		{name: "another family for a hidden iGPU", gpus: "gfx1036 gfx1101", env: override + "=11.0.0 HIP_VISIBLE_DEVICES=1"},
		{name: "for the iGPU, and another family for the card", gpus: "gfx1036 gfx1101", env: override + "=10.3.0",
			want: "fault bad_override", says: says("=> unset " + override)},
		{name: "malformed, and no GPU", env: override + "=10.3", want: "fault no_device, fault bad_override"},
		{name: "well formed, and no GPU", env: override + "=10.3.0", want: "fault no_device"},
		{name: "for one node", gpus: "gfx1100 gfx1031", env: override + "_2=10.3.0"},
		{name: "for the wrong node", gpus: "gfx1100 gfx1031", env: override + "_1=10.3.0",
			want: "fault bad_override", says: says("unset " + override + "_1")},
		{name: "for the CPU's node", gpus: "gfx1031", env: override + "_0=10.3.0", want: "warning bad_override", says: says("is KFD node 1")},
		{name: "the GPU's own", gpus: "gfx1100", env: override + "=11.0.0", want: "note bad_override"},
		{name: "on Windows", gpus: "gfx1031", env: override + "=junk", want: "note bad_override", says: says("Windows"),
			change: func(_ *testing.T, _ string, m *device.Machine) { m.OS = target.Windows }},
		{name: "two bad variables", gpus: "gfx1100", env: override + "=11 HIP_VISIBLE_DEVICES=3",
			want: "fault bad_override, fault bad_variable"},
	})
}

func TestListsOfDevices(t *testing.T) {
	const two, three = "gfx1100 gfx1100", "gfx90a gfx90a gfx90a"
	runAll(t, []simulated{
		{name: "one of two", gpus: two, env: "HIP_VISIBLE_DEVICES=1"},
		{name: "ended on purpose", gpus: two, env: "HIP_VISIBLE_DEVICES=1,-1,0"},
		{name: "as Slurm sets them", gpus: two, env: "ROCR_VISIBLE_DEVICES=0 CUDA_VISIBLE_DEVICES=0 GPU_DEVICE_ORDINAL=0"},
		{name: "stacked on purpose", gpus: three, env: "ROCR_VISIBLE_DEVICES=1,2 HIP_VISIBLE_DEVICES=1"},
		{name: "stale", gpus: "gfx1100", env: "HIP_VISIBLE_DEVICES=1", want: "fault bad_variable", says: says("unset HIP_VISIBLE_DEVICES")},
		{name: "empty", gpus: "gfx1100", env: "CUDA_VISIBLE_DEVICES=", want: "fault bad_variable"},
		{name: "an empty item", gpus: two, env: "ROCR_VISIBLE_DEVICES=1,,0", want: "fault bad_variable", says: says("empty item")},
		{name: "stacked to nothing", gpus: two, env: "ROCR_VISIBLE_DEVICES=1 HIP_VISIBLE_DEVICES=1", want: "fault bad_variable"},
		{name: "stacked to fewer", gpus: three, env: "ROCR_VISIBLE_DEVICES=1,2 HIP_VISIBLE_DEVICES=1,2",
			want: "warning bad_variable", says: says("only 1 GPU")},
		{name: "too long", gpus: two, env: "ROCR_VISIBLE_DEVICES=0,1,2", want: "warning bad_variable", says: says("see 2 GPUs")},
		{name: "ignored", gpus: two, env: "HIP_VISIBLE_DEVICES=0 CUDA_VISIBLE_DEVICES=1", want: "note bad_variable"},
		{name: "only the iGPU", gpus: "gfx1036 gfx1100", env: "HIP_VISIBLE_DEVICES=0", want: "warning bad_variable", says: says("hides GPU 1")},
		{name: "OpenCL's", gpus: two, env: "GPU_DEVICE_ORDINAL=1", want: "note bad_variable", says: says("OpenCL")},
	})
}

func TestOtherVariables(t *testing.T) {
	const ipc = "HSA_ENABLE_IPC_MODE_LEGACY=1"
	runAll(t, []simulated{
		{name: "turned off", gpus: "gfx1100", env: "AMD_LOG_LEVEL=1 HIP_LAUNCH_BLOCKING=0 HSA_CU_MASK= HSA_ENABLE_IPC_MODE_LEGACY=0"},
		{name: "debugging", gpus: "gfx1100", env: "AMD_SERIALIZE_KERNEL=3 HIP_LAUNCH_BLOCKING=1",
			want: "warning bad_variable", says: says("unset AMD_SERIALIZE_KERNEL and HIP_LAUNCH_BLOCKING")},
		{name: "logging and a mask", gpus: "gfx1100", env: "MIOPEN_ENABLE_LOGGING=yes HSA_CU_MASK=0:0-7",
			want: "warning bad_variable, warning bad_variable"},
		{name: "legacy IPC", gpus: "gfx942", env: ipc, want: "warning bad_variable"},
		{name: "legacy IPC with AMD's driver", gpus: "gfx942", env: ipc,
			change: func(_ *testing.T, _ string, m *device.Machine) { m.Devices[0].DriverVersion = "6.12.12" }},
	})
}

func TestInstalls(t *testing.T) {
	both := it.Merge(rocmRelease("6.2.4", "gfx1100"), rocmRelease("6.4.1", "gfx1100"))
	linkTo := func(dir string) it.Files { return it.Files{"etc/alternatives/rocm": it.Link(dir)} }
	distribution := it.Merge(it.Runtime("5.7.31921").In("usr/lib/x86_64-linux-gnu"), it.Files{"var/lib/dpkg/status": nil})
	runAll(t, []simulated{
		{name: "side by side", gpus: "gfx1100", files: both, software: "ROCm ok, ROCm ok",
			env: "ROCM_PATH=/opt/rocm PATH=/opt/rocm-6.4.1/bin LD_LIBRARY_PATH=/nowhere:/opt/rocm/lib"},
		{name: "the older one throughout", gpus: "gfx1100", files: both,
			env: "ROCM_PATH=/opt/rocm-6.2.4 PATH=/opt/rocm-6.2.4/bin:/opt/rocm/bin LD_LIBRARY_PATH=/opt/rocm-6.2.4/lib"},
		{name: "an old one that lacks the GPU", gpus: "gfx1201", software: "ROCm ok, ROCm fails", verdict: "ok",
			files: it.Merge(rocmRelease("6.1.2", "gfx1100"), rocmRelease("6.4.1", "gfx1201"))},
		{name: "the one in use lacks the GPU", gpus: "gfx1201", want: "fault unsupported_gpu",
			files: it.Merge(rocmRelease("6.4.1", "gfx1201"), rocmRelease("6.1.2", "gfx1100"))},
		{name: "mixed", gpus: "gfx1100", files: both, env: "PATH=/opt/rocm-6.2.4/bin LD_LIBRARY_PATH=/opt/rocm/lib HIP_PATH=/opt/rocm-6.2.4",
			want: "warning version_mismatch",
			says: says("PATH selects 6.2", "export HIP_PATH=/opt/rocm-6.4.1 ", `export PATH=/opt/rocm-6.4.1/bin:"$PATH"`)},
		{name: "another release's kernels", gpus: "gfx1100", files: both, want: "warning version_mismatch",
			env: "ROCM_PATH=/opt/rocm ROCBLAS_TENSILE_LIBPATH=/opt/rocm-6.2.4/lib/rocblas/library"},
		{name: "a dangling link", gpus: "gfx1100", files: it.Merge(both, linkTo("/opt/rocm-6.3.0")), env: "ROCM_PATH=/opt/rocm",
			want: "warning broken_install", says: says("sudo ln -sfn /opt/rocm-6.4.1 /opt/rocm")},
		{name: "a removed release", gpus: "gfx1100", files: both, env: "ROCM_PATH=/opt/rocm-5.7.0",
			want: "warning bad_variable", says: says("unset ROCM_PATH")},
		{name: "a removed release's libraries", gpus: "gfx1100", env: "LD_LIBRARY_PATH=/opt/rocm-5.7.0/lib:/usr/lib",
			want: "note bad_variable", says: says("LD_LIBRARY_PATH:/usr/lib]")},
		{name: "kernels that are not there", gpus: "gfx1100", files: both, env: "ROCBLAS_TENSILE_LIBPATH=/gone",
			want: "fault bad_variable", says: says("unset ROCBLAS_TENSILE_LIBPATH")},
		{name: "kernels for another GPU", gpus: "gfx1100", files: it.Merge(both, it.Tensile("gfx1030").In("srv/kernels")),
			env: "ROCBLAS_TENSILE_LIBPATH=/srv/kernels", want: "fault bad_variable", says: says("unset ROCBLAS_TENSILE_LIBPATH")},
		{name: "kernels that are no worse than its own", gpus: "gfx1010", files: it.Merge(both, it.Tensile("gfx1030").In("srv/kernels")),
			env: "ROCBLAS_TENSILE_LIBPATH=/srv/kernels", want: "fault missing_code"},
		{name: "an old runtime that nothing uses", gpus: "gfx1201", files: distribution,
			env: override + "=12.0.0", software: "ROCm no_code", verdict: "ok"},
		{name: "an old runtime for a GPU that is dropped", gpus: "gfx803", files: it.Runtime("6.1.2").In("usr/lib64"),
			want: "warning unsupported_gpu"},
		{name: "the distribution's alone", gpus: "gfx1100", files: distribution, software: "ROCm no_code", verdict: "ok"},
		{name: "the distribution's beside AMD's", gpus: "gfx1100", files: it.Merge(both, distribution),
			want: "warning version_mismatch", says: says("sudo apt remove libamdhip64-5")},
	})
}
