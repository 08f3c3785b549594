package runtime_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// errorTexts gives what hipGetErrorString says for each name that a launch can end with.
var errorTexts = map[string]string{
	"hipErrorInvalidDeviceFunction":  "invalid device function",
	"hipErrorSharedObjectInitFailed": "shared object initialization failed",
	"hipErrorNoBinaryForGpu":         "no kernel image is available for execution on the device",
}

const (
	launched = "hipSuccess"
	noDevice = "no ROCm-capable device is detected"
	segfault = "Segmentation fault"
	aborted  = "Aborted"
)

// perturbHeap makes glibc fill new allocations with a pattern. A runtime that reads uninitialized memory
// then ends the same way on every host, whatever the heap held before.
const perturbHeap = "MALLOC_PERTURB_=165"

// movingSuites gives the version of HIP that was measured in each of Debian's suites that still change.
var movingSuites = map[string]string{"debian-sid": "6.4", "debian-experimental": "7.2"}

// liveRuntime is one of the runtimes of the simulated driver.
type liveRuntime struct {
	mock, name, library string
	// err is why the runtime could not be fetched.
	err error
}

var liveRuntimes sync.Map // name to func() liveRuntime

// findRuntime fetches a runtime once. It skips the test if Debian no longer has the version that was measured.
func findRuntime(t *testing.T, name string) liveRuntime {
	mock := testenv.MockGPU(t)
	fetch, _ := liveRuntimes.LoadOrStore(name, sync.OnceValue(func() liveRuntime {
		var stderr strings.Builder
		cmd := exec.Command(mock, "lib", "--runtime", name)
		cmd.Stderr = &stderr
		out, err := cmd.Output()
		if err != nil {
			err = fmt.Errorf("%w\n%s", err, &stderr)
		}
		return liveRuntime{mock: mock, name: name, library: strings.TrimSpace(string(out)), err: err}
	}))
	runtime := fetch.(func() liveRuntime)()

	version, moves := movingSuites[name]
	realName, _ := filepath.EvalSymlinks(runtime.library)
	switch {
	case runtime.err != nil && moves:
		t.Skipf("%s no longer offers HIP %s: %v", name, version, runtime.err)
	case runtime.err != nil:
		t.Fatalf("cannot fetch %s: %v", name, runtime.err)
	case moves && !strings.Contains(filepath.Base(realName), ".so."+version+"."):
		t.Skipf("%s has moved from HIP %s to %s", name, version, filepath.Base(realName))
	}
	return runtime
}

// compare checks a library with gfxkit, launches it, and does so again with each setting that gfxkit advises.
func (r liveRuntime) compare(t *testing.T, c testCase, library string, n *tally) {
	if c.directory != "" {
		copied := filepath.Join(t.TempDir(), c.directory, "libkernel.so")
		library = hiptest.Write(t, copied, hiptest.ReadFile(t, library))
	}
	files := fixtures{t: t, dir: t.TempDir()}
	machine := files.machine(strings.Join(c.gpus, " "))
	if c.mockTopology {
		machine = t.TempDir()
		testenv.Run(t, "", r.mock, append([]string{"topology", machine}, gpuFlags(c.gpus)...)...)
	}
	report := check(t, library, machine, r.library, c.env)

	// Fixes often repeat a setting.
	outcomes := map[string]outcome{}
	launch := func(unset []string, set device.Env) outcome {
		env := c.env.With(nil)
		for _, name := range unset {
			delete(env, name)
		}
		env = env.With(set)
		key := fmt.Sprint(env)
		if _, known := outcomes[key]; !known {
			outcomes[key] = r.launch(t, c.gpus, library, env)
		}
		return outcomes[key]
	}

	first := launch(nil, nil)
	n.cases.Add(1)
	if first.succeeded {
		n.launching.Add(1)
	}
	compareVerdicts(t, report, first, n)
	applyFixes(t, report, launch, n)
}

func gpuFlags(gpus []string) []string {
	var flags []string
	for _, gpu := range gpus {
		flags = append(flags, "--gpu", gpu)
	}
	return flags
}

// check returns gfxkit's answer. A machine with no visible GPU gets one of index -1, with its verdict and fixes.
func check(t *testing.T, library, machine, runtime string, env device.Env) compat.Report {
	args := []string{"check", library, "--json", "--machine", machine, "--rocm", runtime}
	for name, value := range env {
		args = append(args, "--env", name+"="+value)
	}
	report := clitest.Decode[compat.Report](t, clitest.Run(t, args...))
	if len(report.GPUs) == 0 {
		report.GPUs = []compat.GPU{{Index: -1, Verdict: report.Verdict, Fixes: report.Machines[0].Fixes}}
	}
	return report
}

