// Package parallel reads the members of a container on a bounded number of goroutines.
package parallel

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// MaxWorkers bounds the members that are read at once, and so memory and temporary disk space.
const MaxWorkers = 8

// Workers returns the number of workers for jobs that keep a core busy.
func Workers() int { return min(runtime.GOMAXPROCS(0), MaxWorkers) }

// StartFunc waits for a free worker and starts a job on it. It returns the first error of any job so far.
type StartFunc func(job func(context.Context) error) error

// Run calls produce, which starts jobs, and waits for them. The first error, of a job or of produce,
// cancels the jobs' context and is returned. Unlike with a bare errgroup, produce learns of it and can stop.
func Run(ctx context.Context, workers int, produce func(start StartFunc) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var group errgroup.Group
	group.SetLimit(workers)
	err := produce(func(job func(context.Context) error) error {
		group.Go(func() error {
			if err := job(ctx); err != nil {
				cancel(err)
			}
			return nil
		})
		return context.Cause(ctx)
	})
	if err != nil {
		cancel(err)
	}
	_ = group.Wait() // errors are in the context's cause
	return context.Cause(ctx)
}
