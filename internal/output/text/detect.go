package text

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/util/english"
)

// Detect prints a machine's hardware, and beside it what the environment variables make of it.
// With verbose it adds every attribute of every device.
func (p *Printer) Detect(d *report.Detect, verbose bool) {
	m := d.Machine
	first := true
	startSection := func() {
		if !first {
			p.blankLine()
		}
		first = false
	}
	if d.NoGPU != nil {
		startSection()
		p.line(strong(english.Capitalize(d.NoGPU.Error()) + "."))
		p.line(plain(report.NoGPUAdvice))
	}
	gpus := m.GPUs()
	if len(gpus) > 0 {
		startSection()
		p.table(gpuTable(gpus, d.ProgramViews()))
	}
	if slices.ContainsFunc(gpus, hasDriverFigures) && !verbose {
		startSection()
		p.table(driverTable(gpus))
	}
	if len(gpus) < len(m.Devices) {
		startSection()
		p.table(otherDeviceTable(m.Devices))
	}
	if verbose {
		for _, dev := range m.Devices {
			startSection()
			p.line(strong(dev.String()))
			p.table(attributeTable(dev))
		}
	}
	if len(m.Env) > 0 {
		startSection()
		p.environment(m)
	}
	if remarks := machineRemarks(d, verbose); len(remarks) > 0 {
		startSection()
		for _, remark := range remarks {
			p.line(remark)
		}
	}
}

// gpuRow is the cells that neighbouring GPUs must have in common to share a row.
type gpuRow struct {
	name, target, units, memory, programView string
}

func newGPURow(gpu device.Device, programView string) gpuRow {
	name := cmp.Or(gpu.Name, "AMD GPU")
	if gpu.Integrated {
		name += " (integrated)"
	}
	return gpuRow{
		name:        name,
		target:      cmp.Or(gpu.Target.String(), "unknown"),
		units:       unitCounts(gpu),
		memory:      memorySize(gpu.MemoryBytes),
		programView: programView,
	}
}

// gpuTable has one row for each run of identical GPUs.
func gpuTable(gpus []device.Device, programViews []string) *table {
	withViews := slices.ContainsFunc(programViews, func(view string) bool { return view != "" })
	t := &table{rightAligned: []int{4}}
	titles := []string{"GPU", "Name", "Target", "Compute units", "Memory", "KFD node"}
	if withViews {
		titles = append(titles, "A program sees")
	}
	t.faintRow(titles...)
	for first := 0; first < len(gpus); {
		row := newGPURow(gpus[first], programViews[first])
		last := first
		for last+1 < len(gpus) && newGPURow(gpus[last+1], programViews[last+1]) == row {
			last++
		}
		nodes := "-"
		if gpus[first].Node != nil && gpus[last].Node != nil {
			nodes = numberRange(*gpus[first].Node, *gpus[last].Node)
		}
		view := caution(row.programView)
		if withViews && row.programView == "" {
			view = plain("no change")
		}
		t.row(plain(numberRange(first, last)), plain(row.name), strong(row.target),
			plain(row.units), plain(row.memory), plain(nodes), view)
		first = last + 1
	}
	return t
}

func numberRange(first, last int) string {
	if first == last {
		return strconv.Itoa(first)
	}
	return fmt.Sprintf("%d-%d", first, last)
}

// cusPerWGP is how many compute units make one work-group processor on RDNA.
const cusPerWGP = 2

func unitCounts(d device.Device) string {
	switch {
	case d.WGPs() > 0:
		return english.Count(cmp.Or(d.ComputeUnits, cusPerWGP*d.WGPs()), "CU") + ", " + english.Count(d.WGPs(), "WGP")
	case d.ComputeUnits > 0:
		return english.Count(d.ComputeUnits, "CU")
	case d.Multiprocessors > 0:
		return english.Count(d.Multiprocessors, "multiprocessor")
	}
	return "-"
}

// memorySize uses binary units, in which a card's memory is a round number.
func memorySize(bytes int64) string {
	const kib, mib, gib = 1 << 10, 1 << 20, 1 << 30
	switch {
	case bytes == 0:
		return "-"
	case bytes < mib:
		return fmt.Sprintf("%d KiB", bytes/kib)
	case bytes < gib:
		return fmt.Sprintf("%d MiB", bytes/mib)
	}
	return fmt.Sprintf("%.1f GiB", float64(bytes)/gib)
}

func otherDeviceTable(devices []device.Device) *table {
	t := &table{}
	t.faintRow("Other device", "Kind", "Seen by")
	for _, d := range devices {
		switch {
		case d.Software:
			t.plainRow(d.Name, "software, on the CPU", seenBy(d))
		case !d.AMD:
			t.plainRow(d.Name, "non-AMD GPU", seenBy(d))
		case d.Access == device.OutsideROCm:
			t.plainRow(d.String(), "AMD GPU that ROCm does not list", seenBy(d))
		}
	}
	return t
}

func seenBy(d device.Device) string {
	return english.List(append([]device.Backend{d.Backend}, d.AlsoSeenBy...), 0)
}

func (p *Printer) environment(m device.Machine) {
	malformed := m.View().BadVariable
	p.line(faint("Environment variables"))
	for _, name := range slices.Sorted(maps.Keys(m.Env)) {
		line := []span{plain("  " + name + "=" + m.Env[name])}
		if name == malformed {
			line = append(line, bad("  is malformed, so the runtime finds no GPU; unset it"))
		}
		p.line(line...)
	}
}

// machineRemarks returns the machine's notes, and how each backend answered.
func machineRemarks(d *report.Detect, verbose bool) []span {
	var remarks []span
	for _, note := range d.Machine.Notes {
		remarks = append(remarks, caution("Note: "+note+"."))
	}
	var withoutAtomics []string
	for i, gpu := range d.Machine.GPUs() {
		if gpu.PCIeAtomics != nil && !*gpu.PCIeAtomics {
			withoutAtomics = append(withoutAtomics, strconv.Itoa(i))
		}
	}
	if count := len(withoutAtomics); count > 0 {
		const format = "Note: %s %s %s no PCIe atomics, so kernels that call printf or assert cannot start there."
		gpus, have := english.Plural(count, "GPU", "GPUs"), english.Plural(count, "has", "have")
		remarks = append(remarks, caution(fmt.Sprintf(format, gpus, english.List(withoutAtomics, 0), have)))
	}
	var answered, absent []device.Backend
	for _, b := range d.Machine.Backends {
		switch {
		case b.Status == device.StatusOK:
			answered = append(answered, b.Name)
		case d.ExplainsNoGPU(b.Detail): // the first line has said it
		case b.Status == device.StatusError:
			remarks = append(remarks, bad(fmt.Sprintf("%s: %s", b.Name, b.Detail)))
		case verbose || len(d.Machine.Backends) == 1:
			remarks = append(remarks, faint(fmt.Sprintf("%s is not available: %s", b.Name, b.Detail)))
		default:
			absent = append(absent, b.Name)
		}
	}
	if len(answered) > 1 {
		remarks = append(remarks, faint("Backends that responded: "+english.List(answered, 0)+"."))
	}
	if len(absent) > 0 {
		remarks = append(remarks, faint("Not available: "+english.List(absent, 0)+" (-v says why)."))
	}
	return remarks
}
