package loader

import (
	"slices"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// loadKpack judges a binary whose bundles were moved into one kpack archive for each GPU.
func (l *sideLoader) loadKpack(part *inventory.Part, gpu target.ID) Finding {
	side := part.Side
	if side.Absent {
		found := fails(CategoryOther, l.kpackErrors().NoEntry, Cause{Reason: KpackDisabled, Name: side.Variable})
		found.Lacks.Variable = side.Variable
		return found
	}
	archives := choicesFor(side, gpu)
	if len(archives) == 0 {
		return l.noArchive(part, gpu)
	}
	// A runtime of unknown version that came with split binaries reads them.
	if len(l.hip.runtime.Candidates) == 1 && !l.hip.has(&rocm.LoadsKpack) {
		return fails(CategoryRuntime, l.hip.errors().NoArchive, l.hip.unsupported(KpackUnsupported, &rocm.LoadsKpack))
	}

	found := l.loadArchives(side, archives, gpu)
	if found.Verdict != OK {
		return found
	}
	if first, ok := l.firstWithOtherCode(side, gpu); ok && !l.hip.has(&rocm.KpackIsPerGPU) {
		return fails(CategoryOtherGPU, l.kpackErrors().Rejected, Cause{Reason: KpackOtherGPU, OtherGPU: first})
	}
	return found
}

// kpackErrors returns the errors of the runtime or, if that may be any release, of one that reads kpack.
func (l *sideLoader) kpackErrors() *rocm.LaunchErrors {
	if len(l.hip.runtime.Candidates) > 1 {
		return rocm.LaunchErrorsOf(l.hip.runtime.Newest())
	}
	return l.hip.errors()
}

// firstWithOtherCode returns the first visible GPU that has an archive, if that archive does not suit gpu.
func (l *sideLoader) firstWithOtherCode(side *inventory.SideFiles, gpu target.ID) (GPURef, bool) {
	view := &l.devices.view
	for _, i := range view.Order {
		first := view.GPUs[i].Target
		archives := slices.DeleteFunc(choicesFor(side, first), isSkipped)
		if len(archives) == 0 {
			continue
		}
		code := slices.MaxFunc(archives[0].Targets, func(a, b target.ID) int {
			return specificity(a, first) - specificity(b, first)
		})
		return l.devices.scenario.Ref(i), !code.Matches(gpu)
	}
	return GPURef{}, false
}

// isSkipped reports whether an archive is so damaged that the runtime cannot open it, and goes on to the next.
func isSkipped(archive *inventory.Choice) bool {
	return archive.Damage != "" && len(archive.Missing) > 0
}

func (l *sideLoader) noArchive(part *inventory.Part, gpu target.ID) Finding {
	side := part.Side
	if found, ok := unreadableChoice(side); ok {
		return found
	}
	found := noChoice(part, gpu)
	found.Error = l.kpackErrors().NoArchive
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
	archives = sliceutil.Filter(archives, func(archive *inventory.Choice) bool { return !isSkipped(archive) })
	if len(archives) == 0 {
		cause := Cause{Reason: KpackIncomplete, Name: first.Path, ReadError: first.Damage}
		found := fails(CategoryBuild, l.kpackErrors().NoArchive, cause)
		found.Lacks.Deleted = true // the package is there, so it has to be installed again
		return found
	}

	first = archives[0]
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
	found := fails(CategoryBuild, l.kpackErrors().NoEntry, cause)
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
