package loader

import (
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/pathutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// loadPerRelease judges a set with one file for each release of ROCm.
func (l *sideLoader) loadPerRelease(part *inventory.Part, gpu target.ID) Finding {
	side := part.Side
	pick := rocm.PickForRelease(side, l.hip.release)
	if pick.Choice == nil {
		return l.noFileForRelease(part, pick)
	}
	found := l.loadChoice(pick.Choice, gpu)
	if found.Verdict != OK {
		found.SelectedFile = pick.Choice.Path
	}
	return found
}

func (l *sideLoader) noFileForRelease(part *inventory.Part, pick rocm.Pick) Finding {
	side := part.Side
	cause := Cause{Reason: NoFileForRelease, Release: rocm.ReleaseOf(pick.Wanted)}
	for i := range side.Choices {
		cause.Releases = append(cause.Releases, side.Choices[i].ROCm)
	}
	slices.SortFunc(cause.Releases, inventory.Version.Compare)

	switch {
	case side.Variable != "":
		cause.Name = pathutil.BaseName(side.Sought)
		found := fails(CategoryOther, nil, cause)
		found.Lacks.Variable = side.Variable
		return found
	case l.hip.runtime.IsAssumed() && side.Chosen.IsZero():
		return unknown(Cause{Reason: ReleaseNotKnown, Releases: cause.Releases})
	case pick.Misnumbered != "":
		cause.Name = strings.Replace(pathutil.BaseName(part.Path), "*", pick.Misnumbered, 1)
	}
	return fails(CategoryRuntime, nil, cause)
}
