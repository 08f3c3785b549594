package compat_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// slim returns a copy of a part with only the code for which keep is true, as a scan would find it.
func slim(part inventory.Part, gpus []target.Processor, keep func(target.ID) bool) inventory.Part {
	remove := func(record **inventory.Slimmed, id target.ID) bool {
		if keep(id) {
			return false
		}
		if *record == nil {
			*record = &inventory.Slimmed{For: gpus}
		}
		(*record).Removed = append((*record).Removed, id)
		return true
	}
	part.Bundles = slices.Clone(part.Bundles)
	for i := range part.Bundles {
		b := &part.Bundles[i]
		b.Entries = slices.DeleteFunc(slices.Clone(b.Entries), func(e inventory.Entry) bool {
			return remove(&b.Slimmed, e.Target)
		})
	}
	if part.Side != nil {
		side := *part.Side
		side.Choices = slices.DeleteFunc(slices.Clone(side.Choices), func(c inventory.Choice) bool {
			return remove(&side.Slimmed, c.Targets[0])
		})
		part.Side = &side
	}
	return part
}

func slimFor(gpu target.Processor, part inventory.Part) inventory.Part {
	return slim(part, []target.Processor{gpu}, func(id target.ID) bool { return id.Processor == gpu })
}

func namedLibrary(path string, role inventory.Role, bundles ...inventory.Bundle) inventory.Part {
	part := libraryOf(role, bundles...)
	part.Path = path
	return part
}

func sideFilesOf(kind inventory.SideKind, role inventory.Role, targets string) inventory.Part {
	side := &inventory.SideFiles{Kind: kind}
	for text := range strings.FieldsSeq(targets) {
		code := bundleOf(text)
		code.Container = inventory.Bare
		choice := inventory.Choice{Path: text, Targets: []target.ID{mustID(text)}, Bundles: []inventory.Bundle{code}}
		side.Choices = append(side.Choices, choice)
	}
	return inventory.Part{Path: string(kind), Role: role, Loading: inventory.Module, Side: side}
}

func fixKinds(gpu *compat.GPU) string {
	var fixes []string
	for _, fix := range gpu.Fixes {
		var steps []string
		for _, step := range fix.Steps {
			steps = append(steps, string(step.Kind))
		}
		fixes = append(fixes, strings.Join(steps, "+"))
	}
	return strings.Join(fixes, " ")
}

