package loader

import (
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// selectEntry returns the entry that the runtime takes for a GPU, or nil. Entries that
// other GPUs have taken are passed over. There is no second try if the entry is then rejected.
func selectEntry(h *hip, b *inventory.Bundle, gpu target.ID, taken []*inventory.Entry) *inventory.Entry {
	exact := func(code target.ID) bool { return code.Processor == gpu.Processor && code.Matches(gpu) }
	// Debian's patch is in HIP's own unbundler.
	related := func(code target.ID) bool {
		return h.fallsBack(code, gpu) && (b.Container != inventory.Plain || !h.usesComgr())
	}
	generic := func(code target.ID) bool {
		return code.Processor.IsGeneric() && code.Matches(gpu) && h.has(rocm.LoadsGenericOn(gpu.Processor))
	}
	spirv := func(code target.ID) bool { return code.Processor == target.SPIRV && h.has(&rocm.LoadsSPIRV) }

	preferences := []func(target.ID) bool{exact, related, generic, spirv}
	if h.forcesSPIRV() {
		preferences = []func(target.ID) bool{spirv}
	}
	for _, suits := range preferences {
		for i := range b.Entries {
			entry := &b.Entries[i]
			if suits(entry.Target) && !slices.Contains(taken, entry) && isReachable(h, b, entry) {
				return entry
			}
		}
	}
	return nil
}

// isReachable reports whether the runtime reads an entry's row of the table, and accepts its entry ID.
func isReachable(h *hip, b *inventory.Bundle, e *inventory.Entry) bool {
	if b.Container == inventory.Plain && e.TableEnd > rocm.TableLimit && h.has(&rocm.TruncatesTable) {
		return false
	}
	if e.Label == "" {
		return true
	}
	kind, triple, _ := strings.Cut(e.Label, "-")
	if !rocm.IsHIPOffloadKind(kind) {
		return false
	}
	environment, isAMDHSA := strings.CutPrefix(triple, "amdgcn-amd-amdhsa-")
	switch {
	case !isAMDHSA:
		return e.Target.Processor == target.SPIRV
	case strings.HasPrefix(environment, "-"):
		return true
	case !strings.HasPrefix(environment, "unknown-"):
		return h.has(&rocm.AcceptsOneHyphenID)
	case b.Container == inventory.Compressed:
		return h.has(&rocm.AcceptsUnknownIDCompressed)
	}
	return h.has(&rocm.AcceptsUnknownIDPlain)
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
	switch near := findNearMisses(b, gpu); {
	case h.forcesSPIRV():
		return fails(CategoryOther, err, Cause{Reason: SPIRVForced})
	case near.exact != nil && isReachable(h, b, near.exact):
		return fails(CategoryOther, err, Cause{Reason: EntryTaken, Code: near.exact.Target})
	case near.exact != nil && near.exact.TableEnd > rocm.TableLimit:
		return fails(CategoryOther, err, Cause{Reason: EntryPastLimit, Code: near.exact.Target, Total: len(b.Entries)})
	case near.exact != nil:
		return fails(CategoryOther, err, Cause{Reason: EntryIDRejected, Name: near.exact.Label, Release: h.release})
	case near.generic != nil:
		cause := h.unsupported(GenericUnsupported, rocm.LoadsGenericOn(gpu.Processor))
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
