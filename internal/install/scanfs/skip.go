package scanfs

import "github.com/gfxkit/gfxkit/internal/rocm"

// Skip is a file or directory that takes no part in the verdict.
type Skip struct {
	Name   string
	Reason SkipReason
}

// SkipReason says why something is skipped. Package install turns it into words.
type SkipReason struct {
	Cause SkipCause
	// Auxiliary is the kind of file, for [AuxiliaryFile].
	Auxiliary rocm.Auxiliary
	// Framework is the framework whose ROCm build would load the file, for [ROCmBuildAbsent].
	Framework *rocm.Framework
	// Variable is the environment variable that points elsewhere, for [Overridden].
	Variable string
	// Application is the program that has a newer version, for [OldVersion].
	Application string
	// Err is set if the file could not be read either.
	Err error
}

// SkipCause is the kind of a [SkipReason].
type SkipCause uint8

// The zero SkipCause is for something that is not skipped.
const (
	NotSkipped SkipCause = iota

	// SpecialFile is a pipe, socket or device, and LinkToSpecial a symbolic link to one.
	SpecialFile
	LinkToSpecial
	// LinkLoop and DanglingLink are symbolic links that cannot be resolved.
	LinkLoop
	DanglingLink
	// LinkToAncestor leads to a directory above the argument, which the user did not ask about.
	LinkToAncestor
	// VirtualDir is a procfs, a sysfs or the like, mounted elsewhere than at the top of a system.
	VirtualDir

	// IgnoredByRule matches one of the user's role rules.
	IgnoredByRule
	// AuxiliaryFile is a test, a benchmark, a debug file or the like.
	AuxiliaryFile
	// LinkInput is an object file or a static library.
	LinkInput
	// ROCmBuildAbsent serves the ROCm build of a framework, of which another build is installed.
	ROCmBuildAbsent
	// Overridden is a kernel directory that its library would use, but for an environment variable.
	Overridden
	// UnreferencedKpack is a kpack archive that none of the install's split binaries names.
	UnreferencedKpack
	// Gfxkit is a copy of this program.
	Gfxkit
	// OldVersion is a directory that an application kept when it was updated.
	OldVersion
)

// Skip records that a file or directory takes no part in the verdict.
func (f *FS) Skip(name string, reason SkipReason) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.skipped = append(f.skipped, Skip{Name: name, Reason: reason})
}

// Skipped returns what has been skipped so far, in no particular order.
func (f *FS) Skipped() []Skip {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.skipped
}
