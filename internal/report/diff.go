package report

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/textfile"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/internal/util/pathutil"
	"github.com/gfxkit/gfxkit/internal/util/redact"
)

// DiffRequest asks what changed between two builds.
type DiffRequest struct {
	// OldPath and NewPath are software, saved output of "kernels --json", or "-" for that on standard input.
	OldPath, NewPath string
	Filter           kernels.Filter
	Allow            kernels.Allowance
	// TargetsOnly compares targets and sizes, and no kernels.
	TargetsOnly bool
	// GPUNames are the filter's GPUs as the user wrote them, for messages.
	GPUNames []string
}

// Diff is the answer of the diff command. [Diff.JSON] gives its JSON.
type Diff struct {
	*kernels.Diff
	// OldName and NewName are the two paths, without any credentials.
	OldName, NewName string
}

// Diff reads two builds and compares them. It is an error if neither has code to compare.
func (r *Runner) Diff(ctx context.Context, req DiffRequest) (*Diff, error) {
	compared, err := r.compareBuilds(ctx, req)
	if err != nil {
		return nil, err
	}
	d := &Diff{Diff: compared, OldName: redact.URL(req.OldPath), NewName: redact.URL(req.NewPath)}
	if len(d.Sizes) == 0 {
		wanted := "AMD GPU code"
		if len(req.GPUNames) > 0 {
			wanted += " for " + strings.Join(req.GPUNames, " or ")
		}
		return nil, fmt.Errorf("there is nothing to compare: neither %s nor %s has %s", d.OldName, d.NewName, wanted)
	}
	return d, nil
}

// Outcome is No for a regression. A problem outranks that, since what seems lost may only be unread.
func (d *Diff) Outcome() Outcome {
	switch {
	case len(d.Problems) > 0:
		return NoAnswer
	case d.Counts.Regression():
		return No
	}
	return Yes
}

// build is one side of a diff.
type build struct {
	path  string
	table *kernels.Table
	// hasKernels is set once the table has its rows.
	hasKernels bool
}

func (r *Runner) compareBuilds(ctx context.Context, req DiffRequest) (*kernels.Diff, error) {
	older, newer := &build{path: req.OldPath}, &build{path: req.NewPath}
	readBoth := func(withKernels bool) error {
		if err := r.readBuild(ctx, older, req.Filter, withKernels); err != nil {
			return err
		}
		return r.readBuild(ctx, newer, req.Filter, withKernels)
	}
	if err := readBoth(!req.TargetsOnly); err != nil {
		return nil, err
	}
	if !req.TargetsOnly {
		return kernels.Compare(older.table, newer.table, req.Filter, req.Allow), nil
	}
	if kernels.NeedKernels(older.table, newer.table) {
		if err := readBoth(true); err != nil {
			return nil, err
		}
	}
	return kernels.CompareTargets(older.table, newer.table, req.Filter, req.Allow), nil
}

// readBuild reads one side of a diff, unless it is read in full. It is an error if nothing of it can be read.
func (r *Runner) readBuild(ctx context.Context, b *build, filter kernels.Filter, withKernels bool) (err error) {
	if b.hasKernels {
		return nil
	}
	saved := isSavedTable(b.path)
	b.hasKernels = saved || withKernels
	if saved {
		b.table, err = r.readSavedTable(ctx, b.path)
	} else {
		b.table, err = r.scanTable(ctx, []string{b.path}, filter, withKernels)
	}
	switch {
	case err != nil || len(b.table.Files) > 0:
		return err
	case len(b.table.Problems) > 0:
		return b.table.Problems[0]
	case !saved && len(b.table.Builds) == 0:
		// Taken as a build with no code, it would let anything pass.
		return fmt.Errorf("%s: it is neither software with GPU code nor the output of 'gfxkit kernels --json'",
			redact.URL(b.path))
	}
	return nil
}

// isSavedTable reports whether a path is to be read as JSON. An empty file is, since a failed
// "gfxkit kernels --json >" leaves one, and that must not pass for a build with no code.
func isSavedTable(path string) bool {
	const sniffBytes = 512
	if path == stdinPath {
		return true
	}
	if redact.IsURL(path) {
		return false
	}
	info, err := os.Stat(path)
	if err != nil || info.IsDir() {
		return false
	}
	if info.Mode()&fs.ModeNamedPipe != 0 || info.Size() == 0 || strings.EqualFold(filepath.Ext(path), ".json") {
		return true
	}
	prefix, err := readTextPrefix(path, sniffBytes)
	return err == nil && bytes.HasPrefix(bytes.TrimSpace(prefix), []byte("{"))
}

func (r *Runner) readSavedTable(ctx context.Context, path string) (*kernels.Table, error) {
	done := r.monitor().StartTask("reading " + path)
	defer done()
	table, err := readUntilCancelled(ctx, func() (*kernels.Table, error) {
		in, err := r.open(path) // opening a pipe can block too
		if err != nil {
			return nil, err
		}
		defer in.Close()
		return kernels.ReadSaved(textfile.NewReader(in))
	})
	if err != nil {
		name := path
		if path == stdinPath {
			name = stdinName
		}
		return nil, fmt.Errorf("%s: %w", name, pathutil.UnwrapPathError(err))
	}
	return table, nil
}
