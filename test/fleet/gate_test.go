package fleet_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// TestTheGateScript runs the script of docs/guide-packagers.md, with a build that passes and one for each gate that does not.
func TestTheGateScript(t *testing.T) {
	shell, dir := testenv.Tool(t, "sh"), t.TempDir()
	_, script, _ := strings.Cut(string(hiptest.ReadFile(t, testenv.Repo(t, "docs", "guide-packagers.md"))), "```sh\n")
	script, _, _ = strings.Cut(script, "```")
	bin, release := filepath.Dir(clitest.Binary(t)), testenv.Repo(t, "testdata", "kernels", "libfilter.so")
	oneTarget := testenv.Repo(t, "testdata", "sample.hsaco")
	for _, c := range []struct {
		built, baseline, gpus, text string
		status                      int
	}{
		{release + ".1", release + ".1", "gfx90a,gfx1100", "OK", 0},
		{release + ".2", release + ".1", "gfx90a,gfx1100", "0 -> 5", 1},
		{oneTarget, oneTarget, "", "was not built for", 1},
	} {
		args := []string{"kernels", c.baseline, "--json"}
		if c.gpus != "" {
			args = append(args, "--gpu", c.gpus)
		}
		baseline := hiptest.Write(t, filepath.Join(dir, "baseline.json"), []byte(clitest.Run(t, args...).Stdout))
		gate := exec.CommandContext(t.Context(), shell, "-c", script, "gpu-gate", c.built, baseline)
		gate.Dir, gate.Env = dir, []string{"PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH")}
		if out, _ := gate.CombinedOutput(); gate.ProcessState.ExitCode() != c.status || !strings.Contains(string(out), c.text) {
			t.Errorf("%s: exit status %d, want %d and %q:\n%s", c.built, gate.ProcessState.ExitCode(), c.status, c.text, out)
		}
	}
}
