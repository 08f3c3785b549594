package slim_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/target"
)

const checkBlame = "the install was slimmed for gfx1100"

// checkedTorch returns an environment with torch, which pip installed.
func checkedTorch() installtest.Files {
	targets := []string{"gfx90a", "gfx1030", "gfx1100"}
	torch := installtest.Torch(targets, targets)
	torch["torch-2.5.1+rocm6.2.dist-info/INSTALLER"] = []byte("pip\n")
	return installtest.Venv(torch)
}

// checkedVenv returns [checkedTorch], slimmed for gfx1100.
func checkedVenv(t *testing.T) string {
	t.Helper()
	venv := checkedTorch().Write(t)
	runSlim(t, venv, "--gpu", "gfx1100", "--in-place")
	return venv
}

func checkMachineFile(t *testing.T, path string, processors ...string) string {
	t.Helper()
	devices := `{"processor": "` + strings.Join(processors, `"}, {"processor": "`) + `"}`
	return hiptest.Write(t, path, fmt.Appendf(nil, `{"schema": 1, "devices": [%s]}`, devices))
}

func TestCheckOfADroppedGPU(t *testing.T) {
	venv := checkedVenv(t)
	report := runCheck(t, venv, "--gpu", "gfx1030")
	gpu := report.GPUs[0]
	if gpu.Reason != compat.ReasonMissingCode || !gpu.Slimmed || !strings.Contains(gpu.Cause, checkBlame) {
		t.Errorf("got %s: %s", gpu.Reason, gpu.Cause)
	}
	for _, part := range gpu.Parts {
		if part.Reason != compat.ReasonMissingCode || !strings.Contains(part.Cause, "was slimmed") {
			t.Errorf("%s: got %s: %s", part.Path, part.Reason, part.Cause)
		}
	}
	const reinstall = "pip install --force-reinstall --no-deps torch==2.5.1+rocm6.2"
	if fix := gpu.Fixes[0]; fix.Kind != compat.FixReinstall || !strings.HasSuffix(fix.Summary, reinstall) {
		t.Errorf("the first fix is %s: %s", fix.Kind, fix.Summary)
	}

	if never := runCheck(t, venv, "--gpu", "gfx906").GPUs[0]; never.Slimmed || strings.Contains(never.Cause, "slim") {
		t.Errorf("a GPU that never had code is told: %s", never.Cause)
	}
	slimmed := runCheck(t, venv, "--gpu", "gfx1100").Installs[0].Slimmed
	if slimmed == nil || !slices.Equal(slimmed.For, []target.Processor{"gfx1100"}) || len(slimmed.Removed) != 2 {
		t.Errorf("the install's record is %+v", slimmed)
	}
}

// A package manager brings the files back, and leaves the markers, which it does not own.
func TestCheckAfterAReinstall(t *testing.T) {
	venv := checkedVenv(t)
	checkedTorch().Without(t, "lib64").WriteIn(t, venv)
	if report := runCheck(t, venv, "--gpu", "gfx1030"); report.Verdict != compat.OK || report.Installs[0].Slimmed != nil {
		t.Errorf("got %s, and the record %+v", report.Verdict, report.Installs[0].Slimmed)
	}
}

func TestEachCommandSaysThatAnInstallWasSlimmed(t *testing.T) {
	venv, fleet := checkedVenv(t), t.TempDir()
	checkMachineFile(t, filepath.Join(fleet, "kept.json"), "gfx1100")
	mixed := checkMachineFile(t, filepath.Join(fleet, "mixed.json"), "gfx1030", "gfx1100")
	clitest.Run(t, "check", venv, "--machine", fleet).Expect(t, 1, checkBlame)
	clitest.Run(t, "check", venv, "--machine", mixed).Expect(t, 1, "because of another GPU; "+checkBlame)
	clitest.Run(t, "inspect", venv).Expect(t, 0, "Slimmed for gfx1100")
	clitest.Command{Args: []string{"doctor", "--gpu", "gfx1030"}, Environ: []string{"VIRTUAL_ENV=" + venv}}.
		Run(t).Expect(t, 1, "slimmed", "--force-reinstall")

	page := filepath.Join(t.TempDir(), "report.html")
	clitest.Run(t, "check", venv, "--gpu", "gfx1030", "--html", page).Expect(t, 1, checkBlame)
	if !strings.Contains(string(hiptest.ReadFile(t, page)), checkBlame) {
		t.Error("the HTML page does not say it")
	}
}

