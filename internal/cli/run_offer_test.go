package cli_test

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// offeredRun returns the arguments of the run command that some output points to, or nil.
func offeredRun(output string) []string {
	_, offer, _ := strings.Cut(output, "the settings that it needs: gfxkit ")
	line, _, _ := strings.Cut(offer, "\n")
	return slices.Collect(strings.FieldsSeq(line))
}

func TestCheckOffersRunWhereThatHelps(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the sample is a program for Linux")
	}
	t.Chdir(testenv.Repo(t, "testdata"))
	for _, c := range []struct{ flags, want string }{
		{"--gpu gfx1030", ""},
		{"--gpu gfx1010", ""},
		{"--gpu gfx1103", ""}, // only an override of high risk
		{"--gpu gfx1031", "run -- ./sample-app"},
		{"--gpu gfx1033", "run --risk medium -- ./sample-app"},
		{"--gpu gfx1100 --env HSA_OVERRIDE_GFX_VERSION=10.3.0", "run -- ./sample-app"},
		{"--gpu gfx1100 --env HIP_VISIBLE_DEVICES=1", "run -- ./sample-app"},
		{"--machine fleet/desk1.json", "run -- ./sample-app"},
	} {
		t.Run(c.flags, func(t *testing.T) {
			flags := strings.Fields(c.flags + " --rocm 6.3")
			offer := offeredRun(clitest.Run(t, append([]string{"check", "sample-app"}, flags...)...).Stdout)
			if got := strings.Join(offer, " "); got != c.want {
				t.Fatalf("check offers %q, want %q", got, c.want)
			}
			if offer != nil {
				args := slices.Concat(offer[:1], flags, []string{"--dry-run"}, offer[1:])
				clitest.Run(t, args...).Expect(t, 0, "set H", "would run: ")
			}
		})
	}
}

func TestCheckOffersNoRunForOtherFilesOrSeveralMachines(t *testing.T) {
	executable := func(name string, data []byte) string {
		path := hiptest.Write(t, filepath.Join(t.TempDir(), name), data)
		testenv.Check(os.Chmod(path, 0o700))
		return path
	}
	library := hiptest.ReadFile(t, libraryWith(t, "gfx1030"))
	for _, args := range [][]string{
		{"check", executable("libkernels.so.1", library), "--gpu", "gfx1031"},
		{"check", executable("kernels", hiptest.CodeObject("gfx1030", 5)), "--gpu", "gfx1031"},
		{"check", executable("kernels.hipfb", hiptest.BundleFor("gfx1030")), "--gpu", "gfx1031"},
		{"check", testenv.Repo(t, "testdata", "sample-app"), "--gpu", "gfx1031,gfx1032"},
	} {
		result := clitest.Run(t, args...)
		if result.Expect(t, 1, "10.3.0"); offeredRun(result.Stdout) != nil {
			t.Errorf("%q prints:\n%s", args, result.Stdout)
		}
	}
}

func TestDoctorOffersRunWhereThatHelps(t *testing.T) {
	root := t.TempDir()
	program := hiptest.ReadFile(t, testenv.Repo(t, "testdata", "sample-app"))
	testenv.Check(os.Chmod(hiptest.Write(t, filepath.Join(root, "usr/bin/llama-server"), program), 0o700))
	for gpu, want := range map[string]string{"gfx1030": "", "gfx1010": "", "gfx1031": "run -- COMMAND"} {
		doctor := clitest.Command{Args: []string{"doctor", "--root", root, "--gpu", gpu}, Environ: []string{"PATH=/usr/bin"}}
		output := doctor.Run(t).Stdout
		if got := strings.Join(offeredRun(output), " "); got != want || !strings.Contains(output, "llama-server") {
			t.Errorf("on %s doctor offers %q, want %q:\n%s", gpu, got, want, output)
		}
	}
}
