package report

import (
	"context"
	"fmt"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/report/listing"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/scan"
)

// PlanRequest asks which targets to build for some GPUs.
type PlanRequest struct {
	// Paths, if any, hold built software to compare with the plan.
	Paths    []string
	Machines MachineSelection
	// Runtime, if set, replaces the software's own or the newest.
	Runtime inventory.Runtime
	// Generic allows generic targets.
	Generic bool
}

// Plan is the answer of the plan command.
type Plan struct {
	Schema int `json:"schema"`
	*compat.Plan
	Settings BuildSettings       `json:"settings"`
	Problems []inventory.Problem `json:"problems"`

	// MachineCount is how many machines were planned for.
	MachineCount int `json:"-"`
}

// BuildSettings is a plan's list of targets as each build system takes it, ready to paste into a shell.
// All are "" for an empty list.
type BuildSettings struct {
	Clang   string `json:"clang"`
	CMake   string `json:"cmake"`
	PyTorch string `json:"pytorch"`
}

// Plan finds the smallest list of targets that covers the GPUs.
func (r *Runner) Plan(ctx context.Context, req PlanRequest) (*Plan, error) {
	machines, problems, err := r.loadMachines(ctx, req.Machines)
	if err != nil {
		return nil, err
	}
	opts := compat.PlanOptions{
		Options: compat.Options{Runtime: req.Runtime, Unset: req.Machines.Env.Unset},
		Generic: req.Generic,
	}
	if len(req.Paths) > 0 {
		opts.Software, err = r.listFiles(ctx, req.Paths, func(opts *scan.Options) { opts.Runtime = true })
		if err != nil {
			return nil, err
		}
		problems = append(problems, listing.Problems(opts.Software)...)
	}
	plan := compat.PlanBuild(machines, opts)
	return &Plan{
		Schema:       Schema,
		Plan:         plan,
		Settings:     newBuildSettings(plan),
		Problems:     problems,
		MachineCount: len(machines),
	}, nil
}

// Outcome is No if some GPU would run no build, and otherwise NoAnswer if that is not known or anything is unread.
func (p *Plan) Outcome() Outcome {
	switch p.Verdict {
	case compat.Fails:
		return No
	case compat.Unknown:
		return NoAnswer
	}
	return outcomeOfReading(p.Problems)
}

func newBuildSettings(plan *compat.Plan) BuildSettings {
	if len(plan.OffloadArchs) == 0 {
		return BuildSettings{}
	}
	names := make([]string, len(plan.OffloadArchs))
	for i, id := range plan.OffloadArchs {
		names[i] = id.String()
	}
	list := `"` + strings.Join(names, rocm.TargetListSeparator) + `"`
	settings := BuildSettings{
		Clang:   rocm.ClangTargetsFlag + "=" + strings.Join(names, rocm.ClangTargetSeparator),
		CMake:   fmt.Sprintf("-D%s=%s -D%s=%s", rocm.CMakeTargets, list, rocm.CMakePackageTargets, list),
		PyTorch: fmt.Sprintf("export %s=%s", rocm.PyTorchTargets, list),
	}
	if len(plan.CompilerFlags) > 0 {
		flags := strings.Join(plan.CompilerFlags, " ")
		settings.Clang += " " + flags
		settings.CMake += fmt.Sprintf(" -D%s=%q", rocm.CMakeFlags, flags)
		settings.PyTorch += fmt.Sprintf(" %s=%q", rocm.HipccFlags, flags)
	}
	return settings
}
