package compat_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

func mustID(text string) target.ID {
	id, err := target.ParseID(text)
	if err != nil {
		panic(err)
	}
	return id
}

// bundleOf returns a plain bundle with code object v5 for each target, or v6 for a generic one.
func bundleOf(targets string, edits ...func(*inventory.Bundle)) inventory.Bundle {
	b := inventory.Bundle{Container: inventory.Plain}
	for i, text := range strings.Fields(targets) {
		id := mustID(text)
		e := inventory.Entry{Label: "hipv4-amdgcn-amd-amdhsa--" + text, Target: id, Size: 1000, TableEnd: int64(140 + 56*i)}
		e.Header = codeobject.Header{Format: codeobject.ELF, Target: id, Version: 5, HSA: true}
		switch {
		case id.Processor.IsGeneric():
			e.Header.Version, e.Header.GenericVersion = 6, 1
		case id.Processor == target.SPIRV:
			e.Label, e.Header = "hip-spirv64-amd-amdhsa--amdgcnspirv", codeobject.Header{Format: codeobject.SPIRV, Target: id}
		}
		b.Entries = append(b.Entries, e)
	}
	for _, edit := range edits {
		edit(&b)
	}
	return b
}

func compressed(version int) func(*inventory.Bundle) {
	return func(b *inventory.Bundle) { b.Container, b.CompressionVersion = inventory.Compressed, version }
}

func firstEntry(edit func(*inventory.Entry)) func(*inventory.Bundle) {
	return func(b *inventory.Bundle) { edit(&b.Entries[0]) }
}

func codeVersion(version int) func(*inventory.Bundle) {
	return firstEntry(func(e *inventory.Entry) { e.Header.Version = version })
}

func libraryOf(role inventory.Role, bundles ...inventory.Bundle) inventory.Part {
	return inventory.Part{Path: "lib" + string(role) + ".so", Role: role, Loading: inventory.Linked, Bundles: bundles}
}

func machineOf(gpus, env string) device.Machine {
	m := device.Machine{Env: device.RuntimeEnv(strings.Fields(env))}
	for i, text := range strings.Fields(gpus) {
		m.Devices = append(m.Devices, device.Device{AMD: true, Target: mustID(text), Node: new(i + 1)})
	}
	return m
}

func checkParts(rocm string, machine device.Machine, parts ...inventory.Part) *compat.Report {
	install := inventory.Install{Parts: parts}
	install.Runtime.ROCm, _ = inventory.ParseVersion(rocm) // "" leaves it unknown
	return compat.Check(&inventory.Inventory{Installs: []inventory.Install{install}}, []device.Machine{machine}, compat.Options{})
}

func verdictsOf(report *compat.Report) string {
	var verdicts []string
	for _, gpu := range report.GPUs {
		verdicts = append(verdicts, string(gpu.Verdict))
	}
	return strings.Join(verdicts, " ")
}

