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
	// SlurmNodeList is the value of sbatch's --nodelist.
	SlurmNodeList Scheduler = "nodelist"
)

// SchedulerRule admits the nodes on which some software runs.
type SchedulerRule struct {
	// Text is in the scheduler's syntax, and ends with a newline.
	Text string
	// Warnings are for the user, since the rule has no room for them.
	Warnings []string
}

// NoNodes returns the text of the rule that admits no node.
func (s Scheduler) NoNodes() string {
	if s == SlurmNodeList {
		return scheduler.NodeList{}.String() + "\n"
	}
	return s.format(scheduler.Rule{})
}

func (s Scheduler) format(rule scheduler.Rule) string {
	if s == SlurmConstraint {
		return rule.Constraint() + "\n"
	}
	return rule.Affinity()
}

// schedulerRule returns the rule for the machine files that were given, or else for any cluster.
func (c *Check) schedulerRule(req CheckRequest, machines []device.Machine) *SchedulerRule {
	software := scheduler.Software{
		Inventory: c.inventory, Options: req.compatOptions(), Env: req.Machines.Env.apply(nil), Strict: req.Strict,
	}
	if req.Scheduler == SlurmNodeList {
		list := scheduler.ListNodes(software, machines, c.Report, stdinMachineName)
		warnings := slices.Concat(list.Warnings, c.ruleWarnings(req, list.Empty()))
		return &SchedulerRule{Text: list.String() + "\n", Warnings: warnings}
	}
	var rule scheduler.Rule
	if len(req.Machines.Paths) > 0 {
		rule = scheduler.ForFleet(software, machines, c.Report)
	} else {
		rule = scheduler.ForAnyCluster(software, namedTargets(req.Machines.Named))
	}
	if req.Scheduler == SlurmConstraint {
		rule = rule.ForSlurm()
	}
	warnings := slices.Concat(rule.Warnings, c.ruleWarnings(req, rule.Empty()))
	return &SchedulerRule{Text: req.Scheduler.format(rule), Warnings: warnings}
}

// namedTargets returns the targets of GPUs that were given by name.
func namedTargets(named []device.Machine) []target.ID {
	var ids []target.ID
	for _, m := range named {
		gpu := m.Device(0)
		if isProduct := gpu.Name != ""; isProduct { // its sramecc is only how it is sold, and can be switched
			gpu.Target.SRAMECC = target.Any
		}
		ids = append(ids, gpu.Target)
	}
	return ids
}

// ruleWarnings says that a rule admits no node, or that it rests on a guess of the nodes' runtime.
func (c *Check) ruleWarnings(req CheckRequest, isEmpty bool) []string {
	runtimeGiven := req.Runtime != inventory.Runtime{}
	guessed := slices.IndexFunc(c.Installs, func(install compat.Install) bool { return install.Runtime.Path == "" })
	switch {
	case isEmpty:
		return []string{
			"the software is not known to run on any host, so this rule matches none; run without --format to see why",
		}
	case !runtimeGiven && guessed >= 0:
		return []string{
			"this rule is for " + DescribeRuntime(&c.Installs[guessed]) + "; give the hosts' ROCm version with --rocm",
		}
	}
	return nil
}
