package loader

import (
	"slices"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// selectEntry returns the entry that the runtime takes for a GPU, or nil. visible are the GPUs that it
// loads the bundle for at the same time, in HIP's order. There is no second try if the entry is then rejected.
func selectEntry(h *hip, b *inventory.Bundle, gpu target.ID, visible []target.ID) *inventory.Entry {
	exact := func(code target.ID) bool { return code.Processor == gpu.Processor && code.Matches(gpu) }
	// Debian's patch is in HIP's own unbundler.
	related := func(code target.ID) bool { return h.fallsBack(code, gpu) && unbundlerOf(h, b) != comgrLookup }
	generic := func(code target.ID) bool {
		return code.Processor.IsGeneric() && code.Matches(gpu) && h.has(loadsGeneric(b, gpu))
	}
	spirv := func(code target.ID) bool { return code.Processor == target.SPIRV && h.has(&rocm.LoadsSPIRV) }

	preferences := []func(target.ID) bool{exact, related, generic, spirv}
	if forcesSPIRV(h, b) {
		preferences = []func(target.ID) bool{spirv}
	}
	for _, suits := range preferences {
		for i := range b.Entries {
			entry := &b.Entries[i]
			if suits(entry.Target) && isOffered(h, b, i) && !goesToRival(h, b, i, gpu, visible) {
				return entry
			}
		}
	}
	return nil
}

func loadsGeneric(b *inventory.Bundle, gpu target.ID) *rocm.Behavior {
	return rocm.LoadsGenericOn(gpu.Processor, b.Container == inventory.Plain || b.Container == inventory.Compressed)
}

// goesToRival reports whether the entry at an index, which suits a GPU, is given to one whose sramecc differs.
// HIP asks for each GPU's generic target too, so a rival takes generic code even if it has its own.
func goesToRival(h *hip, b *inventory.Bundle, index int, gpu target.ID, visible []target.ID) bool {
	code := b.Entries[index].Target
	if gpu.SRAMECC == target.Any || !code.Processor.Has(target.SRAMECC) {
		return false
	}
	rival := slices.IndexFunc(visible, func(other target.ID) bool {
		return other.SRAMECC != gpu.SRAMECC && code.Matches(other) && isFirstFor(h, b, index, other)
	})
	if rival < 0 {
		return false
	}
	switch unbundlerOf(h, b) {
	case comgrLookup:
		if h.has(&rocm.SortsRequests) {
			return gpu.SRAMECC == target.Off
		}
		return rival > slices.Index(visible, gpu)
	case comgrAction:
		behavior := &rocm.CompressedPrefersSRAMECC
		question := Question{Topic: HasBehavior, Release: h.release, Behavior: behavior, Processor: code.Processor}
		return h.assumed.assume(question) == (gpu.SRAMECC == target.Off)
	}
	return false
}

// isFirstFor reports whether no entry before the one at an index gives a GPU code for the same processor.
func isFirstFor(h *hip, b *inventory.Bundle, index int, gpu target.ID) bool {
	for i := range index {
		code := b.Entries[i].Target
		if code.Processor == b.Entries[index].Target.Processor && code.Matches(gpu) && isOffered(h, b, i) {
			return false
		}
	}
	return true
}

// nearMisses sorts the entries of a bundle by how close they came to being selected.
type nearMisses struct {
	exact, generic, spirv *inventory.Entry
	// otherFeatures are for the right processor, with another state of xnack or sramecc.
	otherFeatures []target.ID
	all           []target.ID
}

func findNearMisses(b *inventory.Bundle, gpu target.ID) nearMisses {
	var near nearMisses
	for i := range b.Entries {
		e := &b.Entries[i]
		near.all = sliceutil.AppendUnique(near.all, e.Target)
		switch {
		case e.Target.Processor == target.SPIRV:
			near.spirv = e
		case e.Target.Matches(gpu) && e.Target.Processor.IsGeneric():
			near.generic = e
		case e.Target.Matches(gpu):
			near.exact = e
		case e.Target.Processor == gpu.Processor || e.Target.Processor == gpu.Processor.Generic():
			near.otherFeatures = append(near.otherFeatures, e.Target)
		}
	}
	return near
}

// explainNoEntry says why [selectEntry] found nothing.
func explainNoEntry(h *hip, b *inventory.Bundle, gpu target.ID) Finding {
	err := h.noEntryError()
	if b.Container == inventory.Bare {
		err = rocm.NoKernelImage
	}
	near := findNearMisses(b, gpu)
	suited := near.exact
	if suited == nil && near.generic != nil && h.has(loadsGeneric(b, gpu)) {
		suited = near.generic
	}
	switch {
	case forcesSPIRV(h, b):
		return fails(CategoryOther, err, Cause{Reason: SPIRVForced})
	case suited != nil && suited.Size == 0:
		return emptyEntry(h, suited)
	case suited != nil && isPastLimit(h, b, suited):
		return fails(CategoryOther, err, Cause{Reason: EntryPastLimit, Code: suited.Target, Total: len(b.Entries)})
	case suited != nil && !acceptsEntryID(h, b, suited):
		return fails(CategoryOther, err, Cause{Reason: EntryIDRejected, Name: suited.Label, Release: h.release})
	case suited != nil:
		return fails(CategoryOther, err, Cause{Reason: EntryTaken, Code: suited.Target})
	case near.generic != nil:
		cause := h.unsupported(GenericUnsupported, loadsGeneric(b, gpu))
		cause.Code = near.generic.Target
		return fails(CategoryRuntime, err, cause)
	case len(near.otherFeatures) > 0:
		return fails(CategoryBuild, err, Cause{Reason: FeatureMismatch, GPU: gpu, Targets: near.otherFeatures})
	case near.spirv != nil:
		return fails(CategoryRuntime, err, h.unsupported(SPIRVUnsupported, &rocm.LoadsSPIRV))
	default:
		return fails(CategoryBuild, err, Cause{Reason: NotBuilt, GPU: gpu, Targets: near.all})
	}
}
