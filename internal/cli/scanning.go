package cli

import (
	"os"
	"runtime/debug"
	"time"

	"golang.org/x/term"

	"github.com/gfxkit/gfxkit/internal/remote"
	"github.com/gfxkit/gfxkit/internal/render"
	"github.com/gfxkit/gfxkit/scan"
)

// thriftyGC is the growth of the heap between collections, in percent.
const thriftyGC = 35

// scanOptions returns the options that every command which reads software starts from.
// done erases the progress line: call it before printing anything. It may be called twice.
func (a *app) scanOptions() (opts scan.Options, done func()) {
	opts = scan.Options{Environ: a.Environ, Fetch: remote.Fetch}
	thrift := time.AfterFunc(time.Second, func() {
		// A long scan holds large buffers or many names, and Go would let the heap grow to twice that.
		if a.getenv("GOGC") == "" {
			debug.SetGCPercent(thriftyGC)
		}
	})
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
func (a *app) startProgress(label string) *render.Progress {
	file, ok := a.Stderr.(*os.File)
	if !ok || !a.isTerminal(file) {
		return nil
	}
	return render.StartProgress(file, func() int {
		if columns, _, err := term.GetSize(int(file.Fd())); err == nil && columns > 0 {
			return columns
		}
		return 80
	}, label)
}
