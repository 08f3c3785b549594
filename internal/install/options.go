package install

import (
	"github.com/gfxkit/gfxkit/internal/install/kerneldir"
	"github.com/gfxkit/gfxkit/internal/install/ldso"
	"github.com/gfxkit/gfxkit/internal/install/roles"
	"github.com/gfxkit/gfxkit/internal/install/splitbinary"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// RoleRule is the user's role for the paths that match a pattern.
type RoleRule = roles.Rule

// Options is the part of scan.Options that applies to one file system.
// Its methods work out once what the flags mean for each step.
type Options struct {
	// Wants reports whether code for a processor could run on one of the GPUs of interest.
	Wants func(target.Processor) bool
	// HasTargets is set if the user listed such GPUs. Without any, a listing covers all processors.
	HasTargets bool

	// These are the fields of scan.Options that have the same names.
	Kernels  bool
	NoDeps   bool
	AllFiles bool
	Indexes  bool
	Runtime  bool
	Owners   bool
	SameHost bool
	Roles    []RoleRule

	// OwnersIf, if set, is asked about each install without Owners, and can turn that on for the install.
	OwnersIf func(*inventory.Install) bool
	// Progress, if set, is called from any goroutine with the directory of the disk that is being read.
	Progress func(dir string)
}

func (o Options) forLinker() ldso.Options {
	// A listing of just the named files does not depend on the runtime.
	isPlainListing := o.AllFiles && o.NoDeps
	return ldso.Options{NoDeps: o.NoDeps, NoRuntime: isPlainListing && !o.Runtime}
}

func (o Options) forKernelDirs() kerneldir.Options {
	opts := kerneldir.Options{Check: o.Wants}
	if !o.AllFiles {
		return opts
	}
	opts.List = func(p target.Processor) bool { return !o.HasTargets || o.Wants(p) }
	// Unless it is asked to, a listing checks the indexes only along with the kernels, which take longer anyway.
	if !o.Kernels && !o.Indexes {
		opts.Check = func(target.Processor) bool { return false }
	}
	return opts
}

func (o Options) forSplitBinaries() splitbinary.Options {
	return splitbinary.Options{Wants: o.Wants, ListAll: o.AllFiles}
}