func TestRunSaysThatTheTargetOfItsOverrideWasRemoved(t *testing.T) {
	library := hiptest.LibraryFor("gfx1030", "gfx1100")
	library.Program = true
	program := library.Write(t, filepath.Join(t.TempDir(), "app"))
	if err := os.Chmod(program, 0o755); err != nil {
		t.Fatal(err)
	}
	run := []string{"run", "--gpu", "gfx1031", "--dry-run", "--", program}
	clitest.Run(t, run...).Expect(t, 0, "HSA_OVERRIDE_GFX_VERSION=10.3.0")
	runSlim(t, program, "--gpu", "gfx1100", "--in-place")
	clitest.Run(t, run...).Expect(t, 125, checkBlame+", which removed the gfx1030 code")
}

func TestALibraryWithOnlyEmptyBundlesStillCounts(t *testing.T) {
	dir := t.TempDir()
	hiptest.LibraryFor("gfx1030", "gfx1100").Write(t, filepath.Join(dir, "libboth.so"))
	emptied := hiptest.LibraryFor("gfx90a", "gfx1030").Write(t, filepath.Join(dir, "libone.so"))
	original := hiptest.LibraryFor("gfx90a", "gfx1030").Write(t, filepath.Join(t.TempDir(), "libone.so"))
	runSlim(t, dir, "--gpu", "gfx1100", "--in-place")

	clitest.Run(t, "check", emptied, "--gpu", "gfx1030").Expect(t, 1, checkBlame, "reinstall")
	if gpu := runCheck(t, emptied, "--gpu", "gfx1100").GPUs[0]; gpu.Verdict != compat.Fails || gpu.Slimmed {
		t.Errorf("the kept GPU, which never had code: %s: %s", gpu.Verdict, gpu.Cause)
	}
	clitest.Run(t, "inspect", emptied).Expect(t, 0, "Slimmed for gfx1100")
	clitest.Run(t, "diff", original, emptied).Expect(t, 1, "2 targets lost")
	clitest.Run(t, "plan", emptied, "--gpu", "gfx1030").Expect(t, 0, "No AMD GPU code")
	clitest.Run(t, "kernels", emptied).Expect(t, 0)
}

func TestCheckSaysOnceWhatAnInstallWasSlimmedFor(t *testing.T) {
	venv := checkedVenv(t)
	for _, gpu := range []string{"gfx1100", "gfx1030", "gfx906"} {
		text := clitest.Run(t, "check", venv, "--gpu", gpu, "-v").Stdout
		if strings.Count(text, "slimmed for gfx1100") != 1 || strings.Contains(text, "  built for gfx1100") {
			t.Errorf("%s:\n%s", gpu, text)
		}
	}
}

func TestCheckTellsAnArchiveFromADirectoryWithItsSeparator(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new!")
	installtest.Tensile("gfx1030", "gfx1100").In("rocblas/library").WriteIn(t, dir)
	runSlim(t, dir, "--gpu", "gfx1100", "--in-place")
	clitest.Run(t, "check", dir, "--gpu", "gfx1030").Expect(t, 1, "reinstall the software")
	testenv.Run(t, dir, testenv.Tool(t, "tar"), "cf", "a.tar", "rocblas")
	packed := filepath.Join(dir, "a.tar")
	clitest.Run(t, "check", packed, "--gpu", "gfx1030").Expect(t, 1, "use the original of "+packed+",")
}

// The wheels are named as in ROCm/TheRock build_tools/packaging/python/rocm_whl_next_ownership.yaml.
func TestCheckNamesTheWheelOfAFamilysImages(t *testing.T) {
	files := sideProgram().In("torch")
	for pack, wheel := range map[string]string{
		"gfx110x": "gfx110x", "gfx115x": "gfx115x", "gfx120x": "gfx12_0", "gfx942": "gfx942",
	} {
		image := "torch/lib/aotriton.images/amd-" + pack + "/a.aks2"
		files[image] = []byte("data")
		files["amd_torch_device_"+wheel+"-2.11.dist-info/RECORD"] = []byte(image + ",,\n")
	}
	venv := installtest.Venv(files).Write(t)
	runSlim(t, venv, "--gpu", "gfx1100", "--in-place")
	for gpu, wheel := range map[string]string{"gfx1201": "gfx12-0", "gfx942": "gfx942"} {
		clitest.Run(t, "check", venv, "--gpu", gpu).Expect(t, 1, "amd-torch-device-"+wheel+"==2.11")
	}
}
