package scheduler

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/format/hostlist"
	"github.com/gfxkit/gfxkit/internal/util/english"
)

// NodeList names the hosts that may run some software. The zero NodeList has none.
type NodeList struct {
	// Warnings tell the user where the list is shorter than the verdicts, or rests on more than the hardware.
	Warnings []string

	hosts []string
}

// ListNodes returns the machines on which the software runs. The report is that of the machines.
// A machine whose name is among unnamed is not named after a host.
func ListNodes(s Software, machines []device.Machine, report *compat.Report, unnamed ...string) NodeList {
	mayFail := map[string]bool{}
	for i := range report.Machines {
		if judged := &report.Machines[i]; !s.passes(judged.Verdict) {
			mayFail[judged.Name] = true
		}
	}
	var list NodeList
	var admitted []*device.Machine
	var badNames, twice []string
	for i := range report.Machines {
		switch name := report.Machines[i].Name; {
		case !s.passes(report.Machines[i].Verdict):
		case !isNodeName(name) || slices.Contains(unnamed, name):
			badNames = append(badNames, fmt.Sprintf("%q", name))
		case mayFail[name]:
			twice = append(twice, name)
		default:
			list.hosts = append(list.hosts, name)
			admitted = append(admitted, &machines[i])
		}
	}
	if len(badNames) > 0 {
		list.Warnings = append(list.Warnings, fmt.Sprintf("the software runs on %s, which the list leaves out for "+
			"want of a host name; describe each host once, in a file that is named after it",
			english.List(badNames, maxListed)))
	}
	if len(twice) > 0 {
		list.Warnings = append(list.Warnings, fmt.Sprintf("the list leaves out %s: "+
			"by another description of the same host, the software may not run", english.List(twice, maxListed)))
	}
	list.Warnings = append(list.Warnings, s.envWarnings(admitted)...)
	return list
}

// isNodeName reports whether Slurm takes a name for one node. In its lists, ALL can stand for every node.
func isNodeName(name string) bool { return hostlist.IsName(name) && !strings.EqualFold(name, "ALL") }

// Empty reports whether the list has no host.
func (l NodeList) Empty() bool { return len(l.hosts) == 0 }

// String returns the value of sbatch's and srun's --nodelist. It is never empty, which would admit every node.
func (l NodeList) String() string {
	if l.Empty() {
		return signaturePrefix + none
	}
	return hostlist.Fold(l.hosts)
}
