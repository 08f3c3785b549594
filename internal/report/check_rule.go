package report

import (
	"slices"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/report/scheduler"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Scheduler is a kind of rule that tells a cluster's scheduler which nodes can run some software.
type Scheduler string

const (
	// KubernetesAffinity is the "affinity" field of a pod's spec.
	KubernetesAffinity Scheduler = "affinity"
	// SlurmConstraint is the value of sbatch's --constraint.
	SlurmConstraint Scheduler = "constraint"
)

// SchedulerRule admits the nodes on which some software runs.
type SchedulerRule struct {
	// Text is in the scheduler's syntax, and ends with a newline.
	Text string
	// Warnings are for the user, since the rule has no room for them.
	Warnings []string
}

// NoNodes returns the text of the rule that admits no node.
func (s Scheduler) NoNodes() string { return s.format(scheduler.Rule{}) }

func (s Scheduler) format(rule scheduler.Rule) string {
	if s == SlurmConstraint {
		return rule.Constraint() + "\n"
	}
	return rule.Affinity()
}

// schedulerRule returns the rule for the machine files that were given, or else for any cluster.
func (c *Check) schedulerRule(req CheckRequest, machines []device.Machine) *SchedulerRule {
	jobEnv := req.Machines.Env.apply(nil)
	var rule scheduler.Rule
	if len(req.Machines.Paths) > 0 {
		rule = scheduler.ForFleet(machines, c.Report, jobEnv)
	} else {
		var only []target.ID
		for _, m := range req.Machines.Named {
			only = append(only, m.Device(0).Target)
		}
		software := scheduler.Software{Inventory: c.inventory, Options: req.compatOptions(), Env: jobEnv}
		rule = scheduler.ForAnyCluster(software, only)
	}
	if req.Scheduler == SlurmConstraint {
		rule = rule.ForSlurm()
	}

	warnings := rule.Warnings
	runtimeGiven := req.Runtime != inventory.Runtime{}
	guessed := slices.IndexFunc(c.Installs, func(install compat.Install) bool { return install.Runtime.Path == "" })
	switch {
	case rule.Empty():
		warnings = append(warnings,
			"the software is not known to run on any node, so this rule matches none; run without --format to see why")
	case !runtimeGiven && guessed >= 0:
		warnings = append(warnings,
			"this rule is for "+DescribeRuntime(&c.Installs[guessed])+"; give the nodes' ROCm version with --rocm")
	}
	return &SchedulerRule{Text: req.Scheduler.format(rule), Warnings: warnings}
}
