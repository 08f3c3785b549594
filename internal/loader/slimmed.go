package loader

import (
	"slices"

	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// This file is about software from which gfxkit removed code. The runtime sees only what is left.
// But what a library does was settled when it was built, so the rules about that count the removed targets too.

// removedFrom returns the targets that a bundle was built for, and that slimming removed.
func removedFrom(b *inventory.Bundle) []target.ID {
	if b.Slimmed == nil {
		return nil
	}
	return b.Slimmed.Removed
}

// BlameSlimming sets Slimmed in the findings that slimming caused. original is the
// result of the same scenario with the removed code put back, and whole is the record for all the software.
func (s *Scenario) BlameSlimming(result, original *Result, whole *inventory.Slimmed) {
	for i := range result.GPUs {
		gpu, before := &result.GPUs[i], &original.GPUs[i]
		if before.Parts == nil || gpu.Verdict == OK {
			continue
		}
		isToBlame := gpu.Fallback != 0 && before.Fallback == 0
		for p := range gpu.Parts {
			part, found := &s.Software.Parts[p], &gpu.Parts[p]
			if part.Slimmed == nil || !lostCode(found, &before.Parts[p]) {
				continue
			}
			found.Slimmed = part.Slimmed
			isToBlame = isToBlame || gpu.dependsOn(part)
		}
		if isToBlame {
			gpu.Slimmed = whole
		}
	}
}

// dependsOn reports whether a part that does not pass can be among the causes of a GPU's verdict.
func (g *GPUResult) dependsOn(part *Part) bool {
	return len(g.Cause.Parts) == 0 || slices.Contains(g.Cause.Parts, part.Part)
}

// lostCode reports whether a part fares worse than it did before slimming,
// or lacks code that it had, even if that was not enough.
func lostCode(now, before *Finding) bool {
	switch {
	case now.Verdict != before.Verdict:
		return now.Verdict > before.Verdict
	case now.Verdict != Fails || now.Category != CategoryBuild:
		return false
	case before.Reason == GenericUnsupported, before.Reason == SPIRVUnsupported:
		return false // this runtime never gave the GPU that code
	case before.Reason == NotBuilt || before.Reason == KpackNotBuilt:
		return before.FailedBundles != now.FailedBundles
	}
	return before.Reason != now.Reason
}
