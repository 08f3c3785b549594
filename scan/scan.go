// Package scan reads files, folders, archives and images into an inventory: the GPU
// code that they hold, which parts belong together, and the runtime that they load.
package scan

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/internal/install"
	"github.com/gfxkit/gfxkit/internal/redact"
	"github.com/gfxkit/gfxkit/internal/source"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Options steers a scan. The zero value reads what was named and what it loads, and
// leaves the costly facts unread.
type Options struct {
	// Targets are the processors whose costly facts are read: headers deep in compressed
	// bundles, Tensile indexes, kernels. If there are any, the headers of other families' code in a
	// large library may go unread too. AllTargets reads all for every processor.
	Targets    []target.Processor
	AllTargets bool
	// Kernels reads the kernels of the code for those processors.
	Kernels bool
	// NoDeps reads only what was named, and follows no dependency.
	NoDeps bool
	// AllFiles lists code and does not prepare a verdict: files that are never loaded become
	// parts too, every file of a folder of kernels is read, and an index is checked only with Kernels.
	AllFiles bool
	// Runtime looks for the runtime even with both NoDeps and AllFiles, which otherwise leave it out.
	Runtime bool
	// Roles overrides the roles that the scan would give. The last rule that matches wins.
	Roles []RoleRule
	// Environ is the environment that the software would run in, in the form of os.Environ.
	// LD_LIBRARY_PATH and the libraries' own path variables are taken from it.
	Environ []string
	// Fetch opens a path of the form SCHEME://…, and keeps credentials out of its errors.
	// Without it such a path is a problem, and no network is touched.
	Fetch Fetcher
	// Cache, if set, keeps archives, images and downloads from being read again by a later scan.
	Cache *Cache
	// Progress, if set, is called from any goroutine as work gets done.
	Progress func(Progress)
}

// Progress says how far a scan has come.
type Progress struct {
	// Path is what is being read.
	Path string
	// Done and Total count bytes. Total is 0 while it is not known.
	Done, Total int64
}

// Scan reads the paths: files, folders, archives and images. What cannot be read is listed
// among the inventory's problems, and the rest is still read. The error is for bad options
// and for a cancelled context. The inventory has at least one install.
func Scan(ctx context.Context, paths []string, opts Options) (*inventory.Inventory, error) {
	if len(paths) == 0 {
		return nil, errors.New("no path to scan")
	}
	for _, rule := range opts.Roles {
		if err := rule.validate(); err != nil {
			return nil, err
		}
	}
	result := &inventory.Inventory{}
	unopened := source.Each(ctx, paths, opts.forSource(), func(src source.Source) ([]string, bool) {
		input := install.Input{FS: src.FS, Paths: src.Paths, Host: src.Host, Environ: src.Environ}
		found := install.Find(ctx, input, opts.forInstall())
		result.Installs = append(result.Installs, found.Installs...)
		result.Problems = append(result.Problems, found.Problems...)
		return found.Containers, slices.ContainsFunc(found.Installs, func(in inventory.Install) bool { return len(in.Parts) > 0 })
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	result.Problems = install.SortProblems(append(result.Problems, unopened...))
	result.Installs = install.Merge(result.Installs, redact.URL(paths[0]))
	return result, nil
}

// FindRuntime describes the HIP runtime at a path: the library itself (libamdhip64), or a
// directory that holds one, such as /opt/rocm or a Python environment.
func FindRuntime(osPath string) (inventory.Runtime, error) {
	runtime, err := install.FindRuntime(osPath)
	if err != nil {
		return inventory.Runtime{}, fmt.Errorf("%s: %w", osPath, err)
	}
	return runtime, nil
}

// forInstall returns the options that apply to each file system.
func (o Options) forInstall() install.Options {
	opts := install.Options{
		Wants:      o.wants,
		HasTargets: len(o.Targets) > 0,
		Kernels:    o.Kernels,
		NoDeps:     o.NoDeps,
		AllFiles:   o.AllFiles,
		Runtime:    o.Runtime,
	}
	for _, rule := range o.Roles {
		opts.Roles = append(opts.Roles, install.RoleRule(rule))
	}
	if o.Progress != nil {
		opts.Progress = func(dir string) { o.Progress(Progress{Path: dir}) }
	}
	return opts
}

// wants reports whether code for p could serve one of the processors of interest.
func (o Options) wants(p target.Processor) bool {
	return o.AllTargets || slices.ContainsFunc(o.Targets, func(t target.Processor) bool {
		return p == t || p == target.SPIRV || p != "" && p == t.Generic()
	})
}
