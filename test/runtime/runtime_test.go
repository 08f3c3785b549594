package runtime_test

import (
	"flag"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/rocmtest"
)

var (
	runtimeNames = flag.String("runtimes",
		"rocm-6.0,debian-experimental,rocm-6.1,rocm-6.3,debian-experimental,debian-13",
		`the runtimes to launch on, or "all". They take turns; repeat one to give it more cases`)
	caseCount = flag.Int("cases", 210, "the number of random cases")
	seed      = flag.Uint64("seed", 1, "the seed of the random cases")
)

// runtimeTurns returns the runtimes of the flag, with its repetitions.
func runtimeTurns() []string {
	if *runtimeNames != "all" {
		return strings.Split(*runtimeNames, ",")
	}
	var names []string
	for _, release := range rocmtest.Releases() {
		names = append(names, release.Name)
	}
	return names
}

func chosenRuntimes() []string { return slices.Compact(slices.Sorted(slices.Values(runtimeTurns()))) }

func TestCheckAgreesWithTheRuntime(t *testing.T) {
	observer := buildObserver(t)
	turns := runtimeTurns()
	var n tally
	t.Run("cases", func(t *testing.T) {
		for i := range *caseCount {
			t.Run(strconv.Itoa(i), func(t *testing.T) {
				t.Parallel()
				l := launcher{Runtime: rocmtest.Fetch(t, turns[i%len(turns)]), observer: observer}
				c := randomCases(*seed, i, 1)[0]
				report, rows := l.launchWithSettings(t, l.Name, c, c.library.build(t))
				compare := comparison{t: t, report: report, row: rows[0], tally: &n}
				compare.verdicts()
				compare.settings(outcomesOf(rows))
			})
		}
	})
	t.Log(&n)
	if n.cases.Load() >= 100 { // fewer, as when -run picks some, are too few for shares
		n.expectVariety(t)
	}
}
