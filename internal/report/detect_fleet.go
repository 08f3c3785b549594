package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/format/hostlist"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Fleet is the answer of the detect command for several machines: an inventory of their GPUs.
type Fleet struct {
	Schema int `json:"schema"`
	// Processors adds up the GPUs of all machines.
	Processors []FleetProcessor `json:"processors"`
	// Groups has every machine with an AMD GPU. The largest is first.
	Groups []FleetGroup `json:"groups"`
	// WithoutGPU has the machines that were read and have no AMD GPU.
	WithoutGPU []MachineWithoutGPU `json:"without_gpu"`
	Problems   []inventory.Problem `json:"problems"`
}

// FleetProcessor counts the GPUs of one processor, and the machines that have any.
type FleetProcessor struct {
	// Processor is "" for the GPUs that were not identified.
	Processor target.Processor `json:"processor"`
	GPUs      int              `json:"gpus"`
	Machines  int              `json:"machines"`
}

// FleetGroup is the machines that have the same GPUs, driver, environment variables and notes.
type FleetGroup struct {
	Machines []string `json:"machines"`
	// GPUs are those of each machine.
	GPUs  []FleetGPU `json:"gpus"`
	Env   device.Env `json:"env"`
	Notes []string   `json:"notes"`
}

// FleetGPU is a machine's GPUs of one model.
type FleetGPU struct {
	Count int `json:"count"`
	GPUModel
}

// GPUModel is what an inventory tells GPUs apart by. The fields are those of [device.Device].
type GPUModel struct {
	Name           string           `json:"name,omitzero"`
	Processor      target.Processor `json:"processor,omitzero"`
	Target         target.ID        `json:"target,omitzero"`
	Integrated     bool             `json:"integrated,omitzero"`
	ComputeUnits   int              `json:"compute_units,omitzero"`
	MemoryBytes    int64            `json:"memory_bytes,omitzero"`
	DriverVersion  string           `json:"driver_version,omitzero"`
	DriverInKernel bool             `json:"driver_in_kernel,omitzero"`
	Access         device.Access    `json:"access,omitzero"`
	NoPCIeAtomics  bool             `json:"no_pcie_atomics,omitzero"`
}

// MachineWithoutGPU is a machine of a fleet, and why it has no AMD GPU.
type MachineWithoutGPU struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// loadMachineOrFleet returns the one machine at some paths, which need not have a GPU, or else the fleet.
// A directory of machines is a fleet however few it holds.
func (r *Runner) loadMachineOrFleet(
	ctx context.Context, paths []string, env EnvChanges,
) (device.Machine, *Fleet, error) {
	var machines []device.Machine
	var failures []*device.LoadError
	if len(paths) > 1 {
		machines, failures = r.loadFleet(ctx, paths)
	} else {
		m, err := r.loadMachine(ctx, paths[0])
		hosts, isHosts := errors.AsType[*device.FleetError](err)
		info, statErr := os.Stat(paths[0])
		switch {
		case isHosts:
			machines, failures = hosts.Machines, hosts.Failures
		case err == nil || paths[0] == stdinPath || statErr != nil || !info.IsDir():
			return m, nil, err
		default:
			machines, failures = r.loadFleet(ctx, paths)
		}
	}
	r.warnOfMachines(machines...)
	for i := range machines {
		machines[i].Env = env.apply(machines[i].Env)
	}
	fleet := newFleet(machines, failures)
	if len(fleet.Groups)+len(fleet.WithoutGPU) == 0 {
		return device.Machine{}, nil, cmp.Or(ctx.Err(), noMachineError(failures))
	}
	return device.Machine{}, fleet, ctx.Err()
}

func newFleet(machines []device.Machine, failures []*device.LoadError) *Fleet {
	f := &Fleet{Schema: Schema, Groups: groupByGPUs(machines), WithoutGPU: []MachineWithoutGPU{}}
	f.Processors = countProcessors(f.Groups)
	var unread []*device.LoadError
	for _, failure := range failures {
		if noGPU, ok := errors.AsType[*device.NoGPUError](failure); ok && !noGPU.Unsure {
			file := filepath.Base(failure.Path)
			name := cmp.Or(failure.Host, strings.TrimSuffix(file, filepath.Ext(file)))
			f.WithoutGPU = append(f.WithoutGPU, MachineWithoutGPU{Name: name, Reason: noGPU.Reason})
		} else {
			unread = append(unread, failure)
		}
	}
	f.Problems = machineProblems(unread)
	return f
}

