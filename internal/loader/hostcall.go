package loader

import (
	"slices"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// checkHostCalls changes the finding on a part that loads, if its kernels make host calls that a GPU cannot serve.
// Only a GPU that is known to lack PCIe atomics needs the kernels to be read.
func (l *partLoader) checkHostCalls(part *Part, gpu int, found *Finding) {
	atomics := l.devices.scenario.GPUs[gpu].PCIeAtomics
	if atomics == nil || *atomics || l.devices.onWindows() || found.Verdict != OK || part.Loading == inventory.OpenMP {
		return
	}
	seen := l.devices.view.GPUs[gpu].Target
	var calls hostCalls
	bundles := l.loadedBundles(part, seen)
	for b := range bundles {
		if entry := selectEntry(l.hip, &bundles[b], seen, nil); entry != nil {
			calls.add(entry)
		}
	}

	switch {
	case len(calls.unread) > 0 && !l.bundles.trustEntryIDs:
		l.bundles.unreadKernels = sliceutil.AppendUnique(l.bundles.unreadKernels, calls.unread...)
		*found = unknown(Cause{Reason: NotRead, Processor: calls.unread[0]})
	case part.Role != inventory.Optional && calls.leaveNothing():
		*found = fails(CategoryOther, rocm.IllegalState, calls.cause())
	case calls.damage != "":
		*found = unreadable(calls.damage)
	case len(calls.callers) > 0:
		found.Verdict, found.Error, found.Cause = Limited, rocm.IllegalState, calls.cause()
	}
}

// loadedBundles returns the bundles of a part from which a GPU's code is selected.
func (l *partLoader) loadedBundles(part *Part, gpu target.ID) []inventory.Bundle {
	if part.Side == nil {
		return part.Bundles
	}
	if choice := l.side.pick(part.Side, gpu); choice != nil {
		return choice.Bundles
	}
	return part.Bundles
}

// hostCalls gathers the kernels that make host calls, out of a part's code for one GPU.
type hostCalls struct {
	callers []string
	total   int
	// unread lists the processors whose kernels the scan did not read, and damage is an error from reading some.
	unread []target.Processor
	damage string
}

func (c *hostCalls) add(entry *inventory.Entry) {
	switch {
	case entry.KernelDamage != "":
		c.damage = entry.KernelDamage
	case entry.Kernels == nil:
		c.unread = sliceutil.AppendUnique(c.unread, entry.Target.Processor)
	}
	c.total += len(entry.Kernels)
	for k := range entry.Kernels {
		if entry.Kernels[k].HostCall {
			c.callers = append(c.callers, entry.Kernels[k].Name)
		}
	}
}

// leaveNothing reports whether the part is of no use without the callers.
func (c *hostCalls) leaveNothing() bool {
	areAll := c.total > 0 && len(c.callers) == c.total && c.damage == ""
	return areAll || slices.ContainsFunc(c.callers, rocm.IsEssentialKernel)
}

// cause puts an essential kernel first, as only the first few are named.
func (c *hostCalls) cause() Cause {
	if i := slices.IndexFunc(c.callers, rocm.IsEssentialKernel); i > 0 {
		c.callers[0], c.callers[i] = c.callers[i], c.callers[0]
	}
	return Cause{Reason: HostCallNeedsAtomics, Kernels: c.callers, Total: c.total}
}
