package report

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/internal/sourcecode"
	"github.com/gfxkit/gfxkit/internal/util/redact"
	"github.com/gfxkit/gfxkit/inventory"
)

// sourceProblems returns a problem for each path that is source code. To call it a build without
// kernels would let a check for spills pass. A pipe can be read only once, so the scan reports that itself.
func sourceProblems(paths []string, t *kernels.Table) []inventory.Problem {
	var gpu string
	if gpus := t.Filter.GPUs; len(gpus) > 0 {
		gpu = string(gpus[0].Processor)
	}
	var problems []inventory.Problem
	for _, path := range paths {
		var head, osPath string
		switch info, err := vfs.StatPath(path); {
		case err == nil && info.Mode().IsRegular():
			osPath = path
			head, _ = vfs.ReadStart(path, sourcecode.HeadSize) // the scan has reported any error
		case !errors.Is(err, fs.ErrNotExist) || redact.IsURL(path) || mentions(t, path):
			continue
		}
		// What is left without a head is a member of an archive, which goes by its name.
		if file, ok := sourcecode.Detect(path, []byte(head)); ok {
			problems = append(problems, inventory.Problem{Path: path, Message: file.Advice(osPath, gpu)})
		}
	}
	return problems
}

// mentions reports whether a table has code at a path, or a problem that may be with it.
func mentions(t *kernels.Table, path string) bool {
	return slices.ContainsFunc(t.Files, func(f *kernels.File) bool { return strings.HasPrefix(f.Path, path) }) ||
		slices.ContainsFunc(t.Problems, func(p inventory.Problem) bool { return strings.HasPrefix(path, p.Path) })
}
