package cli

import "github.com/spf13/cobra"

// Definition returns the commands with their flags and help, to be described and not run.
func Definition() *cobra.Command {
	root := new(app).rootCommand()
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpFlag()
	root.InitDefaultVersionFlag()
	return root
}
