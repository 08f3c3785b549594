package kernels_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

const (
	anyXNACK = "gfx90a"
	xnackOff = "gfx90a:xnack-"
	xnackOn  = "gfx90a:xnack+"
	bothWays = xnackOff + " " + xnackOn
	merged   = "(gfx90a:xnack-, gfx90a:xnack+ -> gfx90a)"
	split    = "(gfx90a -> gfx90a:xnack-, gfx90a:xnack+)"
)

func single(targets string, list ...codeobject.Kernel) build {
	return build{library("a.so", targets, list...)}
}

// oneBundle puts the entries of several one-bundle builds in one library.
func oneBundle(builds ...build) build {
	var bundle inventory.Bundle
	for _, b := range builds {
		bundle.Entries = append(bundle.Entries, b[0].Bundles[0].Entries...)
	}
	return build{{Path: "a.so", Loading: inventory.Linked, Bundles: []inventory.Bundle{bundle}}}
}

func TestPairing(t *testing.T) {
	const (
		ofFloat, ofInt, ofLong, ofChar = "_Z1kPf", "_Z1kPi", "_Z1kPl", "_Z1kPc"
		scan3, scan4                   = "_ZN7rocprim17ROCPRIM_304000_NS4scanE", "_ZN7rocprim17ROCPRIM_400001_NS4scanE"
	)
	lean := func(name string) codeobject.Kernel { return kernel(name, 24, 0) }
	heavy := func(name string) codeobject.Kernel { return kernel(name, 128, 0) }
	spilling := func(name string) codeobject.Kernel { return kernel(name, 24, 3) }
	for name, c := range map[string]struct {
		before, after build
		want          string
	}{
		"a new overload, and a setting dropped": {
			single(xnackOff, heavy(ofFloat), lean(ofInt)), single(anyXNACK, kernel(ofLong, 200, 0), heavy(ofFloat), lean(ofInt)),
			"(gfx90a:xnack- -> gfx90a) new=1 gone=0",
		},
		"one overload left on each side": {
			single(xnackOff, heavy(ofFloat), lean(ofInt)), single(anyXNACK, heavy(ofFloat), heavy(ofLong)),
			"(gfx90a:xnack- -> gfx90a) worse! renamed=1",
		},
		"two new overloads": {single(anyXNACK, lean(ofInt)), single(anyXNACK, heavy(ofLong), heavy(ofChar)), "new=2 gone=1"},
		"two old overloads": {single(anyXNACK, lean(ofInt), lean(ofChar)), single(anyXNACK, heavy(ofLong)), "new=1 gone=2"},
		"copies are one candidate": {
			single(bothWays, lean(ofInt), lean(ofInt)), single(bothWays, lean(ofLong), lean(ofLong)), "renamed=4",
		},
		"overloads in a versioned namespace": {
			single(anyXNACK, lean(scan3+"Pf"), heavy(scan3+"Pi")), single(anyXNACK, heavy(scan4+"Pf"), lean(scan4+"Pi")),
			"worse! better renamed=2",
		},
		"static kernels of one name": {
			single(anyXNACK, lean("_ZL1kv.intern.1"), spilling("_ZL1kv.intern.2")),
			single(anyXNACK, spilling("_ZL1kv.intern.3"), lean("_ZL1kv.intern.4")), "renamed=2",
		},
		"a merge that is worse for xnack-": {
			oneBundle(single(xnackOff, lean("k")), single(xnackOn, heavy("k"))), single(anyXNACK, heavy("k")), merged + " worse!",
		},
		"a merge that is worse for xnack+": {
			oneBundle(single(xnackOff, heavy("k")), single(xnackOn, lean("k"))), single(anyXNACK, heavy("k")), merged + " worse!",
		},
		"a merge with copies": {
			single(bothWays, lean("k"), spilling("k")), single(anyXNACK, spilling("k"), lean("k")), merged,
		},
		"a split that is worse for one": {
			single(anyXNACK, lean("k")), oneBundle(single(xnackOff, lean("k")), single(xnackOn, heavy("k"))), split + " worse!",
		},
		"variants are not crossed": {
			oneBundle(single(xnackOff, lean("k")), single(xnackOn, heavy("k"))),
			oneBundle(single(xnackOff, heavy("k")), single(xnackOn, lean("k"))), "worse! better",
		},
		"a setting turned round": {
			single(xnackOff, lean("k")), single(xnackOn, heavy("k")), "(gfx90a:xnack- -> gfx90a:xnack+)! worse!",
		},
		"a variant gained": {single(xnackOff, spilling("k")), single(bothWays, spilling("k")), "+gfx90a:xnack+"},
		"a variant lost":   {single(bothWays, spilling("k")), single(xnackOff, spilling("k")), "-gfx90a:xnack+!"},
		"a target gained that another file had": {
			build{library("a.so", "gfx906", spilling("k")), library("b.so", "gfx908")},
			build{library("a.so", "gfx906 gfx908", spilling("k")), library("b.so", "gfx908")}, "+gfx908",
		},
		"one bundle narrowed": {
			build{twoBundles(library("a.so", anyXNACK, lean("j")), library("", anyXNACK, lean("k")))},
			build{twoBundles(library("a.so", anyXNACK, lean("j")), library("", xnackOff, heavy("k")))},
			"(gfx90a -> gfx90a:xnack-)! worse!",
		},
		"one bundle split": {
			build{twoBundles(library("a.so", anyXNACK, lean("j")), library("", anyXNACK, lean("k")))},
			build{twoBundles(library("a.so", anyXNACK, lean("j")), library("", bothWays, lean("k")))},
			"+gfx90a:xnack- +gfx90a:xnack+",
		},
		"a file split by setting": {
			build{library("k.co", anyXNACK, spilling("k"))},
			build{library("k_off.co", xnackOff, spilling("k")), library("k_on.co", xnackOn, spilling("k"))}, split,
		},
		"a file for each GPU, all renamed": {
			build{library("a.co", "gfx906", lean("k")), library("b.co", "gfx908", lean("k"))},
			build{library("c.co", "gfx908", lean("k")), library("d.co", "gfx906", lean("k"))}, "",
		},
	} {
		expectDiff(t, name, c.before, c.after, kernels.Allowance{GrowthPercent: -1}, c.want)
	}
}

