package software_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/explain"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/rocmtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/internal/util/environ"
)

// loggedProgram is a program that runs on AMD's runtime over a simulated driver.
type loggedProgram struct {
	command func(t *testing.T) *exec.Cmd
	// success is a text that it prints only when it uses a GPU, if it can do without one.
	success string
	// checkArgs are what check is given.
	checkArgs []string
}

func (p loggedProgram) run(t *testing.T, machine device.Machine, env device.Env) (output string, works bool) {
	result := rocmtest.Run(t, machine, p.command(t), environ.Change(nil, env, nil)...)
	failed := result.Status != 0 || strings.Contains(result.Output, "\thipError")
	return result.Output, !failed && strings.Contains(result.Output, p.success)
}

// verify makes the program fail on some GPUs. The first setting that its log gives must be
// the first that check finds from the files and the machine, and must make the program work.
func (p loggedProgram) verify(t *testing.T, gpus string, env device.Env) {
	machine := rocmtest.Machine(t, strings.Fields(gpus)...)
	log, works := p.run(t, machine, env)
	command := clitest.Command{Args: []string{"explain", "--json"}, Stdin: log}
	explained := clitest.Decode[explain.Report](t, command.Run(t))
	if works || len(explained.Diagnoses) == 0 {
		t.Fatalf("the program works (%v), or nothing is diagnosed:\n%s", works, log)
	}
	got := firstSetting(explained.Diagnoses[0].Fixes)
	if log, works := p.run(t, machine, got); !works {
		t.Errorf("it still fails with %v:\n%s", got, log)
	}

	args := append([]string{"check", "--json", "--machine", rocmtest.Topology(t, machine)}, p.checkArgs...)
	checked := clitest.Decode[compat.Report](t, clitest.Run(t, args...))
	fixes := []compat.Fix{checked.Machines[0].Recommendation.Fix}
	for _, gpu := range checked.GPUs {
		fixes = append(fixes, gpu.Fixes...)
	}
	if want := firstSetting(fixes); !maps.Equal(got, want) {
		t.Errorf("the log gives %v, and check %v", got, want)
	}
}

func firstSetting(fixes []compat.Fix) device.Env {
	for _, fix := range fixes {
		if len(fix.Env) > 0 {
			return fix.Env
		}
	}
	return nil
}

func TestFixesFromHIPsLogWork(t *testing.T) {
	testenv.Slow(t)
	build := hiptest.Build{Targets: []string{"gfx1030", "gfx1100"}, Flags: []string{"-mcode-object-version=5"}}
	library := build.Library(t)
	for _, release := range []string{"6.0", "6.3"} {
		hip := rocmtest.Fetch(t, "rocm-"+release)
		p := loggedProgram{
			command:   func(t *testing.T) *exec.Cmd { return hip.Launch(t, library, "add") },
			checkArgs: []string{library, "--rocm", release},
		}
		// Only level 3 lists the GPUs that have code.
		for gpus, level := range map[string]string{
			"gfx1031": "1", "gfx1032": "2", "gfx1100 gfx1036": "3", "gfx1036 gfx1100": "3",
		} {
			t.Run(release+" "+gpus, func(t *testing.T) {
				t.Parallel()
				p.verify(t, gpus, device.Env{"AMD_LOG_LEVEL": level})
			})
		}
	}
}

func TestFixesFromLlamaCppsAndRocBLASsLogsWork(t *testing.T) {
	if os.Getenv("GFXKIT_TEST_SID") == "" {
		t.Skip("sid's packages change; set GFXKIT_TEST_SID=1 to test them")
	}
	llama := rocmtest.FetchLlama(t)
	bench := loggedProgram{
		command:   func(t *testing.T) *exec.Cmd { return llama.LlamaBench(t) },
		success:   "Device 0:",
		checkArgs: []string{filepath.Join(llama.Root, "usr/bin/llama-bench")},
	}
	// llama.cpp leaves out an iGPU that comes after a card, so that order does not fail.
	for _, gpus := range []string{"gfx1031", "gfx1034", "gfx1036 gfx1100"} {
		t.Run("llama.cpp "+gpus, func(t *testing.T) { bench.verify(t, gpus, nil) })
	}

	hip := rocmtest.Fetch(t, rocmtest.DebianSid, "librocblas4")
	rocBLAS := loggedProgram{
		command:   func(t *testing.T) *exec.Cmd { return hip.Call(t, "librocblas.so.4", "rocblas_initialize") },
		checkArgs: []string{filepath.Join(hip.LibDir(), "librocblas.so.4")},
	}
	for _, gpus := range []string{"gfx1031", "gfx1103"} {
		t.Run("rocBLAS "+gpus, func(t *testing.T) { rocBLAS.verify(t, gpus, nil) })
	}
}
