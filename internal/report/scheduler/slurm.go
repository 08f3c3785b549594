package scheduler

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/target"
)

// Slurm's constraints have no negation, and it refuses a job that names a feature which no node
// has, even as one of several choices. A rule for a fleet can list its nodes' names. A rule
// for any cluster cannot, so each node also lists what it lacks, and the rule is a
// conjunction of those: if no node has one of them, none would have been admitted.

const (
	namePrefix = "gfxkit_"
	lackPrefix = "no-"
	noMixed    = lackPrefix + "gfx-mixed"
	noXNACK    = lackPrefix + "gfx-xnack"
)

// vocabulary is a feature of the nodes whose processors are all known. It changes with the
// table of processors, so that a rule never admits a processor that it could not name.
func vocabulary() string { return fmt.Sprintf("gfxkit-v%d", len(processors())) }

// hazards returns the kinds that a node can say it lacks. A node that does not tell the state of sramecc lacks neither.
func hazards() []Kind {
	return slices.DeleteFunc(allKinds(), func(k Kind) bool { return k.ECC == ECCUntold && k.Processor.Has(target.SRAMECC) })
}

// Features returns the value of a node's Features in slurm.conf. It is "" for a node without an AMD GPU.
func (n Node) Features() string {
	if len(n.Kinds) == 0 {
		return ""
	}
	var features []string
	for _, kind := range n.Kinds {
		features = append(features, string(kind.Processor))
	}
	features = append(features, namePrefix+n.name())
	if slices.ContainsFunc(n.Kinds, func(k Kind) bool { return !k.Processor.Known() }) {
		return strings.Join(features, ",")
	}
	features = append(features, vocabulary())
	if len(n.Kinds) == 1 {
		features = append(features, noMixed)
	}
	if !n.XNACK {
		features = append(features, noXNACK)
	}
	for _, kind := range hazards() {
		if !slices.Contains(n.Kinds, kind) && (kind.ECC == ECCBoth || !slices.Contains(n.Kinds, Kind{kind.Processor, ECCUntold})) {
			features = append(features, lackPrefix+kind.String())
		}
	}
	return strings.Join(features, ",")
}

// ForSlurm returns the rule as far as a conjunction can say it, with a warning where that is narrower.
func (r Rule) ForSlurm() Rule {
	if r.anyCluster && len(r.kinds) == 0 {
		r.names = nil
	}
	if r.clash != nil && len(r.mixes) > 0 {
		r.Warnings = append(slices.Clip(r.Warnings), r.clashWarning())
	} else if r.pairsOnly {
		r.Warnings = append(slices.Clip(r.Warnings), "the software may not run on three kinds of GPU at once, so no node with two processors is admitted; --machine judges each such node")
	}
	return r
}

// Constraint returns the value of sbatch's and srun's --constraint. It is never empty, which would admit every node.
func (r Rule) Constraint() string {
	switch {
	case r.Empty():
		return namePrefix + noNode
	case !r.anyCluster:
		return namePrefix + strings.Join(r.names, "|"+namePrefix)
	}
	features := []string{vocabulary()}
	if r.clash != nil || r.pairsOnly || len(r.mixes) == 0 {
		features = append(features, noMixed)
	}
	if !r.xnack {
		features = append(features, noXNACK)
	}
	for _, kind := range hazards() {
		if !slices.Contains(r.kinds, kind) {
			features = append(features, lackPrefix+kind.String())
		}
	}
	return strings.Join(features, "&")
}
