package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/gfxkit/gfxkit/target"
)

// completeWith tells shells how to complete the values of flags.
func completeWith(cmd *cobra.Command, complete cobra.CompletionFunc, flags ...string) {
	for _, flag := range flags {
		_ = cmd.RegisterFlagCompletionFunc(flag, complete) // fails only for a flag that does not exist
	}
}

// completeValues offers fixed values for a flag.
func completeValues(cmd *cobra.Command, flag string, values ...string) {
	completeWith(cmd, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp), flag)
}

// completeNothing keeps shells from offering file names for these flags.
func completeNothing(cmd *cobra.Command, flags ...string) {
	completeWith(cmd, cobra.NoFileCompletions, flags...)
}

// completeGPU completes the last name of a list of GPUs.
func completeGPU(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	earlier := typed[:strings.LastIndex(typed, ",")+1]
	var names []string
	for _, p := range target.Processors() {
		if p.Arch() == target.AMDGCN && !p.IsGeneric() {
			names = append(names, cobra.CompletionWithDesc(earlier+string(p), string(p.Family())))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// completeProcessor offers every processor, generic targets and retired ones included.
func completeProcessor(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	var names []string
	for _, p := range target.Processors() {
		names = append(names, cobra.CompletionWithDesc(string(p), string(p.Family())))
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
