package rocmtest

import (
	"errors"
	"io"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/simulate"
	"github.com/gfxkit/gfxkit/internal/simulate/driver"
	"github.com/gfxkit/gfxkit/internal/simulate/hardware"
	"github.com/gfxkit/gfxkit/internal/util/environ"
)

// Machine returns one machine with the GPUs, which are named as for --gpu.
func Machine(t testing.TB, gpus ...string) device.Machine {
	t.Helper()
	var m device.Machine
	for _, name := range gpus {
		single, err := device.ForGPU(name)
		if err != nil {
			t.Fatal(err)
		}
		m.Devices = append(m.Devices, single.Devices...)
	}
	return m
}

// Topology writes the files in which Linux would describe the machine, and returns a directory for --machine.
func Topology(t testing.TB, m device.Machine) string {
	t.Helper()
	complete, err := hardware.New(m)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := complete.Write(dir); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(dir, "root")
}

// Result is what a program did under the simulator.
type Result struct {
	// Output has both streams.
	Output, Stdout string
	// Status is the exit status, or -1 if Signal ended the program.
	Status int
	Signal syscall.Signal
	driver.Activity
}

// Run runs a command on a simulated machine, with some variables ("NAME=VALUE") added.
// A program that fails or crashes gives a result. Only a fault of the simulator fails the test.
func Run(t testing.TB, m device.Machine, cmd *exec.Cmd, variables ...string) Result {
	t.Helper()
	if cmd.Env == nil {
		cmd.Env = Environ()
	}
	cmd.Env = environ.Change(cmd.Env, environ.Map(variables), nil)
	var stdout strings.Builder
	var output lockedBuilder
	cmd.Stdout, cmd.Stderr = io.MultiWriter(&stdout, &output), &output

	simulated, err := simulate.Run(m, cmd)
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatalf("%s: %v\n%s", cmd, err, &output.text)
	}
	result := Result{
		Output: output.text.String(), Stdout: stdout.String(),
		Status: cmd.ProcessState.ExitCode(), Activity: simulated.Activity,
	}
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		result.Signal = status.Signal()
	}
	return result
}

// Launches returns the name of each result that [Runtime.Launch] printed, by the GPU's place in the machine.
// If HIP did not start, its error is at -1.
func (r Result) Launches() map[int]string {
	launches := map[int]string{}
	for line := range strings.Lines(r.Stdout) {
		place, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if !strings.HasPrefix(name, "hip") {
			continue
		}
		if place == "-" {
			launches[-1] = name
		} else if index, err := strconv.Atoi(place); err == nil {
			launches[index] = name
		}
	}
	return launches
}

// lockedBuilder collects what two goroutines write.
type lockedBuilder struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *lockedBuilder) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(data)
}
