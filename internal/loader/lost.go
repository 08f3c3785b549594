package loader

import (
	"slices"

	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// LostKernels returns the kernels in those bundles of a part that have no entry for a GPU, as the
// code objects name them. They are read from the code for other GPUs. If the scan did not read a
// bundle's kernels, unread has a processor whose code would tell them.
func (s *Scenario) LostKernels(part *Part, gpu target.ID) (kernels []string, unread []target.Processor) {
	h := newHIP(s, assumptions{})
	for i := range part.Bundles {
		bundle := &part.Bundles[i]
		isAlike := func(c BundleClass) bool { return loadsAlike(c.Bundle, bundle) }
		isSpecial := slices.ContainsFunc(part.Special, isAlike)
		if isSpecial || len(bundle.Entries) == 0 || selectEntry(h, bundle, gpu, nil) != nil {
			continue
		}
		read := slices.IndexFunc(bundle.Entries, func(e inventory.Entry) bool { return len(e.Kernels) > 0 })
		if read < 0 {
			unread = sliceutil.AppendUnique(unread, bundle.Entries[0].Target.Processor)
			continue
		}
		for _, kernel := range bundle.Entries[read].Kernels {
			kernels = append(kernels, kernel.Name)
		}
	}
	slices.Sort(kernels)
	return slices.Compact(kernels), unread
}