// outcome is what the runtime did in one process.
type outcome struct {
	// results has the name of the launch's result for each GPU that the process got to.
	results   map[int]string
	succeeded bool
	output    string
}

func (r liveRuntime) launch(t *testing.T, gpus []string, library string, env device.Env) outcome {
	args := append([]string{"run", "--runtime", r.name}, gpuFlags(gpus)...)
	args = append(args, "--", "launch.c", library, "add")
	cmd := exec.CommandContext(t.Context(), r.mock, args...)
	affectsRuntime := func(pair string) bool { return len(device.RuntimeEnv([]string{pair})) > 0 }
	cmd.Env = append(slices.DeleteFunc(os.Environ(), affectsRuntime), perturbHeap)
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	out, err := cmd.CombinedOutput()
	t.Logf("with %v: %v\n%s", env, err, out)
	o := outcome{results: map[int]string{}, succeeded: err == nil, output: string(out)}
	for line := range strings.Lines(o.output) {
		var index int
		var result string
		if n, _ := fmt.Sscanf(line, "%d\t%s", &index, &result); n == 2 && strings.HasPrefix(result, "hip") {
			o.results[index] = result
		}
	}
	return o
}

// shows reports whether the user of a GPU that failed would see an error.
func (o outcome) shows(gpu compat.GPU) bool {
	text := gpu.Error
	if want, known := errorTexts[o.results[gpu.Index]]; known {
		return text == want
	}
	switch {
	case text == "", text == noDevice: // the launch does not name the GPUs that HIP dropped
		return true
	case strings.Contains(o.output, "killed by signal 11"):
		// Beside a GPU that it does not know, HIP frees an uninitialized pointer.
		// That usually aborts, but perturbHeap makes it a segmentation fault.
		return text == segfault || text == aborted && gpu.Reason == compat.ReasonOtherGPU
	case strings.Contains(o.output, "killed by signal 6"):
		return text == aborted || strings.Contains(o.output, text)
	}
	return true
}

func compareVerdicts(t *testing.T, report compat.Report, o outcome, n *tally) {
	for index := range o.results {
		if !slices.ContainsFunc(report.GPUs, func(gpu compat.GPU) bool { return gpu.Index == index }) {
			t.Errorf("GPU %d is visible to the runtime, and not in the report", index)
		}
	}
	for _, gpu := range report.GPUs {
		n.gpus.Add(1)
		want := compat.Fails
		if o.results[gpu.Index] == launched {
			want = compat.OK
		}
		switch {
		case gpu.Verdict == compat.Unknown:
			n.unknown.Add(1)
			t.Logf("GPU %d is unknown: %s", gpu.Index, gpu.Cause)
		case gpu.Verdict != want:
			t.Errorf("GPU %d: %s (%s) %+v; the runtime says %q",
				gpu.Index, gpu.Verdict, gpu.Cause, gpu.Parts, o.results[gpu.Index])
		case want == compat.Fails && !o.shows(gpu):
			t.Errorf("GPU %d: the error is said to be %q, and is not", gpu.Index, gpu.Error)
		}
	}
}

// isSetting reports whether a fix does nothing but change environment variables.
func isSetting(fix *compat.Fix) bool {
	return !slices.ContainsFunc(fix.Steps, func(step compat.Step) bool { return len(step.Env)+len(step.Unset) == 0 })
}

func applyFixes(t *testing.T, report compat.Report, launch func(unset []string, set device.Env) outcome, n *tally) {
	for _, gpu := range report.GPUs {
		for _, fix := range gpu.Fixes {
			if !isSetting(&fix) {
				continue
			}
			n.fixes.Add(1)
			o := launch(fix.Unset, fix.Env)
			anyGPU := gpu.Index < 0 && slices.Contains(slices.Collect(maps.Values(o.results)), launched)
			if o.results[gpu.Index] != launched && !anyGPU || len(fix.Env) > 0 && !o.succeeded {
				t.Errorf("GPU %d: the fix %+v does not make the launch succeed", gpu.Index, fix)
			}
		}
	}

	advice := report.Machines[0].Recommendation
	if advice == nil || !isSetting(&advice.Fix) {
		return
	}
	n.recommendations.Add(1)
	o := launch(advice.Unset, advice.Env)
	fails := func(gpu int) bool { return o.results[gpu] != launched }
	if !o.succeeded || len(advice.GPUs) == 0 || slices.ContainsFunc(advice.GPUs, fails) {
		t.Errorf("the recommendation %+v does not make the launch succeed", *advice)
	}
}
