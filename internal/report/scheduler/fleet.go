package scheduler

import (
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/util/english"
)

// ForFleet admits the nodes that have the GPUs of a machine on which the software runs. The report is that of
// the machines. Every label that a machine's node could have is judged, and is admitted only if no machine
// that could have it may fail.
func ForFleet(s Software, machines []device.Machine, report *compat.Report) Rule {
	var groups []groupLabels
	refused := refusals{}
	for i := range report.Machines {
		if judged := &report.Machines[i]; judged.Group == len(groups) { // the first of its group
			groups = append(groups, s.judgeLabels(machines[i], judged.Verdict, refused))
		}
	}
	var rule Rule
	for i := range groups {
		group := &groups[i]
		group.passing = slices.DeleteFunc(group.passing, func(signature string) bool {
			return len(refused.by(signature, group.own)) > 0
		})
		rule.signatures = append(rule.signatures, group.passing...)
		if own := group.own.signature(); slices.Contains(group.passing, own) {
			group.admitsOwn = true
			rule.described = append(rule.described, own)
		}
	}
	rule.signatures, rule.described = sortedSet(rule.signatures), sortedSet(rule.described)

	var admitted []*device.Machine
	var leftOut, lookalikes []string
	for i := range report.Machines {
		judged := &report.Machines[i]
		group := &groups[judged.Group]
		if len(group.passing) > 0 {
			admitted = append(admitted, &machines[i])
		}
		if s.passes(judged.Verdict) && !group.admitsOwn {
			leftOut = append(leftOut, judged.Name)
			lookalikes = append(lookalikes, refused.by(group.own.signature(), group.own)...)
		}
	}
	if len(leftOut) > 0 {
		rule.Warnings = append(rule.Warnings, fmt.Sprintf("the software runs on %s, which the rule excludes: "+
			"the same labels may match %s, on which it may not run",
			english.List(leftOut, maxListed), english.List(sortedSet(lookalikes), maxListed)))
	}
	rule.Warnings = append(rule.Warnings, s.envWarnings(admitted)...)
	return rule
}

// groupLabels is the judgement of the labels that a group of identical machines could have.
type groupLabels struct {
	// own is the node as the machines' description gives it.
	own       Node
	admitsOwn bool
	// passing holds the signatures under which the software runs on these machines.
	passing []string
}

// refusals holds the signatures that a rule must not admit, each with a machine that is the reason.
type refusals map[refusal]string

// refusal is one signature or, with anyState, all whose processors are those of the signature.
type refusal struct {
	signature string
	anyState  bool
}

func refusalOfAnyState(n Node) refusal {
	return refusal{signature: n.processorsOnly().signature(), anyState: true}
}

// by returns the machines because of which a signature is refused. The node must have the same processors.
func (r refusals) by(signature string, n Node) []string {
	var names []string
	for _, key := range []refusal{{signature: signature}, refusalOfAnyState(n)} {
		if name, found := r[key]; found {
			names = append(names, name)
		}
	}
	return names
}

// judgeLabels judges a machine under each label that it could have, and adds to refused those that may fail.
func (s Software) judgeLabels(m device.Machine, verdict compat.Verdict, refused refusals) groupLabels {
	group := groupLabels{own: NodeOf(m)}
	variants, complete := variantsOf(m)
	// Nodes with unidentified GPUs share a signature, and need not be alike.
	if !complete || group.own.indexOf(unidentified) >= 0 {
		refused[refusalOfAnyState(group.own)] = "a machine whose GPUs the labels do not spell out"
		return group
	}
	machines := make([]device.Machine, len(variants))
	for i, v := range variants {
		machines[i] = v.machine
	}
	verdicts := []compat.Verdict{verdict} // the first variant is the machine itself
	if len(variants) > 1 {
		verdicts = append(verdicts, compat.Verdicts(s.Inventory, machines[1:], s.Options)...)
	}
	for i, v := range variants {
		signature := NodeOf(v.machine).signature()
		switch {
		case !s.passes(verdicts[i]), v.dropsFact && !s.passes(verdict):
			refused[refusal{signature: signature}] = m.Name
		case s.passes(verdict) || verdict == compat.Unknown: // a machine that fails is no reason to admit another
			group.passing = append(group.passing, signature)
		}
	}
	return group
}
