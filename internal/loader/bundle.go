package loader

import (
	"cmp"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// bundleLoader follows the runtime through offload bundles.
type bundleLoader struct {
	hip           *hip
	trustEntryIDs bool
	// unread and unreadKernels collect the fields of [Result] that have those names.
	unread, unreadKernels []target.Processor
}

// loadForOne judges bundles that are loaded for one GPU at a time.
func (l *bundleLoader) loadForOne(bundles []inventory.Bundle, gpu target.ID) Finding {
	return l.loadClasses(classify(bundles), []target.ID{gpu})[0]
}

// loadClasses returns, for each of some distinct target IDs, the worst finding on any bundle.
func (l *bundleLoader) loadClasses(classes []BundleClass, gpus []target.ID) []Finding {
	worst := make([]Finding, len(gpus))
	failed := make([]int, len(gpus))
	total := 0
	for _, class := range classes {
		total += class.Count
		findings, _ := l.load(class.Bundle, gpus)
		for i := range findings {
			if findings[i].Verdict == Fails {
				failed[i] += class.Count
			}
			worst[i].keepWorse(&findings[i])
		}
	}
	for i := range worst {
		switch {
		case total == 0:
			worst[i] = unknown(Cause{Reason: NoReadableCode})
		case 0 < failed[i] && failed[i] < total:
			worst[i].FailedBundles, worst[i].TotalBundles = failed[i], total
		}
	}
	return worst
}

// load judges one bundle for GPUs with distinct target IDs: its container, the selection of an
// entry, and that entry's code object. It also reports, for each, whether an entry was selected.
func (l *bundleLoader) load(b *inventory.Bundle, gpus []target.ID) (findings []Finding, hasEntry []bool) {
	findings, hasEntry = make([]Finding, len(gpus)), make([]bool, len(gpus))
	if rejection, rejected := checkContainer(l.hip, b); rejected {
		for i := range findings {
			findings[i] = rejection
		}
		return findings, hasEntry
	}
	for i, gpu := range gpus {
		entry := selectEntry(l.hip, b, gpu, gpus)
		if entry == nil {
			findings[i] = explainNoEntry(l.hip, b, gpu)
			continue
		}
		findings[i], hasEntry[i] = l.checkCodeObject(entry, gpu), entry.Size > 0
	}
	return findings, hasEntry
}

// notRead is the finding on code or an index that the scan skipped. It asks for a second scan.
func (l *bundleLoader) notRead(p target.Processor) Finding {
	if l.trustEntryIDs {
		return passes()
	}
	l.unread = sliceutil.AppendUnique(l.unread, p)
	return unknown(Cause{Reason: NotRead, Processor: p})
}

// checkContainer finds what keeps the runtime from opening a bundle at all.
func checkContainer(h *hip, b *inventory.Bundle) (Finding, bool) {
	switch b.Container {
	case inventory.Compressed:
		return checkCompression(h, b.CompressionVersion)
	case inventory.Plain:
		if !h.usesComgr() && h.has(&rocm.OwnUnbundlerIsBroken) {
			return fails(CategoryOther, h.noEntryError(), Cause{Reason: UnbundlerBroken}), true
		}
		isLong := len(b.Entries) > 0 && b.Entries[len(b.Entries)-1].TableEnd > rocm.TableLimit
		if isLong && unbundlerOf(h, b) == comgrLookup && h.has(&rocm.RejectsLongTable) {
			return fails(CategoryOther, h.noEntryError(), Cause{Reason: TableTooLong}), true
		}
	}
	return Finding{}, false
}

func checkCompression(h *hip, version int) (Finding, bool) {
	format := rocm.CompressedFormat(version)
	if format == nil {
		return unknown(Cause{Reason: CompressionUnknown, Version: version}), true
	}
	err := cmp.Or(format.Error, h.noEntryError())
	if err != rocm.Segfault { // that comes sooner still
		err = h.seen(err)
	}
	switch {
	case !h.has(&format.Loads):
		cause := h.unsupported(CompressionUnsupported, &format.Loads)
		cause.Version = version
		return fails(CategoryRuntime, err, cause), true
	case !h.usesComgr() && h.has(&rocm.OwnUnbundlerRejectsCompressed):
		return fails(CategoryOther, err, Cause{Reason: UnbundlerRejectsCompressed}), true
	}
	return Finding{}, false
}
