package loader

import (
	"slices"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// loadKpack judges a binary whose bundles were moved into one kpack archive for each GPU.
func (l *sideLoader) loadKpack(part *inventory.Part, gpu target.ID) Finding {
	side := part.Side
	if side.Absent {
		found := fails(CategoryOther, rocm.NoKpackArchive, Cause{Reason: KpackDisabled, Name: side.Variable})
		found.Lacks.Variable = side.Variable
		return found
	}
	archives := choicesFor(side, gpu)
	if len(archives) == 0 {
		return noArchive(part, gpu)
	}
	// A runtime of unknown version that came with split binaries reads them.
	if len(l.hip.runtime.Candidates) == 1 && !l.hip.has(&rocm.LoadsKpack) {
		return fails(CategoryRuntime, nil, l.hip.unsupported(KpackUnsupported, &rocm.LoadsKpack))
	}

	found := l.loadArchives(side, archives, gpu)
	visible := l.devices.targets
	differsFromFirst := len(visible) > 1 && visible[0].Processor != gpu.Processor
	if found.Verdict == OK && differsFromFirst && !l.hip.has(&rocm.KpackIsPerGPU) {
		first := l.devices.scenario.Ref(l.devices.view.Order[0])
		return fails(CategoryOtherGPU, rocm.NoKernelImage, Cause{Reason: KpackOtherGPU, OtherGPU: first})
	}
	return found
}

func noArchive(part *inventory.Part, gpu target.ID) Finding {
	side := part.Side
	if found, ok := unreadableChoice(side); ok {
		return found
	}
	found := noChoice(part, gpu)
	found.Error = rocm.NoKpackArchive
	switch {
	case side.Sought == "": // the part is the archives themselves, without their binary
	case len(side.Choices) == 0:
		found.Cause = Cause{Reason: KpackMissing, Name: rocm.ForProcessor(side.Sought, gpu.Processor)}
	case found.Reason == NotBuilt:
		found.Reason = KpackNotBuilt
	case found.Reason == FeatureMismatch:
		found.Reason = KpackFeatureMismatch
	}
	if side.Variable != "" {
		found.Lacks = Lack{Variable: side.Variable}
	}
	return found
}

// loadArchives judges each bundle in the first archive that has it.
func (l *sideLoader) loadArchives(side *inventory.SideFiles, archives []*inventory.Choice, gpu target.ID) Finding {
	first := archives[0]
	missing := first.Missing
	var bundles []inventory.Bundle
	for i, archive := range archives {
		switch {
		case archive.Unread:
			return l.bundles.notRead(archive.Targets[0].Processor)
		case archive.Damage != "":
			return unreadable(archive.Damage)
		}
		if i > 0 {
			missing = sliceutil.Filter(missing, func(key string) bool { return slices.Contains(archive.Missing, key) })
		}
		for _, bundle := range archive.Bundles {
			bundles = append(bundles, mostSpecificFirst(bundle, gpu))
		}
		if len(missing) == 0 {
			return l.bundles.loadForOne(bundles, gpu)
		}
		if i+1 < len(archives) && !l.triesNext(archive, archives[i+1]) {
			break
		}
	}
	total := len(first.Missing) + len(first.Bundles)
	cause := Cause{Reason: KpackIncomplete, Name: first.Path, Names: missing, Total: total}
	found := fails(CategoryBuild, rocm.NoKpackArchive, cause)
	found.Lacks = lacksExpectedFiles(side, gpu)
	return found
}

// triesNext reports whether the runtime looks in the next archive for the bundles that one lacks.
func (l *sideLoader) triesNext(archive, next *inventory.Choice) bool {
	// An archive with nothing of this binary is another library's, named in the same list.
	isOtherLibrary := slices.Equal(archive.Targets, next.Targets) && len(archive.Bundles) == 0
	return isOtherLibrary || l.hip.has(&rocm.TriesNextKpack)
}

// mostSpecificFirst reorders a copy of the entries. In kpack the most specific one wins, and not the first.
func mostSpecificFirst(bundle inventory.Bundle, gpu target.ID) inventory.Bundle {
	bundle.Entries = slices.Clone(bundle.Entries)
	slices.SortStableFunc(bundle.Entries, func(a, b inventory.Entry) int {
		return specificity(b.Target, gpu) - specificity(a.Target, gpu)
	})
	return bundle
}
