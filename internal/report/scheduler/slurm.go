package scheduler

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/target"
)

// Slurm's constraints have no negation, and it refuses a job that names a feature which no node
// has, even as one of several choices. A rule for a fleet can list its nodes' signatures, but not
// those that they might have. So a node also has the signatures that a source without sramecc gives it.
// A rule for any cluster can list none, so each node also lists what it lacks, and the rule is a
// conjunction of those: if no node has one of them, none would have been admitted.

const (
	signaturePrefix = "gfxkit_"
	lacksPrefix     = "no-"
	notMixed        = lacksPrefix + "gfx-mixed"
	noXNACK         = lacksPrefix + "gfx-xnack"
)

// processorTable is the processors that some release of gfxkit knew. Features are stored in slurm.conf and outlive
// a release. So a node names every table that has all its processors, and a rule uses the oldest that it can.
type processorTable []target.Processor

// processorTables returns the tables, the oldest first. When a released table gains processors, add a row here.
func processorTables() []processorTable {
	without := func(added ...target.Processor) processorTable {
		return slices.DeleteFunc(gpuProcessors(), func(p target.Processor) bool { return slices.Contains(added, p) })
	}
	return []processorTable{
		without("gfx1154", "gfx1170", "gfx1171", "gfx1172", "gfx1250-strict", "gfx1310"),
		without(),
	}
}

// feature keeps a rule from admitting a processor that it could not name.
func (t processorTable) feature() string { return fmt.Sprintf("gfxkit-v%d", len(t)) }

func (t processorTable) hasAll(kinds []gpuKind) bool {
	return !slices.ContainsFunc(kinds, func(k gpuKind) bool { return !slices.Contains(t, k.processor) })
}

// excludableKinds returns the kinds that a node can say it lacks.
func excludableKinds() []gpuKind {
	return slices.DeleteFunc(allKinds(), func(k gpuKind) bool {
		return k.ecc == eccUnknown && k.processor.Has(target.SRAMECC)
	})
}

// mayHave reports whether the node could have the kind. If its state of sramecc is not known, it could be either.
func (n Node) mayHave(kind gpuKind) bool {
	if slices.Contains(n.kinds, kind) {
		return true
	}
	return kind.ecc != eccBoth && slices.Contains(n.kinds, kind.withECC(eccUnknown))
}

// withVaguerNodes returns the node, and then each description of it that lacks some states of sramecc.
// Cards in both states stay so: a verdict for an unknown state takes all cards of a processor to be alike.
func (n Node) withVaguerNodes() []Node {
	const maxNodes = 32
	nodes := []Node{n}
	for i, kind := range n.kinds {
		if kind.ecc != eccOn && kind.ecc != eccOff || len(nodes) == maxNodes {
			continue
		}
		for _, vaguer := range nodes { // only those that there were before this kind
			vaguer.kinds = slices.Clone(vaguer.kinds)
			vaguer.kinds[i].ecc = eccUnknown
			nodes = append(nodes, vaguer)
		}
	}
	return nodes
}

// Features returns the value of a node's Features in slurm.conf. It is "" for a node without an AMD GPU.
func (n Node) Features() string {
	if len(n.kinds) == 0 {
		return ""
	}
	var features []string
	for _, kind := range n.kinds {
		features = append(features, string(kind.processor))
	}
	for _, node := range n.withVaguerNodes() {
		features = append(features, signaturePrefix+node.signature())
	}
	if slices.ContainsFunc(n.kinds, func(k gpuKind) bool { return !k.processor.Known() }) {
		return strings.Join(features, ",")
	}
	for _, table := range processorTables() {
		if table.hasAll(n.kinds) {
			features = append(features, table.feature())
		}
	}
	if len(n.kinds) == 1 {
		features = append(features, notMixed)
	}
	if !n.xnack {
		features = append(features, noXNACK)
	}
	for _, kind := range excludableKinds() {
		if !n.mayHave(kind) {
			features = append(features, lacksPrefix+kind.String())
		}
	}
	return strings.Join(features, ",")
}

// ForSlurm returns the rule as far as a constraint can say it, with a warning where that is narrower.
func (r Rule) ForSlurm() Rule {
	c := r.cluster
	if c == nil {
		r.signatures = r.described
		return r
	}
	if len(c.kinds) == 0 { // it runs only with xnack on, which no feature can require
		r.signatures = nil
	}
	r.Warnings = slices.Clone(r.Warnings)
	if c.conflict != nil && len(c.mixes) > 0 {
		r.Warnings = append(r.Warnings, c.conflictWarning())
	} else if c.pairsOnly {
		r.Warnings = append(r.Warnings, "the software may not run on three kinds of GPU at once, "+noMixedNodes)
	}
	return r
}

// Constraint returns the value of sbatch's and srun's --constraint. It is never empty, which would admit every node.
func (r Rule) Constraint() string {
	if r.Empty() {
		return signaturePrefix + none
	}
	c := r.cluster
	if c == nil {
		return signaturePrefix + strings.Join(r.signatures, "|"+signaturePrefix)
	}
	tables := processorTables()
	table := tables[slices.IndexFunc(tables, func(t processorTable) bool { return t.hasAll(c.kinds) })]
	features := []string{table.feature()}
	if c.conflict != nil || c.pairsOnly || len(c.mixes) == 0 {
		features = append(features, notMixed)
	}
	if !c.passesWithXNACK {
		features = append(features, noXNACK)
	}
	for _, kind := range excludableKinds() {
		if slices.Contains(table, kind.processor) && !slices.Contains(c.kinds, kind) {
			features = append(features, lacksPrefix+kind.String())
		}
	}
	return strings.Join(features, "&")
}
