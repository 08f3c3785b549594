package report_test

import (
	"slices"
	"testing"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/advice"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/target"
)

func TestSeveralCommandsGetLinesOfTheirOwn(t *testing.T) {
	several := advice.Fix(compat.FixChangeSystem, "do both", "first", "second")
	advice.Qualify(&several, "on the host, ")
	if want := "on the host, do both: first && second"; several.Summary != want {
		t.Errorf("the summary is %q, want %q", several.Summary, want)
	}
	list := report.Advise([]compat.Fix{several, advice.Fix(compat.FixChangeSystem, "do it", "only")}, target.Linux)
	if got := list[0]; got.Summary != "on the host, do both" ||
		!slices.Equal(got.Commands, []string{"first", "second"}) || len(got.InSummary) > 0 {
		t.Errorf("several commands: %+v", got)
	}
	if got := list[1]; got.Summary != "do it: only" ||
		len(got.Commands) > 0 || !slices.Equal(got.InSummary, []string{"only"}) {
		t.Errorf("one command: %+v", got)
	}
}
