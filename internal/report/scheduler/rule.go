package scheduler

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Rule says which nodes may run some software. The zero Rule admits none.
type Rule struct {
	// names lists the admitted nodes by their names for their GPUs: a fleet's, or all that have one kind.
	names []string
	// The rest is set only in a rule for any cluster. kinds pass alone, and any of one mix pass together.
	anyCluster bool
	kinds      []Kind
	mixes      [][]Kind
	// xnack is set if every kind also passes on a node that starts with xnack on.
	xnack bool
	// clash is two kinds that pass alone and not together, if there are such.
	clash []Kind
	// pairsOnly is set if three processors of a mix do not pass together.
	pairsOnly bool
	// Warnings tell the user where the rule is narrower than the verdicts, or rests on more than the labels.
	Warnings []string
}

// Empty reports whether the rule admits no node.
func (r Rule) Empty() bool { return len(r.names) == 0 }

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
			english.List(leftOut, 3)))
	}
	if len(reliant) > 0 {
		rule.Warnings = append(rule.Warnings, fmt.Sprintf("%s passed with %s from the machine file; give the job the same, or judge with --unset",
			english.List(reliant, 3), english.List(sortedSet(variables), 3)))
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
	rule := Rule{anyCluster: true, xnack: true}
	for _, kind := range allKinds() {
		if len(only) > 0 && !slices.ContainsFunc(only, kind.isOf) {
			continue
		}
		nodes := []Node{{Kinds: []Kind{kind}}}
		if kind.Processor.Has(target.XNACK) {
			nodes = append(nodes, Node{[]Kind{kind}, true})
		}
		verdicts := s.judge(nodes)
		for i, node := range nodes {
			if verdicts[i].Runs() {
				rule.names = append(rule.names, node.name())
			}
		}
		if verdicts[0].Runs() {
			rule.kinds, rule.xnack = append(rule.kinds, kind), rule.xnack && verdicts[len(nodes)-1].Runs()
		}
	}
	rule.findMixes(s)
	return rule
}

// findMixes judges pairs. One GPU spoils another by its own fault, so a larger set can fail only by
// its size, as on ROCm 6.0, and any three of a mix show that.
func (r *Rule) findMixes(s Software) {
	var pairs []Node
	for _, a := range r.kinds {
		for _, b := range r.kinds {
			if a.Processor != b.Processor {
				pairs = append(pairs, Node{Kinds: []Kind{a, b}})
			}
		}
	}
	const mostMixes = 16
	r.mixes = [][]Kind{r.kinds}
	for i, verdict := range s.judge(pairs) {
		if verdict.Runs() {
			continue
		}
		r.clash = pairs[i].Kinds
		if r.mixes = keepApart(r.mixes, r.clash[0], r.clash[1]); len(r.mixes) > mostMixes {
			r.mixes, r.Warnings = nil, append(r.Warnings, r.clashWarning())
			return
		}
	}
	r.mixes = slices.DeleteFunc(r.mixes, func(mix []Kind) bool {
		return !slices.ContainsFunc(mix, func(k Kind) bool { return k.Processor != mix[0].Processor })
	})
	var triples []Node
	for _, mix := range r.mixes {
		if distinct := slices.CompactFunc(slices.Clone(mix), func(a, b Kind) bool { return a.Processor == b.Processor }); len(distinct) > 2 {
			triples = append(triples, Node{Kinds: distinct[:3]})
		}
	}
	r.pairsOnly = slices.ContainsFunc(s.judge(triples), func(v compat.Verdict) bool { return !v.Runs() })
}

// keepApart returns the largest parts of the mixes that do not hold both kinds.
func keepApart(mixes [][]Kind, a, b Kind) (kept [][]Kind) {
	var halves [][]Kind
	for _, mix := range mixes {
		if !slices.Contains(mix, a) || !slices.Contains(mix, b) {
			kept = append(kept, mix)
			continue
		}
		for _, dropped := range [...]Kind{a, b} {
			halves = append(halves, slices.DeleteFunc(slices.Clone(mix), func(k Kind) bool { return k == dropped }))
		}
	}
	for _, half := range halves {
		holdsHalf := func(mix []Kind) bool {
			return !slices.ContainsFunc(half, func(k Kind) bool { return !slices.Contains(mix, k) })
		}
		if !slices.ContainsFunc(kept, holdsHalf) {
			kept = append(kept, half)
		}
	}
	return kept
}

func (r Rule) clashWarning() string {
	return fmt.Sprintf("the software may not run on %s beside %s, so no node with two processors is admitted; --machine judges each such node",
		r.clash[0].Processor, r.clash[1].Processor)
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
	return english.List(sortedSet(names), 1)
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
