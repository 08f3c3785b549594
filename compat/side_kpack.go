package compat

import (
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/internal/pathutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// How runtimes treat kpack archives. In 7.12 it was a build option, on wherever binaries were split.
var (
	readsKpack       = rule{history: history{{7_12, yes}}}
	triesNextArchive = rule{claim: "tries a less specific kpack archive for a key that one lacks", history: history{{10_00, unsure}}}
	kpackIsPerGPU    = rule{claim: "loads kpack code for each of two different GPUs", history: history{{7_14, unsure}, {10_00, yes}}}
)

const errorNoArchive = "device kernel image is invalid"

func (t *trial) judgeKpack(part *inventory.Part, gpu target.ID) finding {
	side := part.Side
	if side.Absent {
		return finding{verdict: Fails, symptom: errorNoArchive, cause: "keeps its code in kpack archives, which " + side.Variable + " turns off",
			repair: repair{variable: side.Variable}}
	}
	archives := choicesFor(side, gpu)
	if len(archives) == 0 {
		return missingArchive(part, gpu)
	}
	// A runtime of unknown version that came with split binaries reads them.
	if len(t.runtime.candidates) == 1 && !t.follows(&readsKpack) {
		return finding{verdict: Fails, fault: faultRuntime, cause: "keeps its code in kpack archives, " + t.needs(&readsKpack)}
	}
	found := t.judgeArchives(side, archives, gpu)
	if labels := t.visibleLabels(); found.verdict == OK && len(labels) > 1 && labels[0].Processor != gpu.Processor && !t.follows(&kpackIsPerGPU) {
		return finding{verdict: Fails, fault: faultNeighbour, symptom: errorNoImage,
			cause: "has code for it, but this runtime gives every GPU the code for " + t.nameGPU(t.view.Order[0])}
	}
	return found
}

func missingArchive(part *inventory.Part, gpu target.ID) finding {
	side := part.Side
	for _, choice := range side.Choices {
		if len(choice.Targets) == 0 && choice.Damage != "" {
			return finding{verdict: Unknown, cause: "cannot be read: " + choice.Damage}
		}
	}
	found := noChoice(part, gpu)
	found.symptom = errorNoArchive
	switch {
	case side.Sought == "":
	case len(side.Choices) == 0:
		found.cause = "keeps its code in kpack archives, and " + pathutil.BaseName(forGPU(side.Sought, gpu)) + " is not there"
	default:
		found.cause = "has no kpack archive for it; it " + found.cause
	}
	if side.Variable != "" {
		found.repair = repair{variable: side.Variable}
	}
	return found
}

// judgeArchives judges each bundle in the first archive that has it.
func (t *trial) judgeArchives(side *inventory.SideFiles, archives []*inventory.Choice, gpu target.ID) finding {
	var chosen []inventory.Bundle
	var lacking []string
	for i, archive := range archives {
		switch {
		case archive.Unread:
			return t.unread(archive.Targets[0].Processor)
		case archive.Damage != "":
			return finding{verdict: Unknown, cause: "cannot be read: " + archive.Damage}
		case i == 0:
			lacking = archive.Missing
		default:
			lacking = slices.DeleteFunc(slices.Clone(lacking), func(key string) bool { return !slices.Contains(archive.Missing, key) })
		}
		for _, bundle := range archive.Bundles {
			// Unlike in a bundle, the most specific entry wins.
			bundle.Entries = slices.Clone(bundle.Entries)
			slices.SortStableFunc(bundle.Entries, func(a, b inventory.Entry) int { return specificity(b.Target, gpu) - specificity(a.Target, gpu) })
			chosen = append(chosen, bundle)
		}
		if len(lacking) == 0 {
			return t.judgeBundles(chosen, gpu)
		}
		// An archive with nothing of this binary is another library's, named in the same list.
		if i+1 < len(archives) && slices.Equal(archive.Targets, archives[i+1].Targets) && len(archive.Bundles) == 0 {
			continue
		}
		if i+1 < len(archives) && !t.follows(&triesNextArchive) {
			break
		}
	}
	first := archives[0]
	return finding{verdict: Fails, fault: faultNoCode, symptom: errorNoArchive, repair: restoring(side, gpu), cause: fmt.Sprintf("has %d of its %s missing from %s: %s",
		len(lacking), english.Count(len(first.Missing)+len(first.Bundles), "bundle"), pathutil.BaseName(first.Path), english.List(lacking, 3))}
}
