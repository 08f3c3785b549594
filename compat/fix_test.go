package compat_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

var ignoreSentences = cmp.Options{
	cmpopts.IgnoreFields(compat.Fix{}, "Summary", "SummaryCommands", "Risk"),
	cmpopts.IgnoreFields(compat.Step{}, "Summary"),
	cmpopts.EquateEmpty(),
}

func TestReasonsAndSteps(t *testing.T) {
	type steps = []compat.Step
	library := []string{"librequired.so"}
	for _, c := range []struct {
		name, rocm, gpus, env string
		bundle                inventory.Bundle
		reason                compat.Reason
		// best is the first fix for the last GPU.
		best compat.Fix
	}{
		{
			"not built", "6.3", "gfx1010", "", bundleOf("gfx1030"), compat.ReasonMissingCode,
			compat.Fix{Kind: compat.FixRebuild, RiskLevel: compat.NoRisk, Steps: steps{{
				Kind: compat.FixRebuild, Targets: []target.Processor{"gfx1010"}, CompilerFlags: []string{"--offload-arch=gfx1010"},
				Paths: library, Components: library,
			}}},
		},
		{
			"an iGPU comes first", "6.3", "gfx1036 gfx1100", "", bundleOf("gfx1100"), compat.ReasonOtherGPU,
			compat.Fix{
				Kind: compat.FixHideGPUs, RiskLevel: compat.NoRisk, Env: device.Env{"HIP_VISIBLE_DEVICES": "1"},
				Steps: steps{{Kind: compat.FixHideGPUs, GPUs: []int{0}, Env: device.Env{"HIP_VISIBLE_DEVICES": "1"}}},
			},
		},
		{
			"a harmful override", "6.3", "gfx1100", "HSA_OVERRIDE_GFX_VERSION=10.3.0", bundleOf("gfx1100"), compat.ReasonBadOverride,
			compat.Fix{
				Kind: compat.FixUnsetVariable, RiskLevel: compat.NoRisk, Unset: []string{device.EnvOverride},
				Steps: steps{{Kind: compat.FixUnsetVariable, Unset: []string{device.EnvOverride}}},
			},
		},
		{
			"built for the other xnack", "6.3", "gfx90a", "", bundleOf("gfx90a:xnack+"), compat.ReasonFeatureMismatch,
			compat.Fix{
				Kind: compat.FixXNACK, RiskLevel: compat.LowRisk, Env: device.Env{"HSA_XNACK": "1"},
				Steps: steps{{Kind: compat.FixXNACK, Env: device.Env{"HSA_XNACK": "1"}}},
			},
		},
		{
			"a newer code object", "6.1", "gfx1100", "", bundleOf("gfx1100", codeVersion(6)), compat.ReasonCodeObjectVersion,
			compat.Fix{Kind: compat.FixChangeROCm, RiskLevel: compat.NoRisk, Steps: steps{
				{Kind: compat.FixChangeROCm, ROCm: inventory.Version{Major: 6, Minor: 2}},
			}},
		},
		{
			"CCOB v1", "7.2", "gfx1100", "", bundleOf("gfx1100", compressed(1)), compat.ReasonCompressedBundle,
			compat.Fix{Kind: compat.FixRebuild, RiskLevel: compat.NoRisk, Steps: steps{
				{
					Kind: compat.FixRebuild, CompilerEnv: device.Env{"COMPRESSED_BUNDLE_FORMAT_VERSION": "2"},
					Paths: library, Components: library,
				},
			}},
		},
		{
			// Fix.Env promises to be the whole fix, so a fix with other steps has its variables in those alone.
			"settings beside another step", "6.3", "gfx1036 gfx1010", "HSA_OVERRIDE_GFX_VERSION=9.0.0", bundleOf("gfx1100"),
			compat.ReasonBadOverride,
			compat.Fix{Kind: compat.FixRebuild, RiskLevel: compat.NoRisk, Steps: steps{
				{Kind: compat.FixUnsetVariable, Unset: []string{device.EnvOverride}},
				{
					Kind: compat.FixRebuild, Targets: []target.Processor{"gfx1010"}, CompilerFlags: []string{"--offload-arch=gfx1010"},
					Paths: library, Components: library,
				},
				{Kind: compat.FixHideGPUs, GPUs: []int{0}, Env: device.Env{"HIP_VISIBLE_DEVICES": "1"}},
			}},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			report := checkParts(c.rocm, machineOf(c.gpus, c.env), libraryOf(inventory.Required, c.bundle))
			gpu := report.GPUs[len(report.GPUs)-1]
			if gpu.Reason != c.reason {
				t.Errorf("the reason is %q, want %q", gpu.Reason, c.reason)
			}
			if diff := cmp.Diff(c.best, gpu.Fixes[0], ignoreSentences); diff != "" {
				t.Errorf("the best fix (-want +got):\n%s", diff)
			}
		})
	}
}

