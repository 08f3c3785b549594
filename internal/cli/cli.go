// Package cli is the gfxkit command: it turns flags into library calls, and results
// into output and an exit status.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/mattn/go-isatty"

	"github.com/gfxkit/gfxkit/internal/output/text"
)

// Process is all that the command takes from the outside, apart from files.
type Process struct {
	Args           []string
	Environ        []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// CatchSignals, if set, makes signals cancel the context from then on. Before, they end the process.
	CatchSignals func()
}

// exitStatus ends a command that has already printed its answer.
type exitStatus int

const (
	exitNo      exitStatus = 1 // the answer is no
	exitUnknown exitStatus = 2 // no answer: misuse, or something could not be read
)

// Interrupted is the exit status after Ctrl-C.
const Interrupted = 130

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// app is the state that all commands share.
type app struct {
	Process
	json bool
}

// Run runs the command and returns its exit status.
func Run(ctx context.Context, process Process) int {
	a := &app{Process: process}
	err := a.rootCommand().ExecuteContext(ctx)
	var status exitStatus
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		return Interrupted
	case errors.As(err, &status):
		return int(status)
	}
	a.warn(err.Error())
	return int(exitUnknown)
}

// warn prints a message, which may have several lines, on standard error.
func (a *app) warn(message string) {
	p := a.printer(a.Stderr)
	for line := range strings.SplitSeq("gfxkit: "+strings.TrimSpace(message), "\n") {
		p.Line(text.Plain(strings.ReplaceAll(line, "\t", "  ")))
	}
	_ = p.Flush() // there is nowhere left to report a failure
}

// answer writes a command's answer: the object with --json, and else the text.
func answer[T any](a *app, object T, write func(*text.Printer)) error {
	if a.json {
		return text.JSON(a.Stdout, object)
	}
	p := a.printer(a.Stdout)
	write(p)
	return p.Flush()
}

func (a *app) printer(w io.Writer) *text.Printer {
	return text.NewPrinter(w, a.isTerminal(w) && a.getenv("NO_COLOR") == "")
}

func (a *app) isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && a.getenv("TERM") != "dumb" && (isatty.IsTerminal(file.Fd()) || isatty.IsCygwinTerminal(file.Fd()))
}

func (a *app) getenv(name string) string {
	for _, pair := range slices.Backward(a.Environ) {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}
