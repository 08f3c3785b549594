package loader

import (
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// unbundler is the code that reads a bundle's table. Each has its own rules for which entries count.
type unbundler uint8

const (
	// noUnbundler is for code that is not in one of clang's bundles.
	noUnbundler unbundler = iota
	// ownUnbundler is HIP's.
	ownUnbundler
	// comgrLookup searches the table of a plain bundle.
	comgrLookup
	// comgrAction runs clang's unbundler, the only one that decompresses.
	comgrAction
)

func unbundlerOf(h *hip, b *inventory.Bundle) unbundler {
	switch {
	case b.Container == inventory.Compressed:
		return comgrAction
	case b.Container != inventory.Plain:
		return noUnbundler
	case !h.usesComgr(), h.has(&rocm.GenericUsesOwnUnbundler) && hasGenericEntry(b):
		return ownUnbundler
	case h.flag(rocm.EnvNewUnbundler, false) && h.has(&rocm.ReadsNewUnbundlerVariable):
		return comgrAction
	}
	return comgrLookup
}

func hasGenericEntry(b *inventory.Bundle) bool {
	return slices.ContainsFunc(b.Entries, func(e inventory.Entry) bool { return e.Target.Processor.IsGeneric() })
}

// forcesSPIRV reports whether the runtime has been told to ignore everything but SPIR-V in a bundle.
// Debian's builds obey although they cannot load it.
func forcesSPIRV(h *hip, b *inventory.Bundle) bool {
	if !h.flag(rocm.EnvForceSPIRV, false) || rocm.LoadsSPIRV.History.At(h.release) == rocm.No {
		return false
	}
	used := unbundlerOf(h, b)
	return used == comgrLookup || used == comgrAction && !h.has(&rocm.CompressedIsPerGPU)
}

// isOffered reports whether the unbundler hands the entry at an index to a GPU that it suits.
func isOffered(h *hip, b *inventory.Bundle, index int) bool {
	e := &b.Entries[index]
	if isPastLimit(h, b, e) || !acceptsEntryID(h, b, e) {
		return false
	}
	switch unbundlerOf(h, b) {
	case comgrLookup:
		return e.Size > 0 || !h.has(&rocm.SkipsEmptyEntry)
	case comgrAction:
		replacesIt := func(later inventory.Entry) bool { return e.Label != "" && later.Label == e.Label }
		return e.Size > 0 && !slices.ContainsFunc(b.Entries[index+1:], replacesIt)
	}
	return true
}

// isPastLimit reports whether an entry's row is in the part of the table that is not read.
func isPastLimit(h *hip, b *inventory.Bundle, e *inventory.Entry) bool {
	return e.TableEnd > rocm.TableLimit && unbundlerOf(h, b) == comgrLookup && h.has(&rocm.TruncatesTable)
}

// acceptsEntryID reports whether the unbundler understands the spelling of an entry ID.
func acceptsEntryID(h *hip, b *inventory.Bundle, e *inventory.Entry) bool {
	used := unbundlerOf(h, b)
	if e.Label == "" || used == noUnbundler {
		return true
	}
	kind, triple, _ := strings.Cut(e.Label, "-")
	switch {
	case !acceptsKind(used, kind):
		return false
	case e.Target.Processor == target.SPIRV:
		return true
	case used == ownUnbundler && kind != rocm.KindHIPv4:
		return !rocm.IsMisnumbered(e.Target.Processor) || !h.has(&rocm.OwnUnbundlerMisreadsHeaders)
	}

	environment, isAMDGCN := strings.CutPrefix(triple, "amdgcn-amd-amdhsa-")
	isUnknown := strings.HasPrefix(environment, "unknown-")
	switch {
	case !isAMDGCN:
		return strings.HasPrefix(triple, "amdgpu") && h.has(&rocm.AcceptsAMDGPUTriple)
	case strings.HasPrefix(environment, "-"):
		return true
	case used != comgrAction:
		return isUnknown && h.has(&rocm.AcceptsUnknownIDPlain)
	case isUnknown:
		return h.has(&rocm.AcceptsUnknownIDCompressed)
	}
	return h.has(&rocm.AcceptsOddIDCompressed)
}

func acceptsKind(used unbundler, kind string) bool {
	switch kind {
	case rocm.KindHIP, rocm.KindHIPv4:
		return true
	case rocm.KindHCC:
		return used != comgrAction
	case rocm.KindOpenMP:
		return used == comgrAction
	}
	return false
}
