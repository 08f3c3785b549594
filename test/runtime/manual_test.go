package runtime_test

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/rocmtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/internal/util/english"
)

// expectInManual fails the test unless docs/verification.md has the figures of a runtime's replay.
func (n *tally) expectInManual(t *testing.T, release rocmtest.Release) {
	if runtime.GOOS == "windows" { // where the replay leaves out some rows
		return
	}
	builder := "conda-forge"
	if release.Debian {
		builder = "Debian"
	}
	row := fmt.Sprintf("| %s | %s | `%s` |", release.Version, builder, release.Name)
	for _, count := range []int64{n.cases.Load(), n.verdicts.Load(), n.unknown.Load(), n.settings.Load()} {
		row += " " + english.Number(count) + " |"
	}
	page := testenv.Must(os.ReadFile(testenv.Repo(t, "docs", "verification.md")))
	if !strings.Contains(string(page), row) {
		t.Errorf("docs/verification.md lacks the row\n%s", row)
	}
}
