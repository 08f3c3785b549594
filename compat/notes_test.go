package compat_test

import (
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/compat"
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
