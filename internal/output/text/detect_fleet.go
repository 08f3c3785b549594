package text

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/format/hostlist"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/util/english"
)

// Fleet prints a row for each group of identical machines, and the totals for each processor.
// Without verbose, long lists of hosts are cut.
func (p *Printer) Fleet(f *report.Fleet, verbose bool) {
	machines, gpus := f.Totals()
	headline := fmt.Sprintf("%s in %s", english.Count(gpus, "AMD GPU"), english.Count(machines, "machine"))
	if unread := len(f.Problems); unread > 0 {
		p.line(strong(headline), bad("; "+english.Number(unread)+" more could not be read"))
	} else {
		p.line(strong(headline))
	}
	if machines > 0 {
		p.blankLine()
		p.table(groupTable(f.Groups, verbose))
		p.blankLine()
		p.table(processorTotalsTable(f.Processors))
	}

	var remarks []span
	for _, group := range f.Groups {
		for _, remark := range groupRemarks(group) {
			remarks = append(remarks, caution(hostNames(group.Machines, verbose)+": "+remark+"."))
		}
	}
	var reasons []string
	withoutGPU := map[string][]string{}
	for _, m := range f.WithoutGPU {
		if withoutGPU[m.Reason] == nil {
			reasons = append(reasons, m.Reason)
		}
		withoutGPU[m.Reason] = append(withoutGPU[m.Reason], m.Name)
	}
	for _, reason := range reasons {
		remarks = append(remarks, plain("No AMD GPU in "+hostNames(withoutGPU[reason], verbose)+": "+reason+"."))
	}
	if len(remarks) > 0 {
		p.blankLine()
	}
	for _, remark := range remarks {
		p.line(remark)
	}
}

func groupTable(groups []report.FleetGroup, verbose bool) *table {
	t := &table{rightAligned: []int{0, 3}}
	t.faintRow("Machines", "GPUs in each", "Target", "Memory", "Driver", "Hosts")
	for _, group := range groups {
		count, hosts := english.Number(len(group.Machines)), hostNames(group.Machines, verbose)
		for _, gpu := range group.GPUs {
			name := fmt.Sprintf("%d × %s", gpu.Count, cmp.Or(gpu.Name, "AMD GPU"))
			if gpu.Integrated {
				name += " (integrated)"
			}
			driver := driverName(device.Device{DriverVersion: gpu.DriverVersion, DriverInKernel: gpu.DriverInKernel})
			t.row(plain(count), plain(name), strong(cmp.Or(gpu.Target.String(), "unknown")),
				plain(memorySize(gpu.MemoryBytes)), plain(cmp.Or(driver, "-")), plain(hosts))
			count, hosts = "", ""
		}
	}
	return t
}

func processorTotalsTable(totals []report.FleetProcessor) *table {
	t := &table{rightAligned: []int{1, 2}}
	t.faintRow("Processor", "GPUs", "Machines")
	for _, total := range totals {
		t.row(strong(cmp.Or(string(total.Processor), "unknown")),
			plain(english.Number(total.GPUs)), plain(english.Number(total.Machines)))
	}
	return t
}

// groupRemarks returns what sets a group apart, and is not in its row.
func groupRemarks(group report.FleetGroup) []string {
	var remarks, settings []string
	for _, name := range slices.Sorted(maps.Keys(group.Env)) {
		settings = append(settings, name+"="+group.Env[name])
	}
	if len(settings) > 0 {
		remarks = append(remarks, "the environment has "+english.List(settings, 0))
	}
	for _, gpu := range group.GPUs {
		gpus := fmt.Sprintf("%d × %s", gpu.Count, cmp.Or(string(gpu.Processor), "unknown"))
		if gpu.NoPCIeAtomics {
			remarks = append(remarks, "no PCIe atomics for "+gpus)
		}
		switch gpu.Access {
		case device.Denied:
			remarks = append(remarks, "no permission to open "+gpus)
		case device.NotPassed:
			remarks = append(remarks, gpus+" not passed to the container")
		case device.Refused:
			remarks = append(remarks, "the kernel's compute driver left out "+gpus)
		}
	}
	return append(remarks, group.Notes...)
}

// hostNames returns names as a host list, which pdsh and Slurm take, if they can all be in one and it is short.
func hostNames(names []string, verbose bool) string {
	const maxWidth = 48
	all := strings.Join(names, " ")
	if !slices.ContainsFunc(names, func(name string) bool { return !hostlist.IsName(name) }) {
		all = hostlist.Fold(names)
	}
	if verbose || len(all) <= maxWidth {
		return all
	}
	return english.List(names, 2)
}
