package text

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/english"
)

// MachineOptions shape the text of detect.
type MachineOptions struct {
	Verbose bool
	// NoGPUAdvice follows the reason that no AMD GPU was found.
	NoGPUAdvice string
}

// Machine prints a machine's hardware, and beside it what the variables make of it.
func (p *Printer) Machine(m device.Machine, opts MachineOptions) {
	view, started := m.View(), false
	section := func() {
		if started {
			p.Line()
		}
		started = true
	}
	noGPU := m.RequireGPU()
	if noGPU != nil {
		section()
		p.Line(Span{capitalize(noGPU.Error()) + ".", Strong})
		p.Line(Plain(opts.NoGPUAdvice))
	}
	if gpus := m.GPUs(); len(gpus) > 0 {
		section()
		p.Table(gpuTable(gpus, view, m.Env))
	}
	if len(m.GPUs()) < len(m.Devices) {
		section()
		p.Table(otherDeviceTable(m.Devices))
	}
	if opts.Verbose {
		for _, d := range m.Devices {
			section()
			p.Line(Span{d.String(), Strong})
			p.Table(attributeTable(d))
		}
	}
	if len(m.Env) > 0 {
		section()
		p.variables(m.Env, view)
	}
	if remarks := machineRemarks(m, noGPU, opts.Verbose); len(remarks) > 0 {
		section()
		for _, remark := range remarks {
			p.Line(remark)
		}
	}
}

// gpuTable folds each run of like GPUs into one row.
func gpuTable(gpus []device.Device, view device.View, env device.Env) *Table {
	rows, changed := make([][5]string, len(gpus)), false
	for i, gpu := range gpus {
		seen := seenAs(i, gpu, view, env)
		changed = changed || seen != ""
		name := cmp.Or(gpu.Name, "AMD GPU")
		if gpu.Integrated {
			name += " (integrated)"
		}
		rows[i] = [5]string{name, cmp.Or(gpu.Target.String(), "unknown"), unitCounts(gpu), memorySize(gpu.MemoryBytes), seen}
	}
	t := &Table{Right: []int{4}}
	titles := []string{"GPU", "Name", "Target", "Compute units", "Memory", "Node"}
	if changed {
		titles = append(titles, "A program sees")
	}
	t.Header(titles...)
	for first, last := 0, 0; first < len(rows); first = last + 1 {
		for last = first; last+1 < len(rows) && rows[last+1] == rows[first]; {
			last++
		}
		row, nodes, seen := rows[first], "-", Span{rows[first][4], Caution}
		if gpus[first].Node != nil && gpus[last].Node != nil {
			nodes = numberRange(*gpus[first].Node, *gpus[last].Node)
		}
		if changed && seen.Text == "" {
			seen = Plain("it as it is")
		}
		t.Spans(Plain(numberRange(first, last)), Plain(row[0]), Span{row[1], Strong}, Plain(row[2]), Plain(row[3]), Plain(nodes), seen)
	}
	return t
}

func numberRange(first, last int) string {
	if first == last {
		return strconv.Itoa(first)
	}
	return fmt.Sprintf("%d-%d", first, last)
}

// seenAs says how a program's view of a GPU differs from the hardware, if it does.
func seenAs(index int, gpu device.Device, view device.View, env device.Env) string {
	seen := view.GPUs[index]
	switch {
	case seen.State == device.Hidden:
		return "nothing: hidden by " + seen.HiddenBy
	case seen.State == device.Unreachable:
		return "nothing: not passed to this container"
	case gpu.Access == device.Denied:
		return "nothing: it may not open this GPU"
	case seen.State != device.Visible:
		return "nothing: the runtime does not start"
	}
	var changes []string
	if seen.Target != gpu.Target && (seen.OverriddenBy != "" || env[device.EnvXNACK]+env[device.EnvSRAMECC] != "") {
		changes = append(changes, seen.Target.String())
	}
	if number := slices.Index(view.Order, index); number != index {
		changes = append(changes, fmt.Sprintf("device %d", number))
	}
	return strings.Join(changes, " as ")
}

func unitCounts(d device.Device) string {
	switch {
	case d.WGPs() > 0:
		return english.Count(cmp.Or(d.ComputeUnits, 2*d.WGPs()), "CU") + ", " + english.Count(d.WGPs(), "WGP")
	case d.ComputeUnits > 0:
		return english.Count(d.ComputeUnits, "CU")
	case d.Multiprocessors > 0:
		return english.Count(d.Multiprocessors, "multiprocessor")
	}
	return "-"
}

// memorySize uses binary units, in which a card's memory is a round number.
func memorySize(bytes int64) string {
	switch {
	case bytes == 0:
		return "-"
	case bytes < 1<<20:
		return fmt.Sprintf("%d KiB", bytes>>10)
	case bytes < 1<<30:
		return fmt.Sprintf("%d MiB", bytes>>20)
	}
	return fmt.Sprintf("%.1f GiB", float64(bytes)/(1<<30))
}

func otherDeviceTable(devices []device.Device) *Table {
	t := &Table{}
	t.Header("Other device", "Kind", "Seen by")
	for _, d := range devices {
		switch {
		case d.Software:
			t.Row(d.Name, "software, on the CPU", seenBy(d))
		case !d.AMD:
			t.Row(d.Name, "GPU, not AMD's", seenBy(d))
		case d.Access == device.OutsideROCm:
			t.Row(d.String(), "AMD GPU that ROCm does not list", seenBy(d))
		}
	}
	return t
}

func seenBy(d device.Device) string {
	return english.List(append([]device.Backend{d.Backend}, d.AlsoSeenBy...), 0)
}

func (p *Printer) variables(env device.Env, view device.View) {
	p.Line(Span{"Variables", Faint})
	for _, name := range slices.Sorted(maps.Keys(env)) {
		line := []Span{Plain("  " + name + "=" + env[name])}
		if name == view.BadVariable {
			line = append(line, Span{"  is malformed, so the runtime finds no GPU; unset it", Bad})
		}
		p.Line(line...)
	}
}

func machineRemarks(m device.Machine, noGPU error, verbose bool) []Span {
	var remarks []Span
	for _, note := range m.Notes {
		remarks = append(remarks, Span{"Note: " + note + ".", Caution})
	}
	var answered, absent []device.Backend
	for _, b := range m.Backends {
		told := noGPU != nil && b.Detail != "" && strings.HasSuffix(noGPU.Error(), b.Detail)
		switch {
		case b.Status == device.StatusOK:
			answered = append(answered, b.Name)
		case told:
		case b.Status == device.StatusError:
			remarks = append(remarks, Span{fmt.Sprintf("%s: %s", b.Name, b.Detail), Bad})
		case verbose || len(m.Backends) == 1:
			remarks = append(remarks, Span{fmt.Sprintf("%s is absent: %s", b.Name, b.Detail), Faint})
		default:
			absent = append(absent, b.Name)
		}
	}
	if len(answered) > 1 {
		remarks = append(remarks, Span{"Answered: " + english.List(answered, 0) + ".", Faint})
	}
	if len(absent) > 0 {
		remarks = append(remarks, Span{"Absent: " + english.List(absent, 0) + " (-v says why).", Faint})
	}
	return remarks
}
