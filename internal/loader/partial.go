package loader

import (
	"slices"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// This file is about libraries that compile some source files for only some GPUs, on purpose.
// Such a library works on every GPU that its ordinary bundles have, and on no other.

// splitSpecial sorts a library's bundles into the ordinary ones and those that leave out GPUs on purpose.
// It always leaves an ordinary one.
func splitSpecial(classes []BundleClass, partial *rocm.PartialBuild) (ordinary, special []BundleClass) {
	ordinary = classes
	for _, set := range partial.Sets {
		remaining := ordinary
		isSpecial := func(c BundleClass) bool { return isSubset(processorsOf(c.Bundle), set) }
		if allFit(remaining, set) {
			// The whole library is built for members of the set, so only its narrower bundles are special.
			isSpecial = func(c BundleClass) bool {
				return slices.ContainsFunc(remaining, func(wider BundleClass) bool { return isNarrower(c, wider) })
			}
		}
		special = append(special, sliceutil.Filter(remaining, isSpecial)...)
		ordinary = sliceutil.Filter(remaining, func(c BundleClass) bool { return !isSpecial(c) })
	}
	return ordinary, special
}

// processorsOf returns the processors that a bundle was built for, even if it was slimmed since.
// A generic target stands for its members.
func processorsOf(b *inventory.Bundle) []target.Processor {
	var processors []target.Processor
	add := func(id target.ID) {
		if p := id.Processor; p.IsGeneric() {
			processors = sliceutil.AppendUnique(processors, p.Members()...)
		} else {
			processors = sliceutil.AppendUnique(processors, p)
		}
	}
	for i := range b.Entries {
		add(b.Entries[i].Target)
	}
	for _, id := range removedFrom(b) {
		add(id)
	}
	return processors
}

func isSubset(processors, of []target.Processor) bool {
	return !slices.ContainsFunc(processors, func(p target.Processor) bool { return !slices.Contains(of, p) })
}

func allFit(classes []BundleClass, set []target.Processor) bool {
	return !slices.ContainsFunc(classes, func(c BundleClass) bool { return !isSubset(processorsOf(c.Bundle), set) })
}

func isNarrower(c, than BundleClass) bool {
	own, other := processorsOf(c.Bundle), processorsOf(than.Bundle)
	return len(own) < len(other) && isSubset(own, other)
}

// loadSpecial judges a part's special bundles. They count on the GPUs that they were built for.
// On the others they count only where a gap stops the process, even if nothing is launched.
func (l *partLoader) loadSpecial(part *Part, finding findingOf) {
	view, targets := &l.devices.view, l.devices.targets
	for _, class := range part.Special {
		findings, _ := l.bundles.load(class.Bundle, targets)
		builtFor := processorsOf(class.Bundle)
		var users []int
		for _, i := range view.Order {
			gpu := view.GPUs[i].Target
			found := findings[slices.Index(targets, gpu)]
			if !slices.Contains(builtFor, gpu.Processor) && !l.hip.gapStopsProcess() {
				finding(i).LeftOut += class.Count
				continue
			}
			users = append(users, i)
			finding(i).keepWorse(&found)
		}
		l.propagateMissingCode([]BundleClass{class}, func(gpu int) bool { return slices.Contains(users, gpu) }, finding)
	}
}

// excuseWholeLibrary passes a library that compiles its own kernels when it runs, on the GPUs
// that all its bundles leave out on purpose. MIOpen can have no bundle but Composable Kernel's.
func (l *partLoader) excuseWholeLibrary(part *Part, finding findingOf) {
	if part.Partial == nil || part.Library == nil || !part.Library.CompilesAtRunTime {
		return
	}
	sets := part.Partial.Sets
	at := slices.IndexFunc(sets, func(set []target.Processor) bool { return allFit(part.Classes, set) })
	if at < 0 || part.Damage != "" {
		return
	}
	for _, i := range l.devices.view.Order {
		gpu := l.devices.view.GPUs[i].Target.Processor
		launches := slices.Contains(sets[0], gpu) || slices.Contains(sets[at], gpu)
		if launches || l.hip.gapStopsProcess() {
			continue
		}
		*finding(i) = passes()
		for _, class := range part.Classes {
			finding(i).LeftOut += class.Count
		}
	}
}

// gapStopsProcess reports whether a bundle without code for a GPU is fatal even if none of its kernels is launched.
func (h *hip) gapStopsProcess() bool { return h.loadsEagerly() || h.has(&rocm.MissingCodeStopsProcess) }

// loadSideFiles judges a part with side files. In a split binary, a special bundle is simply absent
// from the kpack archives of the GPUs that it leaves out.
func (l *partLoader) loadSideFiles(part *Part, gpu target.ID) Finding {
	found := l.side.load(part.Part, gpu)
	if found.Reason != KpackIncomplete || part.Partial == nil || !mayBeSpecial(part, &found.Cause, gpu.Processor) {
		return found
	}
	side := *part.Side
	side.Choices = slices.Clone(side.Choices)
	for i := range side.Choices {
		isSpecial := func(key string) bool { return slices.Contains(found.Names, key) }
		side.Choices[i].Missing = slices.DeleteFunc(slices.Clone(side.Choices[i].Missing), isSpecial)
	}
	complete := *part.Part
	complete.Side = &side
	without := l.side.load(&complete, gpu)
	without.LeftOut = len(found.Names)
	return without
}

// mayBeSpecial reports whether the bundles that a GPU's kpack archive lacks can be those that leave it out on purpose.
func mayBeSpecial(part *Part, incomplete *Cause, gpu target.Processor) bool {
	if len(part.ProofOfLoss(incomplete.Names, gpu)) > 0 {
		return false
	}
	// The first set's members have every special bundle. The others can lack far more bundles than they have.
	return !slices.Contains(part.Partial.Sets[0], gpu) && incomplete.Total > len(incomplete.Names)
}

// ProofOfLoss returns the kpack archives which show that some bundles, missing from a GPU's archive, were not left
// out on purpose. It returns none for a library that leaves out no GPU on purpose, as that needs no proof.
func (p *Part) ProofOfLoss(missing []string, gpu target.Processor) []inventory.Choice {
	if p.Partial == nil {
		return nil
	}
	// What the archive of an ordinary GPU has, or another archive for this one, does not leave it out.
	mayHaveSpecial := func(id target.ID) bool {
		return id.Processor != gpu && slices.Contains(slices.Concat(p.Partial.Sets...), id.Processor)
	}
	return sliceutil.Filter(p.Side.Choices, func(other inventory.Choice) bool {
		if other.Unread || len(other.Bundles) == 0 || slices.ContainsFunc(other.Targets, mayHaveSpecial) {
			return false
		}
		return slices.ContainsFunc(missing, func(key string) bool { return !slices.Contains(other.Missing, key) })
	})
}
