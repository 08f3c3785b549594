package robust_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/compat"
	pack "github.com/gfxkit/gfxkit/internal/testutil/archivetest"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
)

var processors = []string{"gfx90a", "gfx1030", "gfx1031", "gfx1100", "gfx1102"}

func someProcessors(random *rand.Rand) []string {
	some := slices.DeleteFunc(slices.Clone(processors), func(string) bool { return random.IntN(4) == 0 })
	return append(some, "gfx908")
}

// randomLibrary mixes plain and compressed bundles.
func randomLibrary(random *rand.Rand, targets func() []string) hiptest.Library {
	var library hiptest.Library
	for range 1 + random.IntN(3) {
		bundle := hiptest.BundleFor(targets()...)
		if random.IntN(2) == 0 {
			bundle = hiptest.Compress(bundle, 2)
		}
		library.Bundles = append(library.Bundles, bundle)
	}
	return library
}

func check(t *testing.T, path string) compat.Report {
	return clitest.Decode[compat.Report](t, clitest.Run(t, "check", path, "--json", "--gpu", strings.Join(processors, ",")))
}

// outcome leaves out the paths, which name the container.
func outcome(report compat.Report) string {
	var text strings.Builder
	for _, gpu := range report.GPUs {
		fmt.Fprintln(&text, gpu.Target, gpu.Verdict, len(gpu.Parts), gpu.Components)
		for _, fix := range gpu.Fixes {
			fmt.Fprintln(&text, fix.Kind, fix.Summary, fix.Risk, fix.Env, fix.Unset)
		}
	}
	return text.String()
}

func TestPackingNeverChangesAVerdict(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	seen := map[compat.Verdict]bool{}
	for range 20 {
		files := installtest.Torch(someProcessors(random), someProcessors(random))
		files["extension/libops.so"] = randomLibrary(random, func() []string { return someProcessors(random) }).Bytes()
		names := slices.Sorted(maps.Keys(files))
		random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		if random.IntN(2) == 0 {
			files[names[0]] = files[names[0]][:len(files[names[0]])/2]
		}
		var members []pack.Member
		for _, name := range names {
			members = append(members, pack.File(name, files[name]))
		}
		unpacked := check(t, files.Write(t))
		for _, gpu := range unpacked.GPUs {
			seen[gpu.Verdict] = true
		}
		half := len(members) / 2
		for name, packed := range map[string][]byte{
			"a.zip":     pack.Zip(members...),
			"a.tar.gz":  pack.Gzip(pack.Tar(members...)),
			"a.tar.zst": installtest.Zstd(pack.Tar(members...)),
			"twice.tar": pack.Tar(pack.File("inner.zip", pack.Zip(members...))),
			"image.tar": pack.Tar(pack.Image(nil, pack.Tar(members[:half]...), pack.Tar(members[half:]...))...),
		} {
			if got := outcome(check(t, hiptest.Write(t, filepath.Join(t.TempDir(), name), packed))); got != outcome(unpacked) {
				t.Fatalf("%s gives\n%sand the directory\n%s", name, got, outcome(unpacked))
			}
		}
	}
	if !seen[compat.OK] || !seen[compat.Fails] {
		t.Errorf("the cases gave only %v", seen)
	}
}

func TestTruncationNeverGivesOK(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	path := filepath.Join(t.TempDir(), "libcut.so")
	for range 10 {
		whole := randomLibrary(random, func() []string { return processors }).Bytes()
		if report := check(t, hiptest.Write(t, path, whole)); report.Verdict != compat.OK {
			t.Fatalf("the whole file gives %s", report.Verdict)
		}
		for range 20 {
			cut := random.IntN(len(whole))
			if report := check(t, hiptest.Write(t, path, whole[:cut])); report.Verdict != compat.Unknown || len(report.Problems) != 1 {
				t.Fatalf("cut at %d of %d: %s, with the problems %v", cut, len(whole), report.Verdict, report.Problems)
			}
		}
	}
}
