// Package runtime_test compares check with AMD's real HIP runtimes, which run on a
// simulated kernel driver.
package runtime_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

var (
	runtimes = flag.String("runtimes", "rocm-6.0,rocm-6.1,rocm-6.3,debian-13", "the runtimes to compare with")
	cases    = flag.Int("cases", 240, "the number of random cases")
	seed     = flag.Uint64("seed", 1, "the seed of the cases")
)

// errorTexts gives what hipGetErrorString says for each name that a launch can end with.
var errorTexts = map[string]string{
	"hipErrorInvalidDeviceFunction":  "invalid device function",
	"hipErrorSharedObjectInitFailed": "shared object initialization failed",
	"hipErrorNoBinaryForGpu":         "no kernel image is available for execution on the device",
}

const launched = "hipSuccess"

func TestCheckAgreesWithTheRuntime(t *testing.T) {
	mock := testenv.MockGPU(t)
	testenv.Tool(t, "clang++-22")
	names := strings.Split(*runtimes, ",")
	libraries := map[string]string{}
	for _, name := range names {
		libraries[name] = strings.TrimSpace(testenv.Run(t, "", mock, "lib", "--runtime", name))
	}

	var ran, launching, fixes atomic.Int64
	t.Run("cases", func(t *testing.T) {
		for i := range *cases {
			t.Run(strconv.Itoa(i), func(t *testing.T) {
				t.Parallel()
				c := randomCase(rand.New(rand.NewPCG(*seed, uint64(i))), names[i%len(names)])
				t.Logf("%+v", c)
				library := c.build.Library(t)
				gpus := c.check(t, mock, library, libraries[c.runtime])
				results, ok := c.launch(t, mock, library, c.env)
				ran.Add(1)
				if ok {
					launching.Add(1)
				}
				compare(t, gpus, results)
				fixes.Add(c.applyFixes(t, mock, library, gpus))
			})
		}
	})
	t.Logf("%d cases, of which %d launch on every GPU; %d fixes applied", ran.Load(), launching.Load(), fixes.Load())
	if n := ran.Load(); n == int64(*cases) && (3*launching.Load() < n || 3*(n-launching.Load()) < n || fixes.Load() == 0) {
		t.Error("a third of the cases must launch, a third must fail, and some must have a fix")
	}
}

// These are what random cases seldom draw.
func TestRareCases(t *testing.T) {
	mock := testenv.MockGPU(t)
	// HIP drops a gfx7 card unless a newer GPU is visible.
	old := hiptest.Build{Targets: []string{"gfx701", "gfx900"}, Flags: []string{"-mcode-object-version=4"}}
	compressed := func(version string) hiptest.Build {
		return hiptest.Build{Targets: []string{"gfx1100"}, Flags: []string{"-mcode-object-version=5", "--offload-compress"},
			Environ: []string{"COMPRESSED_BUNDLE_FORMAT_VERSION=" + version}}
	}
	several := hiptest.Build{Targets: []string{"gfx90a", "gfx1030", "gfx1100"}, Flags: []string{"-mcode-object-version=4"}}
	comgr, own := device.Env{"HIP_USE_RUNTIME_UNBUNDLER": "0"}, device.Env{"HIP_USE_RUNTIME_UNBUNDLER": "1"}
	for name := range strings.SplitSeq(*runtimes, ",") {
		runtime := strings.TrimSpace(testenv.Run(t, "", mock, "lib", "--runtime", name))
		for _, c := range []testCase{
			{build: old, gpus: []string{"gfx701"}},
			{build: old, gpus: []string{"gfx701", "gfx701"}},
			{build: old, gpus: []string{"gfx701", "gfx701"}, env: device.Env{device.EnvHIPVisible: "1,0"}},
			{build: old, gpus: []string{"gfx900", "gfx701"}},
			{build: old, gpus: []string{"gfx900", "gfx701"}, env: device.Env{device.EnvHIPVisible: "1"}},
			{build: old, gpus: []string{"gfx701", "gfx909"}},
			{build: several, gpus: []string{"gfx1030", "gfx1100", "gfx90a"}},
			{build: several, gpus: []string{"gfx1030", "gfx1100", "gfx90a"}, env: comgr},
			{build: several, gpus: []string{"gfx1030", "gfx1100", "gfx90a"}, env: own},
			{build: several, gpus: []string{"gfx1031", "gfx1030"}, env: comgr},
			{build: several, gpus: []string{"gfx1101", "gfx1100"}, env: own},
			{build: several, gpus: []string{"gfx90a", "gfx90a:sramecc+"}, env: comgr},
			{build: several, gpus: []string{"gfx90a", "gfx90a:sramecc+"}, env: own},
			{build: compressed("3"), gpus: []string{"gfx1100"}},
			{build: compressed("3"), gpus: []string{"gfx1100"}, env: own},
			{build: compressed("2"), gpus: []string{"gfx1100"}, env: own},
			{build: several, gpus: []string{"gfx1030", "gfx1101", "gfx909"}},
		} {
			c.runtime = name
			t.Run(fmt.Sprint(name, c.gpus, c.env), func(t *testing.T) {
				t.Parallel()
				library := c.build.Library(t)
				gpus := c.check(t, mock, library, runtime)
				results, _ := c.launch(t, mock, library, c.env)
				compare(t, gpus, results)
				c.applyFixes(t, mock, library, gpus)
			})
		}
	}
}