func TestAnOlderBaselineOfMixedSettingsPasses(t *testing.T) {
	mixed := build{twoBundles(library("a.so", anyXNACK), library("", xnackOff))}
	baseline := table(mixed)
	if !baseline.Files[0].Targets[0].Incomplete {
		t.Fatal("gfx90a is complete, although one bundle has no code for xnack+")
	}
	baseline.Files[0].Targets[0].Incomplete = false // as release 1.0 saved it
	if got := outline(kernels.Compare(baseline, table(mixed), kernels.Filter{}, kernels.Allowance{})); got != "" {
		t.Errorf("got %q", got)
	}
}

func TestTradeOffs(t *testing.T) {
	// On gfx90a, 128 VGPRs allow 4 waves and 512 allow 1.
	capped, lifted := kernel("k", 128, 561), kernel("k", 512, 0)
	withSGPRSpills, withScratch := lifted, lifted
	withSGPRSpills.SGPRSpills = 2
	withScratch.ScratchBytes = capped.ScratchBytes + 4
	onlySGPRSpills := kernel("k", 128, 0)
	onlySGPRSpills.SGPRSpills = 2
	for name, c := range map[string]struct {
		before, after codeobject.Kernel
		allow         kernels.Allowance
		want          string
	}{
		"no more spills":    {capped, lifted, kernels.Allowance{}, "trade_off!"},
		"fewer spills":      {capped, kernel("k", 512, 90), kernels.Allowance{}, "trade_off!"},
		"accepted":          {capped, lifted, kernels.Allowance{TradeOffs: true}, "trade_off?"},
		"too many waves":    {capped, lifted, kernels.Allowance{Waves: 2}, "trade_off!"},
		"waves allowed":     {capped, lifted, kernels.Allowance{Waves: 3}, "trade_off?"},
		"the other way":     {lifted, capped, kernels.Allowance{}, "worse!"},
		"more SGPR spills":  {capped, withSGPRSpills, kernels.Allowance{}, "worse!"},
		"those allowed":     {capped, withSGPRSpills, kernels.Allowance{SGPRSpills: 2, TradeOffs: true}, "worse?"},
		"more scratch":      {capped, withScratch, kernels.Allowance{}, "worse!"},
		"fewer SGPR spills": {onlySGPRSpills, lifted, kernels.Allowance{}, "worse!"},
	} {
		expectDiff(t, name, single(anyXNACK, c.before), single(anyXNACK, c.after), c.allow, c.want)
	}
}

