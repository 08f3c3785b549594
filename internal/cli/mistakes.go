package cli

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gfxkit/gfxkit/internal/process"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/util/environ"
	"github.com/gfxkit/gfxkit/internal/util/multiline"
	"github.com/gfxkit/gfxkit/internal/util/shell"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// This file recognizes the usual mistakes in a command line, and says what to type instead.
// It looks only once something has gone wrong, so a correct command pays nothing for it.

// withHint adds to a command's error what was probably meant.
func (a *app) withHint(cmd *cobra.Command, err error) error {
	if !cmd.HasParent() {
		return a.withCommandHint(cmd, err)
	}
	own := a.Args
	if end := slices.Index(own, "--"); end >= 0 {
		own = own[:end]
	}
	if name := unquotedGPU(own); name != "" {
		return multiline.Add(err, fmt.Sprintf("Put a name that has spaces in quotes: --gpu %q", name))
	}
	if flag := flagWithOneDash(cmd, own); flag != "" {
		return multiline.Add(err, "That flag takes two dashes: --"+flag)
	}
	return err
}

// withCommandHint is for a first word that is no command. Cobra's own suggestions have line breaks.
func (a *app) withCommandHint(root *cobra.Command, err error) error {
	i := slices.IndexFunc(a.Args, func(arg string) bool { return !isFlag(arg) })
	if i < 0 {
		return err
	}
	word := a.Args[i]
	similar := root.SuggestionsFor(word)
	_, notAProgram := process.Find(word, a.Environ)
	switch {
	case slices.Contains(similar, word):
		return err
	case len(similar) > 0:
		return fmt.Errorf("%w; did you mean %s?", err, strings.Join(similar, " or "))
	case word == "version":
		return fmt.Errorf("%w; did you mean --version?", err)
	case exists(word) || notAProgram == nil:
		return multiline.Add(err, "To see whether it runs on a GPU: gfxkit check "+quote(word))
	case i > 0: // the error may be that of a flag, which points to the help already
		return err
	}
	return fmt.Errorf("%w; 'gfxkit --help' lists the commands", err)
}

// unquotedGPU returns the name of a GPU that the shell has split after --gpu, or "".
func unquotedGPU(args []string) string {
	for i, arg := range args {
		if arg != "--gpu" {
			continue
		}
		words := args[i+1:]
		if end := slices.IndexFunc(words, isFlag); end >= 0 {
			words = words[:end]
		}
		if len(words) < 2 || isGPU(words[0]) {
			continue
		}
		if name := longestGPUName(words); name != "" {
			return name
		}
	}
	return ""
}

// longestGPUName joins as many leading words as name a GPU: "RX 6700 XT", although "RX 6700" is one too.
func longestGPUName(words []string) string {
	for count := len(words); count > 1; count-- {
		if name := strings.Join(words[:count], " "); isGPU(name) {
			return name
		}
	}
	return ""
}

// flagWithOneDash returns the name of a long flag that was written like -gpu, or "".
func flagWithOneDash(cmd *cobra.Command, args []string) string {
	for _, arg := range args {
		name, _, _ := strings.Cut(strings.TrimPrefix(arg, "-"), "=")
		if isFlag(arg) && cmd.Flags().Lookup(name) != nil {
			return name
		}
	}
	return ""
}

// warnOfGPUsAsPaths points to --gpu for each argument that could not be read and is the name of a GPU.
func (a *app) warnOfGPUsAsPaths(args []string, problems []inventory.Problem) {
	for _, problem := range problems {
		if arg := problem.Path; slices.Contains(args, arg) && !exists(arg) && isGPU(arg) {
			a.warn(fmt.Sprintf("%s is a GPU; give it as --gpu %s, beside the software to check", arg, quote(arg)))
		}
	}
}

// warnOfModels is for a check that found no GPU code. A model has none, and no other build of it would help.
func (a *app) warnOfModels(args []string) {
	for _, arg := range args {
		if report.IsModel(arg) {
			a.warn(arg + " is a model, not a program; check the program that runs it")
		}
	}
}

// withStartHint is for a command of run or simulate that was written for a shell.
func withStartHint(failed *process.StartError) error {
	program, arguments, _ := strings.Cut(failed.Name, " ")
	_, _, isAssignment := environ.Split(program)
	switch {
	case !errors.Is(failed.Err, os.ErrNotExist):
	case isAssignment && !strings.Contains(strings.Split(program, "=")[0], "/"):
		return multiline.Add(failed, "Set a variable before the command with --env "+quote(program))
	case strings.Contains(" "+arguments, " -"):
		return multiline.Add(failed, "Give the program and its arguments as separate words, without quotes.")
	}
	return failed
}

func isFlag(arg string) bool { return strings.HasPrefix(arg, "-") }

func isGPU(name string) bool {
	_, _, err := target.Find(name)
	return err == nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func quote(word string) string { return shell.Quote(target.OS(runtime.GOOS), word) }
