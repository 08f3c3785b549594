package compat

import "github.com/gfxkit/gfxkit/internal/loader"

// hostCallText words the finding on a part whose kernels make host calls, and returns "" for other reasons.
func hostCallText(c *loader.Cause) string {
	if c.Reason != loader.HostCallNeedsAtomics {
		return ""
	}
	return "has kernels that need PCIe atomics" // HOOK(llvm)
}
