package slim_test

import (
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/slimming/sidefiles"
	"github.com/gfxkit/gfxkit/internal/slimming/tree"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/scan"
	"github.com/gfxkit/gfxkit/target"
)

// forEachSideCase calls test with each case, written to a directory.
func forEachSideCase(t *testing.T, test func(t *testing.T, c sideCase, dir string)) {
	for _, c := range slices.Concat(sideTensileCases(), sideLibraryCases(), sideNamedCases()) {
		t.Run(c.name, func(t *testing.T) {
			c.files = installtest.Merge(c.files, c.stray)
			if strings.HasSuffix(c.name, "emptied") { // slim refuses to leave no code at all
				c.files = installtest.Merge(c.files, sideProgram())
			}
			dir := filepath.Join(t.TempDir(), "install")
			c.files.WriteIn(t, dir)
			test(t, c, dir)
		})
	}
}

// sideRelease reads kpack archives.
const sideRelease = "7.14"

func sideSlim(t *testing.T, dir, gpu string) {
	t.Helper()
	runSlim(t, dir, "--gpu", gpu, "--rocm", sideRelease, "--in-place")
}

// sideJudge returns the judgement on one GPU, less what slimming rightly changes: the parts' targets, and advice.
func sideJudge(t *testing.T, path, gpu string) compat.GPU {
	t.Helper()
	report := runCheck(t, path, "--gpu", gpu, "--rocm", sideRelease)
	if len(report.GPUs) != 1 || len(report.Problems) > 0 {
		t.Fatalf("%s: got %d judgements, and the problems %v", gpu, len(report.GPUs), report.Problems)
	}
	judged := report.GPUs[0]
	judged.Fixes = nil
	for i := range judged.Parts {
		judged.Parts[i].Targets = nil
	}
	return judged
}

// sideOutcome is the verdicts and reasons of a judgement, and the names and roles of its parts.
func sideOutcome(judged compat.GPU) []string {
	outcome := []string{string(judged.Verdict), string(judged.Reason), string(judged.Fallback)}
	for _, part := range judged.Parts {
		outcome = append(outcome, path.Base(part.Path), string(part.Role), string(part.Verdict), string(part.Reason))
	}
	return outcome
}

// sideExpectDropped checks that a GPU has the same parts as before, and fails in one of them because of slimming.
func sideExpectDropped(t *testing.T, before, after compat.GPU) {
	t.Helper()
	isSame := func(a, b compat.Part) bool { return a.Path == b.Path && a.Role == b.Role }
	isSlimmed := func(p compat.Part) bool { return p.Slimmed && p.Verdict == compat.Fails }
	isBroken := func(p compat.Part) bool { return p.Verdict != compat.OK && !isSlimmed(p) }
	isSide := func(p compat.Part) bool { return isSlimmed(p) && path.Base(p.Path) != "libapp.so" }
	if !slices.EqualFunc(before.Parts, after.Parts, isSame) ||
		!slices.ContainsFunc(after.Parts, isSide) || slices.ContainsFunc(after.Parts, isBroken) {
		t.Fatalf("%s: got %+v, and before slimming %+v", after.Target, after, before)
	}
}

