package compat_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/inventory"
)

// brief returns a recommendation as "kinds of step | variables set and unset | GPUs that run".
func brief(r *compat.Recommendation) string {
	if r == nil {
		return "none"
	}
	var kinds, variables []string
	for _, step := range r.Steps {
		kinds = append(kinds, string(step.Kind))
		for _, name := range step.Unset {
			variables = append(variables, "-"+name)
		}
		for _, name := range slices.Sorted(maps.Keys(step.Env)) {
			variables = append(variables, name+"="+step.Env[name])
		}
	}
	return fmt.Sprintf("%s | %s | %v", strings.Join(kinds, " "), strings.Join(variables, " "), r.GPUs)
}

func TestRecommendation(t *testing.T) {
	for _, c := range []struct{ name, gpus, env, built, want string }{
		{"all is well", "gfx1100 gfx1036", "", "gfx1100 gfx1036", "none"},
		{"an uncovered iGPU first", "gfx1036 gfx1100", "", "gfx1030 gfx1100", "hide_gpus | HIP_VISIBLE_DEVICES=1 | [1]"},
		{"an uncovered iGPU last", "gfx1100 gfx1036", "", "gfx1030 gfx1100", "hide_gpus | HIP_VISIBLE_DEVICES=0 | [0]"},
		{"only the iGPU is covered", "gfx1036 gfx1201", "", "gfx1036", "rebuild |  | [0 1]"},
		{"neither is covered", "gfx1036 gfx1201", "", "gfx1100", "rebuild hide_gpus | HIP_VISIBLE_DEVICES=1 | [1]"},
		{"an iGPU that ROCm drops", "gfx1100 gfx1153", "", "gfx1100", "hide_gpus | ROCR_VISIBLE_DEVICES=0 | [0]"},
		{"an iGPU alone", "gfx1103", "", "gfx1100", "rebuild |  | [0]"},
		{"one card needs a safe override", "gfx1100 gfx1031", "", "gfx1030 gfx1100",
			"override | HSA_OVERRIDE_GFX_VERSION_2=10.3.0 | [0 1]"},
		{"one card is beyond an override", "gfx1010 gfx1100", "", "gfx1030 gfx1100", "hide_gpus | HIP_VISIBLE_DEVICES=1 | [1]"},
		{"two uncovered cards", "gfx1010 gfx1201", "", "gfx1100", "rebuild |  | [0 1]"},
		{"a stale override breaks one card", "gfx1030 gfx1100", "HSA_OVERRIDE_GFX_VERSION=10.3.0", "gfx1030 gfx1100",
			"unset_variable | -HSA_OVERRIDE_GFX_VERSION | [0 1]"},
		{"a stale list shows only the iGPU", "gfx1036 gfx1100", "HIP_VISIBLE_DEVICES=0", "gfx1100",
			"hide_gpus | HIP_VISIBLE_DEVICES=1 | [1]"},
		{"that, and a malformed override", "gfx1036 gfx1100", "HIP_VISIBLE_DEVICES=0 HSA_OVERRIDE_GFX_VERSION=10.3", "gfx1100",
			"unset_variable hide_gpus | -HSA_OVERRIDE_GFX_VERSION HIP_VISIBLE_DEVICES=1 | [1]"},
		{"a malformed override in a pinned job", "gfx1100 gfx1100", "HIP_VISIBLE_DEVICES=1 HSA_OVERRIDE_GFX_VERSION=", "gfx1100",
			"unset_variable | -HSA_OVERRIDE_GFX_VERSION | [1]"},
		{"two lists index each other", "gfx90a gfx90a gfx90a gfx90a", "ROCR_VISIBLE_DEVICES=2 CUDA_VISIBLE_DEVICES=2", "gfx90a",
			"unset_variable | -CUDA_VISIBLE_DEVICES | [2]"},
		{"the assigned GPU is not left for a better one", "gfx90a gfx908", "ROCR_VISIBLE_DEVICES=1", "gfx90a", "rebuild |  | [1]"},
		{"hiding keeps the assignment and its order", "gfx90a gfx908 gfx90a gfx90a", "CUDA_VISIBLE_DEVICES=3,1,2", "gfx90a",
			"hide_gpus | HIP_VISIBLE_DEVICES=3,2 | [2 3]"},
	} {
		machine := machineOf(strings.NewReplacer("gfx90a", "gfx90a:sramecc+", "gfx908", "gfx908:sramecc+").Replace(c.gpus), c.env)
		report := checkParts("6.3", machine, libraryOf(inventory.Required, bundleOf(c.built)))
		if got := brief(report.Machines[0].Recommendation); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestAnIGPUThatLimitsTheCardIsHidden(t *testing.T) {
	for _, gpus := range []string{"gfx1103 gfx1100", "gfx1100 gfx1103"} {
		report := checkParts("6.3", machineOf(gpus, ""),
			libraryOf(inventory.Required, bundleOf("gfx1100 gfx1103")), libraryOf(inventory.Optional, bundleOf("gfx1100")))
		card := slices.Index(strings.Fields(gpus), "gfx1100")
		want := fmt.Sprintf("hide_gpus | HIP_VISIBLE_DEVICES=%d | [%[1]d]", card)
		if got := brief(report.Machines[0].Recommendation); got != want {
			t.Errorf("%s: got %s, want %s", gpus, got, want)
		}
	}
}

func TestNoFixHidesItsOwnGPU(t *testing.T) {
	machine := machineOf("gfx90a:sramecc+ gfx90a:sramecc- gfx90a:sramecc- gfx90a:sramecc+", "")
	for _, gpu := range checkParts("6.4", machine, libraryOf(inventory.Required, bundleOf("gfx90a", compressed(2)))).GPUs {
		if len(gpu.Fixes) == 0 {
			t.Fatalf("GPU %d has no fix", gpu.Index)
		}
		for _, step := range gpu.Fixes[0].Steps {
			if step.Kind == compat.FixHideGPUs && slices.Contains(step.GPUs, gpu.Index) {
				t.Errorf("the fix for GPU %d is to %s", gpu.Index, step.Summary)
			}
		}
	}
}

func TestOneRecommendationServesEveryInstall(t *testing.T) {
	installOf := func(root, targets string) inventory.Install {
		return inventory.Install{
			Root:    root,
			Parts:   []inventory.Part{libraryOf(inventory.Required, bundleOf(targets))},
			Runtime: inventory.Runtime{ROCm: inventory.Version{Major: 6, Minor: 3}},
		}
	}
	for second, want := range map[string]string{
		"gfx1100 gfx1201": "hide_gpus | HIP_VISIBLE_DEVICES=1,2 | [1 2]",
		"gfx1100":         "hide_gpus | HIP_VISIBLE_DEVICES=1 | [1]",
		"gfx900":          "hide_gpus rebuild | HIP_VISIBLE_DEVICES=1,2 | [1 2]",
	} {
		inv := &inventory.Inventory{Installs: []inventory.Install{installOf("a", "gfx1100 gfx1201"), installOf("b", second)}}
		report := compat.Check(inv, []device.Machine{machineOf("gfx1036 gfx1100 gfx1201", "")}, compat.Options{})
		if got := brief(report.Machines[0].Recommendation); got != want {
			t.Errorf("beside %s: got %s, want %s", second, got, want)
		}
	}
}

// A recommendation that is a setting is applied, and the machine is checked again.
func TestRecommendedSettingsHold(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 13))
	pick := func(items ...string) string { return items[random.IntN(len(items))] }
	pool := strings.Fields("gfx803 gfx900 gfx90c gfx1010 gfx1030 gfx1031 gfx1036 gfx1100 gfx1101 gfx1103 gfx1153 gfx1201")
	applied := 0
	for range 1500 {
		gpus := strings.Join([]string{pick(pool...), pick("", pick(pool...)), pick("", "", pick(pool...))}, " ")
		env := pick("", "", "HIP_VISIBLE_DEVICES=1,0", "CUDA_VISIBLE_DEVICES=1", "ROCR_VISIBLE_DEVICES=1") + " " +
			pick("", "", "", "HSA_OVERRIDE_GFX_VERSION=10.3.0", "HSA_OVERRIDE_GFX_VERSION=", "HIP_VISIBLE_DEVICES=2")
		built := slices.Compact(slices.Sorted(slices.Values([]string{"gfx1030", "gfx1100", pick(pool...), pick(pool...)})))
		release, part := pick("6.0", "6.1", "6.3", "6.4", "7.2", "10.1"), libraryOf(inventory.Required, bundleOf(strings.Join(built, " ")))
		machine := machineOf(gpus, env)
		before := checkParts(release, machine, part)
		r := before.Machines[0].Recommendation
		about := fmt.Sprintf("%v on %s with %s, ROCm %s: %s", built, gpus, env, release, brief(r))
		isFixable := before.Verdict == compat.Fails && hasFix(before) && !hasUnknown(before)
		if (r == nil && isFixable) || (r != nil && before.Verdict == compat.OK) {
			t.Errorf("%s, for the verdict %s", about, before.Verdict)
		}
		if r == nil || len(r.Env)+len(r.Unset) == 0 {
			continue
		}
		applied++
		machine.Env = machine.Env.With(nil)
		for _, name := range r.Unset {
			delete(machine.Env, name)
		}
		machine.Env = machine.Env.With(r.Env)
		after := checkParts(release, machine, part)
		var running []int
		for _, gpu := range after.GPUs {
			running = append(running, gpu.Index)
		}
		if after.Verdict != compat.OK || !slices.Equal(running, r.GPUs) {
			t.Fatalf("%s; afterwards GPUs %v are %s", about, running, verdictsOf(after))
		}
	}
	if applied < 300 {
		t.Errorf("only %d recommendations were settings", applied)
	}
}

func hasFix(r *compat.Report) bool {
	return len(r.Machines[0].Fixes) > 0 || slices.ContainsFunc(r.GPUs, func(gpu compat.GPU) bool { return len(gpu.Fixes) > 0 })
}

func hasUnknown(r *compat.Report) bool {
	return slices.ContainsFunc(r.GPUs, func(gpu compat.GPU) bool { return gpu.Verdict == compat.Unknown })
}
