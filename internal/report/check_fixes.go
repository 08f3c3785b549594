package report

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/shell"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/target"
)

// Advice is a fix as it is shown to a person.
type Advice struct {
	// Lead introduces the fix: "Best fix:", "Other fix:", "To use it:" or "Or:".
	Lead    string
	Summary string
	// Commands get lines of their own. They apply the fix's environment variables in a shell, or are long or several.
	Commands []string
	// SummaryIsCommand is set if the summary already spells the only command.
	SummaryIsCommand bool
	// InSummary are the other commands, which the summary spells.
	InSummary []string
	// Risk is "" for a fix that has none.
	Risk string
	// Effect says which GPUs run afterwards. It is set for a recommendation on a machine with several.
	Effect string
	// Kernels are those that cannot start under an override.
	Kernels []string
}

const bestFix = "Best fix:"

// Advise words fixes, which come with the best first, for the shell of an operating system.
func Advise(fixes []compat.Fix, system target.OS) []Advice { return advise(fixes, bestFix, system) }

// advise gives the first fix a lead of the caller's choice.
func advise(fixes []compat.Fix, lead string, system target.OS) []Advice {
	list := make([]Advice, len(fixes))
	for i, fix := range fixes {
		commands := fix.SummaryCommands
		advice := Advice{
			Lead:      lead,
			Summary:   cmp.Or(commands.Rest, fix.Summary),
			Commands:  append(shellCommands(fix, system), commands.Listed...),
			InSummary: slices.Clone(commands.Quoted),
		}
		isNotListed := func(command string) bool { return !slices.Contains(commands.Listed, command) }
		onlyUnsets := fix.Kind == compat.FixUnsetVariable && len(fix.Steps) == 1
		advice.SummaryIsCommand = onlyUnsets && system != target.Windows
		if fix.RiskLevel != compat.NoRisk {
			advice.Risk = fix.Risk
		}
		for _, step := range fix.Steps {
			advice.Kernels = append(advice.Kernels, step.Kernels...)
			advice.InSummary = append(advice.InSummary, sliceutil.Filter(step.Commands, isNotListed)...)
			if len(fix.Env)+len(fix.Unset) == 0 {
				settings := compat.Fix{Env: step.Env, Unset: step.Unset}
				advice.InSummary = append(advice.InSummary, shellCommands(settings, system)...)
			}
		}
		list[i], lead = advice, "Or:"
	}
	return list
}

// Recommended returns the recommendation for a machine, if it is to be shown before all details.
// Among several machines, one with a single GPU and a single install has it as that GPU's best fix instead.
func (c *Check) Recommended(m *compat.Machine) (Advice, bool) {
	severalGPUs := c.GPUCount(*m) > 1
	standsWithGPU := len(c.Machines) > 1 && len(c.Installs) == 1 && !severalGPUs
	if m.Recommendation == nil || standsWithGPU {
		return Advice{}, false
	}
	advice := Advise([]compat.Fix{m.Recommendation.Fix}, c.Installs[0].OS)[0]
	if gpus := m.Recommendation.GPUs; severalGPUs {
		const listed = 8
		noun := english.Plural(len(gpus), "GPU", "GPUs")
		advice.Effect = fmt.Sprintf("The software then uses %s %s.", noun, english.List(gpus, listed))
	}
	return advice, true
}

// Alternatives returns the fixes to show for a GPU, or with a nil gpu for a machine where none is visible.
// It leaves out what [Check.Recommended] has already said. Unless all is set, it also leaves out the fixes
// for an iGPU that the recommendation does without.
func (c *Check) Alternatives(m *compat.Machine, gpu *compat.GPU, all bool) []Advice {
	fixes, system := m.Fixes, c.Installs[0].OS
	if gpu != nil {
		fixes, system = gpu.Fixes, c.InstallOf(gpu).OS
	}
	if _, isShown := c.Recommended(m); !isShown {
		return Advise(fixes, system)
	}
	fixes = sliceutil.Filter(fixes, func(fix compat.Fix) bool { return !includes(m.Recommendation.Fix, fix) })
	switch {
	case gpu == nil || slices.Contains(m.Recommendation.GPUs, gpu.Index):
		return advise(fixes, "Other fix:", system)
	case gpu.Target.Processor.Integrated() && !all:
		return nil
	}
	return advise(fixes, "To use it:", system)
}

// includes reports whether a fix has every step of another, apart from the choice of GPUs to hide.
func includes(fix, other compat.Fix) bool {
	return !slices.ContainsFunc(other.Steps, func(step compat.Step) bool {
		return !slices.ContainsFunc(fix.Steps, func(own compat.Step) bool {
			bothHide := own.Kind == compat.FixHideGPUs && step.Kind == compat.FixHideGPUs
			isSame := slices.Equal(own.Paths, step.Paths) && reflect.DeepEqual(own, step) // the cheap test first
			return isSame || (bothHide && len(other.Steps) > 1)
		})
	})
}

func shellCommands(fix compat.Fix, system target.OS) []string {
	setFormat, unsetFormat := "export %s=%s", "unset %s"
	if system == target.Windows {
		setFormat, unsetFormat = "set %s=%s", "set %s="
	}
	var unsets, sets []string
	for _, name := range fix.Unset {
		unsets = append(unsets, fmt.Sprintf(unsetFormat, name))
	}
	for name, value := range fix.Env {
		if system != target.Windows { // cmd would keep the quotes, and no fix gives it a path
			value = shell.Quote(system, value)
		}
		sets = append(sets, fmt.Sprintf(setFormat, name, value))
	}
	slices.Sort(sets)
	return append(unsets, sets...)
}
