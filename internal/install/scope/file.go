package scope

import (
	"path"
	"slices"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/install/scanfs"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/inventory"
)

// File is a file of a scope that holds GPU code, or may load some. Files are compared by pointer.
type File struct {
	// Name is the file as it was found, which may be a symbolic link. RealName is where that leads.
	Name, RealName string
	// RelPath is the path below the directory that the user named, or else the base name.
	// The default roles go by it alone, so it does not matter where that directory is.
	RelPath string
	Scope   *Scope
	Content *filescan.File
	Origin  Origin
	// Auxiliary is set if RelPath is that of a test, an example or the like.
	Auxiliary rocm.Auxiliary

	key string
}

// Origin says how the scan came to a file.
type Origin uint8

const (
	// Dependency is a file that only another binary led to.
	Dependency Origin = iota
	// Walked is a file below a directory that the user named.
	Walked
	// Argument is a file that the user named.
	Argument
)

// IsArg reports whether the user named the file itself.
func (f *File) IsArg() bool { return f.Origin == Argument }

// IsLink reports whether the file was found through a symbolic link.
func (f *File) IsLink() bool { return f.Name != f.RealName }

// Host returns what a program or library says about itself, or nil for any other file.
func (f *File) Host() *filescan.Host { return f.Content.Host }

// IsBinary reports whether the file is a program, library or object for the CPU, and not a separate debug file.
func (f *File) IsBinary() bool { return f.Host() != nil && !f.Host().DebugOnly }

// IsDebugFile reports whether the file holds only the debug information of a binary.
func (f *File) IsDebugFile() bool { return f.Host() != nil && f.Host().DebugOnly }

// IsSplit reports whether the file is a binary whose GPU code was moved to kpack archives.
func (f *File) IsSplit() bool { return f.Host() != nil && f.Host().KpackRef != nil }

// IsKpack reports whether the file is a kpack archive, or is named as one and could not be read.
func (f *File) IsKpack() bool {
	return f.Content.Kpack != nil || f.Content.Err != nil && path.Ext(f.RealName) == rocm.KpackExt
}

// HasCode reports whether the file holds AMD GPU code, or names kpack archives that do.
func (f *File) HasCode() bool {
	if len(f.Content.Bundles) > 0 || f.Content.Kpack != nil {
		return true
	}
	return f.IsSplit() && !f.IsDebugFile()
}

// Key returns the [rocm.LibraryKey] of the file's soname or, without one, of its name.
// It is not safe for concurrent use.
func (f *File) Key() string {
	if f.key == "" {
		name := path.Base(f.Name)
		if host := f.Host(); host != nil && host.Soname != "" {
			name = host.Soname
		}
		f.key = rocm.LibraryKey(name)
	}
	return f.key
}

// IsHIP reports whether the file is named like HIP's runtime library.
func (f *File) IsHIP() bool { return f.Key() == rocm.HIPKey }

// Needed returns the names of the libraries that the file depends on.
func (f *File) Needed() []string {
	if f.Host() == nil {
		return nil
	}
	return f.Host().Needed
}

// Needs reports whether the file depends on a library whose key matches.
func (f *File) Needs(keys rocm.Patterns) bool {
	return slices.ContainsFunc(f.Needed(), func(name string) bool { return keys.Match(rocm.LibraryKey(name)) })
}

// ReportName returns the name that stands for the file in a report:
// the real one, unless the walk came to it through a symbolic link.
func (f *File) ReportName() string {
	if f.Origin == Walked {
		return f.Name
	}
	return f.RealName
}

// Part describes the file as a part of an install. If it could not be read, that is recorded as a problem.
func (f *File) Part(fsys *scanfs.FS, role inventory.Role) inventory.Part {
	part := inventory.Part{
		Path:    fsys.Display(f.ReportName()),
		Role:    role,
		Loading: f.Content.Loading,
		Size:    fsys.Size(f.RealName),
		Bundles: f.Content.Bundles,
	}
	if err := f.Content.Err; err != nil {
		part.Damage = err.Error()
		fsys.AddPartProblem(f.ReportName(), err)
	}
	return part
}

// AppendBundles adds copies of a file's bundles to those of a part that stands for several files.
// file is the path to display.
func AppendBundles(all []inventory.Bundle, file string, bundles []inventory.Bundle) []inventory.Bundle {
	for _, bundle := range bundles {
		bundle.File = file
		all = append(all, bundle)
	}
	return all
}

// IsNearer reports whether the file's path has more in common with name than that of other, which can be nil.
func (f *File) IsNearer(other *File, name string) bool {
	return other == nil || len(sysroot.CommonDir(f.Name, name)) > len(sysroot.CommonDir(other.Name, name))
}
