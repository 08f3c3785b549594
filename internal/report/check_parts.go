package report

import (
	"cmp"
	"slices"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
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

// DescribePart says why a part does not pass on a GPU, or else what it has code for.
func DescribePart(part compat.Part, install *compat.Install) string {
	cause := part.Cause
	switch {
	case cause != "":
	case install.Slimmed == nil:
		cause = "built for " + english.Join(part.Targets, ", ")
	case len(part.Targets) == 0:
		cause = "has no code for any GPU"
	default:
		cause = "has code for " + english.Join(part.Targets, ", ")
	}
	if part.Note != "" {
		return part.Note + "; " + cause
	}
	return cause
}

// Kernels returns the kernels for the GPUs that were judged, which the request must have asked for. The problems
// are those of their metadata. These do not affect the verdict, and so are not among the check's own.
// The table's sizes are not to be shown: in a directory of kernels, only the files for those GPUs were read.
func (c *Check) Kernels() (*kernels.Table, []inventory.Problem) {
	var filter kernels.Filter
	for i := range c.GPUs {
		filter.GPUs = sliceutil.AppendUnique(filter.GPUs, c.GPUs[i].SeenAs)
	}
	return kernels.New(c.inventory, filter), kernels.MetadataProblems(c.inventory, filter)
}

// DescribeJudgedKernels says in a sentence which kernels the table of [Check.Kernels] has.
func DescribeJudgedKernels(t *kernels.Table) string {
	const maxTargets = 8
	switch {
	case len(t.Filter.GPUs) == 0:
		return "Kernels are read for the GPUs that are judged, and there is none."
	case len(t.Rows) == 0:
		return WhyNoKernels(t)
	}
	return "The kernels are those for " + english.List(t.Filter.GPUs, maxTargets) + "."
}
