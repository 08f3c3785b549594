package cli_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// inspected has the fields that scripts rely on.
type inspected struct {
	Targets []inspectedTarget `json:"targets"`
	Files   []struct {
		Path    string            `json:"path"`
		Loading string            `json:"loading"`
		Targets []inspectedTarget `json:"targets"`
	} `json:"files"`
	Problems []struct{ Path, Message string } `json:"problems"`
}

type inspectedTarget struct {
	Target      string `json:"target"`
	CodeObjects int    `json:"code_objects"`
	Bytes       int    `json:"bytes"`
	Incomplete  bool   `json:"incomplete"`
}

func entryOfSize(id string, size int) hiptest.Entry {
	entry := hiptest.Entries(5, id)[0]
	entry.Code = append(entry.Code, make([]byte, size-len(entry.Code))...)
	return entry
}

func TestInspectAddsUpUncompressedBytes(t *testing.T) {
	dir := t.TempDir()
	hiptest.Library{Bundles: [][]byte{
		hiptest.Bundle(entryOfSize("gfx1100", 1000), entryOfSize("gfx90a:xnack-", 2000)),
		hiptest.Compress(hiptest.Bundle(entryOfSize("gfx1100", 4000)), 2),
	}}.Write(t, filepath.Join(dir, "no-extension"))
	hiptest.Write(t, filepath.Join(dir, "tests", "picture.png"), entryOfSize("gfx1100", 3000).Code)
	hiptest.Write(t, filepath.Join(dir, "libtext.so"), []byte("INPUT(-lm)\n"))

	got := clitest.Decode[inspected](t, clitest.Run(t, "inspect", "--json", dir))
	if diff := cmp.Diff([]inspectedTarget{{"gfx90a:xnack-", 1, 2000, true}, {"gfx1100", 3, 8000, false}}, got.Targets); diff != "" {
		t.Error(diff)
	}
	if len(got.Files) != 2 || got.Files[1].Path != filepath.Join(dir, "tests", "picture.png") || got.Files[1].Targets[0].Bytes != 3000 {
		t.Errorf("files: %+v", got.Files)
	}
	clitest.Run(t, "inspect", dir).Expect(t, 0, "2.0 kB  20.0%  incomplete", "3   8.0 kB  80.0%", "4  10.0 kB", "gfx90a:xnack- (incomplete)")
}

func TestInspectTakesGenericCodeAsComplete(t *testing.T) {
	path := hiptest.Library{Bundles: [][]byte{hiptest.BundleFor("gfx1100", "gfx90a"), hiptest.BundleFor("gfx11-generic", "gfx90a:xnack+", "gfx90a:xnack-")}}.
		Write(t, filepath.Join(t.TempDir(), "libx.so"))
	for _, code := range clitest.Decode[inspected](t, clitest.Run(t, "inspect", "--json", path)).Targets {
		// Of the GPUs that the generic target covers, the first bundle serves only gfx1100.
		if code.Incomplete != (code.Target == "gfx11-generic") {
			t.Errorf("got %+v", code)
		}
	}
}

func TestInspectReportsLinkInputAsSuch(t *testing.T) {
	path := testenv.Repo(t, "testdata", "librdc.a")
	clitest.Run(t, "inspect", path).Expect(t, 0, "link input", "LLVM bitcode", "must be linked")
	if got := clitest.Decode[inspected](t, clitest.Run(t, "inspect", "--json", path)); got.Files[0].Loading != "link_input" {
		t.Errorf("got %+v", got.Files)
	}
}

func TestInspectFitsAScreen(t *testing.T) {
	dir := t.TempDir()
	for i := range 100 {
		hiptest.LibraryFor("gfx900", "gfx906", "gfx908", "gfx1030", "gfx1100").Write(t, filepath.Join(dir, fmt.Sprintf("lib%d.so", i)))
	}
	brief := clitest.Run(t, "inspect", dir)
	brief.Expect(t, 0, "100 parts", "92 more; -v lists all", "and 2 more")
	if lines := strings.Count(brief.Stdout, "\n"); lines > 24 {
		t.Errorf("%d lines:\n%s", lines, brief.Stdout)
	}
	if all := clitest.Run(t, "inspect", "-v", dir); strings.Count(all.Stdout, "gfx908, gfx1030 and gfx1100") != 100 {
		t.Error(all.Stdout)
	}
}

