package rocm

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
)

// The names by which Python's installations are recognised.
//
// Source: the common conventions of pip, venv, conda and Debian. They are not taken from any one document.
const (
	// SitePackages is the directory of installed packages. Debian calls it DistPackages.
	SitePackages = "site-packages"
	DistPackages = "dist-packages"
	// DistInfoSuffix ends the name of a distribution's metadata directory: <name>-<version>.dist-info.
	DistInfoSuffix = ".dist-info"
	// VenvMarker lies at the top of a virtual environment, and CondaMarker at that of a conda environment.
	VenvMarker  = "pyvenv.cfg"
	CondaMarker = "conda-meta"
	// CondaBaseMarker lies at the top of conda's own environment, which holds the others and a cache of packages.
	CondaBaseMarker = "condabin"
	// CondaLibraryDir, below the top of a conda environment, is in the RPATH of its Python.
	CondaLibraryDir = "lib"
)

// IsSiteDir reports whether a slash-separated path is named like a directory of Python packages.
func IsSiteDir(dir string) bool {
	return strings.HasSuffix(dir, "/"+SitePackages) || strings.HasSuffix(dir, "/"+DistPackages)
}

// InSiteDir reports whether a slash-separated path lies below a directory that satisfies [IsSiteDir].
func InSiteDir(name string) bool {
	return strings.Contains(name, "/"+SitePackages+"/") || strings.Contains(name, "/"+DistPackages+"/")
}

// PythonPackage is what is known about a library that pip installs.
type PythonPackage struct {
	// Dir is a pattern for the package's directories in site-packages.
	Dir string
	// Name is what users call the package, if it has Modules.
	Name string
	// Modules match the top-level modules and packages that belong to it under other names.
	Modules Patterns
	// Serves is the framework without whose ROCm build nothing loads the package's AMD GPU code.
	Serves *Framework
	// AMDBackend is a path below Dir that shows that the package can compile for AMD's GPUs when it runs.
	AMDBackend string
	// Runtime is set if the package can bring its own copy of HIP.
	Runtime *BundledRuntime
	// Framework is set if the package comes in builds for ROCm, CUDA and the CPU. It needs Runtime too.
	Framework *Framework
	// Extras match the top-level packages and modules that are optional while this package is installed.
	Extras Patterns
	// DevicePackages are the wheels that each add one GPU's files to the package.
	DevicePackages []DevicePackage
}

// BundledRuntime describes a copy of HIP and of ROCm's libraries inside a Python package.
type BundledRuntime struct {
	// Markers are glob patterns below the package's directory. If its name is a common one,
	// one of them must match for the directory to be the package.
	Markers []string
	// PreloadedDirs are glob patterns relative to site-packages. Importing the package loads the
	// libraries there, before any extension that needs them.
	PreloadedDirs []string
	// Package is the directory in site-packages that holds HIP.
	Package string
	// Distribution, if set, is the distribution whose version is that of ROCm.
	Distribution string
	// SiteDirs and EnvironmentDirs are glob patterns for the directory of HIP's library,
	// relative to site-packages and to the top of an environment.
	SiteDirs, EnvironmentDirs []string
}

// Framework is a Python package that has separate builds for ROCm, CUDA and the CPU under one name.
type Framework struct {
	// Name is the name of both the distribution and its directory.
	Name string
	// VersionFile, relative to site-packages, assigns __version__, hip, rocm and cuda.
	VersionFile string
	// ROCmLibrary, CUDALibrary and CPULibrary are glob patterns below the package's directory.
	// They tell the build where the version does not.
	ROCmLibrary, CUDALibrary, CPULibrary string
	// ROCmKeys match the libraries that only the ROCm build has.
	ROCmKeys Patterns
	// CUDAKeys match those that only the CUDA build has.
	CUDAKeys Patterns
	// Companions match the directories in site-packages that are built for one build of the framework.
	Companions Patterns
	// Uninstall lists the distributions to remove before another build is installed.
	// pip keeps an installed build, because the names are the same.
	Uninstall []string
}

// DevicePackage is a set of wheels, one for each GPU, that unpack into the directory of a host wheel.
type DevicePackage struct {
	// Name is the name of the wheels, with [ArchPlaceholder].
	Name string
	// Host is the distribution whose version they share.
	Host string
	// Dir is a pattern for the host wheel's directory.
	Dir string
	// KernelDirsIn is the directory in site-packages whose kernel directories the wheels fill.
	// It is "" if they hold only kpack archives.
	KernelDirsIn string
}

var withBundledRuntime struct {
	once      sync.Once
	libraries []*Library
}

// WithBundledRuntime returns the Python packages that can bring their own HIP. Frameworks come first,
// so their copy of a library is preferred. The caller must not modify the result.
func WithBundledRuntime() []*Library {
	withBundledRuntime.once.Do(func() {
		withBundledRuntime.libraries = selectLibraries(
			func(l *Library) bool { return l.Python != nil && l.Python.Runtime != nil },
			func(a, b *Library) int {
				return sliceutil.FalseFirst(a.Python.Framework == nil, b.Python.Framework == nil)
			},
		)
	})
	return withBundledRuntime.libraries
}

// IsServedBy reports whether a directory of site-packages has AMD GPU code only for the framework's ROCm build.
func (f *Framework) IsServedBy(dir string) bool {
	for _, library := range libraries {
		if pkg := library.Python; pkg != nil && pkg.Serves == f && Match(pkg.Dir, dir) {
			return true
		}
	}
	return f.Companions.Match(dir)
}

// IsPreloadedBy reports whether a top-level module holds libraries that a framework loads when it is imported,
// unless the framework has its own.
func IsPreloadedBy(module, framework string) bool {
	library := libraryOfPackage(module)
	if library == nil || library.Python.Runtime == nil || library.Python.Serves == nil {
		return false
	}
	isInModule := func(pattern string) bool { return Match(path.Dir(pattern), module) }
	pkg := library.Python
	return pkg.Serves.Name == framework && slices.ContainsFunc(pkg.Runtime.PreloadedDirs, isInModule)
}

// PackageName returns what users call the package that a top-level entry of site-packages belongs to.
func PackageName(entry string) string {
	name, _, _ := strings.Cut(entry, ".") // a module's suffixes, or the ".libs" of bundled libraries
	for _, library := range libraries {
		if library.Python != nil && library.Python.Modules.Match(name) {
			return library.Python.Name
		}
	}
	return name
}

// libraryOfPackage returns the library whose directory in site-packages has a name, or nil.
func libraryOfPackage(module string) *Library {
	for _, library := range libraries {
		if library.Python != nil && Match(library.Python.Dir, module) {
			return library
		}
	}
	return nil
}

// IsKnownPackage reports whether a top-level module is the Python package of a known library.
func IsKnownPackage(module string) bool { return libraryOfPackage(module) != nil }

// IsFramework reports whether a top-level module, or a distribution, is a [Framework].
func IsFramework(module string) bool {
	library := libraryOfPackage(module)
	return library != nil && library.Python.Framework != nil
}

// IsNameOfPackage reports whether people call a top-level module by a name, as they call torch "pytorch".
func IsNameOfPackage(name, module string) bool {
	library := libraryOfPackage(module)
	return library != nil && (strings.EqualFold(name, library.Name) || name == library.Python.Name)
}

// LoadedWith matches the top-level modules that a known package loads if they are installed.
func LoadedWith(module string) Patterns {
	library := libraryOfPackage(module)
	if library == nil {
		return ""
	}
	return library.Python.Modules + " " + library.Python.Extras
}