func TestSideFilesOfOtherGPUsAreDeleted(t *testing.T) {
	forEachSideCase(t, func(t *testing.T, c sideCase, dir string) {
		before := map[string]compat.GPU{c.kept: sideJudge(t, dir, c.kept)}
		for _, gpu := range c.dropped {
			before[gpu] = sideJudge(t, dir, gpu)
			if v := before[gpu].Verdict; v != compat.OK && v != compat.Limited {
				t.Fatalf("%s does not run even before: %+v", gpu, before[gpu])
			}
		}
		sideSlim(t, dir, c.kept)
		slimmed := snapshot(t, dir)
		for name := range c.files {
			if _, stays := slimmed["/"+name]; stays == c.isDeleted(name) {
				t.Errorf("%s stays: %t", name, stays)
			}
		}
		for name, state := range slimmed {
			if entries, _ := os.ReadDir(dir + name); strings.HasPrefix(state, "d") && len(entries) == 0 {
				t.Errorf("%s is empty", name)
			}
		}

		after := sideJudge(t, dir, c.kept)
		if !slices.Equal(sideOutcome(after), sideOutcome(before[c.kept])) || after.Slimmed ||
			after.Verdict == compat.OK && !reflect.DeepEqual(after, before[c.kept]) {
			t.Errorf("the kept GPU: got %+v, want %+v", after, before[c.kept])
		}
		packed := filepath.Join(t.TempDir(), "install.tar")
		testenv.Run(t, dir, testenv.Tool(t, "tar"), "cf", packed, "-C", "..", "install")
		for _, gpu := range c.dropped {
			after := sideJudge(t, dir, gpu)
			sideExpectDropped(t, before[gpu], after)
			inTar := sideJudge(t, packed, gpu)
			if !slices.Equal(sideOutcome(inTar), sideOutcome(after)) || inTar.Slimmed != after.Slimmed {
				t.Errorf("%s in a tar file: got %+v, want %+v", gpu, inTar, after)
			}
		}

		sideSlim(t, dir, c.kept)
		if again := snapshot(t, dir); !maps.Equal(again, slimmed) {
			t.Errorf("a second run changed %v to %v", slimmed, again)
		}

		// A package manager restores its files, and leaves the marker.
		c.files.WriteIn(t, dir)
		for gpu, want := range before {
			if got := sideJudge(t, dir, gpu); !reflect.DeepEqual(got, want) {
				t.Errorf("%s after a reinstall: got %+v, want %+v", gpu, got, want)
			}
		}
		sideSlim(t, dir, c.kept)
		if again := snapshot(t, dir); !maps.Equal(again, slimmed) {
			t.Errorf("slimming after a reinstall gave %v, not %v", again, slimmed)
		}
	})
}

// sideChanges returns the markers that slimming writes, and then the side files that it deletes, in their order.
func sideChanges(t *testing.T, dir, gpu string) (markers []tree.Change, deletions []string) {
	files, kept := testenv.Must(tree.Read(t.Context(), dir)), target.Processor(gpu)
	plan := testenv.Must(sidefiles.Find(sidefiles.Input{
		Entries:   files.Entries,
		Inventory: testenv.Must(scan.Scan(t.Context(), []string{files.Root}, scan.Options{})),
		NameOf: func(path string) (string, bool) {
			name, err := filepath.Rel(files.Root, path)
			return name, err == nil
		},
		Read: func(name string, use func(io.ReaderAt) error) error {
			return use(strings.NewReader(string(hiptest.ReadFile(t, filepath.Join(files.Root, name)))))
		},
		Keep: func(offered []target.Processor) []target.Processor {
			return sliceutil.Filter(offered, func(p target.Processor) bool { return p == kept || p == kept.Generic() })
		},
		Locked: func(string) bool { return false },
		For:    []target.Processor{kept},
	}))
	for _, file := range plan.Files {
		if !file.Needed && file.Skipped == "" {
			deletions = append(deletions, file.Name)
		}
	}
	return plan.Markers, deletions
}

func TestSideFilesAfterEachPossibleInterruption(t *testing.T) {
	testenv.Slow(t)
	forEachSideCase(t, func(t *testing.T, c sideCase, dir string) {
		before := map[string]compat.GPU{c.kept: sideJudge(t, dir, c.kept)}
		for _, gpu := range c.dropped {
			before[gpu] = sideJudge(t, dir, gpu)
		}
		markers, deletions := sideChanges(t, dir, c.kept)
		for _, marker := range markers {
			hiptest.Write(t, filepath.Join(dir, marker.Name), testenv.Must(io.ReadAll(marker.Contents.Reader(nil))))
		}
		for done, name := range deletions {
			if markers, rest := sideChanges(t, dir, c.kept); len(markers) > 0 || !slices.Equal(rest, deletions[done:]) {
				t.Fatalf("before %s, another run would write %d markers and delete %q", name, len(markers), rest)
			}
			testenv.Check(os.Remove(filepath.Join(dir, name)))
			if got := sideJudge(t, dir, c.kept); !slices.Equal(sideOutcome(got), sideOutcome(before[c.kept])) {
				t.Fatalf("the kept GPU after %s: got %+v", name, got)
			}
			for _, gpu := range c.dropped {
				// Of kpack's archives, another can stand in for one that is gone.
				lostFile := strings.Contains(name, gpu) && !strings.HasPrefix(c.name, "kpack")
				if got := sideJudge(t, dir, gpu); lostFile || got.Verdict != before[gpu].Verdict {
					sideExpectDropped(t, before[gpu], got)
				}
			}
		}
	})
}

