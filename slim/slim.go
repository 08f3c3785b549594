package slim

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/format/splice"
	"github.com/gfxkit/gfxkit/internal/slimming/tree"
	"github.com/gfxkit/gfxkit/inventory"
)

// Options configures [Run]. The zero value is a dry run, which changes nothing.
type Options struct {
	// Output, if set, is where to write a slimmed copy. Nothing there is overwritten.
	// A file goes into it if it is a directory or ends in a separator.
	Output string
	// InPlace replaces and deletes the files themselves. That cannot be undone.
	InPlace bool
	// System allows changes to files that a system package manager owns. A copy does not need it.
	System bool
	// Runtime is the runtime to judge for, in place of each install's own.
	Runtime inventory.Runtime
	// Environ and Unset are those of [scan.Options] and [compat.Options].
	Environ, Unset []string
	// Host is a machine that may run the software without being among the kept ones, such as [device.Local].
	// If it has a kept GPU, its other GPUs keep their code where that one would fail otherwise.
	Host *device.Machine
	// Progress, if set, is called from any goroutine as work gets done.
	Progress func(Progress)
}

// Progress says how far a run has come.
type Progress struct {
	Stage Stage
	// Done and Total count the bytes of the stage. Total is 0 while it is not known.
	Done, Total int64
}

// Stage is one step of a run. Later releases can add stages.
type Stage string

// The stages, in their order. Checking comes again after planning.
const (
	Checking Stage = "checking"
	Planning Stage = "planning"
	Writing  Stage = "writing"
)

// Run slims a file, a directory or a wheel for the GPUs of some machines. It changes nothing outside the path
// and the output. That a kept GPU would lose is not an error: see [Report.Refusals].
//
// After an error, or if the process is killed, every file is whole and the software works on the kept GPUs.
// Another run with the same arguments finishes the job.
func Run(ctx context.Context, path string, machines []device.Machine, opts Options) (*Report, error) {
	if opts.InPlace && opts.Output != "" {
		return nil, errors.New("the software is slimmed either in place or into a copy, not both")
	}
	if err := validateMachines(machines); err != nil {
		return nil, err
	}
	if opts.InPlace {
		unlock, err := tree.Lock(path)
		if err != nil {
			return nil, err
		}
		defer unlock()
	}

	j := &job{Options: opts, path: path}
	defer j.store.Close()
	if err := j.open(ctx); err != nil {
		return nil, err
	}
	defer j.input.close()
	p, err := j.planSafely(ctx, machines)
	if err != nil {
		return nil, err
	}
	report := j.report(p)
	if len(report.Refusals) > 0 || !(opts.InPlace || opts.Output != "") {
		return report, nil
	}
	if err := j.write(ctx, p.staged.changes); err != nil {
		return nil, err
	}
	report.Applied = true
	return report, nil
}

// validateMachines refuses machines for which it cannot be told what to keep.
func validateMachines(machines []device.Machine) error {
	if len(machines) == 0 {
		return errors.New("no GPU was given, so there is no telling which code to keep")
	}
	for _, machine := range machines {
		if err := machine.RequireGPU(); err != nil {
			return err
		}
		for _, gpu := range machine.GPUs() {
			if gpu.Access != device.NotPassed && gpu.Target.Processor == "" {
				return fmt.Errorf("%s: the processor of %q is not known, so there is no telling which code to keep",
					machine.Name, gpu.Name)
			}
		}
	}
	return nil
}

// job is one call of [Run].
type job struct {
	Options
	// path is as the user spelled it.
	path string
	// disk lists the path, and input the software in it. They differ for a wheel.
	disk  *tree.Tree
	input input
	// destination is where the copy goes, if there is one.
	destination string
	store       splice.Store
}

func (j *job) open(ctx context.Context) (err error) {
	if j.disk, err = tree.Read(ctx, j.path); err != nil {
		return err
	}
	if j.Output != "" {
		if j.destination, err = j.disk.Destination(j.Output); err != nil {
			return err
		}
	}
	j.input, err = j.openInput(ctx)
	return err
}

// startStage reports the start of a stage, and returns the function that adds to what is done.
func (j *job) startStage(stage Stage, total int64) (advance func(size int64)) {
	if j.Progress == nil {
		return func(int64) {}
	}
	j.Progress(Progress{Stage: stage, Total: total})
	var done atomic.Int64
	return func(size int64) { j.Progress(Progress{Stage: stage, Done: min(done.Add(size), total), Total: total}) }
}

func (j *job) write(ctx context.Context, changes []tree.Change) error {
	total := sizeAfter(j.disk.Entries, changes)
	if j.InPlace {
		total = sizeAfter(nil, changes)
	}
	advance := j.startStage(Writing, total)
	progress := func(_ string, size int64) { advance(size) }
	if !j.InPlace {
		return j.disk.CopyTo(ctx, j.destination, changes, progress)
	}
	made, err := j.disk.Apply(ctx, changes, progress)
	switch {
	case err == nil:
		return nil
	case made == 0:
		return fmt.Errorf("%w\nNothing was changed", err)
	}
	return fmt.Errorf("%w\nThe software is partly slimmed, and works on the kept GPUs. Run the command again to finish", err)
}

// sizeAfter returns the size of all files after some changes. Hard links count once.
func sizeAfter(entries []tree.Entry, changes []tree.Change) int64 {
	var total int64
	isGone := map[string]bool{}
	isReplaced := map[string]bool{}
	for _, change := range changes {
		isGone[change.Name] = true
		if change.Contents != nil {
			total += change.Contents.Size()
			isReplaced[change.Name] = true
		}
	}
	isCounted := isReplaced
	for _, entry := range entries {
		if file := firstName(entry); entry.Mode.IsRegular() && !isGone[entry.Name] && !isCounted[file] {
			isCounted[file] = true
			total += entry.Size
		}
	}
	return total
}

// firstName returns the same name for all hard links to a file.
func firstName(entry tree.Entry) string {
	if entry.SameAs != "" {
		return entry.SameAs
	}
	return entry.Name
}
