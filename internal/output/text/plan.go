package text

import (
	"fmt"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/english"
)

// BuildSettings is a plan's list as each build system takes it.
type BuildSettings struct {
	Clang   string `json:"clang"`
	CMake   string `json:"cmake"`
	PyTorch string `json:"pytorch"`
}

// NewBuildSettings returns settings that are ready to paste into a shell. They are empty for an empty list.
func NewBuildSettings(plan *compat.Plan) BuildSettings {
	if len(plan.OffloadArchs) == 0 {
		return BuildSettings{}
	}
	names := make([]string, len(plan.OffloadArchs))
	for i, id := range plan.OffloadArchs {
		names[i] = id.String()
	}
	list := `"` + strings.Join(names, ";") + `"`
	settings := BuildSettings{
		Clang:   "--offload-arch=" + strings.Join(names, ","),
		CMake:   "-DCMAKE_HIP_ARCHITECTURES=" + list + " -DGPU_TARGETS=" + list,
		PyTorch: "export PYTORCH_ROCM_ARCH=" + list,
	}
	if flags := strings.Join(plan.CompilerFlags, " "); flags != "" {
		settings.Clang += " " + flags
		settings.CMake += fmt.Sprintf(" -DCMAKE_HIP_FLAGS=%q", flags)
		settings.PyTorch += fmt.Sprintf(" HIPCC_COMPILE_FLAGS_APPEND=%q", flags)
	}
	return settings
}

// Plan prints what to build for a number of machines.
func (p *Printer) Plan(plan *compat.Plan, machines int) {
	if len(plan.Targets) == 0 {
		p.Line(verdictSpan(plan.Verdict), Plain("  No list of targets serves these GPUs"))
	} else {
		p.plannedTargets(plan, machines)
	}
	if len(plan.Uncovered) > 0 {
		p.Line()
		p.Line(Span{"No build covers:", Caution})
		table := Table{Indent: "  "}
		for _, gpu := range plan.Uncovered {
			where := english.List(gpu.Machines, namesOnScreen)
			if gpu.Processor != "" && where != "" && where != string(gpu.Processor) {
				where = fmt.Sprintf("%s in %s", gpu.Processor, where)
			} else if gpu.Processor != "" {
				where = string(gpu.Processor)
			}
			table.Spans(verdictSpan(gpu.Verdict), Plain(strings.TrimPrefix(where+": "+gpu.Cause, ": ")))
		}
		p.Table(&table)
	}
	if plan.Software != nil {
		p.surplus(plan.Software)
	}
	p.Line()
	for _, warning := range plan.Warnings {
		p.labelled("Note:", Caution, warning)
	}
	for _, runtime := range plan.Runtimes {
		origin := strings.TrimPrefix(runtime.Path+"; "+runtime.Source, "; ")
		p.Line(Span{fmt.Sprintf("Planned for ROCm %s (%s).", runtime.ROCm, origin), Faint})
	}
}

func (p *Printer) plannedTargets(plan *compat.Plan, machines int) {
	p.Line(Span{fmt.Sprintf("Build %s for %s", english.Count(len(plan.Targets), "target"), english.Count(machines, "machine")), Strong})
	p.Line()
	settings := NewBuildSettings(plan)
	table := Table{Indent: "  "}
	table.Row("clang", settings.Clang)
	table.Row("CMake", settings.CMake)
	table.Row("PyTorch", settings.PyTorch)
	p.Table(&table)
	p.Line()
	table = Table{Indent: "  ", Right: []int{1}}
	table.Header("target", "machines", "serves")
	for _, planned := range plan.Targets {
		table.Row(planned.Target.String(), english.Number(planned.Machines), english.List(planned.Serves, 0))
	}
	p.Table(&table)
	for _, planned := range plan.Targets {
		if len(planned.Costs) > 0 {
			p.Line()
			p.Line(Span{"What " + planned.Target.String() + " costs:", Caution})
		}
		for _, cost := range planned.Costs {
			p.Line(Plain("  " + cost))
		}
	}
}

func (p *Printer) surplus(s *compat.Surplus) {
	p.Line()
	total := len(s.Needed) + len(s.Unneeded)
	switch {
	case total == 0:
		p.Line(Plain("No AMD GPU code was found in the software."))
		return
	case len(s.Unneeded) == 0:
		p.Line(Plain("These machines need every target that the software holds."))
	default:
		p.Line(Span{fmt.Sprintf("These machines do not need %d of the software's %s: %s of its %s of GPU code, uncompressed",
			len(s.Unneeded), english.Count(total, "target"), english.Bytes(s.UnneededBytes), english.Bytes(s.Bytes)), Strong})
		table := Table{Indent: "  ", Right: []int{1}}
		for _, built := range s.Unneeded {
			table.Row(built.Target.String(), english.Bytes(built.Bytes))
		}
		p.Table(&table)
	}
	if len(s.Lacking) > 0 {
		p.Line(Plain("It has no code for " + english.List(s.Lacking, 0) + "."))
	}
}
