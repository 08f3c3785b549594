package compat

import (
	"fmt"

	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/util/english"
)

// hostCallText words the finding on a part whose kernels make host calls, and returns "" for other reasons.
func hostCallText(c *loader.Cause) string {
	if c.Reason != loader.HostCallNeedsAtomics {
		return ""
	}
	const advice = "put the card in a slot that is wired to the CPU, or pass it to a virtual machine as " +
		"a single function (without its audio device, on QEMU 8.1 or later)"
	which := fmt.Sprintf("%s of its %s", english.Number(len(c.Kernels)), english.Count(c.Total, "kernel"))
	if len(c.Kernels) == c.Total {
		which = english.Plural(c.Total, "its only kernel", "its kernels")
	}
	return fmt.Sprintf("%s (%s) cannot start, as host calls (printf, assert) need PCIe atomics "+
		"and this GPU's link has none; %s", which, kernelNamesText(c.Kernels), advice)
}