func TestSlimmingIsBlamedOnlyForWhatItRemoved(t *testing.T) {
	library := func(targets string) inventory.Part { return libraryOf(inventory.Required, bundleOf(targets)) }
	wheels := sideFilesOf(inventory.Kpack, inventory.Required, "gfx1030 gfx1100")
	wheels.Side.Package, wheels.Side.Installed = "device-@GFXARCH@==1", []target.Processor{"gfx1030", "gfx1100"}
	torch := namedLibrary("libtorch_hip.so", inventory.Required, bundleOf("gfx942 gfx1100"), bundleOf("gfx942"))
	tests := []struct {
		name, rocm, gpus, env string
		patched               bool
		part                  inventory.Part
		// The rest is about the last GPU, after slimming for gfx1100.
		verdict compat.Verdict
		blamed  bool
		fixes   string
	}{
		{"kept", "6.4", "gfx1100", "", false, library("gfx1030 gfx1100"), compat.OK, false, ""},
		{"dropped", "6.4", "gfx1030", "", false, library("gfx1030 gfx1100"), compat.Fails, true, "reinstall"},
		{"emptied", "6.4", "gfx1030", "", false, library("gfx1030"), compat.Fails, true, "reinstall"},
		{"never built", "6.4", "gfx90a", "", false, library("gfx1030 gfx1100"), compat.Fails, false, "rebuild"},
		{"generic", "6.4", "gfx1032", "", false, library("gfx10-3-generic gfx1100"), compat.Fails, true, "reinstall"},
		{"ignored generic", "6.1", "gfx906", "", false, library("gfx9-generic gfx1100"), compat.Fails, false,
			"reinstall+change_rocm rebuild"},
		{"SPIR-V", "7.0", "gfx90a", "", false, library("amdgcnspirv gfx1100"), compat.Fails, true, "reinstall rebuild"},
		{"relative", "5.7", "gfx1031", "", true, library("gfx1030 gfx1100"), compat.Fails, true, "reinstall"},
		{"override", "6.4", "gfx1031", "HSA_OVERRIDE_GFX_VERSION=10.3.0", false, library("gfx1030 gfx1100"),
			compat.Fails, true, "reinstall"},
		{"override to be set", "6.4", "gfx1031", "", false, library("gfx1030 gfx1100"), compat.Fails, true,
			"reinstall+override rebuild"},
		{"override onto what is kept", "6.4", "gfx1101", "", false, library("gfx1100 gfx1101"), compat.Fails, true,
			"reinstall override"},
		{"beside a dropped GPU", "6.3", "gfx1030 gfx1100", "", false, library("gfx1030 gfx1100"), compat.Fails, true,
			"hide_gpus reinstall"},
		{"beside one never built", "6.3", "gfx90a gfx1100", "", false, library("gfx1030 gfx1100"), compat.Fails, false,
			"hide_gpus rebuild"},
		{"other xnack", "6.4", "gfx90a:xnack-", "", false, library("gfx90a:xnack+ gfx1100"), compat.Fails, true,
			"reinstall+xnack rebuild"},
		{"optional", "6.4", "gfx1201", "", false, sideFilesOf(inventory.HipBLASLt, inventory.Optional, "gfx1201"),
			compat.Limited, true, "reinstall bypass_library"},
		{"device wheel", "7.13", "gfx1030", "", false, wheels, compat.Fails, true, "reinstall"},
		{"other device wheel", "7.13", "gfx1201", "", false, wheels, compat.Fails, false, "install_packages rebuild"},
		{"special bundle", "6.4", "gfx942", "", false, torch, compat.Fails, true, "reinstall"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			install := inventory.Install{Parts: []inventory.Part{slimFor("gfx1100", test.part)}}
			install.Runtime.ROCm, _ = inventory.ParseVersion(test.rocm)
			install.Runtime.Debian, install.Runtime.Patched = test.patched, test.patched
			report := checkInstall(install, machineOf(test.gpus, test.env))
			gpu := &report.GPUs[len(report.GPUs)-1]
			saysSo := strings.Contains(gpu.Cause, "slimmed for gfx1100")
			if gpu.Verdict != test.verdict || gpu.Slimmed != test.blamed || saysSo != test.blamed {
				t.Errorf("got %s, slimmed %v: %s", gpu.Verdict, gpu.Slimmed, gpu.Cause)
			}
			if got := fixKinds(gpu); got != test.fixes {
				t.Errorf("got the fixes %q, want %q", got, test.fixes)
			}
		})
	}
}

func checkInstall(install inventory.Install, machines ...device.Machine) *compat.Report {
	return compat.Check(&inventory.Inventory{Installs: []inventory.Install{install}}, machines, compat.Options{})
}

