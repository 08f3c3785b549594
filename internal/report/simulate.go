package report

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"slices"
	"syscall"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/process"
	"github.com/gfxkit/gfxkit/internal/simulate"
	"github.com/gfxkit/gfxkit/internal/util/environ"
	"github.com/gfxkit/gfxkit/internal/util/shell"
	"github.com/gfxkit/gfxkit/target"
)

// SimulateRequest asks to run a command on a simulated machine.
type SimulateRequest struct {
	// Command has at least one word.
	Command []string
	// Machines has either named GPUs, which together are the machine, or paths that hold one machine.
	Machines MachineSelection
	Streams  process.Streams
	// RelaySignals makes this process pass its signals on to the program, and drop them afterwards.
	RelaySignals bool
	// Warn is given each note as it arises, most of them before the program starts.
	Warn func(note string)
}

// Simulation is the answer of the simulate command.
type Simulation struct {
	Schema int `json:"schema"`
	// Started is false if a signal came first.
	Started bool `json:"-"`
	// GPUs is empty if the program was not started, or destroyed the counts.
	GPUs []SimulatedGPU `json:"gpus"`
	// Loaded says whether any process loaded the simulated driver, and Opened whether one opened /dev/kfd.
	Loaded bool `json:"driver_loaded"`
	Opened bool `json:"driver_opened"`
	// Status is the program's exit status, or as in a shell 128 more than the signal that killed it.
	Status int            `json:"status"`
	Signal syscall.Signal `json:"signal,omitempty"`
	Notes  []string       `json:"notes"`
}

// SimulatedGPU is one GPU of a simulation, with the number of kernels that were dispatched to it.
type SimulatedGPU struct {
	Index  int       `json:"index"`
	Name   string    `json:"name"`
	Target target.ID `json:"target"`
	// Dispatches counts the program's kernels, and RuntimeDispatches those that copy and fill memory for the runtime.
	Dispatches        int64 `json:"dispatches"`
	RuntimeDispatches int64 `json:"runtime_dispatches"`
}

// Dispatches returns the number of the program's own kernels, on all GPUs.
func (s *Simulation) Dispatches() (total int64) {
	for _, gpu := range s.GPUs {
		total += gpu.Dispatches
	}
	return total
}

func (s *Simulation) killedBy(signal syscall.Signal) { s.Signal, s.Status = signal, 128+int(signal) }

// Simulate runs a command on a simulated machine. If it cannot be started, the error is a [*process.StartError].
func (r *Runner) Simulate(ctx context.Context, req SimulateRequest) (*Simulation, error) {
	machine, err := r.simulatedMachine(ctx, req.Machines)
	if err != nil {
		return nil, err
	}
	variables, applied := simulatedEnviron(machine, r.Scan.Environ, req.Machines.Env)
	path, err := process.Find(req.Command[0], variables)
	if err != nil {
		return nil, err
	}

	run := simulatedRun{SimulateRequest: req}
	run.answer = &Simulation{Schema: Schema, GPUs: []SimulatedGPU{}, Notes: []string{}}
	if req.RelaySignals {
		run.relay = process.NewRelay() // before there is anything to clean up
		defer run.relay.Close()
	}
	if run.simulation, err = simulate.New(machine, variables); err != nil {
		return nil, err
	}
	defer run.close()
	notes, err := run.simulation.Admit(path, "")
	if err != nil {
		return nil, err
	}
	run.note(slices.Concat(machine.Notes, appliedNotes(applied), notes)...)
	return run.answer, run.execute(ctx, path)
}

// simulatedMachine returns the one machine of a selection, with the variables that it recorded.
func (r *Runner) simulatedMachine(ctx context.Context, s MachineSelection) (device.Machine, error) {
	if len(s.Named) > 0 {
		machine := device.Machine{OS: target.Linux}
		for _, named := range s.Named {
			machine.Devices = append(machine.Devices, named.Devices...)
			machine.Notes = append(machine.Notes, named.Notes...)
		}
		return machine, nil
	}
	machines, problems, err := r.loadMachines(ctx, MachineSelection{Paths: s.Paths})
	if err != nil {
		return device.Machine{}, err
	}
	if count := len(machines) + len(problems); count > 1 {
		return device.Machine{}, fmt.Errorf("simulate runs on one machine, and --machine gives %d", count)
	}
	return machines[0], nil
}

// simulatedEnviron returns a program's variables, and those among them that come from the machine.
func simulatedEnviron(m device.Machine, own []string, changes EnvChanges) (variables []string, applied device.Env) {
	variables = changes.applyToList(own)
	applied = simulate.MachineEnv(m, variables)
	for _, name := range changes.Unset {
		delete(applied, name)
	}
	return environ.Change(variables, applied, nil), applied
}

func appliedNotes(applied device.Env) []string {
	if len(applied) == 0 {
		return nil
	}
	settings := shell.Join(target.Linux, environ.Change(nil, applied, nil)...)
	return []string{"set " + settings + ", as on that machine; --unset NAME leaves a variable out"}
}

// simulatedRun is a request on its way to an answer.
type simulatedRun struct {
	SimulateRequest
	simulation *simulate.Simulation
	relay      *process.Relay
	answer     *Simulation
}

func (r *simulatedRun) note(notes ...string) {
	for _, note := range notes {
		r.answer.Notes = append(r.answer.Notes, note)
		r.Warn(note)
	}
}

func (r *simulatedRun) close() {
	notes, err := r.simulation.Close()
	r.note(notes...)
	if err != nil {
		r.note("could not remove the simulation: " + err.Error())
	}
}

// execute runs the program at a path, and fills in the answer.
func (r *simulatedRun) execute(ctx context.Context, path string) error {
	if signal := r.relay.Prepare(); signal != 0 {
		r.answer.killedBy(signal)
		return nil
	}
	cmd, wait, err := r.start(ctx, path, r.Command)
	if errors.Is(err, syscall.ENOEXEC) {
		cmd, wait, err = r.start(ctx, process.Shell, process.ThroughShell(path, r.Command))
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return &process.StartError{Name: r.Command[0], Err: failed.Err}
	} else if err != nil {
		return err
	}
	if err := r.relay.Wait(cmd.Process, wait); cmd.ProcessState == nil {
		return err
	}

	r.answer.Started, r.answer.Status = true, cmd.ProcessState.ExitCode()
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		r.answer.killedBy(status.Signal())
	}
	r.readCounts()
	return nil
}

func (r *simulatedRun) start(ctx context.Context, path string, args []string) (*exec.Cmd, func() error, error) {
	cmd := exec.CommandContext(ctx, path)
	cmd.Args = args
	cmd.Stdin, cmd.Stdout, cmd.Stderr = r.Streams.Stdin, r.Streams.Stdout, r.Streams.Stderr
	wait, err := r.simulation.Start(cmd)
	return cmd, wait, err
}

func (r *simulatedRun) readCounts() {
	result, err := r.simulation.Result()
	if err != nil {
		r.note(err.Error()) // the program's status still counts
		return
	}
	r.note(result.Notes...)
	r.answer.Loaded, r.answer.Opened = result.Loaded, result.Opened
	for i, gpu := range result.Machine.GPUs {
		r.answer.GPUs = append(r.answer.GPUs, SimulatedGPU{
			Index: i, Name: gpu.Name, Target: gpu.Target,
			Dispatches: int64(result.GPUs[i].Program), RuntimeDispatches: int64(result.GPUs[i].Runtime),
		})
	}
}
