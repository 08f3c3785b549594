package compat

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// tablePage is how much of a plain bundle's table some runtimes read.
const tablePage = 4096

// judgeBundle follows the runtime through one bundle, for GPUs with the given distinct
// labels: the container, the choice of an entry, and the check of the code itself.
// It also reports, for each, whether an entry was found at all.
func (t *trial) judgeBundle(b *inventory.Bundle, labels []target.ID) (findings []finding, found []bool) {
	findings, found = make([]finding, len(labels)), make([]bool, len(labels))
	if refusal, refused := t.refusesContainer(b); refused {
		for i := range findings {
			findings[i] = refusal
		}
		return findings, found
	}
	var taken []*inventory.Entry
	for _, i := range servingOrder(b, labels) {
		label := labels[i]
		entry := t.choose(b, label, taken)
		if entry == nil {
			findings[i] = t.explainGap(b, label)
			continue
		}
		findings[i], found[i] = t.judgeEntry(entry, label), true
		if entry.Target.Processor == label.Processor && (b.Container != inventory.Plain || t.usesComgr()) && !t.takesGenericPath(b) {
			taken = append(taken, entry)
		}
	}
	return findings, found
}

// servingOrder says who gets an entry that serves one label only: the label that came
// last or, in a compressed bundle, the one with sramecc off.
func servingOrder(b *inventory.Bundle, labels []target.ID) []int {
	order := make([]int, len(labels))
	for i := range order {
		order[i] = len(labels) - 1 - i
	}
	if b.Container == inventory.Compressed {
		slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(labels[i].SRAMECC, labels[j].SRAMECC) })
	}
	return order
}

func (t *trial) refusesContainer(b *inventory.Bundle) (finding, bool) {
	noEntry, _ := t.launchError()
	switch b.Container {
	case inventory.Compressed:
		version := b.CompressionVersion
		if version < 1 || version >= len(readsCompression) {
			return finding{verdict: Unknown, cause: fmt.Sprintf("is compressed in format %d, which gfxkit does not know", version)}, true
		}
		refusal := finding{verdict: Fails, symptom: cmp.Or(uninflatedErrors[version], noEntry)}
		switch r := &readsCompression[version]; {
		case !t.follows(r):
			refusal.fault, refusal.cause = faultRuntime, fmt.Sprintf("has compressed bundles of version %d (CCOB v%[1]d), %s", version, t.needs(r))
		case !t.usesComgr() && t.follows(&ownUnbundlerCannotInflate):
			refusal.cause = "has compressed bundles, which cannot be unpacked while " + envOwnUnbundler + " is set"
		}
		return refusal, refusal.cause != ""
	case inventory.Plain:
		if t.flag(envOwnUnbundler, false) && t.follows(&ownUnbundlerIsBroken) {
			return finding{verdict: Fails, symptom: noEntry, cause: "cannot be unpacked while " + envOwnUnbundler + " is set"}, true
		}
		if n := len(b.Entries); n > 0 && b.Entries[n-1].TableEnd > tablePage && t.follows(&failsOnLongTable) {
			return finding{verdict: Fails, symptom: noEntry, cause: "has more targets than the runtime reads"}, true
		}
	}
	return finding{}, false
}