func TestReinstallNamesWhatHoldsTheRemovedCode(t *testing.T) {
	torch := inventory.Package{Manager: inventory.Pip, Name: "torch", Version: "2.9.1", Environment: "/my env/python"}
	owned := namedLibrary("/my env/libc10_hip.so", inventory.Required, bundleOf("gfx1030 gfx1100"))
	owned.Owner = torch
	member, unowned := owned, owned
	member.Path, unowned.Owner = "torch.whl!torch/libc10_hip.so", inventory.Package{}
	split := sideFilesOf(inventory.Kpack, inventory.Required, "gfx1030 gfx1100")
	split.Owner, split.Side.Package = torch, "device-@GFXARCH@==1"
	perGPU := sideFilesOf(inventory.PerGPU, inventory.Required, "gfx1030 gfx1100")
	perGPU.Owner = torch
	perGPU.Owner.Name = "kernels-gfx1100"
	const pip = ": '/my env/python' -m pip install --force-reinstall --no-deps "
	for want, part := range map[string]inventory.Part{
		pip + "torch==2.9.1":        owned,
		pip + "device-gfx1030==1":   split,
		pip + "kernels-gfx1030==":   perGPU,
		"the original of torch.whl": member,
		"reinstall the software":    unowned,
	} {
		fix := checkParts("7.13", machineOf("gfx1030", ""), slimFor("gfx1100", part)).Machines[0].Recommendation
		if fix == nil || fix.Kind != compat.FixReinstall || !strings.Contains(fix.Summary, want) {
			t.Errorf("got %+v, want %q", fix, want)
		}
	}
}

func TestSlimmedApplicationSaysWhyItFallsBack(t *testing.T) {
	kernels := sideFilesOf(inventory.RocBLAS, inventory.Required, "gfx1030 gfx1100")
	for _, hasVulkan := range []bool{false, true} {
		install := inventory.Install{
			Runtime:     inventory.Runtime{ROCm: inventory.Version{Major: 6, Minor: 4}},
			Parts:       []inventory.Part{slimFor("gfx1100", kernels)},
			Application: &inventory.Application{Name: "Ollama", Versions: "0.30 or later", Checks: kernels.Path},
		}
		install.Application.HasVulkan = hasVulkan
		gpu := &checkInstall(install, machineOf("gfx1030", "OLLAMA_VULKAN=1")).GPUs[0]
		blames := strings.Contains(gpu.Cause, "slimmed for gfx1100") && !strings.Contains(gpu.Cause, "not built")
		if gpu.Fallback == "" || !blames || !strings.HasPrefix(fixKinds(gpu), "reinstall") {
			t.Errorf("with Vulkan %v: %s; fixes %s", hasVulkan, gpu.Cause, fixKinds(gpu))
		}
	}
}

var slimmableGPUs = strings.Fields("gfx906 gfx908 gfx90a gfx942 gfx950 gfx1030 gfx1031 gfx1100 gfx1101 gfx1201")

func someOf(random *rand.Rand, names []string, least int) []string {
	names = slices.Clone(names)
	random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	return names[:least+random.IntN(len(names)-least+1)]
}

// randomSoftware favors libraries that leave GPUs out of some bundles, on purpose or not.
func randomSoftware(random *rand.Rand) []inventory.Part {
	instinct := strings.Fields("gfx908 gfx90a gfx942 gfx950")
	pools := [][]string{slimmableGPUs, slimmableGPUs, instinct, instinct[2:], {"gfx11-generic", "gfx942", "gfx1030"}}
	roles := []inventory.Role{inventory.Required, inventory.Required, inventory.Optional}
	var parts []inventory.Part
	names := "libtorch_hip.so libMIOpen.so.1 libonnxruntime_providers_rocm.so librccl.so.1 libother.so"
	for _, name := range someOf(random, strings.Fields(names), 1) {
		all := someOf(random, pools[random.IntN(len(pools))], 2)
		part := namedLibrary(name, roles[random.IntN(len(roles))], bundleOf(strings.Join(all, " ")))
		for range random.IntN(3) {
			pool := pools[random.IntN(len(pools))]
			some := slices.DeleteFunc(slices.Clone(all), func(p string) bool { return !slices.Contains(pool, p) })
			if len(some) > 0 {
				part.Bundles = append(part.Bundles, bundleOf(strings.Join(someOf(random, some, 1), " ")))
			}
		}
		parts = append(parts, part)
	}
	parts = parts[:min(len(parts), 1+random.IntN(2))]
	kinds := []inventory.SideKind{inventory.RocBLAS, inventory.HipBLASLt, inventory.MIOpen, inventory.PerGPU}
	if i := random.IntN(2 * len(kinds)); i < len(kinds) {
		targets := strings.Join(someOf(random, slimmableGPUs, 5), " ")
		parts = append(parts, sideFilesOf(kinds[i], roles[random.IntN(len(roles))], targets))
	}
	return parts
}

