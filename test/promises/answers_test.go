package promises_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// answer is a command whose output and exit status are promised. It runs in the directory of enterWorkspace.
// The extension of its file says what is promised: see TestAnswersStay.
type answer struct {
	file, args string
	status     int
}

const (
	sample   = " testdata/libsample.so"
	filter1  = " testdata/kernels/libfilter.so.1"
	filter2  = " testdata/kernels/libfilter.so.2"
	desktop  = " --machine testdata/machines/desktop.json"
	desk     = " --machine testdata/fleet/desk1.json"
	fleet    = " --machine testdata/fleet"
	override = " --env HSA_OVERRIDE_GFX_VERSION=10.3.0"
)

// A row never changes once a release has recorded it.
var answers = []answer{
	// Since v1.0.
	{"check.json", "check" + sample + desktop + " --rocm 6.3", 1},
	{"check-hidden.json", "check" + sample + " nothing" + desktop + " --rocm 6.3 --env HIP_VISIBLE_DEVICES=0", 2},
	{"inspect.json", "inspect" + sample, 0},
	{"machine.json", "detect" + desktop + " --env HSA_OVERRIDE_GFX_VERSION_2=10.3.0", 0},
	{"targets.json", "targets 780M gfx12-generic", 0},
	{"kernels.json", "kernels" + filter1, 0},
	{"occupancy.json", "occupancy --gpu gfx942 --vgprs 130 --lds 4096 --block 256", 0},
	{"attrs.json", "attrs __launch_bounds__(256,4) --gpu gfx942", 0},
	{"diff.json", "diff" + filter1 + filter2, 1},
	{"plan.json", "plan" + sample + fleet + " --rocm 6.4", 0},

	// Since v1.1.
	{"check-fleet.json", "check" + sample + fleet + " --rocm 6.4", 1},
	{"check-unset.json", "check" + sample + " --gpu gfx1100 --rocm 6.4" + override, 1},
	{"check-windows.json", "check testdata/sample.dll --gpu gfx1100", 2},
	{"check-torch.json", "check torch --gpu gfx1031,gfx1201", 1},
	{"check-cpu.json", "check cpu --gpu gfx1100", 1},
	{"check-slimmed.json", "check slimmed --gpu gfx1030", 1},
	{"inspect-slimmed.json", "inspect slimmed", 0},
	{"fleet.json", "detect" + fleet, 0},
	{"kernels-spills.json", "kernels" + filter2 + " --spills --block 256", 0},
	{"diff-allowed.json", "diff" + filter1 + filter2 + " --allow-lost gfx906 --allow-waves -1 --allow-spills 8", 0},
	{"doctor.json", "doctor --root root" + desk, 1},
	{"doctor-ok.json", "doctor --root root --gpu gfx1030", 0},
	{"doctor.md", "doctor --root root --markdown" + desk, 1},
	{"explain.json", "explain crash.log", 1},
	{"explain-no-error.json", "explain quiet.log", 0},
	{"explain-unrecognized.json", "explain other.log", 2},
	{"slim.json", "slim venv --gpu gfx1100,gfx1031 --output copy", 0},
	{"slim-refused.json", "slim venv --gpu gfx1201", 1},
	{"simulate.json", "simulate --gpu gfx1100 -- /bin/sh exit3.sh", 3},

	{"check-env.txt", "check" + sample + desk + " --rocm 6.4 --format env", 1},
	{"check-systemd.txt", "check" + sample + desk + " --rocm 6.4 --format systemd", 1},
	{"check-docker.txt", "check" + sample + desk + " --rocm 6.4 --format docker", 1},
	{"check-nodelist.txt", "check" + sample + fleet + " --rocm 6.4 --format nodelist", 1},
	{"check-constraint.txt", "check" + sample + fleet + " --rocm 6.4 --format constraint", 1},
	{"check-affinity.txt", "check" + sample + fleet + " --rocm 6.4 --format affinity", 1},
	{"detect-targets.txt", "detect" + desk + " --format targets", 0},
	{"detect-nfd.txt", "detect" + desk + " --format nfd", 0},
	{"detect-slurm.txt", "detect" + desk + " --format slurm", 0},
	{"inspect-targets.txt", "inspect" + sample + " --format targets", 0},
	{"kernels.csv", "kernels" + filter2 + " --csv --block 256", 0},
}