func (c testCase) gpuFlags() []string {
	var flags []string
	for _, gpu := range c.gpus {
		flags = append(flags, "--gpu", gpu)
	}
	return flags
}

// check returns gfxkit's answer. Fixes for a machine with no visible GPU come as a GPU of index -1.
func (c testCase) check(t *testing.T, mock, library, runtime string) []compat.GPU {
	machine := t.TempDir()
	testenv.Run(t, "", mock, append([]string{"topology", machine}, c.gpuFlags()...)...)
	args := []string{"check", library, "--json", "--machine", machine, "--rocm", runtime}
	for name, value := range c.env {
		args = append(args, "--env", name+"="+value)
	}
	report := clitest.Decode[compat.Report](t, clitest.Run(t, args...))
	if len(report.GPUs) == 0 {
		return []compat.GPU{{Index: -1, Verdict: report.Verdict, Fixes: report.Machines[0].Fixes}}
	}
	return report.GPUs
}

// launch returns the runtime's result for each GPU that it got to, and whether all succeeded.
func (c testCase) launch(t *testing.T, mock, library string, env device.Env) (results map[int]string, ok bool) {
	args := slices.Concat([]string{"run", "--runtime", c.runtime}, c.gpuFlags(), []string{"--", "launch.c", library, "add"})
	cmd := exec.CommandContext(t.Context(), mock, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool { return len(device.RuntimeEnv([]string{pair})) > 0 })
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	out, err := cmd.CombinedOutput()
	t.Logf("with %v: %v\n%s", env, err, out)
	results = map[int]string{}
	for line := range strings.Lines(string(out)) {
		var index int
		var result string
		if n, _ := fmt.Sscanf(line, "%d\t%s", &index, &result); n == 2 && strings.HasPrefix(result, "hip") {
			results[index] = result
		}
	}
	return results, err == nil
}

func compare(t *testing.T, gpus []compat.GPU, results map[int]string) {
	for index := range results {
		if !slices.ContainsFunc(gpus, func(gpu compat.GPU) bool { return gpu.Index == index }) {
			t.Errorf("GPU %d is visible to the runtime, and not in the report", index)
		}
	}
	for _, gpu := range gpus {
		want := compat.Fails
		if results[gpu.Index] == launched {
			want = compat.OK
		}
		if gpu.Verdict != want {
			t.Errorf("GPU %d: %s (%s) %+v; the runtime says %q", gpu.Index, gpu.Verdict, gpu.Cause, gpu.Parts, results[gpu.Index])
		} else if text, known := errorTexts[results[gpu.Index]]; known && gpu.Error != text {
			t.Errorf("GPU %d: the error is said to be %q, and is %q", gpu.Index, gpu.Error, text)
		}
	}
}

func (c testCase) applyFixes(t *testing.T, mock, library string, gpus []compat.GPU) (applied int64) {
	for _, gpu := range gpus {
		for _, fix := range gpu.Fixes {
			if len(fix.Env)+len(fix.Unset) == 0 {
				continue
			}
			env := c.env.With(nil)
			for _, name := range fix.Unset {
				delete(env, name)
			}
			results, all := c.launch(t, mock, library, env.With(fix.Env))
			anyGPU := gpu.Index < 0 && slices.Contains(slices.Collect(maps.Values(results)), launched)
			if results[gpu.Index] != launched && !anyGPU || len(fix.Env) > 0 && !all {
				t.Errorf("GPU %d: the fix %+v does not make the launch succeed", gpu.Index, fix)
			}
			applied++
		}
	}
	return applied
}
