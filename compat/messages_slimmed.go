package compat

import (
	"fmt"

	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// slimmedClause returns the end of the cause of a GPU's or a component's verdict, or "" if slimming is not to blame.
func slimmedClause(c *loader.Cause) string {
	if c.Slimmed == nil {
		return ""
	}
	return "; the install was " + c.Slimmed.String()
}

// lostOverrideClause is [slimmedClause] for a GPU that could run only as another processor.
func lostOverrideClause(slimmed *inventory.Slimmed, as target.Processor) string {
	return fmt.Sprintf("; the install was %s, which removed the %s code that an override could use", slimmed, as)
}

// notBuiltText is the predicate for some number of things that have no code for a GPU.
func notBuiltText(c *loader.Cause, count int, gpu target.Processor) string {
	if c.Slimmed != nil {
		return fmt.Sprintf("%s no code for %s", english.Plural(count, "has", "have"), gpu)
	}
	return fmt.Sprintf("%s not built for %s", english.Plural(count, "was", "were"), gpu)
}

// slimmedPartCause words the finding on a part from which slimming removed code that a GPU needs.
// The GPU's own cause says for what it was slimmed.
func slimmedPartCause(f *loader.Finding) string {
	switch reasons[f.Reason] {
	case ReasonMissingCode:
		return "was slimmed, and lost the code for this GPU"
	case ReasonOtherGPU:
		return "was slimmed, and now " + partCause(&f.Cause)
	}
	return "was slimmed; " + partCause(&f.Cause)
}

// unslimText words a step of the kind [FixReinstall] that undoes slimming.
func unslimText(s *step) string {
	switch archives := s.slimmed.archives; {
	case len(archives) > 0:
		return fmt.Sprintf("use the original of %s, from before it was slimmed", english.List(archives, 0))
	case len(s.Packages) == 0:
		return "reinstall the software, or use a copy from before it was slimmed"
	case len(s.unsupplied) > 0:
		const listed = 3
		return fmt.Sprintf("reinstall what was slimmed (no package is known for %s)%s",
			english.List(s.unsupplied, listed), commandsText(s))
	case len(s.Commands) == 0:
		return "reinstall " + english.List(s.Packages, 0) + ", to undo the slimming"
	}
	return "reinstall the " + english.Plural(len(s.Packages), "package that was", "packages that were") +
		" slimmed" + commandsText(s)
}
