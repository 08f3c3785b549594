package report

import (
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
)

// Commands is a set of lines for a shell.
type Commands []string

// In returns the commands that a sentence quotes, in the order in which it does.
func (all Commands) In(sentence string) []string {
	quoted := sliceutil.Filter(all, func(command string) bool { return strings.Contains(sentence, command) })
	slices.SortStableFunc(quoted, func(a, b string) int {
		return strings.Index(sentence, a) - strings.Index(sentence, b)
	})
	// "gfxkit detect" is not meant where "gfxkit detect --json" stands.
	return sliceutil.Filter(quoted, func(command string) bool {
		extends := func(other string) bool { return other != command && strings.Contains(other, command) }
		return !slices.ContainsFunc(quoted, extends)
	})
}

// MentionedCommands returns the commands that the sentences of a check may quote, besides those of a fix's steps.
func (c *Check) MentionedCommands() Commands {
	commands := Commands{
		rocm.JoinGroupsCommand, rocm.LoadDriverCommand, rocm.SDKPathCommand,
		"gfxkit doctor", "gfxkit detect", "gfxkit detect --json",
	}
	for _, library := range rocm.Applications() {
		if unit := library.Application.Service; unit != "" {
			commands = append(commands, rocm.EditServiceCommand(unit), rocm.RestartServiceCommand(unit))
		}
	}
	for _, namesake := range c.Namesakes {
		commands = append(commands, namesake.Command)
	}
	for i := range c.Installs {
		for _, build := range c.Installs[i].Builds {
			if build.Uninstall != "" {
				commands = sliceutil.AppendUnique(commands, build.Uninstall)
			}
		}
	}
	return commands
}