func TestABaselineOfSpillsDoesNotPairOverloads(t *testing.T) {
	baseline := table(single(anyXNACK, kernel("_Z1kPf", 24, 9)))
	baseline.Filter.Spills = kernels.AnySpills
	newer := table(single(anyXNACK, kernel("_Z1kPf", 24, 0), kernel("_Z1kPi", 24, 5)))
	if got := outline(kernels.Compare(baseline, newer, kernels.Filter{}, kernels.Allowance{})); got != "new! new=1 gone=1" {
		t.Errorf("got %q", got)
	}
}

func TestANarrowerSettingFailsOnlyForTheGPUsThatItDrops(t *testing.T) {
	const narrowed = "(gfx90a -> gfx90a:xnack-)"
	for _, c := range []struct{ gpus, allowed, want string }{
		{"", xnackOn, narrowed + "?"},
		{"", anyXNACK, narrowed + "?"},
		{"", xnackOff, narrowed + "!"},
		{xnackOff, "", narrowed},
		{xnackOn, "", narrowed + "!"},
	} {
		before, after := table(single(anyXNACK, kernel("k", 8, 0))), table(single(xnackOff, kernel("k", 8, 0)))
		d := kernels.Compare(before, after, kernels.Filter{GPUs: ids(c.gpus)}, kernels.Allowance{Lost: ids(c.allowed)})
		if got := outline(d); got != c.want || len(d.Sizes) != 1 {
			t.Errorf("%+v: got %q and %d sizes", c, got, len(d.Sizes))
		}
	}
}

// The reference here takes each GPU in turn, and looks at the code that it would run before and after.
func TestFeatureSettingsAgreeWithEachGPU(t *testing.T) {
	// As in clang, a build names a feature in all of a processor's targets or in none.
	spellings := [][]string{{""}, {"-"}, {"+"}, {"-", "+"}}
	random := rand.New(rand.NewPCG(5, 6))
	randomBuild := func() (build, map[target.ID]int) {
		var entries []build
		spills := map[target.ID]int{}
		xnacks := spellings[random.IntN(len(spellings))]
		for _, sramecc := range spellings[random.IntN(len(spellings))] {
			for _, xnack := range xnacks {
				id := strings.TrimSuffix("gfx90a:sramecc"+sramecc, ":sramecc") + strings.TrimSuffix(":xnack"+xnack, ":xnack")
				count := random.IntN(2)
				spills[ids(id)[0]] = count
				entries = append(entries, single(id, kernel("_Z1kPf", 24, count), kernel("_Z1kPi", 128, 7)))
			}
		}
		return oneBundle(entries...), spills
	}
	spillsOn := func(gpu target.ID, spills map[target.ID]int) (count int, hasCode bool) {
		for id, count := range spills {
			if id.Matches(gpu) {
				return count, true
			}
		}
		return 0, false
	}
	gpus := ids("gfx90a:sramecc-:xnack- gfx90a:sramecc-:xnack+ gfx90a:sramecc+:xnack- gfx90a:sramecc+:xnack+")
	for range 2000 {
		before, oldSpills := randomBuild()
		after, newSpills := randomBuild()
		var loses, suffers bool
		for _, gpu := range gpus {
			oldCount, had := spillsOn(gpu, oldSpills)
			newCount, has := spillsOn(gpu, newSpills)
			loses = loses || had && !has
			suffers = suffers || had && has && newCount > oldCount
		}
		d := kernels.Compare(table(before), table(after), kernels.Filter{}, kernels.Allowance{GrowthPercent: -1})
		c := d.Counts
		crossed := slices.ContainsFunc(d.Kernels, func(k kernels.KernelChange) bool { return k.New.Name != "_Z1kPf" })
		if c.Regression() != (loses || suffers) || loses != (c.TargetsLost.Total+c.FeatureLosses.Total > 0) ||
			suffers && c.Worse.Total == 0 || crossed || c.Added+c.Removed+c.Renamed > 0 || len(d.FeatureChanges) > 1 {
			t.Fatalf("from %v to %v: %s", oldSpills, newSpills, outline(d))
		}
	}
}