func TestCheckMachines(t *testing.T) {
	denied := machineOf("gfx1100", "")
	denied.Devices[0].Access = device.Denied
	for _, c := range []struct {
		name, rocm string
		machine    device.Machine
		verdict    compat.Verdict
		reason     compat.Reason
		fixes      []compat.FixKind
	}{
		{"usable", "6.3", machineOf("gfx1100 gfx1036", ""), compat.OK, compat.ReasonUsable, nil},
		{"no permission", "6.3", denied, compat.Fails, compat.ReasonPermission, []compat.FixKind{compat.FixJoinGroups}},
		{
			"newer than the release", "6.1", machineOf("gfx1201", ""),
			compat.Fails, compat.ReasonUnsupportedGPU, []compat.FixKind{compat.FixChangeROCm},
		},
		{
			"beside Polaris", "7.2", machineOf("gfx1100 gfx803", ""),
			compat.Fails, compat.ReasonOtherGPU, []compat.FixKind{compat.FixIsolateGPUs},
		},
		{
			"a malformed override", "6.3", machineOf("gfx1031", "HSA_OVERRIDE_GFX_VERSION=gfx1030"),
			compat.Fails, compat.ReasonBadOverride, []compat.FixKind{compat.FixUnsetVariable},
		},
		{
			"all hidden", "6.3", machineOf("gfx1100", "HIP_VISIBLE_DEVICES=1"),
			compat.Fails, compat.ReasonNoDevice, []compat.FixKind{compat.FixUnsetVariable},
		},
		{"no GPU", "6.3", device.Machine{}, compat.Unknown, compat.ReasonNoDevice, nil},
		{"newer than gfxkit", "", machineOf("gfx1300", ""), compat.Unknown, compat.ReasonUnknownProcessor, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			var opts compat.Options
			opts.Runtime.ROCm, _ = inventory.ParseVersion(c.rocm) // "" leaves it unknown
			report := compat.CheckMachines([]device.Machine{c.machine}, opts)
			reason, fixes := report.Machines[0].Reason, report.Machines[0].Fixes
			if len(report.GPUs) > 0 {
				reason, fixes = report.GPUs[0].Reason, report.GPUs[0].Fixes
			}
			var kinds []compat.FixKind
			for _, fix := range fixes {
				kinds = append(kinds, fix.Kind)
			}
			if report.Verdict != c.verdict || reason != c.reason || !cmp.Equal(kinds, c.fixes) {
				t.Errorf("got %s, %s and %v; want %s, %s and %v", report.Verdict, reason, kinds, c.verdict, c.reason, c.fixes)
			}
		})
	}
}

func TestAnUnreadableMachineFileIsNeverAPass(t *testing.T) {
	opts := compat.Options{MachineProblems: []inventory.Problem{{Path: "node7.json", Message: "truncated"}}}
	for built, want := range map[string]compat.Verdict{"gfx1100": compat.Unknown, "gfx90a": compat.Fails} {
		part := libraryOf(inventory.Required, bundleOf(built))
		inv := &inventory.Inventory{Installs: []inventory.Install{{Parts: []inventory.Part{part}}}}
		report := compat.Check(inv, []device.Machine{machineOf("gfx1100", "")}, opts)
		if report.Verdict != want || !cmp.Equal(report.Problems, opts.MachineProblems) {
			t.Errorf("built for %s: %s with %v, want %s with the problem", built, report.Verdict, report.Problems, want)
		}
	}
}
