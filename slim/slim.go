package slim

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/slimming/tree"
	"github.com/gfxkit/gfxkit/internal/source"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/internal/util/redact"
	"github.com/gfxkit/gfxkit/inventory"
)

// Options configures [Run]. The zero value is a dry run, which changes nothing.
type Options struct {
	// Output, if set, is where to write a slimmed copy. Nothing there is overwritten.
	// A file goes into it if it is a directory or ends in a separator, and a wheel also unless it ends in ".whl".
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
	if err := validatePath(path); err != nil {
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
	ctx = source.WithMemo(ctx, &j.memo)
	defer func() { _ = j.store.Close() }() // nothing in it is wanted any more
	if err := j.open(ctx); err != nil {
		return nil, err
	}
	defer j.input.close()
	p, err := j.planSafely(ctx, machines)
	if err != nil {
		return nil, err
	}
	report := j.report(p)
	if len(report.Refusals) > 0 || (!opts.InPlace && opts.Output == "") {
		return report, nil
	}
	if err := j.write(ctx, p.staged.changes); err != nil {
		return nil, err
	}
	report.Applied = true
	return report, nil
}

// validatePath explains why some arguments that a check takes are not files to slim.
func validatePath(path string) error {
	if vfs.PathExists(path) {
		return nil
	}
	outer, _, isMember := strings.Cut(path, memberSeparator)
	switch {
	case path == "":
		return errors.New("the path is empty")
	case redact.IsURL(path):
		return fmt.Errorf("%s: only files on this machine can be slimmed; download it first", redact.URL(path))
	case isMember && vfs.PathExists(outer):
		return fmt.Errorf("%s: a member of an archive cannot be slimmed by itself", path)
	case path == filepath.Base(path) && filepath.Ext(path) == "":
		return fmt.Errorf("%s: no such file or directory; slim takes a path, and does not look up names", path)
	}
	return nil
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
