package cli

import (
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"
)

// version is set by release builds.
var version string

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "gfxkit",
		Short: "Will this software run on this AMD GPU?",
		Long: `gfxkit tells whether software will run on an AMD GPU, why not, and what to do.
It reads files, and does not need ROCm (AMD's GPU compute platform) to be installed.

GPU code is compiled for a target, such as gfx1030, and runs only on GPUs of that target.
An override (HSA_OVERRIDE_GFX_VERSION=10.3.0) makes ROCm treat a GPU as another target.`,
		Example: `  gfxkit doctor                              what keeps programs from using the GPU?
  gfxkit explain crash.log                   what does this error mean?
  gfxkit check torch                         will it run on this machine's GPUs?
  gfxkit check libfoo.so --gpu "RX 6700 XT"  will it run on that GPU?
  gfxkit run -- llama-server -m model.gguf   start it with the settings that it needs
  gfxkit targets 780M                        which target is a Radeon 780M, and what to install?`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
		// See withCommandHint.
		DisableSuggestions:         true,
		SuggestionsMinimumDistance: 2,
		PersistentPreRun:           func(cmd *cobra.Command, _ []string) { a.prepareForSignals(cmd) },
	}
	root.SetArgs(rewriteClangFlags(a.Args))
	root.SetIn(a.Stdin)
	root.SetErr(a.Stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one JSON object")
	keepCommandOrder()
	for _, c := range commandsFor(a.Args) {
		if !root.ContainsGroup(c.group) {
			root.AddGroup(&cobra.Group{ID: c.group, Title: c.group + ":"})
		}
		command := c.build(a)
		command.GroupID = c.group
		root.AddCommand(command)
	}
	return root
}

// Definition returns the commands with their flags and help, to be described and not run.
func Definition() *cobra.Command {
	root := new(app).rootCommand()
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpFlag()
	root.InitDefaultVersionFlag()
	return root
}

// prepareForSignals catches signals only once there may be something to clean up. That takes
// two more threads, and most commands end before they have a progress line or a temporary file.
func (a *app) prepareForSignals(cmd *cobra.Command) {
	const shortRun = 20 * time.Millisecond
	if a.CatchSignals == nil {
		return
	}
	writesFile := slices.ContainsFunc([]string{"html", "output", "in-place"}, cmd.Flags().Changed)
	if writesFile {
		a.CatchSignals()
	} else {
		time.AfterFunc(shortRun, a.CatchSignals)
	}
}

type subcommand struct {
	name, group string
	build       func(*app) *cobra.Command
}

// commandsFor returns the commands, in the order of the help. If the arguments start with
// one, it returns that alone: building the flags of the others would slow every start.
func commandsFor(args []string) []subcommand {
	all := []subcommand{
		{"doctor", "Start here", (*app).doctorCommand},
		{"explain", "Start here", (*app).explainCommand},
		{"check", "Start here", (*app).checkCommand},
		{"run", "Start here", (*app).runCommand},
		{"inspect", "Software", (*app).inspectCommand},
		{"plan", "Software", (*app).planCommand},
		{"slim", "Software", (*app).slimCommand},
		{"detect", "GPUs", (*app).detectCommand},
		{"targets", "GPUs", (*app).targetsCommand},
		{simulateName, "GPUs", (*app).simulateCommand},
		{"kernels", "Kernels", (*app).kernelsCommand},
		{"diff", "Kernels", (*app).diffCommand},
		{"occupancy", "Kernels", (*app).occupancyCommand},
		{"attrs", "Kernels", (*app).attrsCommand},
	}
	for i, c := range all {
		if len(args) > 0 && args[0] == c.name {
			return all[i : i+1]
		}
	}
	return all
}

// keepCommandOrder sets a variable of cobra's, once, since commands may run in parallel in one process.
var keepCommandOrder = sync.OnceFunc(func() { cobra.EnableCommandSorting = false })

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
		return fmt.Errorf("%s needs a path (a library, program, directory, package or image) "+
			"or a name such as torch; see '%s --help'", cmd.Name(), cmd.CommandPath())
	}
	return nil
}
