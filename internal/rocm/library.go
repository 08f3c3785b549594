package rocm

import (
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// ArchPlaceholder stands for a processor in file names, package names and error messages.
// The spelling is kpack's.
const ArchPlaceholder = "@GFXARCH@"

// ForProcessor replaces each [ArchPlaceholder] in text.
func ForProcessor(text string, p target.Processor) string {
	return strings.ReplaceAll(text, ArchPlaceholder, string(p))
}

// Library is what is known about one library or application.
// Other packages act on its fields, and never test for a particular library.
type Library struct {
	// Name is the library's name as its makers spell it.
	Name string
	// Source says where the facts were read or measured.
	Source string
	// Keys match the library's file names, without "lib", extension and version, in lower case.
	Keys Patterns
	// OptionalPaths match the files and directories that software can run without.
	OptionalPaths Patterns
	// CompilesAtRunTime is set if the library can build its kernels when it runs.
	CompilesAtRunTime bool
	// KernelDir is set if the library keeps kernels in a directory of side files.
	KernelDir *KernelDir
	// Gap says what happens on a GPU that KernelDir has no kernels for.
	Gap Gap
}

// Layout is a way of arranging a kernel directory. Package install has a reader for each.
type Layout uint8

// The layouts that package install can read.
const (
	// LayoutTensile has index files that name the code objects of each GPU.
	LayoutTensile Layout = iota + 1
	// LayoutPacks has one subdirectory of AKS2 archives for each processor or family.
	// Only its names are judged, because the code is costly to decompress.
	LayoutPacks
	// LayoutDirPerGPU has one subdirectory of code objects for each processor.
	LayoutDirPerGPU
	// LayoutCache has files that only save the library from compiling or tuning when it runs.
	LayoutCache
)

// KernelDir says where a library keeps its side files, and how it picks among them.
type KernelDir struct {
	Layout Layout
	// PathVariable is the environment variable that names the directory, if there is one.
	PathVariable string
	// SearchPaths are glob patterns relative to the library's directory. The first that exists is used.
	SearchPaths []string
	// DebianFallback is set if Debian patched the library, like HIP, to use a related processor's files.
	DebianFallback bool
	// SharesIndex says in which releases one GPU's index is used for every GPU of the process.
	SharesIndex History
	// Experimental is set if callers use the library on some processors only when asked to.
	Experimental *OptIn
}

// OptIn is an environment variable that must be 1 for a caller to use a library on some processors.
type OptIn struct {
	Caller     string
	Variable   string
	Processors []target.Processor
}

// Gap is the effect of a library having no kernels for a GPU.
type Gap struct {
	// Error is what the library prints, or nil if that is not known.
	Error *Error
	// SingleIndexError replaces Error in Tensile's older layout, which has one index for all GPUs.
	SingleIndexError *Error
	// Feature is what is lost while the rest of the software works.
	Feature string
	// Bypass is set if the software can be told not to use the library.
	Bypass *Bypass
}

// Bypass is a way to keep software from using a library.
type Bypass struct {
	// Variables are the environment variables to set to 0.
	Variables []string
	// Action and Cost say what that does, and what is given up.
	Action, Cost string
}

// Kind returns the name by which an inventory refers to the library's side files.
func (l *Library) Kind() inventory.SideKind { return inventory.SideKind(l.Name) }

// HasLayout reports whether the library has a kernel directory with this layout. A nil library has none.
func (l *Library) HasLayout(layout Layout) bool {
	return l != nil && l.KernelDir != nil && l.KernelDir.Layout == layout
}

var libraries []*Library

// register adds a library to the table, so that adding one takes a single file.
// Appending these pointers is all that the package does at start-up.
func register(library *Library) *Library {
	libraries = append(libraries, library)
	return library
}

// Libraries returns every known library. The caller must not modify the result.
func Libraries() []*Library { return libraries }

// LibraryOf returns the library that side files belong to, or nil.
// Kpack archives and sets of per-GPU files belong to no particular library.
func LibraryOf(side *inventory.SideFiles) *Library {
	if side == nil {
		return nil
	}
	i := slices.IndexFunc(libraries, func(l *Library) bool { return l.Kind() == side.Kind })
	if i < 0 {
		return nil
	}
	return libraries[i]
}
