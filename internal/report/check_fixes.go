package report

import (
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/target"
)

// Advice is a fix as it is shown to a person.
type Advice struct {
	// Lead introduces the fix: "Best fix:" or "Or:".
	Lead    string
	Summary string
	// Commands apply the fix's environment variables in a shell.
	Commands []string
	// SummaryIsCommand is set if the summary already spells the only command.
	SummaryIsCommand bool
	// Risk is "" for a fix that has none.
	Risk string
}

// Advise words fixes, which come with the best first, for the shell of an operating system.
func Advise(fixes []compat.Fix, system target.OS) []Advice {
	list := make([]Advice, len(fixes))
	for i, fix := range fixes {
		advice := Advice{Lead: "Or:", Summary: fix.Summary, Commands: shellCommands(fix, system)}
		onlyUnsets := fix.Kind == compat.FixUnsetVariable && len(fix.Steps) == 1
		advice.SummaryIsCommand = onlyUnsets && system != target.Windows
		if i == 0 {
			advice.Lead = "Best fix:"
		}
		if fix.RiskLevel != compat.NoRisk {
			advice.Risk = fix.Risk
		}
		list[i] = advice
	}
	return list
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
		sets = append(sets, fmt.Sprintf(setFormat, name, value))
	}
	slices.Sort(sets)
	return append(unsets, sets...)
}