// These are the rules that the comparison with the real runtimes does not reach: other
// releases, rare machines, and bundles that no compiler makes. They follow HIP's and comgr's
// source, or single runs of those runtimes.
func TestRules(t *testing.T) {
	label := func(text string) func(*inventory.Bundle) {
		return firstEntry(func(e *inventory.Entry) { e.Label = text })
	}
	for _, c := range []struct {
		name, rocm, gpus, env string
		bundle                inventory.Bundle
		want, says            string
	}{
		{"v5 before 5.3", "5.2", "gfx1030", "", bundleOf("gfx1030"), "fails", "needs ROCm 5.3"},
		{"v2 loads", "6.3", "gfx900", "", bundleOf("gfx900", codeVersion(2)), "ok", ""},
		{"v2 is not known", "7.0", "gfx900", "", bundleOf("gfx900", codeVersion(2)), "unknown", "code object v2"},
		{"v3 is refused", "7.2", "gfx900", "", bundleOf("gfx900", codeVersion(3)), "fails", "code object v3"},
		{"a version from the future", "10.3", "gfx900", "", bundleOf("gfx900", codeVersion(8)), "unknown", "newer than v6"},
		{"CCOB v1 never works", "7.2", "gfx1030", "", bundleOf("gfx1030", compressed(1)), "fails", "CCOB v1"},
		{"CCOB v3 on AMD's 6.4", "6.4", "gfx1030", "", bundleOf("gfx1030", compressed(3)), "unknown", "version 3"},
		{"an unknown that does not decide", "6.4", "gfx1100", "", bundleOf("gfx1030", compressed(3)), "fails", ""},
		{"CCOB v3 on 7.2", "7.2", "gfx1030", "", bundleOf("gfx1030", compressed(3)), "ok", ""},
		{"generic on 6.3", "6.3", "gfx1031", "", bundleOf("gfx10-3-generic"), "fails", "needs ROCm 6.4"},
		{"generic on 7.0", "7.0", "gfx1031 gfx1036", "", bundleOf("gfx10-3-generic"), "ok ok", ""},
		{"generic on gfx1152", "6.4", "gfx1152", "", bundleOf("gfx11-generic"), "fails", ""},
		{"generic on gfx906", "7.0", "gfx906", "", bundleOf("gfx9-generic"), "unknown", "gfx9-generic code for gfx906"},
		{"SPIR-V on 6.3", "6.3", "gfx1031", "", bundleOf("amdgcnspirv"), "fails", "needs ROCm 6.4"},
		{"SPIR-V on 7.0", "7.0", "gfx1031 gfx1030", "", bundleOf("gfx1030 amdgcnspirv"), "unknown ok", "SPIR-V"},
		{"SPIR-V demanded", "7.0", "gfx1030", "HIP_FORCE_SPIRV_CODEOBJECT=1", bundleOf("gfx1030"), "fails", "unset HIP_FORCE"},
		{"a feature that the processor lacks", "6.3", "gfx1030", "", bundleOf("gfx1030:xnack-"), "fails", ""},
		{"sramecc decides", "6.3", "gfx906", "", bundleOf("gfx906:sramecc+"), "unknown", "sramecc"},
		{"sramecc does not decide", "6.3", "gfx906", "", bundleOf("gfx906:sramecc+ gfx906:sramecc-"), "ok", ""},
		{"one entry for two states", "6.3", "gfx90a:sramecc- gfx90a:sramecc+", "", bundleOf("gfx90a"), "fails fails", "sramecc differs"},
		{"one compressed entry", "6.3", "gfx90a:sramecc- gfx90a:sramecc+", "", bundleOf("gfx90a", compressed(2)), "unknown unknown", "sramecc differs"},
		{"xnack beside RDNA", "6.3", "gfx90a gfx1100", "HSA_XNACK=1 HIP_VISIBLE_DEVICES=0", bundleOf("gfx90a:xnack+"), "fails", "RDNA"},
		{"an empty first match", "6.3", "gfx90a", "", bundleOf("gfx90a gfx90a:xnack-", firstEntry(func(e *inventory.Entry) { e.Size = 0 })), "fails", "empty"},
		{"mislabelled", "6.3", "gfx1031", "", bundleOf("gfx1031", firstEntry(func(e *inventory.Entry) { e.Header.Target = mustID("gfx1030") })), "fails", "built for gfx1030"},
		{"unread", "6.3", "gfx1031", "", bundleOf("gfx1031", firstEntry(func(e *inventory.Entry) { e.Unread = true })), "unknown", "not read"},
		{"past the first page", "6.3", "gfx1031", "", bundleOf("gfx1031", firstEntry(func(e *inventory.Entry) { e.TableEnd = 4100 })), "fails", "4096"},
		{"one hyphen on 5.2", "5.2", "gfx900", "", bundleOf("gfx900", codeVersion(4), label("hip-amdgcn-amd-amdhsa-gfx900")), "ok", ""},
		{"one hyphen on 6.3", "6.3", "gfx900", "", bundleOf("gfx900", label("hip-amdgcn-amd-amdhsa-gfx900")), "fails", "under the name"},
		{"unknown environment", "6.3", "gfx900", "", bundleOf("gfx900", label("hipv4-amdgcn-amd-amdhsa-unknown-gfx900")), "fails", ""},
		{"unknown environment in a CCOB", "6.3", "gfx900", "", bundleOf("gfx900", compressed(2), label("hipv4-amdgcn-amd-amdhsa-unknown-gfx900")), "ok", ""},
		{"another kind", "6.3", "gfx900", "", bundleOf("gfx900", label("openmp-amdgcn-amd-amdhsa--gfx900")), "fails", ""},
		{"a gap on 5.2", "5.2", "gfx1030 gfx900", "", bundleOf("gfx1030", codeVersion(4)), "fails fails", "hipErrorNoBinaryForGpu"},
		{"a gap in a CCOB on 7.2", "7.2", "gfx1036 gfx1100", "", bundleOf("gfx1100", compressed(3)), "fails fails", ""},
		{"a gap on 10.0", "10.0", "gfx1036 gfx1100", "", bundleOf("gfx1100"), "fails unknown", "keeps working on the other GPUs"},
		{"a gap on 10.1", "10.1", "gfx1036 gfx1100", "", bundleOf("gfx1100"), "fails ok", ""},
		{"a gap without deferred loading", "6.3", "gfx1100 gfx1036", "HIP_ENABLE_DEFERRED_LOADING=0", bundleOf("gfx1100"), "fails fails", ""},
		{"Hawaii alone", "6.0", "gfx701", "", bundleOf("gfx701"), "fails", ""},
		{"Hawaii beside a newer GPU", "6.0", "gfx701 gfx900", "", bundleOf("gfx701 gfx900"), "ok ok", ""},
		{"Polaris on 7.0", "7.0", "gfx1100 gfx803", "", bundleOf("gfx803 gfx1100"), "fails fails", "use ROCm 6.4"},
		{"a GPU newer than the runtime", "6.1", "gfx1201", "", bundleOf("gfx1201"), "fails", "use ROCm 6.2 or later"},
		{"a GPU and a build", "6.1", "gfx1201", "", bundleOf("gfx1100"), "fails", "use ROCm 6.2 or later, and use a build that has gfx1201"},
		{"a GPU newer than gfxkit", "", "gfx1300", "", bundleOf("gfx1300"), "unknown", "does not know the processor"},
		{"an override across families", "6.3", "gfx1010", "HSA_OVERRIDE_GFX_VERSION=10.3.0", bundleOf("gfx1030"), "fails", "instruction set differs"},
		{"a node's override on 6.2", "6.2", "gfx1031", "HSA_OVERRIDE_GFX_VERSION_1=10.3.0", bundleOf("gfx1030"), "unknown", "one KFD node"},
	} {
		report := checkParts(c.rocm, machineOf(c.gpus, c.env), libraryOf(inventory.Required, c.bundle))
		if got := verdictsOf(report); got != c.want || !strings.Contains(fmt.Sprintf("%+v", report.GPUs), c.says) {
			t.Errorf("%s: want %q and %q, got %+v", c.name, c.want, c.says, report.GPUs)
		}
	}
}

