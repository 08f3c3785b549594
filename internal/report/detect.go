package report

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/device/probe"
	"github.com/gfxkit/gfxkit/internal/report/scheduler"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/english"
)

// DetectFormat is a description of a machine for another program.
type DetectFormat string

const (
	// TargetsFormat lists the processors, as clang's --offload-arch takes them.
	TargetsFormat DetectFormat = "targets"
	// NFDFormat is a feature file for Kubernetes' Node Feature Discovery.
	NFDFormat DetectFormat = "nfd"
	// SlurmFormat is the value of a node's Features in slurm.conf.
	SlurmFormat DetectFormat = "slurm"
)

// DetectRequest asks for the GPUs of one machine, or of a fleet.
type DetectRequest struct {
	// Paths are as in [MachineSelection]. With none, the request is for this machine.
	Paths []string
	// Backends, if any, are the only drivers to ask. Timeout is how long each may take.
	Backends []device.Backend
	Timeout  time.Duration
	// Host lists the host's hardware, whatever this process may use of it.
	Host bool
	// Format, if set, is what the machine will be described as.
	Format DetectFormat
	Env    EnvChanges
}

// readsHost reports whether to read the host's hardware. A scheduler's labels
// describe the host, and are often made in a container that has no GPU.
func (req DetectRequest) readsHost() bool {
	labelsNode := req.Format == NFDFormat || req.Format == SlurmFormat
	canReadHost := len(req.Backends) == 0 && probe.ROCmBackend() == device.KFD
	impliedByFormat := labelsNode && canReadHost
	return req.Host || impliedByFormat
}

// Detect is the answer of the detect command. Its JSON is the machine file, from [device.Machine.Save].
type Detect struct {
	Machine device.Machine
	// NoGPU is set if the machine has no AMD GPU.
	NoGPU *device.NoGPUError
	// Fleet is set in place of Machine if the paths hold a fleet.
	Fleet *Fleet
	// Warnings are about the request.
	Warnings []string
}

// Detect finds this machine's GPUs, or reads those of saved ones.
func (r *Runner) Detect(ctx context.Context, req DetectRequest) (*Detect, error) {
	d := &Detect{}
	var err error
	switch {
	case len(req.Paths) > 0:
		d.Machine, d.Fleet, err = r.loadMachineOrFleet(ctx, req.Paths, req.Env)
		notAsked := func(dev device.Device) bool { return !slices.Contains(req.Backends, dev.Backend) }
		if len(req.Backends) > 0 && (d.Fleet != nil || slices.ContainsFunc(d.Machine.Devices, notAsked)) {
			d.Warnings = []string{"--backend is ignored for a saved machine"}
		}
	case req.readsHost():
		d.Machine = device.Host()
	case len(req.Backends) == 0 && req.Format != "": // the formats cover only the GPUs that ROCm can use
		d.Machine, err = r.detectLocal(ctx, []device.Backend{probe.ROCmBackend()}, req.Timeout)
	default:
		d.Machine, err = r.detectLocal(ctx, req.Backends, req.Timeout)
	}
	if err != nil {
		return nil, err
	}
	if d.Fleet != nil {
		return d, nil
	}
	d.Machine.Env = req.Env.apply(d.Machine.Env)
	d.NoGPU, _ = errors.AsType[*device.NoGPUError](d.Machine.RequireGPU())
	return d, nil
}

// ExplainsNoGPU reports whether a backend's message is already given as the reason that there is no GPU.
func (d *Detect) ExplainsNoGPU(detail string) bool {
	return d.NoGPU != nil && detail != "" && detail == d.NoGPU.Reason
}

// Describe returns the machine in a format for another program, and warnings for the user.
func (d *Detect) Describe(format DetectFormat) (text string, warnings []string, err error) {
	if d.Fleet != nil {
		text, err = d.Fleet.describe(format)
		return text, nil, err
	}
	switch format {
	case NFDFormat:
		return scheduler.NodeOf(d.Machine).FeatureFile(), d.labelWarnings(), nil
	case SlurmFormat:
		return scheduler.NodeOf(d.Machine).Features() + "\n", d.labelWarnings(), nil
	}
	processors, err := d.Machine.Targets()
	if err != nil {
		return "", nil, err
	}
	return targetList(processors), d.overrideWarnings(), nil
}

// targetList returns a line in [TargetsFormat]. CMake passes such a list on to clang as it is.
func targetList[T any](targets []T) string {
	return english.Join(targets, rocm.ClangTargetSeparator) + "\n"
}

// Outcome is NoAnswer if a machine of a fleet could not be read.
func (d *Detect) Outcome() Outcome {
	if d.Fleet == nil {
		return Yes
	}
	return outcomeOfReading(d.Fleet.Problems)
}

// labelWarnings says what the labels leave out. A node without a GPU is no error: its old labels must go.
func (d *Detect) labelWarnings() []string {
	switch {
	case d.NoGPU != nil:
		return []string{d.NoGPU.Error()}
	case len(d.Machine.Env) > 0:
		return []string{"labels describe the hardware and ignore this machine's environment variables; " +
			"pass the job's variables to check with --env"}
	}
	return nil
}

// overrideWarnings names the first GPU that the runtime would treat as another processor.
func (d *Detect) overrideWarnings() []string {
	gpus := d.Machine.GPUs()
	for i, seen := range d.Machine.View().GPUs {
		actual := gpus[i].Target.Processor
		if seen.Target.Processor != actual {
			return []string{fmt.Sprintf(
				"%s makes ROCm treat %s as %s; unset it to run code that is built for this list",
				seen.OverriddenBy, actual, seen.Target.Processor)}
		}
	}
	return nil
}

// ProgramViews says, for each AMD GPU, how what a program sees differs from the hardware, or "" if it does not.
func (d *Detect) ProgramViews() []string {
	gpus, view := d.Machine.GPUs(), d.Machine.View()
	setsFeatures := d.Machine.Env[device.EnvXNACK] != "" || d.Machine.Env[device.EnvSRAMECC] != ""
	views := make([]string, len(gpus))
	for i, gpu := range gpus {
		seen := view.GPUs[i]
		if reason := whyInvisible(gpu, seen); reason != "" {
			views[i] = "nothing: " + reason
			continue
		}
		var changes []string
		changedByEnv := seen.Target.Processor != gpu.Target.Processor || seen.OverriddenBy != "" || setsFeatures
		if changedByEnv && seen.Target != gpu.Target {
			changes = append(changes, seen.Target.String())
		}
		if ordinal := slices.Index(view.Order, i); ordinal != i {
			changes = append(changes, fmt.Sprintf("device %d", ordinal))
		}
		views[i] = strings.Join(changes, " as ")
	}
	return views
}

func whyInvisible(gpu device.Device, seen device.SeenGPU) string {
	switch {
	case seen.State == device.Hidden:
		return "hidden by " + seen.HiddenBy
	case seen.State == device.Unreachable:
		return "not passed to this container"
	case gpu.Access == device.Refused:
		return "the kernel's compute driver left it out"
	case gpu.Access == device.Denied:
		return "no permission to open this GPU"
	case seen.State != device.Visible:
		return "the runtime does not start"
	}
	return ""
}