const crashLog = `ggml_cuda_init: found 1 ROCm devices:
  Device 0: AMD Radeon RX 6700 XT, gfx1031 (0x1031), VMM: no, Wave Size: 32
HSA_OVERRIDE_GFX_VERSION=10.3.1
ROCm version: 6.3.1
rocBLAS error: Cannot read /opt/rocm/lib/rocblas/library/TensileLibrary.dat: Illegal seek for GPU arch : gfx1031
 List of available TensileLibrary Files :
"/opt/rocm/lib/rocblas/library/TensileLibrary_lazy_gfx1030.dat"
"/opt/rocm/lib/rocblas/library/TensileLibrary_lazy_gfx1100.dat"
`

// enterWorkspace changes to a new directory that holds the commands' inputs.
func enterWorkspace(t *testing.T) {
	t.Helper()
	targets := []string{"gfx90a", "gfx1030", "gfx1100"}
	torch := installtest.Torch(targets, targets)
	cpuTorch := installtest.Files{"torch/version.py": []byte("__version__ = '2.5.1+cpu'\ncuda = None\nhip = None\n")}
	extras := installtest.Files{"libsample.so": hiptest.ReadFile(t, hiptest.Sample(t))}
	for _, target := range targets {
		extras["tuned/gemm_"+target+".co"] = hiptest.BundleFor(target)
	}
	rocblas := installtest.Beside("librocblas.so.4", []string{"libamdhip64.so.6"}, targets...)
	rocm := installtest.Merge(
		installtest.Runtime("6.3.42134"),
		installtest.Files{"librocblas.so.4": rocblas},
		installtest.Tensile(targets...).In("rocblas/library"),
	)
	dir := installtest.Merge(
		installtest.Venv(torch).In("venv"),
		installtest.Venv(cpuTorch).In("cpu"),
		installtest.Merge(torch, extras.In("torch/lib")).In("slimmed"),
		rocm.In("root/opt/rocm/lib"),
		installtest.Files{
			"crash.log": []byte(crashLog),
			"quiet.log": []byte("loading the model\n"),
			"other.log": []byte("error: the tokenizer has no such word\n"),
			"exit3.sh":  []byte("exit 3\n"),
		},
	).Write(t)
	testenv.Check(os.CopyFS(filepath.Join(dir, "testdata"), os.DirFS(testenv.Repo(t, "testdata"))))
	t.Chdir(dir)
	clitest.Run(t, "slim", "slimmed", "--gpu", "gfx90a,gfx1100", "--in-place").Expect(t, 0)
}

// run checks the exit status and returns the output, in which the workspace is /workspace.
func (a answer) run(t *testing.T) string {
	t.Helper()
	args, dir := strings.Fields(a.args), testenv.Must(os.Getwd())
	isSimulation := args[0] == "simulate"
	if isSimulation && runtime.GOOS+"/"+runtime.GOARCH != "linux/amd64" {
		t.Skip("simulate needs Linux on x86-64")
	}
	if filepath.Ext(a.file) == ".json" {
		args = append([]string{args[0], "--json"}, args[1:]...)
	}
	command := clitest.Command{Args: args}
	if args[0] == "check" {
		command.Environ = []string{"VIRTUAL_ENV=" + filepath.Join(dir, "venv")}
	}
	result := command.Run(t)
	result.Expect(t, a.status)
	if isSimulation {
		result.Stdout = result.Stderr // standard output is the program's
	}
	return strings.ReplaceAll(result.Stdout, dir, "/workspace")
}