func TestInspectNamesEachProblemAndReportsTheRest(t *testing.T) {
	dir := t.TempDir()
	sample := hiptest.ReadFile(t, hiptest.Sample(t))
	cut := hiptest.Write(t, filepath.Join(dir, "libcut.so"), sample[:len(sample)/2])
	missing := filepath.Join(dir, "missing.so")

	result := clitest.Run(t, "inspect", cut, hiptest.Sample(t), missing)
	result.Expect(t, 2, "gfx1030", "2 paths could not be read", cut+": truncated", missing+": ")
	if strings.Count(result.Stderr, "\n") != 2 {
		t.Errorf("want one line for each:\n%s", result.Stderr)
	}
	result = clitest.Run(t, "inspect", "--json", cut, hiptest.Sample(t), missing)
	if got := clitest.Decode[inspected](t, result); result.Status != 2 || len(got.Problems) != 2 || len(got.Files) != 1 || len(got.Targets) != 3 {
		t.Errorf("exit status %d: %+v", result.Status, got)
	}
	clitest.Run(t, "inspect", cut).Expect(t, 2, "No AMD GPU code was read")
}

func TestInspectDeepFindsCorruptionInsideACompressedBundle(t *testing.T) {
	entries := hiptest.Entries(5, "gfx1030", "gfx1100")
	clear(entries[1].Code)
	path := hiptest.Write(t, filepath.Join(t.TempDir(), "x.co"), hiptest.Compress(hiptest.Bundle(entries...), 3))
	clitest.Run(t, "inspect", path).Expect(t, 0, "CCOB v3")
	clitest.Run(t, "inspect", "--deep", path).Expect(t, 2, "code object v5", "the gfx1100 entry")
}

func TestInspectWithoutCode(t *testing.T) {
	dir := t.TempDir()
	clitest.Decode[inspected](t, clitest.Run(t, "inspect", "--json", dir))
	clitest.Run(t, "inspect", hiptest.Library{NVIDIA: true}.Write(t, filepath.Join(dir, "libcu.so"))).Expect(t, 0, "No AMD GPU code.", "NVIDIA")
	split := hiptest.Library{Kpack: &hiptest.Kpack{KernelName: "libx.so", SearchPaths: []string{"x_@GFXARCH@.kpack"}, Bundles: 1}}
	clitest.Run(t, "inspect", split.Write(t, filepath.Join(dir, "libx.so"))).Expect(t, 0, "kpack", "is in separate files")
	clitest.Run(t, "inspect").Expect(t, 2, "needs a path")
}

func TestCheckPassesOverOnlyTheHeadersThatCannotMatter(t *testing.T) {
	var library hiptest.Library
	for range 20 {
		library.Bundles = append(library.Bundles, hiptest.BundleFor("gfx90a", "gfx1030", "gfx1100"))
	}
	last := hiptest.Entries(5, "gfx90a", "gfx1030", "gfx1100")
	clear(last[1].Code)
	library.Bundles = append(library.Bundles, hiptest.Bundle(last...))
	path := library.Write(t, filepath.Join(t.TempDir(), "libbig.so"))

	const corruption = "the gfx1030 entry of the offload bundle"
	clitest.Run(t, "inspect", path).Expect(t, 2, corruption)
	for gpu, status := range map[string]int{"gfx1030": 2, "gfx1031": 1} {
		clitest.Run(t, "check", path, "--gpu", gpu, "--rocm", "6.3", "--json").Expect(t, status, corruption)
	}
	clitest.Run(t, "check", path, "--gpu", "gfx1100", "--rocm", "6.3").Expect(t, 0)
	clitest.Run(t, "check", path, "--gpu", "gfx1102", "--rocm", "6.3").Expect(t, 1, "HSA_OVERRIDE_GFX_VERSION=11.0.0")
}

// A program such as llama-server has its GPU code in a library, which inspect does not follow.
func TestInspectDoesNotTakeAProgramWithoutCodeForACPUBuild(t *testing.T) {
	dir := t.TempDir()
	hiptest.LibraryFor("gfx1030").Write(t, filepath.Join(dir, "libbackend.so"))
	host := hiptest.Library{Needed: []string{"libbackend.so"}}.Write(t, filepath.Join(dir, "libhost.so"))
	result := clitest.Run(t, "inspect", host)
	if result.Expect(t, 0, "No AMD GPU code", "'gfxkit check' reads them"); strings.Contains(result.Stdout, "CPU-only") {
		t.Errorf("inspect prints:\n%s", result.Stdout)
	}
	clitest.Run(t, "inspect", host, "--json").Expect(t, 0, "libhost.so holds no GPU code, and the libraries")
}
