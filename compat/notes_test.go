package compat_test

import (
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/inventory"
)

// The releases are those in the title and text of ROCm/TheRock#2991.
func TestTheReleasesThatMiscountRegisters(t *testing.T) {
	for release, cure := range map[string]string{"6.4": "7.2", "7.1": "7.2", "7.2": "", "7.10": "7.11", "7.11": ""} {
		gpu := checkParts(release, machineOf("gfx1151", ""), libraryOf(inventory.Required, bundleOf("gfx1151"))).GPUs[0]
		_, said, _ := strings.Cut(strings.Join(gpu.Warnings, " "), "The cure is ROCm ")
		if said, _, _ = strings.Cut(said, ","); said != cure || gpu.Verdict != compat.OK {
			t.Errorf("ROCm %s: %s, %q; want the cure %q", release, gpu.Verdict, gpu.Warnings, cure)
		}
	}
}

func TestARefusedBinaryIsNamedOnceAndForThatCause(t *testing.T) {
	part := libraryOf(inventory.Required, bundleOf("gfx1100"))
	part.SpaceInPath = true
	missing := []inventory.MissingLibrary{{Name: "librocblas.so.4"}}
	install := inventory.Install{
		Parts:   []inventory.Part{part},
		Runtime: inventory.Runtime{ROCm: inventory.Version{Major: 6, Minor: 3}},
		Refused: []inventory.Refusal{{
			Kind: inventory.LibraryNotFound, Path: part.Path, Role: part.Role, Libraries: missing, Absent: []string{missing[0].Name},
		}},
	}
	inv := &inventory.Inventory{Installs: []inventory.Install{install}}
	gpu := compat.Check(inv, []device.Machine{machineOf("gfx1100", "")}, compat.Options{}).GPUs[0]
	if gpu.Reason != compat.ReasonMissingLibrary || !strings.HasPrefix(gpu.Cause, part.Path) {
		t.Errorf("%s: %s", gpu.Reason, gpu.Cause)
	}
}
