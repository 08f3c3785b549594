package scheduler

import (
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/english"
)

// Rule says which nodes may run some software. The zero Rule admits none.
type Rule struct {
	// Warnings tell the user where the rule is narrower than the verdicts, or rests on more than the labels.
	Warnings []string

	// signatures lists the admitted nodes: those of a fleet, or for any cluster those that have one kind of GPU.
	signatures []string
	// cluster is set only in a rule for any cluster.
	cluster *clusterRule
}

// Empty reports whether the rule admits no node.
func (r Rule) Empty() bool { return len(r.signatures) == 0 }

// ForFleet admits the nodes that have the GPUs of a machine on which the software runs.
// The report is that of the machines, and jobEnv holds the variables that the job will have.
func ForFleet(machines []device.Machine, report *compat.Report, jobEnv device.Env) Rule {
	const maxListed = 3
	signatureOfGroup, refused := fleetSignatures(machines, report)
	var admitted, leftOut, needingEnv, neededSettings []string
	for i, judged := range report.Machines {
		if !judged.Verdict.Runs() {
			continue
		}
		signature := signatureOfGroup[judged.Group]
		if refused[signature] {
			leftOut = append(leftOut, judged.Name)
			continue
		}
		admitted = append(admitted, signature)
		if settings := settingsNotIn(jobEnv, machines[i].Env); len(settings) > 0 {
			needingEnv = append(needingEnv, judged.Name)
			neededSettings = append(neededSettings, settings...)
		}
	}

	rule := Rule{signatures: sortedSet(admitted)}
	if len(leftOut) > 0 {
		rule.Warnings = append(rule.Warnings, fmt.Sprintf("the software runs on %s, which the rule excludes: "+
			"the same labels match a machine on which it may not run", english.List(leftOut, maxListed)))
	}
	if len(needingEnv) > 0 {
		rule.Warnings = append(rule.Warnings, fmt.Sprintf(
			"%s passed with %s from the machine file; set the same for the job, or check with --unset",
			english.List(needingEnv, maxListed), english.List(sortedSet(neededSettings), maxListed)))
	}
	return rule
}

// fleetSignatures returns the signature of each group of identical machines, and the signatures to refuse.
func fleetSignatures(machines []device.Machine, report *compat.Report) (byGroup []string, refused map[string]bool) {
	refused = map[string]bool{}
	for i, judged := range report.Machines {
		if judged.Group != len(byGroup) { // not the first of its group
			continue
		}
		node := NodeOf(machines[i])
		signature := node.signature()
		byGroup = append(byGroup, signature)
		// Nodes with unidentified GPUs share a signature, and need not be alike.
		if !judged.Verdict.Runs() || node.indexOf(unidentified) >= 0 {
			refused[signature] = true
		}
	}
	return byGroup, refused
}

// settingsNotIn returns, as NAME=VALUE, the variables of a machine that the job does not set.
func settingsNotIn(jobEnv, machineEnv device.Env) []string {
	var settings []string
	for name, value := range machineEnv {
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
