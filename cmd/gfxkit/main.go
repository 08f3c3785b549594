// Command gfxkit tells whether software will run on an AMD GPU, why not, and what to do.
package main

import (
	"context"
	"io"
	"log"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/gfxkit/gfxkit/device/probe"
	"github.com/gfxkit/gfxkit/internal/cli"
	"github.com/gfxkit/gfxkit/internal/process"
	_ "github.com/gfxkit/gfxkit/internal/process/warmup" // shortens the start
)

// init keeps run on the first thread. An exec from another would lose what belongs to that one,
// such as the signal for the parent's death.
func init() {
	if slices.Contains(os.Args, cli.RunName) {
		runtime.LockOSThread()
	}
}

func main() {
	probe.Init() // in a child process that was started to ask a GPU driver, this does not return
	process.FitAddressSpace()
	// net/http logs what a server sends out of turn, which may repeat a credential or drive the terminal.
	log.SetOutput(io.Discard)
	ctx, cancel := context.WithCancel(context.Background())
	// The first signal lets the command clean up; a second one ends it at once.
	catchSignals := sync.OnceFunc(func() {
		signalled, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		context.AfterFunc(signalled, func() {
			stop()
			cancel()
			// A read of standard input, or a write to a pipe that nobody empties, does not see ctx.
			time.AfterFunc(time.Second, func() { os.Exit(cli.Interrupted) })
		})
	})
	os.Exit(cli.Run(ctx, cli.Process{
		Args:         os.Args[1:],
		Environ:      os.Environ(),
		Stdin:        os.Stdin,
		Stdout:       os.Stdout,
		Stderr:       os.Stderr,
		CatchSignals: catchSignals,
		Replace:      process.Replace,
		Standalone:   true,
	}))
}
