package slim

import (
	"cmp"
	"slices"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/target"
)

// verdictKey says which GPU, install and part a verdict is about.
type verdictKey struct {
	gpu int
	// install is "" for all installs, and part for all parts.
	install, part string
}

// verdict is the worst one with its key.
type verdict struct {
	verdictKey
	machine   string
	processor target.Processor
	verdict   compat.Verdict
	cause     string
}

// verdictsOn returns the verdicts on those of a machine's GPUs that have one of the processors.
func verdictsOn(machine *compat.Machine, processors []target.Processor) []verdict {
	var verdicts []verdict
	index := map[verdictKey]int{}
	for _, gpu := range machine.GPUs {
		add := func(about verdictKey, v compat.Verdict, cause string) {
			about.gpu = gpu.Index
			found := verdict{
				verdictKey: about, machine: machine.Name, processor: gpu.Target.Processor, verdict: v, cause: cause,
			}
			if i, isKnown := index[about]; !isKnown {
				index[about] = len(verdicts)
				verdicts = append(verdicts, found)
			} else if v.Compare(verdicts[i].verdict) > 0 {
				verdicts[i] = found
			}
		}
		if !slices.Contains(processors, gpu.Target.Processor) {
			continue
		}
		add(verdictKey{}, gpu.Verdict, gpu.Cause)
		add(verdictKey{install: gpu.Install}, gpu.Verdict, gpu.Cause)
		for _, part := range gpu.Parts {
			add(verdictKey{part: part.Path}, part.Verdict, part.Cause)
			add(verdictKey{install: gpu.Install, part: part.Path}, part.Verdict, part.Cause)
		}
	}
	return verdicts
}

// losses returns the verdicts that get worse. Parts count by themselves, since one that already fails
// would hide the loss of another.
func (j *job) losses(before, after []verdict) []Refusal {
	old := earlierVerdicts(before, after)
	var ofParts, ofWhole []Refusal
	for _, v := range after {
		was, isKnown := old[v.verdictKey]
		if !isKnown || v.verdict.Compare(was) <= 0 {
			continue
		}
		loss := Refusal{
			Machine: v.machine, GPU: v.processor, Path: j.path,
			Before: was, After: v.verdict, Cause: v.cause,
		}
		if v.part == "" {
			ofWhole = sliceutil.AppendUnique(ofWhole, loss)
			continue
		}
		loss.Path = j.displayScanned(v.part)
		ofParts = sliceutil.AppendUnique(ofParts, loss)
	}
	if len(ofParts) > 0 {
		return ofParts
	}
	return ofWhole
}

// earlierVerdicts returns what to compare each later verdict with. Slimming can change a part's name, which for
// a set of files is a pattern. So a new part is compared with the worst of those that are gone.
func earlierVerdicts(before, after []verdict) map[verdictKey]compat.Verdict {
	isPart := func(v verdict) bool { return v.part != "" && v.install == "" }
	remains := map[verdictKey]bool{}
	for _, v := range after {
		remains[v.verdictKey] = true
	}
	earlier := map[verdictKey]compat.Verdict{}
	worstGone := map[int]compat.Verdict{}
	for _, v := range before {
		earlier[v.verdictKey] = v.verdict
		if isPart(v) && !remains[v.verdictKey] && v.verdict.Compare(cmp.Or(worstGone[v.gpu], compat.OK)) > 0 {
			worstGone[v.gpu] = v.verdict
		}
	}
	for _, v := range after {
		if _, isKnown := earlier[v.verdictKey]; isPart(v) && !isKnown {
			earlier[v.verdictKey] = cmp.Or(worstGone[v.gpu], compat.OK)
		}
	}
	return earlier
}
