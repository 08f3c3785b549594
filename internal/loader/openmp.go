package loader

import (
	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// loadOpenMP judges images that the OpenMP offload library loads. It does so for each GPU independently.
// A GPU without an image gives no error: by default the program runs on the CPU.
func (l *partLoader) loadOpenMP(part *Part, gpu target.ID) Finding {
	image := selectImage(part, gpu)
	switch {
	case image == nil:
		return judgeByName(part, gpu, OpenMPImage, NotBuilt)
	case image.Target.Processor.IsGeneric() && !l.hip.has(&rocm.LoadsGeneric):
		cause := l.hip.unsupported(GenericUnsupported, &rocm.LoadsGeneric)
		cause.Code = image.Target
		return fails(CategoryRuntime, nil, cause)
	case image.Header.Format != "" && image.Header.Format != codeobject.ELF:
		return unknown(Cause{Reason: OpenMPImage})
	}

	version := image.Header.Version
	dependsOnLibrary := unknown(Cause{Reason: OpenMPImage, Version: version, Release: l.hip.release})
	if image.Header.Format == codeobject.ELF && version < rocm.OpenMPOldestCodeObject {
		return dependsOnLibrary
	}
	found := l.bundles.checkCodeObject(image, gpu)
	switch {
	case found.Verdict == Fails:
		found.Error = nil
		if found.Reason == CodeObjectUnsupported {
			found.Error = rocm.InvalidCodeObject
		}
	case found.Verdict == OK && version == rocm.OpenMPDefaultOfLLVM19:
		if gpu.Processor.Generic() != "" && l.hip.has(&rocm.LoadsGeneric) {
			return dependsOnLibrary
		}
	}
	return found
}

// selectImage returns the image that suits a GPU best, or nil.
func selectImage(part *Part, gpu target.ID) *inventory.Entry {
	var best *inventory.Entry
	bestRank := 0
	for _, class := range part.Classes {
		for i := range class.Entries {
			if rank := specificity(class.Entries[i].Target, gpu); rank > bestRank {
				best, bestRank = &class.Entries[i], rank
			}
		}
	}
	return best
}
