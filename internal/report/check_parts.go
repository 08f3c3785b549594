package report

import (
	"cmp"
	"slices"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/internal/report/listing"
	"github.com/gfxkit/gfxkit/inventory"
)

// urgency ranks a part by how much it stands in the user's way. The most urgent is the lowest.
type urgency int

const (
	requiredFails urgency = iota
	requiredUnknown
	optionalFails
	optionalUnknown
	passes
)

func urgencyOf(part compat.Part) urgency {
	optional := part.Role == inventory.Optional
	switch {
	case part.Verdict == compat.OK:
		return passes
	case optional && part.Verdict == compat.Fails:
		return optionalFails
	case optional:
		return optionalUnknown
	case part.Verdict == compat.Fails:
		return requiredFails
	}
	return requiredUnknown
}

// PartsByUrgency returns a GPU's parts in the order in which to read them: required before optional,
// and a failure before an unknown. The parts that pass come last, and only if withPassing is set.
func PartsByUrgency(gpu *compat.GPU, withPassing bool) []compat.Part {
	parts := slices.Clone(gpu.Parts)
	if !withPassing {
		parts = slices.DeleteFunc(parts, func(part compat.Part) bool { return urgencyOf(part) == passes })
	}
	slices.SortStableFunc(parts, func(a, b compat.Part) int { return cmp.Compare(urgencyOf(a), urgencyOf(b)) })
	return parts
}

// PartLabel is a part's verdict, in the tone of its effect on the software: an optional part only limits it.
func PartLabel(part compat.Part) Label {
	label := VerdictLabel(part.Verdict)
	if urgencyOf(part) == optionalFails {
		label.Tone = Caution
	}
	return label
}

// JudgedCode is the GPU code that a check read.
type JudgedCode struct {
	// Table has the kernels for the GPUs that were judged, which its filter lists.
	Table *kernels.Table
	// MetadataProblems do not affect the verdict, and so are not among the check's own problems.
	MetadataProblems []inventory.Problem
	// PartialSizes is set if there are directories of kernels, of which only the files for those GPUs were read.
	PartialSizes bool
}

// Code returns the sizes and kernels of the software. The request must have asked for Kernels.
func (c *Check) Code() JudgedCode {
	var filter kernels.Filter
	for i := range c.GPUs {
		if !slices.Contains(filter.GPUs, c.GPUs[i].SeenAs) {
			filter.GPUs = append(filter.GPUs, c.GPUs[i].SeenAs)
		}
	}
	hasSideFiles := func(part *inventory.Part) bool { return part.Side != nil }
	return JudgedCode{
		Table:            kernels.New(c.inventory, filter),
		MetadataProblems: kernels.MetadataProblems(c.inventory, filter),
		PartialSizes:     slices.ContainsFunc(listing.Parts(c.inventory), hasSideFiles),
	}
}
