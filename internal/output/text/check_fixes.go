package text

import (
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/target"
)

func (p *Printer) fixes(fixes []compat.Fix, os target.OS) {
	label := "Best fix:"
	for _, fix := range fixes {
		lines := append([]string{fix.Summary}, ShellLines(fix, os)...)
		if len(lines) == 2 && lines[0] == lines[1] {
			lines = lines[1:]
		}
		for _, line := range lines {
			p.labelled(label, Strong, line)
			label = ""
		}
		if fix.RiskLevel != compat.NoRisk {
			p.labelled("", Normal, fix.Risk)
		}
		label = "Or:"
	}
}

// ShellLines returns the commands that apply a fix's settings.
func ShellLines(fix compat.Fix, os target.OS) []string {
	set, unset := "export %s=%s", "unset %s"
	if os == target.Windows {
		set, unset = "set %s=%s", "set %s="
	}
	var lines []string
	for _, name := range fix.Unset {
		lines = append(lines, fmt.Sprintf(unset, name))
	}
	first := len(lines)
	for name, value := range fix.Env {
		lines = append(lines, fmt.Sprintf(set, name, value))
	}
	slices.Sort(lines[first:])
	return lines
}
