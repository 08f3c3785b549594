package scheduler

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/phrase"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Rule says which nodes may run some software. The zero Rule admits none.
type Rule struct {
	// names is set in a rule for a fleet, and lists the nodes' names for their GPUs.
	names []string
	// kinds is set in a rule for any cluster. A node must have no other kind.
	kinds []Kind
	// mixed admits nodes with several kinds, and xnack those that start with xnack on.
	mixed, xnack bool
	// Warnings tell the user where the rule is narrower than the verdicts, or rests on more than the labels.
	Warnings []string
}

// Empty reports whether the rule admits no node.
func (r Rule) Empty() bool { return len(r.names)+len(r.kinds) == 0 }

// ForFleet admits the nodes that have the GPUs of a machine on which the software runs.
// The report is that of the machines, and jobEnv holds the variables that the job will have.
func ForFleet(machines []device.Machine, report *compat.Report, jobEnv device.Env) Rule {
	var rule Rule
	names, refused := make([]string, 0, len(machines)), map[string]bool{}
	for i, judged := range report.Machines {
		if judged.Group == len(names) {
			node := NodeOf(machines[i])
			names = append(names, node.name())
			// Nodes whose GPUs could not be told have one name, and need not be alike.
			refused[node.name()] = refused[node.name()] || !judged.Verdict.Runs() || node.has(unidentified)
		}
	}
	var leftOut, reliant, variables []string
	for i, judged := range report.Machines {
		switch name := names[judged.Group]; {
		case !judged.Verdict.Runs():
		case refused[name]:
			leftOut = append(leftOut, judged.Name)
		default:
			rule.names = append(rule.names, name)
			if own := ownVariables(machines[i].Env, jobEnv); len(own) > 0 {
				reliant, variables = append(reliant, judged.Name), append(variables, own...)
			}
		}
	}
	rule.names = sortedSet(rule.names)
	if len(leftOut) > 0 {
		rule.Warnings = append(rule.Warnings, fmt.Sprintf("the software runs on %s, which the rule leaves out: the labels would also admit a machine on which it may not",
			phrase.List(leftOut, 3)))
	}
	if len(reliant) > 0 {
		rule.Warnings = append(rule.Warnings, fmt.Sprintf("%s passed with %s from the machine file; give the job the same, or judge with --unset",
			phrase.List(reliant, 3), phrase.List(sortedSet(variables), 3)))
	}
	return rule
}

func ownVariables(env, jobEnv device.Env) (settings []string) {
	for name, value := range env {
		if _, inJob := jobEnv[name]; !inJob {
			settings = append(settings, name+"="+value)
		}
	}
	return settings
}

func sortedSet(items []string) []string {
	slices.Sort(items)
	return slices.Compact(items)
}

// Software is what [ForAnyCluster] judges.
type Software struct {
	// Inventory must have been scanned for all targets.
	Inventory *inventory.Inventory
	Options   compat.Options
	// Env holds the variables that the job will have.
	Env device.Env
}

// ForAnyCluster admits the nodes on which the software runs, found by judging every kind of
// GPU alone and in pairs. If only is not empty, a node may have no other GPUs than those.
func ForAnyCluster(s Software, only []target.ID) Rule {
	if name := s.nodeOverride(); name != "" {
		return Rule{Warnings: []string{name + " acts on a GPU by its place in a machine, which labels do not tell; give the machines with --machine"}}
	}
	var alone []Node
	for _, kind := range allKinds() {
		if len(only) == 0 || slices.ContainsFunc(only, kind.isOf) {
			alone = append(alone, Node{Kinds: []Kind{kind}})
		}
	}
	var rule Rule
	for i, verdict := range s.judge(alone) {
		if verdict.Runs() {
			rule.kinds = append(rule.kinds, alone[i].Kinds[0])
		}
	}
	// One GPU spoils another by its own fault, so larger sets hold nothing that pairs do not show.
	var pairs, withXNACK []Node
	for _, a := range rule.kinds {
		withXNACK = append(withXNACK, Node{[]Kind{a}, true})
		for _, b := range rule.kinds {
			if a.Processor != b.Processor {
				pairs = append(pairs, Node{Kinds: []Kind{a, b}})
			}
		}
	}
	rule.xnack = s.firstFailure(withXNACK) < 0
	bad := s.firstFailure(pairs)
	if rule.mixed = bad < 0 && len(pairs) > 0; bad >= 0 {
		rule.Warnings = append(rule.Warnings, fmt.Sprintf("the software may not run on %s beside %s, so no node with two processors is admitted; --machine judges each such node",
			pairs[bad].Kinds[0].Processor, pairs[bad].Kinds[1].Processor))
	}
	return rule
}

func (k Kind) isOf(id target.ID) bool {
	return k.Processor == id.Processor && (id.SRAMECC == target.Any || k.ECC != ECCBoth && k.gpus(false)[0].Target.SRAMECC == id.SRAMECC)
}

// nodeOverride returns the name of an override for one node that the job would have, if any.
func (s Software) nodeOverride() string {
	env := s.Env
	for i := range s.Inventory.Installs {
		env = env.With(s.Inventory.Installs[i].Env)
	}
	var names []string
	for name := range env {
		if strings.HasPrefix(name, device.EnvOverride+"_") && !slices.Contains(s.Options.Unset, name) {
			names = append(names, name)
		}
	}
	return phrase.List(sortedSet(names), 1)
}

func (s Software) judge(nodes []Node) []compat.Verdict {
	machines := make([]device.Machine, len(nodes))
	for i, node := range nodes {
		machines[i] = device.Machine{OS: target.Linux, Env: s.Env}
		for _, kind := range node.Kinds {
			machines[i].Devices = append(machines[i].Devices, kind.gpus(node.XNACK)...)
		}
	}
	return compat.Verdicts(s.Inventory, machines, s.Options)
}

func (s Software) firstFailure(nodes []Node) int {
	return slices.IndexFunc(s.judge(nodes), func(v compat.Verdict) bool { return !v.Runs() })
}
