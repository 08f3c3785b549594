package loader

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// randomScenario has GPUs, code and variables among which sramecc can matter in each way.
func randomScenario(t *testing.T, random *rand.Rand) *Scenario {
	t.Helper()
	const gpus = "gfx900 gfx906 gfx908 gfx90a gfx90a:sramecc- gfx942 gfx942:sramecc+ gfx950 gfx1030"
	const code = gpus + " gfx906:sramecc+ gfx9-generic gfx9-4-generic gfx9-4-generic:sramecc-"
	pick := func(words string) string { return strings.Fields(words)[random.IntN(len(strings.Fields(words)))] }
	pickID := func(words string) target.ID {
		id, err := target.ParseID(pick(words))
		if err != nil {
			t.Fatal(err)
		}
		return id
	}
	bundle := inventory.Bundle{Container: inventory.Plain}
	if random.IntN(3) == 0 {
		bundle = inventory.Bundle{Container: inventory.Compressed, CompressionVersion: 2}
	}
	for range 1 + random.IntN(4) {
		id := pickID(code)
		header := codeobject.Header{Format: codeobject.ELF, Target: id, Version: 5, HSA: true}
		if id.Processor.IsGeneric() {
			header.Version, header.GenericVersion = 6, 1
		} else if random.IntN(8) == 0 { // the entry's name leaves out what the code needs
			id.SRAMECC = target.Any
		}
		bundle.Entries = append(bundle.Entries, inventory.Entry{Target: id, Size: 1, Header: header})
	}
	part := &inventory.Part{Role: inventory.Required, Loading: inventory.Linked, Bundles: []inventory.Bundle{bundle}}
	release, _ := inventory.ParseVersion(pick("5.7 6.1 6.3 6.4 7.2"))
	s := &Scenario{
		Software: &Software{Parts: []Part{NewPart(part)}},
		Runtime:  ResolveRuntime(inventory.Runtime{ROCm: release, Patched: random.IntN(10) == 0}),
		Env: device.RuntimeEnv([]string{pick("A=1 A=1 A=1 HIP_VISIBLE_DEVICES=1,0 HSA_ENABLE_SRAMECC=0 " +
			"HSA_OVERRIDE_GFX_VERSION=9.0.0 HSA_OVERRIDE_GFX_VERSION=9.4.2 HSA_OVERRIDE_GFX_VERSION_1=9.0.6")}),
	}
	for range 1 + random.IntN(4) {
		s.GPUs = append(s.GPUs, device.Device{AMD: true, Target: pickID(gpus)})
	}
	return s
}

func TestSettlingSRAMECCChangesNoJudgement(t *testing.T) {
	judge := func(s *Scenario) (merged Result, simulations int) {
		var runs []run
		for sim := range s.simulations() {
			result := sim.runApplication()
			runs = append(runs, run{Result: result, assumed: sim.hip.assumed})
		}
		return mergeRuns(runs), len(runs)
	}
	random, shortened := rand.New(rand.NewPCG(1, 1)), 0
	for range 10000 {
		s := randomScenario(t, random)
		want, all := judge(s)
		got, fewer := judge(s.pinIrrelevantSRAMECC())
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("%v with %v and code for %v:\ngot  %+v\nwant %+v", s.GPUs, s.Env, s.Parts()[0].Targets, got, want)
		}
		if fewer < all {
			shortened++
		}
	}
	if shortened < 2000 {
		t.Errorf("only %d scenarios took fewer simulations", shortened)
	}
}
