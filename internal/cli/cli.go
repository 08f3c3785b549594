// Package cli is the gfxkit command line.
//
// Each command has one file, which does four things: it declares the flags, turns them into a request,
// makes one call to package report, and hands the answer to a package under internal/output.
// The answer's outcome gives the exit status. Nothing is judged here.
//
// The flags that several commands share are in the files flags_*.go. To add a command,
// write its file and list it in commandsFor.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/source/remote"
	"github.com/gfxkit/gfxkit/internal/util/environ"
	"github.com/gfxkit/gfxkit/scan"
)

// Process is all that the command takes from the outside, apart from files.
type Process struct {
	Args           []string
	Environ        []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// CatchSignals, if set, makes signals cancel the context from then on. Before, they end the process.
	CatchSignals func()
	// Replace, if set, replaces the process with a program. Without it, run starts the program as a child.
	Replace func(args, environ []string) error
	// Standalone says that the command has the process to itself. Then simulate relays the process's signals,
	// and dies of the one that killed its program.
	Standalone bool
}

// exitStatus is the error that ends a command which has already printed its answer.
type exitStatus int

const (
	exitNo       exitStatus = 1
	exitNoAnswer exitStatus = 2 // also for misuse
)

// Interrupted is the exit status after Ctrl-C.
const Interrupted = 130

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// exitWith returns the error that gives an outcome its exit status, which is nil for 0.
func exitWith(outcome report.Outcome) error {
	switch outcome {
	case report.Yes:
		return nil
	case report.No:
		return exitNo
	}
	return exitNoAnswer
}

// app is the state that all commands share.
type app struct {
	Process
	// json is the flag --json.
	json bool
}

// Run runs the command and returns its exit status.
func Run(ctx context.Context, process Process) int {
	a := &app{Process: process}
	root := a.rootCommand()
	help := &checkedWriter{w: a.Stdout} // cobra ignores a failure to write the help
	root.SetOut(help)
	cmd, err := root.ExecuteContextC(ctx)
	err = cmp.Or(err, help.err)
	if err == nil {
		return 0
	}
	if ctx.Err() != nil {
		return Interrupted
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	a.warnOfError(a.withHint(cmd, err))
	if cmd.Name() == RunName || cmd.Name() == simulateName {
		return int(exitNotRun)
	}
	return int(exitNoAnswer)
}

// runner returns what answers the commands that read something.
func (a *app) runner() *report.Runner {
	return &report.Runner{
		Stdin:   a.Stdin,
		Scan:    scan.Options{Environ: a.Environ, Fetch: remote.Fetch},
		Monitor: a.monitor(),
		Warn:    a.warn,
	}
}

func (a *app) getenv(name string) string {
	value, _ := environ.Lookup(a.Environ, name)
	return value
}
