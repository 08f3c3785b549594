//go:build linux && amd64

package promises_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// run and simulate answer with an exit status alone. run replaces its process, so this takes a real one.
func TestLaunchStatusesStay(t *testing.T) {
	testenv.Slow(t)
	program := clitest.Binary(t)
	enterWorkspace(t)
	for args, want := range map[string]int{
		"run --gpu gfx1100 -- /bin/sh exit3.sh":                     3,
		"run --gpu gfx1100 --dry-run -- /bin/sh exit3.sh":           0,
		"run --gpu nothing -- /bin/sh exit3.sh":                     125,
		"run --gpu gfx1100 -- ./quiet.log":                          126,
		"run --gpu gfx1100 -- ./nothing":                            127,
		"simulate --gpu gfx1100 --require-dispatch -- /bin/sh -c :": 125,
		"simulate --gpu gfx1100 -- ./quiet.log":                     126,
		"simulate --gpu gfx1100 -- ./nothing":                       127,
	} {
		cmd := exec.CommandContext(t.Context(), program, strings.Fields(args)...)
		cmd.Env = []string{}
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != want {
			t.Errorf("%s: exit status %d, want %d\n%s", args, cmd.ProcessState.ExitCode(), want, out)
		}
	}
}
