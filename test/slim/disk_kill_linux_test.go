package slim_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/util/pathutil"
)

// diskPoints returns some of the indexes of a run's system calls, or all if GFXKIT_TEST_ALL_FAULTS is set.
// The last calls are among them, as that is where a copy gets its name.
func diskPoints(random *rand.Rand, calls, count, last int) []int {
	if os.Getenv("GFXKIT_TEST_ALL_FAULTS") != "" || count >= calls {
		return random.Perm(calls)
	}
	points := random.Perm(calls - last)[:count-last]
	for at := calls - last; at < calls; at++ {
		points = append(points, at)
	}
	return points
}

func diskHasLeftovers(state map[string]string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(state)), func(name string) bool {
		return pathutil.IsTemporary(path.Base(name))
	})
}

func diskInterruptedInPlace(c diskCase) {
	args := []string{"venv", "--in-place"}
	before := snapshot(c.T, c.dir+"/venv")
	calls := diskRunWithFault(c.T, c.command(args...), -1, diskFault{})
	after, want := snapshot(c.T, c.dir+"/venv"), c.state(".")
	random := rand.New(rand.NewPCG(1, 1))
	// reached has the sets of finished changes that kills left.
	reached, leftovers := map[string]bool{}, 0
	for _, fault := range []diskFault{diskKill, diskCtrlC, diskIOError, diskNoSpace} {
		count := 5
		if fault == diskKill {
			count = calls
		}
		for _, at := range diskPoints(random, calls, count, 0) {
			c.Run(fmt.Sprint(fault.name, " at ", at), func(t *testing.T) {
				c := newDiskCase(t, c.binary)
				diskRunWithFault(t, c.command(args...), at, fault)
				now := snapshot(t, c.dir+"/venv")
				var done []string
				for _, name := range slices.Sorted(maps.Keys(before)) {
					switch {
					case now[name] == before[name] || strings.HasPrefix(before[name], "d"):
					case now[name] == after[name]:
						done = append(done, name)
					default:
						t.Errorf("%s is neither the old file nor the new one", name)
					}
				}
				if fault == diskKill {
					reached[fmt.Sprint(done)] = true
					if diskHasLeftovers(now) {
						leftovers++
					}
				}
				c.expectToRun("venv")
				c.slim(args...).Expect(t, 0)
				c.expectState(".", want)
			})
		}
	}
	changed := 0
	for name := range before {
		if before[name] != after[name] {
			changed++
		}
	}
	const fewest = 8 + 3 // side files, and names of libraries
	if changed < fewest || len(reached) != changed+1 || leftovers == 0 {
		c.Errorf("kills at %d calls left %d states of %d changes, %d with temporary files",
			calls, len(reached), changed, leftovers)
	}
}

func diskInterruptedCopy(c diskCase) {
	for _, test := range []struct {
		name, setUp, input string
		// isAtomic is false where the output can only be filled, and not replaced.
		isAtomic bool
		// last is how many of the final calls to kill it at.
		last int
	}{
		{"new directory", ":", "venv", true, 3},
		{"empty directory", "mkdir to/out", "venv", true, 3},
		{"directory in a read-only one", "mkdir to/out; chmod 555 to", "venv", false, 12},
		{"file", ":", "venv/" + diskLib + "/libtorch_hip.so", true, 3},
	} {
		c.Run(test.name, func(t *testing.T) {
			c := newDiskCase(t, c.binary)
			reset := "if [ -e to ]; then chmod -R u+rwX to; rm -r to; fi; mkdir to; " + test.setUp +
				"; chown -R --reference . to"
			args := []string{test.input, "--output", "to/out"}
			input := c.state("venv")
			c.sh(reset)
			calls := diskRunWithFault(t, c.command(args...), -1, diskFault{})
			want, leftovers := c.state("to"), 0
			random := rand.New(rand.NewPCG(2, 2))
			for _, fault := range []diskFault{diskKill, diskCtrlC, diskNoSpace} {
				count, last := 2, 0
				if fault == diskKill {
					count, last = test.last+2, test.last
				}
				for _, at := range diskPoints(random, calls, count, last) {
					c.sh(reset)
					diskRunWithFault(t, c.command(args...), at, fault)
					now := c.state("to")
					if diskHasLeftovers(now) {
						leftovers++
					}
					isVisible := now["/out/lib"] != "" || strings.HasPrefix(now["/out"], "-")
					if !isVisible || !test.isAtomic && diskHasLeftovers(now) {
						c.slim(args...).Expect(t, 0)
					} else if !test.isAtomic { // all is there, and the directory's own mode comes last
						c.sh("chmod --reference venv to/out")
					}
					if c.expectState("to", want); t.Failed() {
						t.Fatalf("that was after %s at call %d of %d", fault.name, at, calls)
					}
				}
			}
			c.expectState("venv", input)
			if leftovers == 0 {
				t.Error("no run was stopped halfway")
			}
		})
	}
}
