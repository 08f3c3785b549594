package scheduler

import (
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/target"
)

// clusterRule describes the nodes that pass, in a cluster whose machines are not known.
type clusterRule struct {
	// kinds pass alone.
	kinds []gpuKind
	// mixes are sets of kinds, of which any that are in one set pass together.
	mixes [][]gpuKind
	// passesWithXNACK is set if every kind also passes on a node that starts with xnack on.
	passesWithXNACK bool
	// conflict is two kinds that pass alone and not together, if there are such.
	conflict []gpuKind
	// pairsOnly is set if three processors of a mix do not pass together.
	pairsOnly bool
}

// ForAnyCluster admits the nodes on which the software runs, found by judging every kind of
// GPU alone and in pairs. If only is not empty, a node may have no other GPUs than those.
func ForAnyCluster(s Software, only []target.ID) Rule {
	if name := s.perNodeOverride(); name != "" {
		return Rule{Warnings: []string{name + " applies to one KFD node, and labels do not record those; " +
			"give the machines with --machine"}}
	}
	cluster := &clusterRule{passesWithXNACK: true}
	rule := Rule{cluster: cluster}
	for _, kind := range allKinds() {
		if len(only) > 0 && !slices.ContainsFunc(only, kind.matches) {
			continue
		}
		nodes := []Node{{kinds: []gpuKind{kind}}}
		if kind.processor.Has(target.XNACK) {
			nodes = append(nodes, Node{kinds: []gpuKind{kind}, xnack: true})
		}
		runs := s.runsOn(nodes)
		for i, node := range nodes {
			if runs[i] {
				rule.signatures = append(rule.signatures, node.signature())
			}
		}
		if runs[0] {
			cluster.kinds = append(cluster.kinds, kind)
			cluster.passesWithXNACK = cluster.passesWithXNACK && !slices.Contains(runs, false)
		}
	}
	if !cluster.findMixes(s) {
		rule.Warnings = append(rule.Warnings, cluster.conflictWarning())
	}
	return rule
}

// findMixes judges all pairs of kinds. It returns false, and leaves no mix, if there would be too many.
//
// A GPU makes another fail for a reason of its own, which a pair shows. So a larger set
// can fail only by its size, as on ROCm 6.0, and any three kinds of a mix show that.
func (c *clusterRule) findMixes(s Software) bool {
	const maxMixes = 16
	var pairs []Node
	for _, a := range c.kinds {
		for _, b := range c.kinds {
			if !sameProcessor(a, b) {
				pairs = append(pairs, Node{kinds: []gpuKind{a, b}})
			}
		}
	}
	mixes := [][]gpuKind{c.kinds}
	for i, runs := range s.runsOn(pairs) {
		if runs {
			continue
		}
		c.conflict = pairs[i].kinds
		mixes = splitMixes(mixes, c.conflict[0], c.conflict[1])
		if len(mixes) > maxMixes {
			return false
		}
	}

	var triples []Node
	for _, mix := range mixes {
		distinct := slices.CompactFunc(slices.Clone(mix), sameProcessor)
		if len(distinct) >= 2 {
			c.mixes = append(c.mixes, mix)
		}
		if len(distinct) >= 3 {
			triples = append(triples, Node{kinds: distinct[:3]})
		}
	}
	c.pairsOnly = slices.Contains(s.runsOn(triples), false)
	return true
}

func sameProcessor(a, b gpuKind) bool { return a.processor == b.processor }

// splitMixes returns the largest subsets of the mixes that do not hold both kinds.
func splitMixes(mixes [][]gpuKind, a, b gpuKind) [][]gpuKind {
	var kept, subsets [][]gpuKind
	for _, mix := range mixes {
		if slices.Contains(mix, a) && slices.Contains(mix, b) {
			subsets = append(subsets, without(mix, a), without(mix, b))
		} else {
			kept = append(kept, mix)
		}
	}
	for _, subset := range subsets {
		if !slices.ContainsFunc(kept, func(mix []gpuKind) bool { return containsAll(mix, subset) }) {
			kept = append(kept, subset)
		}
	}
	return kept
}

func without(mix []gpuKind, dropped gpuKind) []gpuKind {
	return slices.DeleteFunc(slices.Clone(mix), func(k gpuKind) bool { return k == dropped })
}

func containsAll(mix, subset []gpuKind) bool {
	return !slices.ContainsFunc(subset, func(k gpuKind) bool { return !slices.Contains(mix, k) })
}

// noMixedNodes ends a warning that a rule has left out all nodes with several processors.
const noMixedNodes = "so the rule excludes nodes with mixed GPUs; check those with --machine"

func (c *clusterRule) conflictWarning() string {
	return fmt.Sprintf("the software may not run on %s beside %s, %s",
		c.conflict[0].processor, c.conflict[1].processor, noMixedNodes)
}

// perNodeOverride names the overrides for single KFD nodes that the job would have, or returns "".
func (s Software) perNodeOverride() string {
	env := s.Env
	for i := range s.Inventory.Installs {
		env = env.With(s.Inventory.Installs[i].Env)
	}
	var names []string
	for name := range env {
		if rocm.IsNodeOverride(name) && !slices.Contains(s.Options.Unset, name) {
			names = append(names, name)
		}
	}
	return english.List(sortedSet(names), 1)
}

// runsOn reports for each node whether the software runs on it.
func (s Software) runsOn(nodes []Node) []bool {
	machines := make([]device.Machine, len(nodes))
	for i, node := range nodes {
		machines[i] = device.Machine{OS: target.Linux, Env: s.Env}
		for _, kind := range node.kinds {
			machines[i].Devices = append(machines[i].Devices, kind.sampleGPUs(node.xnack)...)
		}
	}
	runs := make([]bool, len(nodes))
	for i, verdict := range compat.Verdicts(s.Inventory, machines, s.Options) {
		runs[i] = s.passes(verdict)
	}
	return runs
}