func TestRolesAndProblems(t *testing.T) {
	good, other := libraryOf(inventory.Required, bundleOf("gfx1100")), bundleOf("gfx90a")
	damaged := func(p inventory.Part) inventory.Part { p.Damage = "truncated"; return p }
	for name, c := range map[string]struct {
		parts   []inventory.Part
		problem string
		want    compat.Verdict
	}{
		"nothing":                      {want: compat.NoCode},
		"nothing readable":             {problem: "gone.so", want: compat.Unknown},
		"an optional gap":              {parts: []inventory.Part{good, libraryOf(inventory.Optional, other)}, want: compat.Limited},
		"optional damage":              {parts: []inventory.Part{good, damaged(libraryOf(inventory.Optional))}, problem: "liboptional.so", want: compat.Limited},
		"required damage":              {parts: []inventory.Part{damaged(good)}, problem: good.Path, want: compat.Unknown},
		"another file's damage":        {parts: []inventory.Part{good}, problem: "gone.so", want: compat.Unknown},
		"a failure outranks a problem": {parts: []inventory.Part{damaged(libraryOf(inventory.Required, other))}, problem: "gone.so", want: compat.Fails},
		"one bundle of two":            {parts: []inventory.Part{libraryOf(inventory.Required, bundleOf("gfx1100"), other)}, want: compat.Fails},
	} {
		inv := &inventory.Inventory{Installs: []inventory.Install{{Parts: c.parts}}}
		if c.problem != "" {
			inv.Problems = []inventory.Problem{{Path: c.problem, Message: "truncated", InPart: c.problem != "gone.so"}}
		}
		if got := compat.Check(inv, []device.Machine{machineOf("gfx1100", "")}, compat.Options{}).Verdict; got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestRuntimeOfUnknownVersionIsTriedAsEachRelease(t *testing.T) {
	for targets, want := range map[string]compat.Verdict{"gfx1100": compat.OK, "gfx11-generic": compat.Unknown, "gfx900": compat.Fails} {
		install := inventory.Install{Parts: []inventory.Part{libraryOf(inventory.Required, bundleOf(targets))}}
		install.Runtime = inventory.Runtime{Path: "libamdhip64.so", AtLeast: inventory.Version{Major: 6, Minor: 2}}
		report := compat.Check(&inventory.Inventory{Installs: []inventory.Install{install}}, []device.Machine{machineOf("gfx1100", "")}, compat.Options{})
		if report.Verdict != want {
			t.Errorf("%s: %s, want %s", targets, report.Verdict, want)
		}
	}
}

func TestNoPermissionIsNotNoGPU(t *testing.T) {
	machine := machineOf("gfx1100 gfx1100", "")
	machine.Devices[1].Access = device.Denied
	report := checkParts("6.3", machine, libraryOf(inventory.Required, bundleOf("gfx1100")))
	if verdictsOf(report) != "fails fails" || !strings.Contains(report.GPUs[0].Cause, "permission") || !strings.Contains(report.GPUs[0].Fixes[0].Summary, "usermod") {
		t.Errorf("%+v", report.GPUs)
	}
}

func TestUnrelatedCodeNeverMakesAVerdictWorse(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	pool := strings.Fields("gfx803 gfx900 gfx906 gfx90a gfx942 gfx1010 gfx1030 gfx1031 gfx1036 gfx1100 gfx1103 gfx1152 gfx1201")
	pick := func(items ...string) string { return items[random.IntN(len(items))] }
	order := []compat.Verdict{compat.OK, compat.Limited, compat.Unknown, compat.Fails}
	seen := map[compat.Verdict]bool{}
	for range 500 {
		gpus := pick(pool...) + " " + pick("", pick(pool...))
		targets := pick(gpus, gpus, pick(pool...), "gfx11-generic gfx10-3-generic", "amdgcnspirv")
		rocm, machine := pick("5.7", "6.0", "6.1", "6.3", "6.4", "7.2", "10.0", "10.3"), machineOf(gpus, "")
		before := checkParts(rocm, machine, libraryOf(inventory.Required, bundleOf(targets)))
		after := checkParts(rocm, machine, libraryOf(inventory.Required, bundleOf(pick("gfx908 "+targets, targets+" gfx908"))))
		for i, gpu := range before.GPUs {
			seen[gpu.Verdict] = true
			if slices.Index(order, after.GPUs[i].Verdict) > slices.Index(order, gpu.Verdict) {
				t.Fatalf("%s on %s, ROCm %s: %s, and with gfx908 added %s", targets, gpus, rocm, verdictsOf(before), verdictsOf(after))
			}
		}
	}
	if len(seen) < 3 {
		t.Errorf("the cases gave only %v", seen)
	}
}

// FuzzVariables covers the parsers of overrides, device lists and versions, and the search for fixes behind them.
func FuzzVariables(f *testing.F) {
	f.Add("HSA_OVERRIDE_GFX_VERSION=10.3.0\nHIP_VISIBLE_DEVICES=1,0", "6.3.3-74")
	f.Add("HSA_OVERRIDE_GFX_VERSION_2=+9. 0.10\nROCR_VISIBLE_DEVICES=0x1, GPU-1,,2\nHSA_XNACK=1", "7.10.0a20251124")
	f.Add("CUDA_VISIBLE_DEVICES=\nHSA_ENABLE_SRAMECC=0\nHIP_ENABLE_DEFERRED_LOADING=0", "5.2")
	f.Fuzz(func(t *testing.T, env, rocm string) {
		machine := machineOf("gfx1031 gfx90a gfx1010", "")
		machine.Devices[1].UUID = "GPU-1122334455667788"
		machine.Env = device.RuntimeEnv(strings.Split(env, "\n"))
		for _, gpu := range checkParts(rocm, machine, libraryOf(inventory.Required, bundleOf("gfx1030 gfx90a:xnack-"))).GPUs {
			if gpu.Index == 2 && gpu.Verdict.Runs() {
				t.Errorf("no variable can make this code run on gfx1010: %+v", gpu)
			}
		}
	})
}
