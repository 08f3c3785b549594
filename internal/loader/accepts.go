package loader

import (
	"slices"

	"github.com/gfxkit/gfxkit/target"
)

// checkAccepted fails a library that has code for a GPU, and refuses it because of a list of its own.
func checkAccepted(part *Part, gpu target.Processor, found *Finding) {
	library := part.Library
	if found.Verdict == Fails || library == nil || library.Accepts == nil || slices.Contains(library.Accepts, gpu) {
		return
	}
	cause := Cause{Reason: LibraryRefusesGPU, Library: library, Processor: gpu}
	*found = fails(CategoryBuild, library.Gap.Error, cause)
}
