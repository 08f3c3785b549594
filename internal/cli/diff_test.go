package cli_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	textunicode "golang.org/x/text/encoding/unicode"

	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
)

func TestDiffOfFilesAndOfSavedOutput(t *testing.T) {
	older, newer, dir := filterLibrary(t, "1"), filterLibrary(t, "2"), t.TempDir()
	clitest.Run(t, "diff", older, newer).Expect(t, 1, "1 target lost", "lost    gfx906", "gained  gfx1201", "blur<double>", "transpose")
	clitest.Run(t, "diff", newer, newer).Expect(t, 0, "9 kernels in both builds: 0 worse")
	clitest.Run(t, "diff", older, newer, "--allow-lost", "gfx906", "--allow-spills", "64", "--allow-waves", "-1").Expect(t, 0, "nothing is worse than allowed")
	clitest.Run(t, "diff", older, newer, "--name", "scale", "--gpu", "gfx90a").Expect(t, 0)
	clitest.Run(t, "diff", older, newer, "--name", "scale", "--gpu", "gfx90a", "--allow-growth", "1").Expect(t, 1, "1 target larger")

	saved := func(name, library string, args ...string) string {
		text := clitest.Run(t, append([]string{"kernels", library, "--json"}, args...)...).Stdout
		if name == "powershell" {
			text, _ = textunicode.UTF16(textunicode.LittleEndian, textunicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		}
		return hiptest.Write(t, filepath.Join(dir, name), []byte(text))
	}
	want := clitest.Run(t, "diff", older, newer, "--json")
	type lists struct {
		Added   []string `json:"targets_added"`
		Removed []string `json:"targets_removed"`
	}
	if got := clitest.Decode[lists](t, want); !slices.Equal(got.Added, []string{"gfx1201"}) || !slices.Equal(got.Removed, []string{"gfx906"}) {
		t.Fatalf("got %+v", got)
	}
	for _, sides := range [][2]string{{saved("old.json", older), newer}, {older, saved("new", newer, "--sort", "lds")}, {saved("powershell", older), newer}} {
		if got := clitest.Run(t, "diff", sides[0], sides[1], "--json"); got != want {
			t.Errorf("%v gives\n%+v\nand the files\n%+v", sides, got, want)
		}
	}
	clitest.Run(t, "diff", older, saved("one GPU", older, "--gpu", "gfx90a")).Expect(t, 0, "filtered by --gpu gfx90a")
	clitest.Run(t, "diff", saved("spills", older, "--spills", "--gpu", "gfx90a"), newer).Expect(t, 1, "blur<double>")
	clitest.Run(t, "diff", saved("few", older, "--top", "1"), newer).Expect(t, 2, "saved with --top")
}

func TestDiffNeverPassesWhatItCannotRead(t *testing.T) {
	library, dir := filterLibrary(t, "1"), t.TempDir()
	saved := clitest.Run(t, "kernels", library, "--json").Stdout
	for name, content := range map[string]string{
		"empty": "", "cut.json": saved[:len(saved)/2], "twice.json": saved + saved, "text.json": "Segmentation fault\n",
		"targets.json": clitest.Run(t, "targets", "--json").Stdout, "later.json": strings.Replace(saved, `"schema": 1`, `"schema": 2`, 1),
		"cut.so": string(hiptest.ReadFile(t, library)[:9000]), "missing": "",
		"baseline.csv": clitest.Run(t, "kernels", library, "--csv").Stdout,
	} {
		path := hiptest.Write(t, filepath.Join(dir, name), []byte(content))
		if name == "missing" && os.Remove(path) != nil {
			t.Fatal("cannot remove", path)
		}
		clitest.Run(t, "diff", path, library).Expect(t, 2, path)
		clitest.Run(t, "diff", library, path).Expect(t, 2, path)
		clitest.Run(t, "diff", library, path, "--targets-only").Expect(t, 2, path)
	}
	clitest.Run(t, "diff", t.TempDir(), library).Expect(t, 2, "neither software with GPU code")
	clitest.Run(t, "diff", library, library, "--gpu", "gfx803").Expect(t, 2, "nothing to compare")
}

func TestDiffFollowsTensileIndexes(t *testing.T) {
	const libraryDir = "rocblas/library"
	whole := installtest.Tensile("gfx1030", "gfx1100")
	older := whole.In(libraryDir).Write(t)
	baseline := hiptest.Write(t, filepath.Join(t.TempDir(), "old.json"), []byte(clitest.Run(t, "kernels", older, "--json").Stdout))
	clitest.Run(t, "diff", baseline, whole.In(libraryDir).Tar(t)).Expect(t, 0)
	clitest.Run(t, "diff", baseline, whole.In(libraryDir).Tar(t), "--targets-only").Expect(t, 0)
	for name := range whole {
		if !strings.Contains(name, "gfx1030") {
			continue
		}
		newer := whole.Without(t, name).In(libraryDir)
		for _, sides := range [][]string{{older, newer.Write(t)}, {baseline, newer.Tar(t)}} {
			clitest.Run(t, "diff", sides[0], sides[1]).Expect(t, 1, "1 target lost", "lost  gfx1030")
			clitest.Run(t, "diff", sides[0], sides[1], "--gpu", "gfx1100").Expect(t, 0)
			clitest.Run(t, "diff", sides[0], sides[1], "--targets-only").Expect(t, 1, "1 target lost", "lost  gfx1030")
			clitest.Run(t, "diff", sides[0], sides[1], "--targets-only", "--gpu", "gfx1100").Expect(t, 0)
		}
	}
}

func TestDiffOfTargetsOnly(t *testing.T) {
	older, newer := filterLibrary(t, "1"), filterLibrary(t, "2")
	clitest.Run(t, "diff", older, newer, "--targets-only").Expect(t, 1, "REGRESSION  1 target lost\n")
	clitest.Run(t, "diff", older, newer, "--targets-only", "--allow-lost", "gfx906").Expect(t, 0, "lost (allowed)")
	clitest.Run(t, "diff", older, newer, "--targets-only", "--gpu", "gfx90a", "--allow-growth", "5").Expect(t, 1, "1 target larger")
	clitest.Run(t, "diff", older, newer, "--targets-only", "--allow-waves", "1").Expect(t, 2, "--allow-waves is about kernels")

	want := clitest.Run(t, "diff", older, newer, "--targets-only", "--json")
	saved := clitest.Run(t, "kernels", older, "--json").Stdout
	if got := (clitest.Command{Args: []string{"diff", "-", newer, "--targets-only", "--json"}, Stdin: saved}).Run(t); got != want {
		t.Errorf("the baseline gives\n%+v\nand the file\n%+v", got, want)
	}

	// Corrupt metadata would be a problem if the kernels were read.
	data := bytes.Replace(hiptest.ReadFile(t, older), []byte("\xab.vgpr_count"), []byte("\xc1.vgpr_count"), 1)
	corrupt := hiptest.Write(t, filepath.Join(t.TempDir(), "lib.so"), data)
	clitest.Run(t, "diff", older, corrupt).Expect(t, 2)
	clitest.Run(t, "diff", older, corrupt, "--targets-only").Expect(t, 0, "no target lost")
}

// Another file keeps gfx906, so only the kernels show that the renamed library lost it.
func TestDiffOfTargetsOnlyFollowsARenamedFile(t *testing.T) {
	before, after := t.TempDir(), t.TempDir()
	for path, release := range map[string]string{
		filepath.Join(before, "libfilter.so"): "1", filepath.Join(before, "libkept.so"): "1",
		filepath.Join(after, "librenamed.so"): "2", filepath.Join(after, "libkept.so"): "1",
	} {
		hiptest.Write(t, path, hiptest.ReadFile(t, filterLibrary(t, release)))
	}
	saved := clitest.Run(t, "kernels", before, "--json").Stdout
	for _, older := range []string{before, "-"} {
		clitest.Command{Args: []string{"diff", older, after, "--targets-only"}, Stdin: saved}.Run(t).
			Expect(t, 1, "lost    gfx906   "+filepath.Join(after, "librenamed.so"))
	}
}
