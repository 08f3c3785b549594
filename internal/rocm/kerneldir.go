package rocm

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/target"
)

// Layout is a way of arranging a kernel directory. Package kerneldir has a reader for each.
type Layout uint8

// The layouts that package kerneldir can read.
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

// The names of files in [LayoutTensile].
//
// Source: ROCm/rocm-libraries projects/rocblas/library/src/tensile_host.cpp.
const (
	// TensileStem starts the names of all indexes and tables. Alone, it is the index that serves all GPUs.
	TensileStem = "TensileLibrary"
	// TensileSharedStem starts the names of the source kernels that all types of problem share.
	TensileSharedStem = "Kernels.so"
	// TensileSharedPrefix is followed by the processor.
	TensileSharedPrefix = TensileSharedStem + "-000-"

	// tensileFiles matches all the files, with hipBLASLt's additions.
	tensileFiles = `TensileLibrary*.dat TensileLibrary*.dat.zlib TensileLibrary*.yaml
		TensileLibrary*.co TensileLibrary*.hsaco Kernels.so-000-*.hsaco TensileManifest.txt
		TensileLiteLibrary*.dat TensileLiteLibrary*.dat.zlib
		extop_*.co hipblasltExtOpLibrary*.dat hipblasltExtOpLibrary*.dat.zlib hipblasltTransform*.hsaco`
)

// CodeFiles match the names that are given to files of nothing but GPU code, compressed or not.
const CodeFiles Patterns = "*.hsaco *.co *.hipfb *.hipfb.zst *.fatbin *.fatbin.zst"

// KernelDir says where a library keeps its side files, and how it picks among them.
type KernelDir struct {
	Layout Layout
	// Match recognises the directory when it is met without its library.
	Match DirMatch
	// PathVariable is the environment variable that names the directory, if there is one.
	PathVariable string
	// SearchPaths are glob patterns relative to the library's directory. The first that exists is used.
	SearchPaths []string
	// OwnFiles match the base names of the library's files. Slimming deletes no others.
	OwnFiles Patterns
	// SharedFiles match those of them that are named for one GPU, and that the library reads on others too.
	SharedFiles Patterns
	// Supplementary is set if software uses the directory only on the GPUs that it has kernels for.
	Supplementary bool
	// HoldsArchives is set if some of the files are archives, which are data and not software to judge.
	HoldsArchives bool
	// TablesListSource is set if the tables of [LayoutTensile] can list source kernels (.hsaco),
	// and not only assembly kernels (.co).
	TablesListSource bool
	// DebianFallback is set if Debian patched the library, like HIP, to use a related processor's files.
	DebianFallback bool
	// SharesIndex says in which releases one GPU's index is used for every GPU of the process.
	SharesIndex History
	// Experimental is set if callers use the library on some processors only when asked to.
	Experimental *OptIn
}

// DirMatch says how to tell whose kernel directory it is. The directory must also look like its
// [Layout]. Set either Suffix or Ancestor.
type DirMatch struct {
	// Suffix is the last elements of the directory's path, such as "miopen/db".
	Suffix string
	// Ancestor is one of the last three elements of the path, in any case.
	// Such a directory must hold no shared library.
	Ancestor string
	// FilePrefix, if set, starts the name of a file in the directory.
	FilePrefix string
	// Default is set for the library that gets a directory of its layout which no other library matches.
	Default bool
	// Priority decides between libraries of one layout that both match. The highest wins.
	Priority int
}

// OptIn is an environment variable that must be 1 for a caller to use a library on some processors.
type OptIn struct {
	Caller   string
	Variable string
	// Versions has a row for each change, oldest first.
	Versions []OptInVersion
}

// OptInVersion has the processors that need an [OptIn], from a version of the library on.
type OptInVersion struct {
	From       SoftwareVersion
	Processors []target.Processor
}

// IsNeeded reports whether a version of the library is opt-in on a processor.
// An unknown version is taken for the newest. A nil OptIn is never needed.
func (o *OptIn) IsNeeded(version SoftwareVersion, p target.Processor) bool {
	if o == nil {
		return false
	}
	for _, row := range slices.Backward(o.Versions) {
		if !version.IsKnown() || version.AtLeast(row.From) {
			return slices.Contains(row.Processors, p)
		}
	}
	return false
}

var withKernelDir struct {
	once      sync.Once
	libraries []*Library
}

// WithKernelDir returns the libraries that have a kernel directory, in the order in which their
// [DirMatch] rules apply. The caller must not modify the result.
func WithKernelDir() []*Library {
	withKernelDir.once.Do(func() {
		withKernelDir.libraries = selectLibraries(
			func(l *Library) bool { return l.KernelDir != nil },
			func(a, b *Library) int { return compareMatchOrder(a.KernelDir, b.KernelDir) },
		)
	})
	return withKernelDir.libraries
}

func compareMatchOrder(a, b *KernelDir) int {
	return cmp.Or(
		cmp.Compare(a.Layout, b.Layout),
		sliceutil.FalseFirst(a.Match.Default, b.Match.Default),
		cmp.Compare(b.Match.Priority, a.Match.Priority),
	)
}

// selectLibraries returns the libraries to keep, ordered by compare and then by name.
func selectLibraries(keep func(*Library) bool, compare func(a, b *Library) int) []*Library {
	kept := sliceutil.Filter(libraries, keep)
	slices.SortFunc(kept, func(a, b *Library) int { return cmp.Or(compare(a, b), cmp.Compare(a.Name, b.Name)) })
	return kept
}

// NamesTensileLibrary reports whether text in lower case, such as a file name or a soname,
// holds the name of a library with [LayoutTensile].
func NamesTensileLibrary(text string) bool {
	return slices.ContainsFunc(libraries, func(l *Library) bool {
		return l.HasLayout(LayoutTensile) && strings.Contains(text, string(l.Keys))
	})
}

// InArchiveDir reports whether a path lies in a kernel directory whose archives are a library's data.
func InArchiveDir(name string) bool {
	return slices.ContainsFunc(WithKernelDir(), func(l *Library) bool {
		return l.KernelDir.HoldsArchives && strings.Contains(name, "/"+l.KernelDir.Match.Suffix+"/")
	})
}