// The judgement of the original is the oracle for that of the slimmed software.
func TestSlimmingChangesOnlyTheVerdictsOfDroppedGPUs(t *testing.T) {
	var machines []device.Machine
	for _, gpu := range slimmableGPUs {
		machines = append(machines, machineOf(gpu, ""))
	}
	losses := 0
	for seed := range uint64(120) {
		random := rand.New(rand.NewPCG(seed, 15))
		var kept []target.Processor
		for _, name := range someOf(random, slimmableGPUs, 2)[:1+random.IntN(2)] {
			kept = append(kept, target.Processor(name))
		}
		keep := func(id target.ID) bool {
			return slices.ContainsFunc(kept, func(p target.Processor) bool {
				return id.Processor == p || id.Processor == p.Generic()
			})
		}
		original := inventory.Install{Parts: randomSoftware(random)}
		original.Runtime.ROCm, _ = inventory.ParseVersion(someOf(random, []string{"5.7", "6.1", "6.4", "7.1"}, 1)[0])
		slimmed := original
		slimmed.Parts = nil
		for _, part := range original.Parts {
			slimmed.Parts = append(slimmed.Parts, slim(part, kept, keep))
		}

		together := machineOf(strings.Trim(fmt.Sprint(kept), "[]"), "")
		if slices.ContainsFunc(slimmed.Parts, lostGenericCode) {
			// Any generic entry changes what some releases do beside a GPU that has no code.
			together = machines[0]
		}
		before := checkInstall(original, append(machines, together)...)
		after := checkInstall(slimmed, append(machines, together)...)
		for i := range after.GPUs {
			was, now := &before.GPUs[i], &after.GPUs[i]
			if fault := slimmingFault(was, now, slices.Contains(kept, now.Target.Processor)); fault != "" {
				t.Fatalf("seed %d, kept %v, GPU %s: %s\nbefore: %+v\nafter:  %+v", seed, kept, now.Target, fault, was, now)
			}
			if was.Verdict != now.Verdict {
				losses++
			}
		}
	}
	if losses < 100 {
		t.Errorf("only %d verdicts changed, which tests too little", losses)
	}
}

func lostGenericCode(part inventory.Part) bool {
	isGeneric := func(id target.ID) bool { return id.Processor.IsGeneric() }
	return part.Slimmed() != nil && slices.ContainsFunc(part.Slimmed().Removed, isGeneric)
}

func slimmingFault(was, now *compat.GPU, isKept bool) string {
	for p, part := range now.Parts {
		switch change := part.Verdict.Compare(was.Parts[p].Verdict); {
		case change < 0, isKept && (change != 0 || part.Slimmed || part.Note != was.Parts[p].Note):
			return part.Path + " changed"
		case change > 0 && (!part.Slimmed || !strings.Contains(part.Cause, "was slimmed")):
			return part.Path + " does not blame slimming"
		case part.Slimmed && !slices.ContainsFunc(was.Parts[p].Targets, func(id target.ID) bool {
			return id.Matches(now.SeenAs)
		}):
			return part.Path + " never had the code"
		}
	}
	switch change := now.Verdict.Compare(was.Verdict); {
	case change < 0, isKept && change != 0:
		return "the verdict changed"
	case change > 0 && (!now.Slimmed || !strings.Contains(now.Cause, "slimmed for")):
		return "slimming is not blamed"
	case change > 0 && was.Verdict.Runs() && (len(now.Fixes) == 0 || now.Fixes[0].Kind != compat.FixReinstall):
		return "the first fix is not to reinstall"
	case len(was.Fixes) > 0 && len(now.Fixes) == 0:
		return "no fix is left"
	}
	return ""
}
