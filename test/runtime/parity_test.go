package runtime_test

import (
	"flag"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/rocmtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/internal/util/environ"
	"github.com/gfxkit/gfxkit/target"
)

var parityCases = flag.Int("parity-cases", 4, "the number of cases that each runtime runs on both simulated drivers")

// The reference directory has a simulated driver of its own, mockgpu. Its launch.c runs on both.
func TestSimulateAgreesWithMockGPU(t *testing.T) {
	mockGPU := testenv.Shared(t, "mockgpu", "mockgpu")
	needRuntimes(t)
	testenv.Tool(t, "python3")
	program := filepath.Join(t.TempDir(), "launch")
	testenv.Run(t, "", "gcc", "-O1", "-o", program, testenv.Shared(t, "mockgpu", "launch.c"))
	gfxkit := clitest.Binary(t)

	var libraries builtLibraries
	for _, name := range chosenRuntimes() {
		t.Run(name, func(t *testing.T) {
			hip := rocmtest.Fetch(t, name)
			var succeeded, failed, crashed atomic.Int64
			t.Cleanup(func() { t.Logf("%d succeed, %d fail, %d crash", succeeded.Load(), failed.Load(), crashed.Load()) })
			for i := range *parityCases {
				t.Run(strconv.Itoa(i), func(t *testing.T) {
					t.Parallel()
					c := parityCase(*seed, i)
					library := placeLibrary(t, c, libraries.get(t, c.library))
					flags := append(rocmtest.GPUFlags(c.gpus...), "--")

					args := slices.Concat([]string{"run", "--runtime", name}, flags, []string{program, library, "add"})
					reference := exec.CommandContext(t.Context(), mockGPU, args...)
					reference.Env = append(rocmtest.Environ(), "GFXKIT_TEST_CACHE="+testenv.Cache(t))
					simulate := append([]string{gfxkit, "simulate"}, flags...)
					ours := rocmtest.Under(t, hip.Command(t, program, library, "add"), simulate...)

					want, got := endingOf(t, reference, c.env), endingOf(t, ours, c.env)
					if got.stdout != want.stdout || got.status != want.status {
						t.Errorf("%v\nsimulate: %+v\nmockgpu: %+v", c, got, want)
					}
					switch {
					case want.status == 0:
						succeeded.Add(1)
					case want.status == 1 && want.stdout != "":
						failed.Add(1)
					case want.status > signalBase:
						crashed.Add(1)
					default:
						t.Errorf("%v: mockgpu did not get to a launch: %+v", c, want)
					}
				})
			}
		})
	}
}

// parityCase is a random case that may also have an override across families, since no verdict is compared.
// It never asks for xnack beside an RDNA GPU, which mockgpu grants and the kernel does not.
func parityCase(seed uint64, stream int) testCase {
	c := randomCases(seed, stream, 1)[0]
	if d := (dice{rand.New(rand.NewPCG(^seed, uint64(stream)))}); d.percent(6) {
		c.env[device.EnvOverride] = d.processor().ISA().String()
	}
	isRDNA := func(gpu string) bool { return testenv.Must(target.ParseID(gpu)).Processor.ISA().Major >= 10 }
	if c.env[device.EnvXNACK] == "1" && slices.ContainsFunc(c.gpus, isRDNA) {
		delete(c.env, device.EnvXNACK)
	}
	return c
}

// signalBase is what a shell adds to the number of the signal that ended a program.
const signalBase = 128

// ending is what a program printed, and its status as a shell gives it.
type ending struct {
	stdout, stderr string
	status         int
}

func endingOf(t *testing.T, cmd *exec.Cmd, env device.Env) ending {
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.Env = environ.Change(append(cmd.Env, perturbHeap), env, nil)
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	end := ending{stdout: stdout.String(), stderr: stderr.String(), status: cmd.ProcessState.ExitCode()}
	if wait := cmd.ProcessState.Sys().(syscall.WaitStatus); wait.Signaled() {
		end.status = signalBase + int(wait.Signal())
	}
	return end
}
