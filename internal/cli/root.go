package cli

import (
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set by release builds.
var version string

// commands holds the constructors that the commands' files register.
var commands []func(*app) *cobra.Command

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
	for _, command := range commands {
		root.AddCommand(command(a))
	}
	return root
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
