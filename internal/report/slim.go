package report

import (
	"context"
	"errors"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/util/multiline"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/scan"
	"github.com/gfxkit/gfxkit/slim"
)

// SlimRequest asks to shrink software to some GPUs. With neither Output nor InPlace it is a dry run.
type SlimRequest struct {
	Path     string
	Machines MachineSelection
	// Runtime, if set, replaces the software's own.
	Runtime inventory.Runtime
	// The rest are as in [slim.Options].
	Output          string
	InPlace, System bool
}

// Slim is the answer of the slim command.
type Slim struct {
	Schema int `json:"schema"`
	*slim.Report
}

// Slim shrinks the software, or says what that would save.
func (r *Runner) Slim(ctx context.Context, req SlimRequest) (*Slim, error) {
	machines, problems, err := r.loadMachines(ctx, req.Machines)
	if noGPU, ok := errors.AsType[*device.NoGPUError](err); ok && req.Machines.isLocal() {
		return nil, multiline.Add(noGPU, "Name the GPUs to keep: gfxkit slim PATH --gpu gfx1100")
	} else if err != nil {
		return nil, err
	}
	if len(problems) > 0 {
		return nil, multiline.Add(problems[0], "Every machine has to be read, or its GPUs would lose their code")
	}

	scanOpts, done := r.startScan()
	defer done()
	opts := slim.Options{
		Output:  req.Output,
		InPlace: req.InPlace,
		System:  req.System,
		Runtime: req.Runtime,
		Environ: req.Machines.Env.applyToList(scanOpts.Environ),
		Unset:   req.Machines.Env.Unset,
	}
	if !req.Machines.isLocal() {
		host := device.Local(opts.Environ)
		opts.Host = &host
	}
	if show := scanOpts.Progress; show != nil {
		opts.Progress = func(p slim.Progress) {
			show(scan.Progress{Path: string(p.Stage), Done: p.Done, Total: p.Total})
		}
	}
	result, err := slim.Run(ctx, req.Path, machines, opts)
	if err != nil {
		return nil, err
	}
	return &Slim{Schema: Schema, Report: result}, nil
}

// Outcome is No if a kept GPU would lose.
func (s *Slim) Outcome() Outcome {
	if len(s.Refusals) > 0 {
		return No
	}
	return Yes
}
