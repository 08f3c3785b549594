package cli

import (
	"os"
	"runtime/debug"
	"time"

	"golang.org/x/term"

	"github.com/gfxkit/gfxkit/internal/output/text"
	"github.com/gfxkit/gfxkit/internal/source/remote"
	"github.com/gfxkit/gfxkit/scan"
)

// Go lets the heap grow to twice what is in use. These allow less, in percent.
const (
	// thriftyGC is for a long scan, which holds large buffers or many names.
	thriftyGC = 35
	// frugalGC is for a table of over manyKernels, which stays to the end and dwarfs all else.
	frugalGC    = 10
	manyKernels = 400_000
)

func (a *app) setGC(percent int) {
	if a.getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}

// scanOptions returns the options that every command which reads software starts from.
// done erases the progress line: call it before printing anything. It may be called twice.
func (a *app) scanOptions() (opts scan.Options, done func()) {
	opts = scan.Options{Environ: a.Environ, Fetch: remote.Fetch}
	thrift := time.AfterFunc(time.Second, func() { a.setGC(thriftyGC) })
	progress := a.startProgress("reading")
	if progress == nil {
		return opts, func() { thrift.Stop() }
	}
	opts.Progress = func(p scan.Progress) { progress.Set(p.Path, p.Done, p.Total) }
	return opts, func() {
		thrift.Stop()
		progress.Stop()
	}
}

// busy shows that work other than a scan goes on, if it takes long. done is as for scanOptions.
func (a *app) busy(label string) (done func()) {
	if progress := a.startProgress(label); progress != nil {
		return progress.Stop
	}
	return func() {}
}

// startProgress returns nil unless standard error is a terminal.
func (a *app) startProgress(label string) *text.Progress {
	file, ok := a.Stderr.(*os.File)
	if !ok || !a.isTerminal(file) {
		return nil
	}
	return text.StartProgress(file, func() int {
		if columns, _, err := term.GetSize(int(file.Fd())); err == nil && columns > 0 {
			return columns
		}
		return 80
	}, label)
}
