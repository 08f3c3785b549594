// Package kerneldir finds and reads kernel directories: those in which a library such as rocBLAS
// keeps GPU code as separate files, of which it loads only the ones for the GPU at hand.
//
// [Locate] finds the directory that a library would use, [Recognize] tells one that is met without
// its library, and [Read] turns either into a part with one [inventory.Choice] for each GPU.
// What differs between libraries is data in [rocm.KernelDir]. Each [rocm.Layout] has a file here.
package kerneldir

import (
	"slices"

	"github.com/gfxkit/gfxkit/internal/install/scanfs"
	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Dir is one library's kernel directory.
type Dir struct {
	Library *rocm.Library
	// Name is the directory's real name. If it is absent, Name is where it was expected.
	Name string
	// RelPath is the path below the directory that the user named, if a walk found it.
	RelPath string
	Scope   *scope.Scope
	// Absent is set if the library looks for the directory, and it is not there.
	Absent bool
	// Variable is the environment variable that named the directory, if one did.
	Variable string
	// Version is the library's, where its rules depend on that and its soname tells.
	Version string
}

// Options says how much of a directory to read. Its files can number in the thousands.
type Options struct {
	// Check reports whether to read the index of a processor, and verify that all its code is there.
	// The choices of the other processors are marked unread.
	Check func(target.Processor) bool
	// List, if set, asks for the code in every file, whether the library would load it or not.
	// A file with a processor in its name is read only if List accepts that processor.
	List func(target.Processor) bool
}

// Read describes a kernel directory as a part. It records the files that cannot be read in fsys.
func Read(fsys *scanfs.FS, dir *Dir, role inventory.Role, opts Options) inventory.Part {
	side := &inventory.SideFiles{
		Kind:     dir.Library.Kind(),
		Absent:   dir.Absent,
		Variable: dir.Variable,
		Version:  dir.Version,
		Package:  dir.Scope.Packages.DeviceWheelForKernelDir(dir.Name),
	}
	side.Installed = dir.Scope.Packages.InstalledDeviceWheels(side.Package)
	part := inventory.Part{Path: fsys.Display(dir.Name), Role: role, Loading: inventory.Module, Side: side}
	if dir.Absent {
		return part
	}

	files := list(fsys, dir.Scope.Root, dir.Name)
	files.readMarker(dir.Scope.Root, side.Kind)
	if opts.List != nil {
		files.readListed(opts.List)
	}
	switch facts := dir.Library.KernelDir; facts.Layout {
	case rocm.LayoutTensile:
		side.Choices = tensileChoices(files, facts, opts.Check)
	case rocm.LayoutPacks:
		side.Choices = packChoices(files, facts)
	case rocm.LayoutDirPerGPU:
		side.Choices = dirPerGPUChoices(files, opts.Check)
	case rocm.LayoutCache:
		side.Choices = cacheChoices(files, facts)
	}
	files.slimmed.Apply(side)
	if index := findData(files, rocm.TensileStem); index != "" && len(side.Choices) == 0 {
		side.Sought = files.newChoice(index).Path
	}
	slices.SortStableFunc(side.Choices, func(a, b inventory.Choice) int {
		return slices.CompareFunc(a.Targets, b.Targets, target.ID.Compare)
	})

	side.Files = len(files.names)
	part.Size = files.totalSize()
	part.Bundles = files.bundlesRead()
	if files.err != nil {
		part.Damage = files.err.Error()
	}
	return part
}
