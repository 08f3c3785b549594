package slim_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxkit/gfxkit/internal/testutil/archivetest"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	it "github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

func TestEveryModeGivesTheSameValidWheel(t *testing.T) {
	wheel := pythonWheel(t, pythonFiles())
	old, temporary := hiptest.ReadFile(t, wheel), t.TempDir()
	small := filepath.Join(t.TempDir(), "small", pythonWheelName)
	again := filepath.Join(t.TempDir(), pythonWheelName)
	t.Setenv("TMPDIR", temporary)

	planned := runSlim(t, wheel, "--gpu", "gfx1100")
	runSlim(t, wheel, "--gpu", "gfx1100", "--output", filepath.Dir(small)+"/")
	slimmed := hiptest.ReadFile(t, small)
	if !bytes.Equal(old, hiptest.ReadFile(t, wheel)) {
		t.Error("the input was changed")
	}
	if planned.BytesBefore != int64(len(old)) || planned.BytesAfter != int64(len(slimmed)) || len(slimmed) >= len(old) {
		t.Errorf("%d bytes became %d, and the report has %d and %d",
			len(old), len(slimmed), planned.BytesBefore, planned.BytesAfter)
	}
	if len(planned.Reinstall) > 0 {
		t.Errorf("no installer restores a wheel: %q", planned.Reinstall)
	}
	pythonExpectValid(t, small)
	pythonExpectSlimmed(t, small)

	runSlim(t, wheel, "--gpu", "gfx1100", "--in-place")
	runSlim(t, small, "--gpu", "gfx1100", "--output", again)
	for _, path := range []string{wheel, again} {
		if !bytes.Equal(slimmed, hiptest.ReadFile(t, path)) {
			t.Errorf("%s differs", path)
		}
	}
	if left := testenv.Must(os.ReadDir(temporary)); len(left) > 0 {
		t.Errorf("temporary files are left: %v", left)
	}
}

func TestAWheelLosesWhatItsUnpackedFilesDo(t *testing.T) {
	wheel, unpacked := pythonWheel(t, pythonFiles()), t.TempDir()
	testenv.Run(t, "", "unzip", "-q", wheel, "-d", unpacked)
	want := runSlim(t, unpacked, "--gpu", "gfx1100", "--in-place").Files
	for i := range want {
		want[i].Path = strings.Replace(want[i].Path, unpacked+"/", wheel+"!", 1)
	}
	if diff := cmp.Diff(want, runSlim(t, wheel, "--gpu", "gfx1100", "--in-place").Files); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
	repacked := t.TempDir()
	testenv.Run(t, "", "unzip", "-q", wheel, "-d", repacked)
	pythonExpectSame(t, "the members", snapshot(t, unpacked), snapshot(t, repacked))
}

func TestAWheelsSignaturesGoOnlyIfItChanges(t *testing.T) {
	signatures := []string{pythonMetadata + "RECORD.jws", pythonMetadata + "RECORD.p7s"}
	wheel := pythonWheel(t, it.Merge(pythonFiles(), it.Files{signatures[0]: []byte("{}"), signatures[1]: []byte("0")}))
	old := hiptest.ReadFile(t, wheel)
	report := runSlim(t, wheel, "--gpu", "gfx90a,gfx1030,gfx1100", "--output", t.TempDir())
	if !bytes.Equal(old, hiptest.ReadFile(t, report.Output)) || len(report.Warnings) > 0 {
		t.Errorf("with nothing to remove, the copy differs or there are warnings: %q", report.Warnings)
	}

	clitest.Run(t, "slim", wheel, "--gpu", "gfx1100", "--in-place").Expect(t, 0, signatures...)
	pythonExpectValid(t, wheel) // RECORD does not list signatures
}

func TestAWheelOfASystemPackageNeedsTheFlag(t *testing.T) {
	const name = "usr/share/python-wheels/" + pythonWheelName
	old := hiptest.ReadFile(t, pythonWheel(t, pythonFiles()))
	root := it.Files{name: old, "var/lib/dpkg/info/torch-whl.list": []byte("/" + name + "\n")}.Write(t)
	wheel := filepath.Join(root, name)
	clitest.Run(t, "slim", wheel, "--gpu", "gfx1100", "--in-place").Expect(t, 0, "torch-whl", "--system")
	if !bytes.Equal(old, hiptest.ReadFile(t, wheel)) {
		t.Error("it was changed")
	}
	runSlim(t, wheel, "--gpu", "gfx1100", "--in-place", "--system")
	pythonExpectSlimmed(t, wheel)
}

func TestWarningsAboutWheelsThatAreNotWhatTheUserMeant(t *testing.T) {
	wheel := pythonWheel(t, pythonFiles())
	small := filepath.Join(t.TempDir(), "small")
	clitest.Run(t, "slim", wheel, "--gpu", "gfx1100", "--output", small+".whl").
		Expect(t, 0, `Installers refuse a wheel named "small.whl"`)
	runSlim(t, wheel, "--gpu", "gfx1100", "--output", small)
	pythonExpectValid(t, filepath.Join(small, pythonWheelName))
	clitest.Run(t, "slim", filepath.Dir(wheel), "--gpu", "gfx1100").Expect(t, 0, pythonWheelName, "stays unchanged")
}

func TestInvalidWheelsAreRefused(t *testing.T) {
	const text = "name = 'torch'\n"
	var members []archivetest.Member
	for name, data := range pythonFiles() {
		members = append(members, archivetest.Member{Name: name, Data: data, Stored: true})
	}
	with := func(names ...string) []byte {
		all := slices.Clone(members)
		for _, name := range names {
			all = append(all, archivetest.File(name, nil))
		}
		return archivetest.Zip(all...)
	}
	const record = pythonMetadata + "RECORD"
	flipped := bytes.ToUpper([]byte(text))
	for want, data := range map[string][]byte{
		"no .dist-info/RECORD":                 with(),
		`two members named "torch/version.py"`: with(record, "torch/version.py"),
		`"../x" would be installed outside`:    with(record, "../x"),
		"truncated":                            with(record)[:5000],
		`"torch/__init__.py": corrupt`:         bytes.Replace(with(record), []byte(text), flipped, 1),
	} {
		dir := it.Files{pythonWheelName: data}.Write(t)
		before := snapshot(t, dir)
		wheel := filepath.Join(dir, pythonWheelName)
		clitest.Run(t, "slim", wheel, "--gpu", "gfx1100", "--in-place").Expect(t, 2, wheel, want)
		pythonExpectSame(t, want, before, snapshot(t, dir))
	}
}
