// Package parallel spreads work, such as files or the members of an archive, over a bounded number of goroutines.
package parallel

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"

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

// For calls do for each index below count, on every core, until one fails or ctx ends.
// It returns the error with the lowest index, so that the result does not depend on timing.
func For(ctx context.Context, count int, do func(i int) error) error {
	errs := make([]error, count)
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(count, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < count && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				if errs[i] = do(i); errs[i] != nil {
					next.Store(int64(count))
				}
			}
		})
	}
	workers.Wait()
	return cmp.Or(ctx.Err(), cmp.Or(errs...))
}
