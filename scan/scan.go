package scan

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/internal/install"
	"github.com/gfxkit/gfxkit/internal/source"
	"github.com/gfxkit/gfxkit/internal/util/redact"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Options says how much a scan reads. With the zero value it finds the named files, all that they
// load, and the targets of their GPU code, but reads none of the details that Targets selects.
type Options struct {
	// Targets are the processors that the result will be judged for. Details that are slow to read
	// are read only for these: the headers of code objects in compressed offload bundles, and the
	// side files of each GPU. In a large library, the headers for unrelated processors may be left out
	// too. Whatever is left out is marked Unread.
	Targets []target.Processor
	// AllTargets reads those details for every processor.
	AllTargets bool
	// Kernels also reads the name and the resource usage of each kernel, for the same processors.
	Kernels bool
	// NoDeps reads only the named paths, and not the libraries elsewhere that they depend on.
	// The scan still looks for HIP's runtime, and for the kpack archives of a split binary.
	NoDeps bool
	// AllFiles is for listing all GPU code, not for judging it. Files that the software never loads,
	// such as tests, become parts too, and every code object in a kernel directory is read.
	// The scan then looks for files that are missing from a kernel directory only if Kernels or Indexes is set.
	AllFiles bool
	// Indexes reads the indexes of kernel directories, and so finds their missing files, in a scan with
	// AllFiles and without Kernels. With any other options the scan always does.
	Indexes bool
	// Runtime looks for HIP's runtime even if both NoDeps and AllFiles are set.
	// With any other options the scan always does.
	Runtime bool
	// Owners also finds the package that installed each part, and the one that supplies each missing library.
	// That means reading the records of package managers. Fixes use it to name packages and commands.
	Owners bool
	// SameHost says that the software is to run on this machine. The scan then finds out which
	// libraries this machine's dynamic linker would not find or would refuse.
	SameHost bool
	// Roles override the default roles of parts. The last rule that matches wins.
	Roles []RoleRule
	// Environ holds the environment variables that the software would run with, in the form of
	// [os.Environ]. The scan uses LD_LIBRARY_PATH, and those that tell a library where its side files are.
	// An image has its own, which are used instead.
	Environ []string
	// Fetch opens a URL, which is any path of the form SCHEME://…. Its errors must not hold credentials.
	// Without it, a URL is listed as a problem, and the scan never uses the network.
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

// Scan reads files, directories, archives and images, and returns an inventory with at least one install.
//
// What cannot be read is listed among the inventory's problems, and the rest is still read.
// Scan returns an error only if there is no path, if a role rule is invalid, or if ctx is cancelled.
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
	installOpts := opts.forInstall()
	installOpts.OwnersIf = install.OwnersIf(ctx)
	visit := func(src source.Source) (containers []string, hasCode bool) {
		input := install.Input{FS: src.FS, Paths: src.Paths, Host: src.Host, Environ: src.Environ}
		found := install.Find(ctx, input, installOpts)
		result.Installs = append(result.Installs, found.Installs...)
		result.Problems = append(result.Problems, found.Problems...)
		return found.Containers, slices.ContainsFunc(found.Installs, hasParts)
	}
	unopened := source.Each(ctx, paths, opts.forSource(), visit)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	result.Problems = install.SortProblems(append(result.Problems, unopened.Problems...))
	result.Installs = install.Merge(result.Installs, redact.URL(paths[0]))
	install.AddSkipped(result.Installs, unopened.Skipped)
	return result, nil
}

func hasParts(in inventory.Install) bool { return len(in.Parts) > 0 }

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
		Indexes:    o.Indexes,
		Runtime:    o.Runtime,
		Owners:     o.Owners,
		SameHost:   o.SameHost,
	}
	for _, rule := range o.Roles {
		opts.Roles = append(opts.Roles, install.RoleRule(rule))
	}
	if o.Progress != nil {
		opts.Progress = func(dir string) { o.Progress(Progress{Path: dir}) }
	}
	return opts
}

// wants reports whether code for p could run on one of the processors in Targets.
func (o Options) wants(p target.Processor) bool {
	return o.AllTargets || slices.ContainsFunc(o.Targets, func(gpu target.Processor) bool {
		isItsGeneric := p != "" && p == gpu.Generic()
		return p == gpu || p == target.SPIRV || isItsGeneric
	})
}
