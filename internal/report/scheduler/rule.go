package scheduler

import (
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/inventory"
)

// maxListed is how many machines or variables a warning names.
const maxListed = 3

// Software is what a rule is made for.
type Software struct {
	// Inventory must have been scanned for the GPUs that the rule may admit.
	Inventory *inventory.Inventory
	Options   compat.Options
	// Env holds the variables that the job will have.
	Env device.Env
	// Strict leaves out the nodes on which an optional part fails.
	Strict bool
}

func (s Software) passes(verdict compat.Verdict) bool {
	return verdict.Runs() && (!s.Strict || verdict != compat.Limited)
}

// Rule says which nodes may run some software. The zero Rule admits none.
type Rule struct {
	// Warnings tell the user where the rule is narrower than the verdicts, or rests on more than the labels.
	Warnings []string

	// signatures lists the admitted nodes: those of a fleet, or for any cluster those that have one kind of GPU.
	signatures []string
	// described are those of a fleet's signatures that a machine's description gives as it stands.
	described []string
	// cluster is set only in a rule for any cluster.
	cluster *clusterRule
}

// Empty reports whether the rule admits no node.
func (r Rule) Empty() bool { return len(r.signatures) == 0 }

// envWarnings names the variables with which admitted machines were judged, and which the job does not set.
func (s Software) envWarnings(admitted []*device.Machine) []string {
	var names, settings []string
	for _, m := range admitted {
		before := len(settings)
		for name, value := range m.Env {
			if _, inJob := s.Env[name]; !inJob {
				settings = append(settings, name+"="+value)
			}
		}
		if len(settings) > before {
			names = append(names, m.Name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	return []string{fmt.Sprintf(
		"%s passed with %s from the machine file; set the same for the job, or check with --unset",
		english.List(names, maxListed), english.List(sortedSet(settings), maxListed))}
}

func sortedSet(items []string) []string {
	slices.Sort(items)
	return slices.Compact(items)
}
