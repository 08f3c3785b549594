package compat_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

func builtFor(version int, ids []target.ID) *inventory.Inventory {
	bundle := inventory.Bundle{Container: inventory.Plain}
	for _, id := range ids {
		header := codeobject.Header{Format: codeobject.ELF, Target: id, Version: version, GenericVersion: 1, HSA: true}
		bundle.Entries = append(bundle.Entries, inventory.Entry{Target: id, Size: 100, Header: header})
	}
	part := inventory.Part{Path: "lib.so", Role: inventory.Required, Loading: inventory.Linked, Bundles: []inventory.Bundle{bundle}}
	return &inventory.Inventory{Installs: []inventory.Install{{Parts: []inventory.Part{part}}}}
}

func randomFleet(r *rand.Rand, size int) []device.Machine {
	pool := strings.Fields(`gfx803 gfx900 gfx906:sramecc+ gfx90a:sramecc+ gfx90a:sramecc- gfx90a gfx942:sramecc+ gfx942:sramecc-
		gfx950:sramecc+ gfx1030 gfx1031 gfx1036 gfx1100 gfx1103 gfx1152 gfx1201 gfx1410`)
	envs := []device.Env{nil, nil, nil, nil, {device.EnvOverride: "10.3.0"}, {device.EnvHIPVisible: "1"}, {device.EnvNodeOverride(1): "11.0.0"}, {device.EnvROCrVisible: "GPU-1"}}
	first := r.IntN(len(pool))
	machines := make([]device.Machine, size)
	for i := range machines {
		machines[i] = device.Machine{Name: fmt.Sprint("node", i), Env: envs[r.IntN(len(envs))]}
		for gpu := range 1 + r.IntN(2) {
			id, _ := target.ParseID(pool[(first+r.IntN(4))%len(pool)])
			machines[i].Devices = append(machines[i].Devices, device.Device{
				AMD: true, Target: id, Node: new(gpu + 1 + r.IntN(8)/7), PCIAddress: fmt.Sprintf("0000:%02x:00.0", r.IntN(256)), UUID: fmt.Sprintf("GPU-%d0", r.IntN(2)),
			})
		}
	}
	return machines
}

func forRelease(major, minor int) compat.Options {
	return compat.Options{Runtime: inventory.Runtime{ROCm: inventory.Version{Major: major, Minor: minor}}}
}

func TestFoldingChangesNoJudgement(t *testing.T) {
	inv := builtFor(5, []target.ID{{Processor: "gfx90a"}, {Processor: "gfx1030"}, {Processor: "gfx1100"}})
	for seed := range uint64(6) {
		machines, opts := randomFleet(rand.New(rand.NewPCG(seed, 0)), 150), forRelease(6, 3)
		report, verdicts := compat.Check(inv, machines, opts), compat.Verdicts(inv, machines, opts)
		groups := 0
		for i, got := range report.Machines {
			want := compat.Check(inv, machines[i:i+1], opts).Machines[0]
			if groups, want.Group = max(groups, got.Group+1), got.Group; !reflect.DeepEqual(got, want) || verdicts[i] != want.Verdict {
				t.Fatalf("%+v\nin the fleet: %s, %+v\nalone: %+v", machines[i], verdicts[i], got, want)
			}
		}
		if groups > len(machines)*3/4 {
			t.Errorf("%d machines that differ mostly in their slots make %d groups", len(machines), groups)
		}
	}
}

func TestPlansPassAndAreMinimal(t *testing.T) {
	releases := []compat.Options{forRelease(5, 2), forRelease(6, 0), forRelease(6, 2), forRelease(6, 4), forRelease(7, 0), forRelease(10, 1)}
	whole := 0
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 1))
		machines, opts := randomFleet(r, 1+r.IntN(4)), releases[r.IntN(len(releases))]
		plan := compat.PlanBuild(machines, compat.PlanOptions{Options: opts, Generic: r.IntN(2) == 0})
		version := 6
		if len(plan.CompilerFlags) > 0 {
			version = int(plan.CompilerFlags[0][len("-mcode-object-version=")] - '0')
		}
		passing := func(ids []target.ID) (gpus int, verdict compat.Verdict) {
			report := compat.Check(builtFor(version, ids), machines, opts)
			return len(slices.DeleteFunc(report.GPUs, func(gpu compat.GPU) bool { return gpu.Verdict != compat.OK })), report.Verdict
		}
		gpus, verdict := passing(plan.OffloadArchs)
		if (verdict == compat.OK) != (plan.Verdict == compat.OK) || (verdict == compat.OK) != (len(plan.Uncovered) == 0) {
			t.Fatalf("seed %d: a build of %+v is %s", seed, plan, verdict)
		}
		if verdict == compat.OK {
			whole++
		}
		for i, id := range plan.OffloadArchs {
			if fewer, _ := passing(slices.Delete(slices.Clone(plan.OffloadArchs), i, i+1)); fewer >= gpus {
				t.Errorf("seed %d: %v does not need %s", seed, plan.OffloadArchs, id)
			}
		}
	}
	if whole < 60 {
		t.Errorf("only %d plans cover their whole fleet", whole)
	}
}

func ExamplePlanBuild() {
	var machines []device.Machine
	for _, name := range []string{"MI210", "RX 7900 XTX", "780M"} {
		machine, _ := device.ForGPU(name)
		machines = append(machines, machine)
	}
	rocm := compat.Options{Runtime: inventory.Runtime{ROCm: inventory.Version{Major: 6, Minor: 4}}}
	fmt.Println(compat.PlanBuild(machines, compat.PlanOptions{Options: rocm}).OffloadArchs)
	fmt.Println(compat.PlanBuild(machines, compat.PlanOptions{Options: rocm, Generic: true}).OffloadArchs)
	// Output:
	// [gfx90a gfx1100 gfx1103]
	// [gfx90a gfx11-generic]
}
