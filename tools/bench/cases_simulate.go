package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/simulate/driver"
	"github.com/gfxkit/gfxkit/internal/simulate/hardware"
	"github.com/gfxkit/gfxkit/internal/simulate/simdir"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/rocmtest"
)

const (
	// simulatedGPU is one that Debian's llama.cpp has code for.
	simulatedGPU = "gfx1100"
	// noComgrCache makes the runtime do the same work in every run.
	noComgrCache = "AMD_COMGR_CACHE=0"
	// llamaFoundGPU is what llama-bench prints once, unless it falls back to the CPU.
	llamaFoundGPU = "\n  Device 0: "
)

// simulateLaunch runs the shortest real program, one launch on each GPU, so that simulate's own time shows most.
func simulateLaunch(ws *workspace, scale int) (*benchmark, error) {
	libraries, err := fetch("runtime", rocmtest.ROCm63)
	if err != nil {
		return nil, err
	}
	program, library, err := ws.buildLaunch()
	if err != nil {
		return nil, err
	}
	start := []string{noComgrCache, "LD_LIBRARY_PATH=" + libraries, program, library, "add"}
	gpus := slices.Repeat([]string{simulatedGPU}, scale)
	return ws.simulateBesidePeer("a launch on HIP 6.3", gpus, start, answer{"\thipSuccess\n", scale})
}

func simulateLlama(ws *workspace, scale int) (*benchmark, error) {
	start, err := ws.llamaBench(scale)
	if err != nil {
		return nil, err
	}
	return ws.simulateBesidePeer("llama-bench on a tiny model", []string{simulatedGPU}, start, once(llamaFoundGPU))
}

// simulateBesidePeer compares simulate with the reference directory's bare driver, if that is there.
// start has the arguments with which env starts the program.
func (ws *workspace) simulateBesidePeer(input string, gpus, start []string, want answer) (*benchmark, error) {
	args := argv(start, "simulate", "--require-dispatch", "--gpu", strings.Join(gpus, ","), "--", "env")
	simulate := ws.gfxkit("`simulate`", want, args...)
	simulate.answersOnStderr = true
	b := &benchmark{input: input, subjects: []*command{simulate}}

	script := filepath.Join(ws.reference, "mockgpu", "mockgpu")
	if _, err := os.Stat(script); err != nil {
		log.Printf("measuring without the peer: %v", err)
		return b, nil
	}
	// Python only prepares the peer, outside the timing.
	const prepare = `
import os, runpy, sys
mock = runpy.run_path(sys.argv[1])
variables = mock["environment"](mock["write_topology"](sys.argv[2], sys.argv[3:]), "")
for name, value in variables.items() - os.environ.items():
    print(f"{name}={value}")
`
	dir := filepath.Join(ws.work, "bare-driver")
	out, err := output(exec.Command("python3", argv(gpus, "-B", "-c", prepare, script, dir)...))
	variables := strings.Split(strings.TrimSpace(string(out)), "\n")
	b.peers = []*command{
		{name: "a bare driver", args: envCommand(start, variables...), answer: want, answersOnStderr: true},
	}
	return b, err
}

// runLlama has run find an override, which is more work than a program that needs none.
// All commands share one simulation, so that its making is not timed.
func runLlama(ws *workspace, scale int) (*benchmark, error) {
	start, err := ws.llamaBench(scale)
	if err != nil {
		return nil, err
	}
	machine, variables, err := ws.prepareSimulation("RX 6700 XT")
	if err != nil {
		return nil, err
	}
	simulated := envCommand(start, variables...)
	onGPU := once(llamaFoundGPU)
	alone := &command{
		name:   "`llama-bench` alone",
		args:   argv(simulated, "env", "HSA_OVERRIDE_GFX_VERSION=10.3.0"),
		answer: onGPU,
	}
	through := ws.gfxkit("`run`", onGPU, argv(simulated, "run", "--machine", machine, "--")...)
	dryRun := ws.gfxkit("`run --dry-run`", once("would run: "),
		argv(simulated, "run", "--dry-run", "--machine", machine)...)
	for _, c := range []*command{alone, through, dryRun} {
		c.answersOnStderr = true
	}
	return &benchmark{
		input:    "llama-bench on a tiny model",
		subjects: []*command{through},
		peers:    []*command{alone},
		control:  dryRun,
	}, nil
}

// envCommand returns an env command with more variables. They follow -C, since env takes its options first.
func envCommand(args []string, variables ...string) []string {
	options := 0
	if args[0] == "-C" {
		options = 2
	}
	return slices.Concat([]string{"env"}, args[:options], variables, args[options:])
}

// prepareSimulation returns a simulated machine for --machine, and the variables that put a program on it.
func (ws *workspace) prepareSimulation(gpu string) (root string, variables []string, err error) {
	named, err := device.ForGPU(gpu)
	if err != nil {
		return "", nil, err
	}
	machine, err := hardware.New(named)
	if err != nil {
		return "", nil, err
	}
	dir, err := os.MkdirTemp(ws.work, "simulation")
	if err != nil {
		return "", nil, err
	}
	if err := machine.Write(dir); err != nil {
		return "", nil, err
	}
	variables, err = driver.Install(dir, machine, nil)
	return filepath.Join(dir, simdir.Root), variables, err
}

// llamaBench returns the arguments with which env starts Debian's llama-bench on a tiny model.
func (ws *workspace) llamaBench(repetitions int) ([]string, error) {
	root, err := fetchLlama()
	if err != nil {
		return nil, err
	}
	libraries := filepath.Join(root, libraryDir)
	backends, _ := filepath.Glob(filepath.Join(libraries, "ggml", "backends*"))
	if len(backends) == 0 {
		return nil, fmt.Errorf("%s has no back ends of ggml", root)
	}
	model := filepath.Join(ws.work, "tiny.gguf")
	return []string{
		"-C", backends[0], // ggml looks for its back ends in the working directory
		noComgrCache, "LD_LIBRARY_PATH=" + libraries + ":" + filepath.Join(libraries, "llama"),
		filepath.Join(libraries, "ld-linux-x86-64.so.2"), filepath.Join(root, "usr", "bin", "llama-bench"),
		"-m", model, "-p", "64", "-n", "1", "-r", strconv.Itoa(repetitions),
	}, os.WriteFile(model, rocmtest.TinyModel(), 0o644)
}

// buildLaunch compiles the tests' launch program, and a library with the kernel "add".
func (ws *workspace) buildLaunch() (program, library string, err error) {
	program, library = ws.program("launch"), filepath.Join(ws.work, "libadd.so")
	object := filepath.Join(ws.work, "add.o")
	source := filepath.Join(ws.work, "add.hip")
	const kernel = `extern "C" __global__ void add(float *p) { p[0] += 1; }`
	if err := os.WriteFile(source, []byte(hiptest.Prelude+kernel), 0o644); err != nil {
		return "", "", err
	}
	compile := exec.Command("clang++-22", "-x", "hip", "-nogpulib", "-nogpuinc", "-O1", "-fPIC",
		"--offload-arch="+simulatedGPU, "-mcode-object-version=5", "-c", "-o", object, source)
	for _, cmd := range []*exec.Cmd{
		compile,
		exec.Command("gcc", "-shared", "-o", library, object),
		exec.Command("gcc", "-O1", "-o", program, "internal/testutil/rocmtest/testdata/launch.c"),
	} {
		if _, err := output(cmd); err != nil {
			return "", "", err
		}
	}
	return program, library, nil
}