func groupByGPUs(machines []device.Machine) []FleetGroup {
	groups := []FleetGroup{}
	groupOf := map[string]int{}
	for i := range machines {
		m := &machines[i]
		gpus := countModels(m.GPUs())
		// Hosts differ a little in the memory that they reserve.
		rounded := slices.Clone(gpus)
		for j := range rounded {
			rounded[j].GPUModel = rounded[j].rounded()
		}
		key := fmt.Sprintf("%v %q %q", rounded, m.Env, m.Notes)
		group, found := groupOf[key]
		if !found {
			group, groupOf[key] = len(groups), len(groups)
			groups = append(groups, FleetGroup{GPUs: gpus, Env: m.Env.With(nil), Notes: sliceutil.NonNil(m.Notes)})
		}
		groups[group].Machines = append(groups[group].Machines, m.Name)
	}
	for _, group := range groups {
		slices.SortFunc(group.Machines, hostlist.Compare)
	}
	slices.SortStableFunc(groups, func(a, b FleetGroup) int { return len(b.Machines) - len(a.Machines) })
	return groups
}

// rounded returns the model with its memory to the nearest half GiB.
func (g GPUModel) rounded() GPUModel {
	const step = 512 << 20
	g.MemoryBytes = (g.MemoryBytes + step/2) / step * step
	return g
}

// countModels returns a machine's models of GPU, in the order of their first GPUs.
func countModels(gpus []device.Device) []FleetGPU {
	var counted []FleetGPU
	for i := range gpus {
		d := &gpus[i]
		model := GPUModel{
			Name: d.Name, Processor: d.Target.Processor, Target: d.Target, Integrated: d.Integrated,
			ComputeUnits: d.ComputeUnits, MemoryBytes: d.MemoryBytes,
			DriverVersion: d.DriverVersion, DriverInKernel: d.DriverInKernel,
			Access: d.Access, NoPCIeAtomics: d.PCIeAtomics != nil && !*d.PCIeAtomics,
		}
		if j := slices.IndexFunc(counted, func(g FleetGPU) bool { return g.rounded() == model.rounded() }); j >= 0 {
			counted[j].Count++
		} else {
			counted = append(counted, FleetGPU{Count: 1, GPUModel: model})
		}
	}
	return counted
}

func countProcessors(groups []FleetGroup) []FleetProcessor {
	totals := []FleetProcessor{}
	for _, group := range groups {
		seen := map[target.Processor]bool{}
		for _, gpu := range group.GPUs {
			i := slices.IndexFunc(totals, func(total FleetProcessor) bool { return total.Processor == gpu.Processor })
			if i < 0 {
				i, totals = len(totals), append(totals, FleetProcessor{Processor: gpu.Processor})
			}
			totals[i].GPUs += gpu.Count * len(group.Machines)
			if !seen[gpu.Processor] {
				totals[i].Machines += len(group.Machines)
			}
			seen[gpu.Processor] = true
		}
	}
	slices.SortFunc(totals, func(a, b FleetProcessor) int { return a.Processor.Compare(b.Processor) })
	return totals
}

// Totals counts the machines that have an AMD GPU, and those GPUs.
func (f *Fleet) Totals() (machines, gpus int) {
	for _, group := range f.Groups {
		machines += len(group.Machines)
	}
	for _, total := range f.Processors {
		gpus += total.GPUs
	}
	return machines, gpus
}

// describe returns the fleet in a format for another program. Like [device.Machine.Targets], it does not guess.
func (f *Fleet) describe(format DetectFormat) (string, error) {
	switch {
	case format != TargetsFormat:
		return "", fmt.Errorf("--format %s labels one host, and --machine gives a fleet", format)
	case len(f.Problems) > 0:
		return "", errors.New("the list would lack the GPUs of the machines that could not be read")
	}
	var processors []target.Processor
	for _, group := range f.Groups {
		for _, gpu := range group.GPUs {
			switch {
			case gpu.Access == device.NotPassed:
			case gpu.Processor == "":
				return "", fmt.Errorf("cannot determine the processor of a GPU of %s", group.Machines[0])
			default:
				processors = sliceutil.AppendUnique(processors, gpu.Processor)
			}
		}
	}
	if len(processors) == 0 {
		return "", errors.New("no machine has an AMD GPU")
	}
	slices.SortFunc(processors, target.Processor.Compare)
	return targetList(processors), nil
}
