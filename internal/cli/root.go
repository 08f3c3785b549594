package cli

import (
	"fmt"
	"runtime/debug"
	"sync"

	"github.com/spf13/cobra"
)

// version is set by release builds.
var version string

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "gfxkit",
		Short: "Will this software run on this AMD GPU?",
		Long: `gfxkit tells whether software will run on an AMD GPU, why not, and what to do.
It reads files and needs no ROCm install.`,
		Example: `  gfxkit check ~/venv                      on this machine's GPUs
  gfxkit check libfoo.so --gpu "RX 6700 XT"
  gfxkit inspect libfoo.so                 which targets it holds
  gfxkit targets 780M                      which processor a product has`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetArgs(withClangSpellings(a.Args))
	root.SetIn(a.Stdin)
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one JSON object")
	keepCommandOrder()
	addGroup(root, "Software", a.checkCommand(), a.inspectCommand(), a.planCommand())
	addGroup(root, "GPUs", a.detectCommand(), a.targetsCommand())
	addGroup(root, "Kernels", a.kernelsCommand(), a.diffCommand(), a.occupancyCommand(), a.attrsCommand())
	return root
}

// keepCommandOrder sets a variable of cobra's, once, since commands may run side by side in one process.
var keepCommandOrder = sync.OnceFunc(func() { cobra.EnableCommandSorting = false })

// addGroup adds commands that the help lists together, in this order.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, command := range commands {
		command.GroupID = title
	}
	root.AddCommand(commands...)
}

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// needsPaths is the argument check of the commands that read software.
func needsPaths(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("%s needs a path: a library, program, folder, package or image; see '%s --help'", cmd.Name(), cmd.CommandPath())
	}
	return nil
}
