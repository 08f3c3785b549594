package loader

import (
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/pathutil"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// specificity ranks the target IDs that suit a GPU. It is 0 for one that does not.
func specificity(id, gpu target.ID) int {
	// Each weight exceeds the sum of those after it.
	const exactProcessor, statesSRAMECC, statesXNACK = 4, 2, 1
	if !id.Matches(gpu) {
		return 0
	}
	rank := 1
	if id.Processor == gpu.Processor {
		rank += exactProcessor
	}
	if id.SRAMECC != target.Any {
		rank += statesSRAMECC
	}
	if id.XNACK != target.Any {
		rank += statesXNACK
	}
	return rank
}

// choicesFor returns the choices that suit a GPU, the most specific first.
func choicesFor(side *inventory.SideFiles, gpu target.ID) []*inventory.Choice {
	rank := func(choice *inventory.Choice) int {
		best := 0
		for _, id := range choice.Targets {
			best = max(best, specificity(id, gpu))
		}
		return best
	}
	var suited []*inventory.Choice
	for i := range side.Choices {
		if rank(&side.Choices[i]) > 0 {
			suited = append(suited, &side.Choices[i])
		}
	}
	slices.SortStableFunc(suited, func(a, b *inventory.Choice) int { return rank(b) - rank(a) })
	return suited
}

// noChoice returns the finding on a part that has no side files for a GPU.
func noChoice(part *inventory.Part, gpu target.ID) Finding {
	if part.Damage != "" { // what could not be listed may be this GPU's
		return unreadable(part.Damage)
	}
	var processors, otherFeatures []target.ID
	for i := range part.Side.Choices {
		for _, id := range part.Side.Choices[i].Targets {
			processors = sliceutil.AppendUnique(processors, target.ID{Processor: id.Processor})
			if id.Processor == gpu.Processor {
				otherFeatures = sliceutil.AppendUnique(otherFeatures, id)
			}
		}
	}
	if len(otherFeatures) > 0 {
		return fails(CategoryBuild, nil, Cause{Reason: FeatureMismatch, GPU: gpu, Targets: otherFeatures})
	}
	found := fails(CategoryBuild, nil, Cause{Reason: NotBuilt, GPU: gpu, Targets: processors})
	found.Lacks.Package = rocm.ForProcessor(part.Side.Package, gpu.Processor)
	return found
}

// unreadableChoice finds a file that could not be read and whose name gives no target. It may be any GPU's.
func unreadableChoice(side *inventory.SideFiles) (Finding, bool) {
	for i := range side.Choices {
		if choice := &side.Choices[i]; len(choice.Targets) == 0 && choice.Damage != "" {
			return unreadable(choice.Damage), true
		}
	}
	return Finding{}, false
}

// lacksExpectedFiles says why files that ought to be there are not.
func lacksExpectedFiles(side *inventory.SideFiles, gpu target.ID) Lack {
	if side.Package == "" {
		return Lack{Deleted: true}
	}
	return Lack{Package: rocm.ForProcessor(side.Package, gpu.Processor)}
}

// hasSingleIndex reports whether a directory is in Tensile's older layout, with one index for all GPUs.
func hasSingleIndex(side *inventory.SideFiles) bool {
	index := side.Sought
	if len(side.Choices) > 0 {
		index = side.Choices[0].Path
	}
	return strings.HasPrefix(pathutil.BaseName(index), rocm.TensileStem+".")
}
