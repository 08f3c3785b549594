package promises_test

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// reopen returns what detect reads from a stored machine. It would warn of a key that it does not know.
func reopen(t *testing.T, path string) string {
	t.Helper()
	result := clitest.Run(t, "detect", "--machine", path, "--json")
	if result.Status != 0 || result.Stderr != "" {
		t.Errorf("exit status %d: %s", result.Status, result.Stderr)
	}
	return result.Stdout
}

func TestMachineFilesOpenWhole(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		expectSameValues(t, r.read(t, "machine.json"), reopen(t, r.path("machine.json")), ".")
	})
}

func TestDoctorsReportsOpenAsMachines(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		report := r.read(t, "doctor.json")
		expectSameValues(t, report, reopen(t, r.path("doctor.json")), `^\.(devices|backends|env|os|name)\b`)
		// This one is for a public bug tracker, and names no host.
		expectSameValues(t, report, reopen(t, r.path("doctor.md")), `^\.(devices|backends|env|os)\b`)
	})
}

func TestKernelReportsOpenAsBaselines(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		diff := func(old, build string) clitest.Result {
			return clitest.Run(t, "diff", old, "testdata/kernels/"+build, "--json")
		}
		diff(r.path("kernels.json"), "libfilter.so.1").Expect(t, 0)
		changes := diff(r.path("kernels.json"), "libfilter.so.2")
		changes.Expect(t, 1)
		fromTheBuild := diff("testdata/kernels/libfilter.so.1", "libfilter.so.2")
		expectSameValues(t, []byte(fromTheBuild.Stdout), changes.Stdout, `^\.(counts|changed|targets_)`)
	})
}

func TestCheckReportsDecode(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		var report struct {
			Schema int
			compat.Report
		}
		decoder := json.NewDecoder(bytes.NewReader(r.read(t, "check.json")))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&report); err != nil || report.Verdict != compat.Fails {
			t.Errorf("the report gives %q, %v", report.Verdict, err)
		}
	})
}

// The software was slimmed for gfx90a and gfx1100. Notes in its bundles, and markers, say that it lost gfx1030.
func TestSlimmedSoftwareKeepsItsRecord(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		listing := r.read(t, "inspect-slimmed.json")
		testenv.Check(os.CopyFS("stored", os.DirFS(r.path("slimmed"))))
		expectSameValues(t, listing, clitest.Run(t, "inspect", "stored", "--json").Stdout, `\.slimmed\b`)
		clitest.Run(t, "check", "stored", "--gpu", "gfx90a,gfx1100", "--strict").Expect(t, 0)
		lost := clitest.Run(t, "check", "stored", "--gpu", "gfx1030", "--json")
		lost.Expect(t, 1)
		expectSameValues(t, r.read(t, "check-slimmed.json"), lost.Stdout, `\.slimmed\b`)

		// Slimming it further must add to the record, as it does in software that this build slimmed.
		for _, dir := range []string{"stored", "slimmed"} {
			clitest.Run(t, "slim", dir, "--gpu", "gfx1100", "--in-place").Expect(t, 0)
		}
		want := clitest.Run(t, "inspect", "slimmed", "--json").Stdout
		expectSameValues(t, []byte(want), clitest.Run(t, "inspect", "stored", "--json").Stdout, `\.slimmed\b`)
	})
}
