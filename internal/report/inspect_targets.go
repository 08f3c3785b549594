package report

import (
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/target"
)

// TargetList returns the targets of all files in [TargetsFormat], or "" if there is none, and warnings for the user.
func (i *Inspect) TargetList() (text string, warnings []string) {
	var targets, incomplete []target.ID
	for _, code := range i.Targets {
		if code.Target.Processor == "" {
			continue
		}
		targets = append(targets, code.Target)
		if code.Incomplete {
			incomplete = append(incomplete, code.Target)
		}
	}
	if len(targets) == 0 {
		return "", []string{"no GPU code was found, so there is no list; run without --format to see why"}
	}
	if len(incomplete) > 0 {
		warnings = append(warnings, "some of the code for "+english.List(incomplete, 0)+" is missing")
	}
	return targetList(targets), warnings
}