func TestSideMarkerOutlivesItsSoftware(t *testing.T) {
	forEachSideCase(t, func(t *testing.T, c sideCase, dir string) {
		sideSlim(t, dir, c.kept)
		var markers []string
		for name := range snapshot(t, dir) {
			if sidefiles.IsMarker(name) {
				markers = append(markers, name)
			}
		}
		if len(markers) != 1 {
			t.Fatalf("got the markers %q", markers)
		}
		replaced := sideProgram().In("new")
		want := sideOutcome(sideJudge(t, replaced.Write(t), "gfx1100"))
		replaced[markers[0][1:]] = hiptest.ReadFile(t, dir+markers[0])
		if got := sideOutcome(sideJudge(t, replaced.Write(t), "gfx1100")); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestSideFilesSlimmedInTwoSteps(t *testing.T) {
	files := installtest.Tensile("gfx906", "gfx1030", "gfx1100").In("rocblas/library")
	once, twice := files.Write(t), files.Write(t)
	runSlim(t, once, "--gpu", "gfx906", "--in-place")
	runSlim(t, twice, "--gpu", "gfx906,gfx1030", "--in-place")
	runSlim(t, twice, "--gpu", "gfx906", "--in-place")
	if got, want := snapshot(t, twice), snapshot(t, once); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSideFilesReinstalledWithoutTheUsersLink(t *testing.T) {
	files := installtest.Tensile("gfx906", "gfx1030")
	link := installtest.Files{"TensileLibrary_gfx1030.dat": installtest.Link("TensileLibrary_lazy_gfx1030.dat")}
	dir := installtest.Merge(files, link).Write(t)
	sideSlim(t, dir, "gfx906")
	files.WriteIn(t, dir)
	if got := sideJudge(t, dir, "gfx1030"); got.Verdict != compat.OK {
		t.Errorf("got %+v", got)
	}
}

// Only the other GPUs' files show that a GPU lacks shared kernels which the build has.
func TestSideFilesOfABrokenGPUStayBroken(t *testing.T) {
	dir := installtest.Files{
		"TensileLibrary.dat":           installtest.TensileTable(false),
		"TensileLibrary_gfx906.co":     sideCode("gfx906"),
		"TensileLibrary_gfx1030.co":    sideCode("gfx1030"),
		"Kernels.so-000-gfx1030.hsaco": sideCode("gfx1030"),
	}.In("rocblas/library").Write(t)
	before := sideJudge(t, dir, "gfx906")
	sideSlim(t, dir, "gfx906")
	after := sideJudge(t, dir, "gfx906")
	if before.Verdict != compat.Fails || !slices.Equal(sideOutcome(after), sideOutcome(before)) {
		t.Errorf("got %+v, and before slimming %+v", after, before)
	}
}

// torch leaves some bundles out of most archives on purpose. Only another archive shows that one is lost.
func TestSideArchiveOfABrokenGPUStaysBroken(t *testing.T) {
	ref := &hiptest.Kpack{KernelName: "k", SearchPaths: []string{"k_@GFXARCH@.kpack"}, Bundles: 2}
	for _, c := range []struct {
		other, member string
		want          compat.Verdict
	}{{"gfx120X", "gfx1201", compat.Fails}, {"gfx94X", "gfx942", compat.OK}} {
		other := "k_" + c.other + ".kpack"
		dir := installtest.Files{
			"libtorch_hip.so": hiptest.Library{Kpack: ref}.Bytes(),
			"k_gfx1100.kpack": installtest.Kpack(map[string][]string{"k#0": {"gfx1100"}}),
			other:             installtest.Kpack(map[string][]string{"k#0": {c.member}, "k#1": {c.member}}),
		}.Write(t)
		before := sideJudge(t, dir, "gfx1100").Verdict
		sideSlim(t, dir, "gfx1100")
		_, stays := snapshot(t, dir)["/"+other]
		after := sideJudge(t, dir, "gfx1100").Verdict
		if before != c.want || after != c.want || stays != (c.want == compat.Fails) {
			t.Errorf("%s stays: %t; the verdict went from %s to %s", other, stays, before, after)
		}
	}
}

func TestSideFilesEmptiedBesideASingleIndex(t *testing.T) {
	dir := installtest.Merge(sideProgram(), installtest.Files{
		"TensileLibrary.dat": installtest.TensileTable(false), "TensileLibrary_gfx906.co": sideCode("gfx906"),
	}.In("rocblas/library")).Write(t)
	before := sideJudge(t, dir, "gfx1100")
	sideSlim(t, dir, "gfx1100")
	if after := sideJudge(t, dir, "gfx1100"); after.Error != before.Error || before.Error == "" {
		t.Errorf("the error went from %q to %q", before.Error, after.Error)
	}
}
