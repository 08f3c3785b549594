// Package scan reads files, folders, archives and images into an inventory: the GPU
// code that they hold, which parts belong together, and the runtime that they load.
package scan

import "github.com/gfxkit/gfxkit/target"

// Options steers a scan. The zero value reads what was named and what it loads, and
// leaves the costly facts unread.
type Options struct {
	// Targets are the processors whose costly facts are read: headers deep in compressed
	// bundles, Tensile indexes, kernels. AllTargets reads them for every processor.
	Targets    []target.Processor
	AllTargets bool
	// Kernels reads the kernels of the code for those processors.
	Kernels bool
	// NoDeps reads only what was named, and follows no dependency.
	NoDeps bool
	// Roles overrides the roles that the scan would give. The last rule that matches wins.
	Roles []RoleRule
	// Environ is the environment that the software would run in, in the form of os.Environ.
	// LD_LIBRARY_PATH and the libraries' own path variables are taken from it.
	Environ []string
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
