// Package runtime_test compares check with AMD's real HIP runtimes, which run on a
// simulated kernel driver.
package runtime_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

var (
	runtimeNames = flag.String("runtimes",
		"rocm-6.0,debian-experimental,rocm-6.1,rocm-6.3,debian-experimental,debian-13",
		"the runtimes to compare with, which take turns; repeat one to give it more cases")
	cases = flag.Int("cases", 210, "the number of random cases")
	seed  = flag.Uint64("seed", 1, "the seed of the cases")
)

// tally counts what the comparisons met.
type tally struct {
	cases, launching, gpus, unknown, fixes, recommendations atomic.Int64
}

func (n *tally) String() string {
	return fmt.Sprintf("%d cases, of which %d launch on every GPU; %d verdicts, of which %d are unknown; "+
		"%d fixes and %d recommendations applied", n.cases.Load(), n.launching.Load(), n.gpus.Load(), n.unknown.Load(),
		n.fixes.Load(), n.recommendations.Load())
}

func TestCheckAgreesWithTheRuntime(t *testing.T) {
	testenv.MockGPU(t)
	testenv.Tool(t, "clang++-22")
	names := strings.Split(*runtimeNames, ",")
	var n tally
	t.Run("cases", func(t *testing.T) {
		for i := range *cases {
			t.Run(strconv.Itoa(i), func(t *testing.T) {
				t.Parallel()
				runtime := findRuntime(t, names[i%len(names)])
				c := randomCase(rand.New(rand.NewPCG(*seed, uint64(i))))
				t.Logf("%s: %+v", runtime.name, c)
				runtime.compare(t, c, c.build.Library(t), &n)
			})
		}
	})
	t.Log(&n)
	ran, launching := n.cases.Load(), n.launching.Load()
	if ran < 100 { // too few for shares, as when -run picks some
		return
	}
	if 4*launching < ran || 4*(ran-launching) < ran || n.fixes.Load() == 0 || n.recommendations.Load() == 0 {
		t.Error("a quarter of the cases must launch, a quarter must fail, and some must have a fix")
	}
	if 100*n.unknown.Load() >= n.gpus.Load() {
		t.Error("under 1% of the verdicts may be unknown")
	}
}

// These are what random cases seldom draw.
func TestRareCases(t *testing.T) {
	testenv.MockGPU(t)
	// HIP drops a gfx7 card unless a newer GPU is visible.
	old := hiptest.Build{Targets: []string{"gfx701", "gfx900"}, Flags: []string{"-mcode-object-version=4"}}
	compressed := func(version string) hiptest.Build {
		return hiptest.Build{Targets: []string{"gfx1100"}, Flags: []string{"-mcode-object-version=5", "--offload-compress"},
			Environ: []string{"COMPRESSED_BUNDLE_FORMAT_VERSION=" + version}}
	}
	several := hiptest.Build{Targets: []string{"gfx90a", "gfx1030", "gfx1100"}, Flags: []string{"-mcode-object-version=4"}}
	comgr, own := device.Env{"HIP_USE_RUNTIME_UNBUNDLER": "0"}, device.Env{"HIP_USE_RUNTIME_UNBUNDLER": "1"}
	libraries := map[string]string{}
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
		{build: several, gpus: []string{"gfx1100"}, directory: "My Models"},
		{build: several, gpus: []string{"gfx1100"}, directory: "My Models", env: own},
		{build: several, gpus: []string{"gfx1100"}, directory: "My Models", env: comgr},
	} {
		build := fmt.Sprint(c.build)
		if libraries[build] == "" {
			libraries[build] = c.build.Library(t)
		}
		compareWithEach(t, fmt.Sprint(c.gpus, c.env, c.directory), c, libraries[build])
	}
}

// These bundles are put together from clang's code objects, as clang itself would not write them.
func TestOddBundles(t *testing.T) {
	testenv.MockGPU(t)
	compile := func(target, version string) []byte {
		build := hiptest.Build{Targets: []string{target}, Flags: []string{"-mcode-object-version=" + version}}
		return hiptest.ReadFile(t, build.CodeObject(t))
	}
	const prefix = "hipv4-amdgcn-amd-amdhsa--"
	good := hiptest.Entry{Label: prefix + "gfx1100", Code: compile("gfx1100", "5")}
	other := hiptest.Entry{Label: prefix + "gfx1030", Code: compile("gfx1030", "5")}
	generic := hiptest.Entry{Label: prefix + "gfx11-generic", Code: compile("gfx11-generic", "6")}
	empty, mislabeled := hiptest.Entry{Label: good.Label}, hiptest.Entry{Label: good.Label, Code: other.Code}
	future := hiptest.Entry{Label: good.Label, Code: slices.Clone(good.Code)}
	future.Code[8] = 5 // the ABI version of code object v7

	bundles := map[string][]hiptest.Entry{
		"empty, then generic":   {empty, generic},
		"empty, then good":      {empty, good},
		"good, then mislabeled": {good, mislabeled},
		"first in a long table": append([]hiptest.Entry{good}, slices.Repeat([]hiptest.Entry{other}, 75)...),
		"code object v7":        {future},
	}
	for _, label := range []string{
		"hip-amdgcn-amd-amdhsa--", "hcc-amdgcn-amd-amdhsa--", "hip-amdgcn-amd-amdhsa-",
		"hipv4-amdgcn-amd-amdhsa-unknown-", "hip-amdgpu11.00-amd-amdhsa--",
	} {
		bundles[label] = []hiptest.Entry{{Label: label + "gfx1100", Code: good.Code}}
	}
	for name, entries := range bundles {
		plain := hiptest.Bundle(entries...)
		c := testCase{gpus: []string{"gfx1100"}}
		compareWithEach(t, name, c, libraryAround(t, plain))
		// The older runtimes crash on any compressed bundle.
		compressed := libraryAround(t, hiptest.Compress(plain, 2))
		compareWithEach(t, name+" compressed", c, compressed, "debian-13", "rocm-6.0", "rocm-6.1")
	}
}

// libraryAround returns a library that registers a bundle for the kernel "add".
func libraryAround(t *testing.T, bundle []byte) string {
	path := hiptest.Write(t, filepath.Join(t.TempDir(), "bundle"), bundle)
	flags := []string{"--cuda-host-only", "-Xclang", "-fcuda-include-gpubinary", "-Xclang", path}
	return hiptest.Build{Flags: flags}.Library(t)
}

func compareWithEach(t *testing.T, title string, c testCase, library string, except ...string) {
	for _, name := range slices.Compact(slices.Sorted(strings.SplitSeq(*runtimeNames, ","))) {
		if slices.Contains(except, name) {
			continue
		}
		t.Run(name+" "+title, func(t *testing.T) {
			t.Parallel()
			var n tally
			findRuntime(t, name).compare(t, c, library, &n)
			if n.unknown.Load() > 0 {
				t.Error("the verdict is unknown")
			}
		})
	}
}
