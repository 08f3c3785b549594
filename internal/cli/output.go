package cli

import (
	"io"
	"os"

	"github.com/mattn/go-isatty"

	"github.com/gfxkit/gfxkit/internal/output/json"
	"github.com/gfxkit/gfxkit/internal/output/text"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/multiline"
	"github.com/gfxkit/gfxkit/inventory"
)

// printAnswer writes the model as JSON if --json is given, and otherwise the text.
func (a *app) printAnswer(model any, asText func(*text.Printer)) error {
	if a.json {
		return json.Write(a.Stdout, model)
	}
	return a.printText(a.Stdout, asText)
}

// printText prints in colour if w is a terminal.
func (a *app) printText(w io.Writer, write func(*text.Printer)) error {
	p := text.NewPrinter(w, a.terminal(w) != nil && a.getenv("NO_COLOR") == "")
	write(p)
	return p.Flush()
}

// warn prints each message as one line on standard error.
func (a *app) warn(messages ...string) {
	for _, message := range messages {
		// There is nowhere left to report a failure.
		_ = a.printText(a.Stderr, func(p *text.Printer) { p.Message(message) })
	}
}

// warnOfError prints an error, with the lines that package multiline added to it.
func (a *app) warnOfError(err error) {
	lines := multiline.Lines(err)
	_ = a.printText(a.Stderr, func(p *text.Printer) { p.Message(lines[0], lines[1:]...) }) // as in warn
}

// warnOfProblems prints the first problems, unless the JSON has them all.
func (a *app) warnOfProblems(problems []inventory.Problem) {
	const maxShown = 20 // a directory of corrupt kernels must not bury the answer
	if a.json {
		return
	}
	for _, problem := range problems[:min(len(problems), maxShown)] {
		a.warnOfError(problem)
	}
	if more := len(problems) - maxShown; more > 0 {
		a.warn("and " + english.Number(more) + " more; --json lists all")
	}
}

// checkedWriter remembers the first error of a write.
type checkedWriter struct {
	w   io.Writer
	err error
}

func (c *checkedWriter) Write(p []byte) (int, error) {
	if c.err != nil {
		return 0, c.err
	}
	var n int
	n, c.err = c.w.Write(p)
	return n, c.err
}

// terminal returns w as a file if it is a terminal that understands escape sequences, and otherwise nil.
func (a *app) terminal(w io.Writer) *os.File {
	file, ok := w.(*os.File)
	if !ok || a.getenv("TERM") == "dumb" {
		return nil
	}
	if isatty.IsTerminal(file.Fd()) || isatty.IsCygwinTerminal(file.Fd()) {
		return file
	}
	return nil
}
