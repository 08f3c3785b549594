package runtime_test

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/gfxkit/gfxkit/internal/testutil/rocmtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

func TestRecordedLaunches(t *testing.T) {
	for _, release := range rocmtest.Releases() {
		t.Run(release.Name, func(t *testing.T) {
			t.Parallel()
			n := replay(t, readTable(t, tablePath(t, release.Name)))
			n.expectVariety(t)
			n.expectInManual(t, release)
			if n.cases.Load() < 250 {
				t.Error("the table has too few rows")
			}
			// A new kind of fix need not wait for a recording, since the live test tries it.
			if 10*n.untried.Load() > n.settings.Load() {
				t.Error("over a tenth of the advised settings have no row: run scripts/record runtimes")
			}
		})
	}
}

// The reference directory's launches were drawn by another generator, and ran on another simulated driver.
func TestReferenceLaunches(t *testing.T) {
	tab := table{runtime: "usr/lib/x86_64-linux-gnu/libamdhip64.so.7.2.53211"}
	for _, cells := range testenv.Table(t, "mockgpu", "observed-7.2.tsv") {
		r := parseRow(t, cells)
		if r.results[0] == atStartup+aborted { // that table does not say why
			r.message = "Cannot retrieve Static function"
		}
		tab.rows = append(tab.rows, r)
	}
	if n := replay(t, tab); n.cases.Load() < 1000 {
		t.Error("the table has too few rows")
	}
}

// replay compares check with each row of a table.
func replay(t *testing.T, tab table) *tally {
	files := newStandIns(t)
	if strings.ContainsFunc(files.dir, unicode.IsSpace) {
		t.Skipf("%s has a space, which keeps some runtimes from loading a library there", filepath.Dir(files.dir))
	}
	rows := tab.rows
	if runtime.GOOS == "windows" { // where a file's name cannot hold a tab
		rows = slices.DeleteFunc(rows, func(r row) bool { return strings.Contains(r.directory, "\t") })
	}
	recorded := outcomesOf(rows)
	var n tally
	for _, r := range rows {
		compare := comparison{t: t, report: files.check(tab.runtime, r.testCase), row: r, tally: &n}
		compare.verdicts()
		if !strings.Contains(r.name, fixMark) {
			compare.settings(recorded)
		}
	}
	t.Log(&n)
	return &n
}
