// Package llama_test compares check, run and slim with Debian's real llama.cpp, which runs under the simulator.
//
// It needs 5.4 GB of Debian sid, whose packages change, so it runs only with GFXKIT_TEST_SID set and pins no figure.
//
// llama-bench runs with rocBLAS on HIP 6.4, using every GPU of each of 74 machines. It ends on the GPU on 23, aborts
// on 40, and uses the CPU on 11. Of the 40, 6 abort only because it is told to use the iGPU. All 31 recommended
// settings and 48 overrides make it end on the GPU. The fix that selects Vulkan was run once.
//
// Slimmed for gfx1100, it is 17% of its size, ends on that GPU, and fails on another.
package llama_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/simulate/driver"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/rocmtest"
	"github.com/gfxkit/gfxkit/internal/util/environ"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
)

// machines has the GPUs in the driver's order, and then the environment variables.
//
// An override across families is left out: the simulated driver accepts it, and a real one does not.
var machines = []string{
	// One card or iGPU.
	"gfx900", "gfx906", "gfx908", "gfx90a:sramecc+", "gfx942:sramecc+", "gfx1010", "gfx1012", "gfx1030", "gfx1031",
	"gfx1032", "gfx1034", "gfx1100", "gfx1101", "gfx1102", "gfx1200", "gfx1201",
	"gfx90c", "gfx1035", "gfx1036", "gfx1103", "gfx1151",

	// A card beside an iGPU, in both orders.
	"gfx1100 gfx1036", "gfx1036 gfx1100", "gfx1030 gfx1036", "gfx1036 gfx1030", "gfx1102 gfx1103", "gfx1103 gfx1102",
	"gfx1031 gfx1036", "gfx1036 gfx1031", "gfx1201 gfx1036", "gfx1036 gfx1201", "gfx906 gfx90c", "gfx90c gfx906",
	"gfx1032 gfx1103", "gfx1103 gfx1032",

	// Several cards.
	"gfx1100 gfx1100", "gfx1100 gfx1030", "gfx906 gfx1100", "gfx1100 gfx1031", "gfx1031 gfx1100", "gfx1031 gfx1032",
	"gfx1201 gfx1100", "gfx1036 gfx1100 gfx1100", "gfx1036 gfx1100 gfx1030", "gfx906 gfx1030 gfx1100",

	// Overrides that work, that are left over from another card, and that are malformed.
	"gfx1031 HSA_OVERRIDE_GFX_VERSION=10.3.0", "gfx1103 HSA_OVERRIDE_GFX_VERSION=11.0.2",
	"gfx1101 HSA_OVERRIDE_GFX_VERSION=11.0.0", "gfx1031 HSA_OVERRIDE_GFX_VERSION=10.3.1",
	"gfx1030 HSA_OVERRIDE_GFX_VERSION=10.3.1", "gfx1100 HSA_OVERRIDE_GFX_VERSION=11.0.3",
	"gfx1100 HSA_OVERRIDE_GFX_VERSION=gfx1100", "gfx1030 HSA_OVERRIDE_GFX_VERSION=10.3",
	"gfx1100 HSA_OVERRIDE_GFX_VERSION=", "gfx1031 gfx1036 HSA_OVERRIDE_GFX_VERSION=10.3.0",
	"gfx1100 gfx1031 HSA_OVERRIDE_GFX_VERSION_2=10.3.0", "gfx1100 gfx1031 HSA_OVERRIDE_GFX_VERSION_1=11.0.3",

	// xnack, which the driver refuses beside an RDNA GPU.
	"gfx90a:sramecc+ HSA_XNACK=1", "gfx1100 HSA_XNACK=1", "gfx906 gfx1100 HSA_XNACK=1",

	// Lists of visible devices.
	"gfx1100 HIP_VISIBLE_DEVICES=1", "gfx1100 CUDA_VISIBLE_DEVICES=1", "gfx1100 ROCR_VISIBLE_DEVICES=1",
	"gfx1100 HIP_VISIBLE_DEVICES=-1", "gfx1100 HIP_VISIBLE_DEVICES=", "gfx1100 CUDA_VISIBLE_DEVICES=",
	"gfx1036 gfx1100 HIP_VISIBLE_DEVICES=1", "gfx1036 gfx1100 HIP_VISIBLE_DEVICES=0",
	"gfx1100 gfx1036 ROCR_VISIBLE_DEVICES=0", "gfx1100 gfx1036 ROCR_VISIBLE_DEVICES=1",
	"gfx1100 gfx1036 CUDA_VISIBLE_DEVICES=1,0", "gfx1036 gfx1100 ROCR_VISIBLE_DEVICES=1,0",
	"gfx1100 gfx1100 ROCR_VISIBLE_DEVICES=1 CUDA_VISIBLE_DEVICES=1",
	"gfx1036 gfx1100 HIP_VISIBLE_DEVICES=0 HSA_OVERRIDE_GFX_VERSION=10.3",
}

