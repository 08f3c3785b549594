//go:build linux

package software_test

import (
	"slices"
	"testing"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/internal/util/english"
)

// Only the stable suite keeps its packages, so only its row can be compared with them.
func TestTheRowOfDebianStableMatchesItsPackage(t *testing.T) {
	rows := rocm.PublicBuilds()
	row := rows[slices.IndexFunc(rows, func(b rocm.PublicBuild) bool { return b.Channel == rocm.DebianStable })]
	dir := testenv.Debian(t, "trixie", row.Debian[0])
	report := clitest.Decode[compat.Report](t, clitest.Run(t, "check", "--json", dir, "--gpu", "gfx1030"))
	for _, part := range report.GPUs[0].Parts {
		var held []string
		for _, id := range part.Targets {
			held = append(held, string(id.Processor))
		}
		if got := english.Join(slices.Compact(held), " "); got != english.Join(row.Targets, " ") {
			t.Errorf("%s has %s, and the table %s", part.Path, got, row.Targets)
		}
	}
	if len(report.GPUs[0].Parts) != 2 {
		t.Errorf("want the library and its kernel directory, got %+v", report.GPUs[0].Parts)
	}
}
