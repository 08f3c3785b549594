package gfxkit

import (
	"encoding/json"
	"testing"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/gputest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	it "github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/scan"
	"github.com/gfxkit/gfxkit/target"
)

// A scan that is told to find the owners makes no guess, and describes each install once.
func TestGuessingThatOwnersAreNeededChangesNoReport(t *testing.T) {
	old, current := []string{"gfx1030"}, []string{"gfx1100"}
	failing := it.Venv(it.Torch(old, old))
	whole := hiptest.LibraryFor("gfx1030").Bytes()
	unreadable := it.Files{"torch/lib/libcut.so": whole[:len(whole)/2], "torch/lib/libignored.so": whole}
	machines := []device.Machine{gputest.Machine(testenv.Must(gputest.New("gfx1100")))}
	for name, files := range map[string]it.Files{
		"one install":          failing,
		"one of two fails":     it.Merge(failing.In("a"), it.Venv(it.Torch(current, current)).In("b")),
		"problems and skipped": it.Venv(it.Torch(old, old), unreadable),
	} {
		t.Run(name, func(t *testing.T) {
			paths := []string{files.Write(t)}
			var answers [2]string
			for i, owners := range []bool{false, true} {
				roles := []scan.RoleRule{{Pattern: "libignored.so", Role: inventory.Ignored}}
				opts := Options{Scan: scan.Options{Owners: owners, Roles: roles}}
				report := testenv.Must(Check(t.Context(), paths, machines, opts))
				if report.Verdict != compat.Fails {
					t.Fatalf("the verdict is %s", report.Verdict)
				}
				answers[i] = string(testenv.Must(json.Marshal(report)))
			}
			if answers[0] != answers[1] {
				t.Errorf("with the guess:\n%s\nwithout:\n%s", answers[0], answers[1])
			}
		})
	}
}

func TestOwnersAreGuessedToBeNeededOnlyWhereCodeIsLacking(t *testing.T) {
	machines := []device.Machine{gputest.Machine(testenv.Must(gputest.New("gfx1100")))}
	for built, want := range map[string]bool{"gfx1030": true, "gfx1100": false, "gfx11-generic": false} {
		entry := inventory.Entry{Target: target.ID{Processor: target.Processor(built)}, Size: 1}
		part := inventory.Part{Role: inventory.Required, Bundles: []inventory.Bundle{{Entries: []inventory.Entry{entry}}}}
		guess := ownersGuess{targets: compat.TargetsToScan(machines), enabled: true}
		if got := guess.wanted(&inventory.Install{Parts: []inventory.Part{part}}); got != want {
			t.Errorf("%s: got %t", built, got)
		}
	}
}