type machine struct {
	gpus []string
	env  device.Env
}

func parseMachine(text string) machine {
	m := machine{env: device.Env{}}
	for _, field := range strings.Fields(text) {
		if name, value, isVariable := strings.Cut(field, "="); isVariable {
			m.env[name] = value
		} else {
			m.gpus = append(m.gpus, field)
		}
	}
	return m
}

// with returns the machine once a fix that is only settings has been applied.
func (m machine) with(fix compat.Fix) machine {
	m.env = m.env.With(nil)
	for _, name := range fix.Unset {
		delete(m.env, name)
	}
	maps.Copy(m.env, fix.Env)
	return m
}

// run returns how a command that starts llama-bench ends (gpu, cpu, refused or failed), and what it did.
func (m machine) run(t *testing.T, cmd *exec.Cmd) (string, rocmtest.Result) {
	t.Helper()
	result := rocmtest.Run(t, rocmtest.Machine(t, m.gpus...), cmd, environ.Change(nil, m.env, nil)...)
	dispatched := gpusUsed(result) > 0
	switch {
	case result.Status == statusRefused:
		return "refused", result
	case result.Status != 0:
		return "failed", result
	case dispatched != (gpusFound(result) > 0):
		t.Fatalf("the counts of kernels are %v, and the program says:\n%s", result.GPUs, result.Output)
	case dispatched:
		return "gpu", result
	}
	return "cpu", result
}

// runOnEveryGPU is run for llama-bench alone, on every GPU that HIP offers, which is what check judges.
// By default the program leaves out an iGPU beside a card, and may put all of so small a model on its largest GPU.
func (m machine) runOnEveryGPU(t *testing.T, llama rocmtest.Runtime) (string, rocmtest.Result) {
	t.Helper()
	ending, result := m.run(t, llama.LlamaBench(t))
	if ending != "gpu" || gpusUsed(result) == gpusFound(result) {
		return ending, result
	}
	var names, shares []string
	for i := range gpusFound(result) {
		names, shares = append(names, fmt.Sprint("ROCm", i)), append(shares, "1")
	}
	cmd := llama.LlamaBench(t)
	cmd.Args = append(cmd.Args, "--device", strings.Join(names, "/"), "--tensor-split", strings.Join(shares, "/"))
	ending, result = m.run(t, cmd)
	t.Logf("by default it leaves a GPU idle; on every GPU it ends with %s", ending)
	if ending == "failed" && !strings.Contains(result.Output, "ROCm error") {
		t.Fatalf("it fails for another reason than its GPUs:\n%s", result.Output)
	}
	return ending, result
}

// statusRefused is gfxkit's own exit status, in run and simulate.
const statusRefused = 125

// gpusUsed returns the number of GPUs to which the program dispatched a kernel.
func gpusUsed(result rocmtest.Result) int {
	return len(sliceutil.Filter(result.GPUs, func(d driver.Dispatches) bool { return d.Program > 0 }))
}

