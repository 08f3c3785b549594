package kerneldir

import (
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
)

// Recognize returns the library whose kernel directory has this name and these entries, or nil.
func Recognize(dir string, entries []vfs.Entry) *rocm.Library {
	for _, library := range rocm.WithKernelDir() {
		facts := library.KernelDir
		if matches(facts.Match, dir, entries) && hasLayout(facts.Layout, dir, entries) {
			return library
		}
		// The walk does not enter a kernel directory, so one with any other name must hold no software.
		mayBeDefault := facts.Match.Default && filesShowLayout(facts.Layout, entries)
		if mayBeDefault && !slices.ContainsFunc(entries, mayBeSoftware) {
			return library
		}
	}
	return nil
}

// RecognizeMarked is [Recognize] for a directory in which slimming left a marker.
// If that says that a library's directory lost all its GPUs' files, emptied is the library.
func RecognizeMarked(dir string, entries []vfs.Entry, emptied *rocm.Library) *rocm.Library {
	if emptied != nil && emptied.KernelDir != nil {
		rule := emptied.KernelDir.Match
		rule.FilePrefix = ""
		if matches(rule, dir, entries) || !slices.ContainsFunc(entries, mayBeSoftware) {
			return emptied
		}
	}
	if len(entries) == 1 { // the software was removed, and its marker was not
		return nil
	}
	return Recognize(dir, entries)
}

func matches(rule rocm.DirMatch, dir string, entries []vfs.Entry) bool {
	if rule.Suffix != "" && !rocm.HasPathSuffix(dir, rule.Suffix) {
		return false
	}
	if rule.Ancestor != "" {
		if !hasAncestor(dir, rule.Ancestor) || slices.ContainsFunc(entries, isSharedLibrary) {
			return false
		}
	}
	hasPrefix := func(e vfs.Entry) bool { return strings.HasPrefix(e.Name, rule.FilePrefix) }
	return rule.FilePrefix == "" || slices.ContainsFunc(entries, hasPrefix)
}

// hasLayout reports whether a directory whose name is right also looks like the layout.
func hasLayout(layout rocm.Layout, dir string, entries []vfs.Entry) bool {
	switch layout {
	case rocm.LayoutTensile:
		return looksLikeTensile(dir, entries)
	case rocm.LayoutDirPerGPU:
		return hasGPUSubdir(entries)
	}
	return true
}

// filesShowLayout reports whether the entries alone show the layout. Only Tensile's files do.
func filesShowLayout(layout rocm.Layout, entries []vfs.Entry) bool {
	return layout == rocm.LayoutTensile && slices.ContainsFunc(entries, isTensileFile)
}

// hasAncestor reports whether one of the last elements of dir is name, in any case.
func hasAncestor(dir, name string) bool {
	const maxDepth = 3 // rocblas/4.4.1/library
	for range maxDepth {
		slash := strings.LastIndexByte(dir, '/')
		if strings.EqualFold(dir[slash+1:], name) {
			return true
		}
		dir = dir[:max(slash, 0)]
	}
	return false
}

func isSharedLibrary(e vfs.Entry) bool {
	return rocm.IsLibraryName(e.Name) && !strings.HasPrefix(e.Name, rocm.TensileSharedStem)
}

// mayBeSoftware reports whether an entry could be a binary, or a directory of binaries.
func mayBeSoftware(e vfs.Entry) bool {
	ext := path.Ext(e.Name)
	if isSharedLibrary(e) || ext == ".exe" {
		return true
	}
	isDirOrProgram := e.Type == vfs.Dir || ext == ""
	return isDirOrProgram && !strings.HasPrefix(e.Name, "gfx")
}

// hasGPUSubdir reports whether the name of a subdirectory, or of a symbolic link, starts with a processor.
func hasGPUSubdir(entries []vfs.Entry) bool {
	return slices.ContainsFunc(entries, func(e vfs.Entry) bool {
		if e.Type == vfs.Regular || !strings.HasPrefix(e.Name, "gfx") {
			return false
		}
		_, before, _, ok := filescan.TargetInName(e.Name)
		return ok && before == ""
	})
}
