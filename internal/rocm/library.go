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

	// Keys match the [LibraryKey] of the library or program itself.
	Keys Patterns
	// GPUKeys match the libraries that it ships which hold GPU code, and HostKeys those which hold none.
	// A library with a KernelDir need not repeat its Keys.
	GPUKeys, HostKeys Patterns
	// OptionalPaths match the files and directories that software can run without.
	// Like ScratchPaths, they are matched in lower case against any run of whole path elements.
	OptionalPaths Patterns
	// StandalonePaths match the libraries that ship beside other software, and are optional unless it links them.
	StandalonePaths Patterns
	// SelfTestPaths match its self-tests, which are skipped like any test.
	SelfTestPaths Patterns
	// ScratchPaths match the caches that it writes, whose GPU code is no part of an install.
	ScratchPaths Patterns

	// QuietCallers match the keys of libraries that link it, and do without it on a GPU that it lacks.
	// Where nothing else links it, such a gap is no limitation.
	QuietCallers Patterns
	// UsedOnlyOn lists the processors on which software uses it at all, if that is not every one.
	// On any other, a gap in it is no limitation while it is optional.
	UsedOnlyOn []target.Processor
	// Accepts lists the processors that it agrees to run on, if it has a list of its own.
	Accepts []target.Processor
	// Partial is set if some of its source files are compiled for only some processors, on purpose.
	Partial *PartialBuild
	// Application is set for a program with rules of its own.
	Application *Application
	// Places is set if it has programs or back ends that users install in known places.
	Places *Places

	// CompilesAtRunTime is set if the library can build its kernels when it runs.
	CompilesAtRunTime bool
	// Picker is set if it ships one file for each release of ROCm, and loads one of them.
	Picker *ReleasePicker
	// Plugins is set if it opens libraries when it runs.
	Plugins *Plugins
	// Python is set if it is installed as a Python package.
	Python *PythonPackage
	// KernelDir is set if the library keeps kernels in a directory of side files.
	KernelDir *KernelDir
	// Gap says what happens on a GPU that it has no kernels for, or does not accept.
	Gap Gap
}

// PartialBuild describes offload bundles that leave out GPUs on purpose. The library never launches
// their kernels on those GPUs.
type PartialBuild struct {
	// Keys match the binaries that have such bundles.
	Keys Patterns
	// Sets are the groups of processors that such a bundle is limited to. A bundle is for some members of one.
	// The library's ordinary bundles can fit a set too, so list the smallest and surest first.
	Sets [][]target.Processor
	// Contents names the kernels, as in "Composable Kernel's convolutions".
	Contents string
}

// Gap is the effect of a library having no kernels for a GPU.
type Gap struct {
	// Error is what the library prints, or nil if that is not known.
	Error *Error
	// SingleIndexError replaces Error in Tensile's older layout, which has one index for all GPUs.
	SingleIndexError *Error
	// Feature names what is lost while the rest of the software works.
	Feature string
	// Bypass is set if the software can be told not to use the library.
	Bypass *Bypass
}

// Bypass is a way to keep software from using a library.
type Bypass struct {
	// Env holds the environment variables to set, each as name=value.
	Env []string
	// Callers names the software that reads them.
	Callers string
	// Cost says in a sentence what is given up.
	Cost string
}

// Kind returns the name by which an inventory refers to the library's side files.
func (l *Library) Kind() inventory.SideKind { return inventory.SideKind(l.Name) }

// HasLayout reports whether the library has a kernel directory with this layout. A nil library has none.
func (l *Library) HasLayout(layout Layout) bool {
	return l != nil && l.KernelDir != nil && l.KernelDir.Layout == layout
}

var libraries []*Library

// register adds a library to the table, so that adding one takes a single file.
// Pass the address of a package-level variable, which the compiler lays out as static data.
// Appending these pointers is then all that the package does at start-up.
func register(library *Library) { libraries = append(libraries, library) }

// Libraries returns every known library, in no particular order. The caller must not modify the result.
func Libraries() []*Library { return libraries }

// LibraryOf returns the library that side files belong to, or nil.
// Kpack archives and sets of per-GPU files belong to no particular library.
func LibraryOf(side *inventory.SideFiles) *Library {
	if side == nil {
		return nil
	}
	return LibraryOfKind(side.Kind)
}

// LibraryOfKind is [LibraryOf] for a kind of side files.
func LibraryOfKind(kind inventory.SideKind) *Library {
	i := slices.IndexFunc(libraries, func(l *Library) bool { return l.Kind() == kind })
	if i < 0 {
		return nil
	}
	return libraries[i]
}

// LibraryWithKey returns the library or application whose Keys match a [LibraryKey], or nil.
func LibraryWithKey(key string) *Library {
	for _, library := range libraries {
		if library.Keys.Match(key) {
			return library
		}
	}
	return nil
}

// PartialBuildOf returns how the binary with a [LibraryKey] leaves out GPUs on purpose, or nil.
func PartialBuildOf(key string) *PartialBuild {
	for _, library := range libraries {
		if library.Partial != nil && library.Partial.Keys.Match(key) {
			return library.Partial
		}
	}
	return nil
}