// gpusFound returns the number of GPUs that llama-bench listed.
func gpusFound(result rocmtest.Result) int { return strings.Count(result.Output, "\n  Device ") }

// check returns the judgement of the machine, and every fix that is only settings.
func (m machine) check(t *testing.T, path string) (compat.Machine, []compat.Fix) {
	t.Helper()
	args := []string{"check", "--json", path, "--machine", rocmtest.Topology(t, rocmtest.Machine(t, m.gpus...))}
	for _, assignment := range environ.Change(nil, m.env, nil) {
		args = append(args, "--env", assignment)
	}
	report := clitest.Decode[compat.Report](t, clitest.Run(t, args...))
	var settings []compat.Fix
	for _, gpu := range report.GPUs {
		settings = append(settings, sliceutil.Filter(gpu.Fixes, isSetting)...)
	}
	return report.Machines[0], settings
}

func isSetting(fix compat.Fix) bool { return len(fix.Env)+len(fix.Unset) > 0 }

func fetchLlama(t *testing.T) rocmtest.Runtime {
	if os.Getenv("GFXKIT_TEST_SID") == "" {
		t.Skip("sid's packages change; set GFXKIT_TEST_SID=1 to test them")
	}
	return rocmtest.FetchLlama(t)
}

func TestVerdictsAndRecommendationsEqualTheRealProgram(t *testing.T) {
	llama := fetchLlama(t)
	counts := map[string]int{}
	for _, text := range machines {
		t.Run(text, func(t *testing.T) {
			m := parseMachine(text)
			result, alone := m.runOnEveryGPU(t, llama)
			counts[result]++
			var settings []compat.Fix
			var recommendations []*compat.Recommendation
			for _, path := range []string{filepath.Join(llama.Root, "usr/bin/llama-bench"), llama.Root} {
				var judged compat.Machine
				judged, settings = m.check(t, path)
				want := map[bool]compat.Verdict{true: compat.OK, false: compat.Fails}[result == "gpu"]
				if judged.Verdict != want {
					t.Errorf("%s is %s, and the program ends with %s:\n%s", path, judged.Verdict, result, alone.Output)
				}
				if (judged.Recommendation == nil) != (result == "gpu") {
					t.Fatalf("%s: the program ends with %s, and the recommendation is %+v", path, result, judged.Recommendation)
				}
				recommendations = append(recommendations, judged.Recommendation)
			}
			if result == "gpu" {
				return
			}
			best := recommendations[0]
			t.Logf("%s: %s %v", result, best.Summary, best.Env)
			if other := recommendations[1]; other.Kind != best.Kind || !maps.Equal(other.Env, best.Env) {
				t.Errorf("for the whole root the recommendation is another: %s", other.Summary)
			}
			// The recommendation is often another build. An override is then what most users would try.
			for _, fix := range sliceutil.Filter(settings, func(f compat.Fix) bool { return f.Kind == compat.FixOverride }) {
				counts["override"]++
				if after, fixed := m.with(fix).runOnEveryGPU(t, llama); after != "gpu" {
					t.Errorf("after %q %v it ends with %s:\n%s", fix.Summary, fix.Env, after, fixed.Output)
				}
			}
			if !isSetting(best.Fix) {
				counts["other recommendation"]++
				return
			}
			counts["recommended setting"]++
			after, fixed := m.with(best.Fix).runOnEveryGPU(t, llama)
			if gpus := gpusFound(fixed); after != "gpu" || gpus != len(best.GPUs) {
				t.Errorf("after %q it ends with %s on %d GPUs, want %v:\n%s", best.Summary, after, gpus, best.GPUs, fixed.Output)
			}
		})
	}
	if flag.Lookup("test.run").Value.String() == "" && min(counts["gpu"], counts["failed"], counts["recommended setting"]) == 0 {
		t.Error("the machines are too alike")
	}
	t.Logf("%d machines: %v", len(machines), counts)
}
