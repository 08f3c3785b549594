package device

import (
	"cmp"
	"slices"
	"strings"
)

// combine returns the GPUs of the main source, completed from the others. A GPU that only another
// source has is added if the main one may be incomplete. Otherwise it is in leftOut, by source: ROCm
// does not offer it, or nothing shows that it is in this machine.
func combine(sources []source, main int) (gpus []pastedGPU, leftOut [][]pastedGPU) {
	gpus = slices.Clone(sources[main].gpus)
	isComplete := !sources[main].Tool.Partial
	var noted []pastedGPU
	for i, s := range sources {
		if i == main {
			continue
		}
		others := absorb(gpus, s.gpus, s)
		if !isComplete && !s.Tool.Hearsay && !s.Superseded {
			gpus = append(gpus, others...)
			continue
		}
		others = absorb(noted, others, s)
		if len(others) > 0 {
			noted = append(noted, others...)
			leftOut = append(leftOut, others)
		}
	}
	return gpus, leftOut
}

// dropRepeats keeps one of the entries that may be the same GPU.
func dropRepeats(all []pastedGPU) []pastedGPU {
	var gpus []pastedGPU
	for _, g := range all {
		i := slices.IndexFunc(gpus, func(known pastedGPU) bool { return likenessOf(known, g) > notExcluded })
		if i < 0 {
			gpus = append(gpus, g)
		} else {
			gpus[i].fillFrom(g)
		}
	}
	return gpus
}

// absorb pairs each of others, which come from s, with one of gpus and fills that one's gaps. It returns
// those that have no partner. The likeliest pairs are made first.
func absorb(gpus, others []pastedGPU, s source) []pastedGPU {
	others = slices.Clone(others)
	taken := make([]bool, len(gpus))
	for level := sameSlot; level >= notExcluded; level-- {
		partnerOf := func(other pastedGPU, from int) int {
			for i := from; i < len(gpus); i++ {
				if !taken[i] && likenessOf(gpus[i], other) >= level {
					return i
				}
			}
			return -1
		}
		for j := 0; j < len(others); j++ {
			other := others[j]
			i := partnerOf(other, 0)
			if i < 0 {
				continue
			}
			// A processor or a refusal is given to a GPU only if no other pairing is as likely.
			isRival := func(rival pastedGPU) bool {
				return rival.Target.Processor != other.Target.Processor && likenessOf(gpus[i], rival) >= level
			}
			givesProcessor := gpus[i].lacksProcessor() && other.hasProcessor()
			givesRefusal := other.refusal != "" && other.lacksProcessor()
			if level < sameChip && (givesProcessor || givesRefusal) {
				isUnclear := partnerOf(other, i+1) >= 0 || slices.ContainsFunc(others, isRival)
				if isUnclear || s.Tool.IsMention() {
					continue
				}
			}
			// An earlier run may have had another override, and an earlier boot another kernel.
			isStale := s.Superseded && (other.seenAs != "" || other.refusal != "")
			if !s.Tool.IsMention() && !isStale {
				gpus[i].fillFrom(other)
			}
			taken[i] = !s.Tool.Repeats
			others = slices.Delete(others, j, j+1)
			j--
		}
	}
	return others
}

// likeness is the strength of the evidence that two tools describe the same GPU.
type likeness int

const (
	different   likeness = iota
	notExcluded          // one has no name, one has no processor, and nothing contradicts
	nameFits             // one's name allows the other's processor
	sameName
	sameProcessor
	sameChip
	sameSlot
)

func likenessOf(a, b pastedGPU) likeness {
	haveProcessors := a.hasProcessor() && b.hasProcessor()
	haveIDs := a.PCIID.Device != 0 && b.PCIID.Device != 0
	haveSlots := a.PCIAddress != "" && b.PCIAddress != ""
	switch {
	case b.tool.IsMention() && b.printedName != "" && strings.Contains(a.printedName, b.printedName):
		return sameSlot // it is a part of the very name, as "Radeon RX 470" is of "Radeon RX 470/480"
	case haveProcessors && a.Target.Processor != b.Target.Processor, haveIDs && a.PCIID.Device != b.PCIID.Device:
		return different
	case haveSlots && a.PCIAddress == b.PCIAddress:
		return sameSlot
	case haveIDs:
		return sameChip
	case haveProcessors:
		return sameProcessor
	case haveSlots:
		return different
	case a.printedName != "" && a.printedName == b.printedName:
		return sameName
	case slices.Contains(a.candidates, b.Target.Processor), slices.Contains(b.candidates, a.Target.Processor):
		return nameFits
	case a.excludes(b), b.excludes(a):
		return different
	case a.printedName == "" || b.printedName == "", a.lacksProcessor() && b.lacksProcessor():
		return notExcluded
	}
	return different
}

// excludes reports whether g, whose processor is not known, cannot have that of other.
func (g pastedGPU) excludes(other pastedGPU) bool {
	hasFewCandidates := len(g.candidates) > 0 && len(g.candidates) <= maxCandidates
	differsInKind := g.Integrated && isOnlyDiscrete(other.Target.Processor)
	return other.hasProcessor() && (hasFewCandidates || differsInKind)
}

// fillFrom adds what another description of the same GPU knows.
func (g *pastedGPU) fillFrom(other pastedGPU) {
	if g.lacksProcessor() && other.hasProcessor() {
		g.Target, g.confirmed = other.Target, other.confirmed
	}
	g.Target.SRAMECC = cmp.Or(g.Target.SRAMECC, other.Target.SRAMECC)
	g.Target.XNACK = cmp.Or(g.Target.XNACK, other.Target.XNACK)
	g.Name = cmp.Or(g.printedName, other.printedName, g.Name, other.Name)
	g.printedName = cmp.Or(g.printedName, other.printedName)
	g.PCIID = cmp.Or(g.PCIID, other.PCIID)
	g.ComputeUnits = cmp.Or(g.ComputeUnits, other.ComputeUnits)
	g.MemoryBytes = cmp.Or(g.MemoryBytes, other.MemoryBytes)
	if !g.tool.UsesRuntime { // a GPU that the runtime lists was refused only in another boot
		g.refusal = cmp.Or(g.refusal, other.refusal)
	}
	g.unconfirmed = cmp.Or(g.unconfirmed, other.unconfirmed)
	if g.seenAs == "" || other.overridden && !g.overridden {
		g.seenAs, g.printedAs = other.seenAs, other.printedAs
		g.overridden, g.evidence = other.overridden, other.evidence
	}
	g.Device = g.withProductInfo()
}
