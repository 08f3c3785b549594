package llama_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/rocmtest"
)

// A user of an RX 6700 XT starts from the log of a crash, and types only what each command prints.
func TestACrashLogLeadsToARunningProgram(t *testing.T) {
	llama, gfxkit := fetchLlama(t), clitest.Binary(t)
	card := rocmtest.Machine(t, "RX 6700 XT")
	ask := func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), gfxkit, args...)
		cmd.Env = rocmtest.Environ()
		return rocmtest.Run(t, card, cmd).Stdout
	}
	printed := func(output, pattern string) string {
		t.Helper()
		match := regexp.MustCompile(pattern).FindStringSubmatch(output)
		if match == nil {
			t.Fatalf("no line matches %q:\n%s", pattern, output)
		}
		return match[1]
	}
	expectGPU := func(way string, result rocmtest.Result) {
		t.Helper()
		if result.Status != 0 || gpusUsed(result) != 1 {
			t.Errorf("%s it exits %d, with the kernels %v:\n%s", way, result.Status, result.GPUs, result.Output)
		}
	}

	crash := rocmtest.Run(t, card, llama.LlamaBench(t))
	if crash.Status == 0 {
		t.Skip("Debian's llama.cpp has gained gfx1031")
	}
	log := hiptest.Write(t, filepath.Join(t.TempDir(), "crash.log"), []byte(crash.Output))

	explained := ask("explain", log)
	printed(explained, `^LIKELY .* not built for (gfx1031)`)
	checked := ask(strings.Fields(printed(explained, `Next: +gfxkit (check .*)`))...)
	printed(checked, `^FAILS .* not built for (gfx1031)`)
	setting := printed(checked, `export (\S+)`)
	expectGPU("with "+setting, rocmtest.Run(t, card, llama.LlamaBench(t), setting))

	offer := printed(ask("doctor", "--root", llama.Root, "--machine", log), `gfxkit (run .*) COMMAND`)
	launcher := append([]string{gfxkit}, strings.Fields(offer)...)
	expectGPU("under "+offer, rocmtest.Run(t, card, rocmtest.Under(t, llama.LlamaBench(t), launcher...)))
}
