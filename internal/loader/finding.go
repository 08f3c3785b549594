package loader

import (
	"cmp"
	"reflect"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Verdict says whether code loads. A greater verdict is a worse one.
type Verdict uint8

// The verdicts mean what those of package compat do.
const (
	// NotJudged is the verdict on a GPU that the program cannot see.
	NotJudged Verdict = iota
	OK
	Limited
	Unknown
	NoCode
	Fails
)

// Runs reports whether v is [OK] or [Limited].
func (v Verdict) Runs() bool { return v == OK || v == Limited }

// Category sorts failures by what would have to change.
type Category uint8

// The categories of failure.
const (
	// CategoryOther covers settings, corrupt files and everything else.
	CategoryOther Category = iota
	// CategoryBuild means that nothing was built for the GPU.
	CategoryBuild
	// CategoryRuntime means that the code or the GPU is valid, but this release does not support it.
	CategoryRuntime
	// CategoryOtherGPU means that the GPU's own code is fine, but another GPU makes it fail.
	CategoryOtherGPU
)

// Finding is a verdict on a bundle, a part or a GPU, and why.
type Finding struct {
	Verdict  Verdict
	Category Category
	Cause
	// Error is what the user would see, or nil if that is not known.
	Error *rocm.Error
	// Caveats hold although the code loads.
	Caveats Caveats
	// LeftOut counts the bundles of a part that leave out the GPU on purpose.
	LeftOut int
	// Lacks is set for a part that lacks side files which can be obtained.
	Lacks Lack
	// Worst is the reason of the part that decides a GPU's verdict, if a part does.
	Worst Reason
}

// Cause is a reason and its operands. Each [Reason] says which operands it sets.
type Cause struct {
	Reason Reason

	// GPU is the target ID that the runtime sees. Processor is set in its place where features do not matter.
	GPU       target.ID
	Processor target.Processor
	// OtherGPU is the GPU that makes this one fail.
	OtherGPU GPURef
	// Code is the target that an entry names, and Built the one that its code object states.
	Code, Built target.ID
	// Targets are those that a part or a bundle has code for.
	Targets []target.ID
	// Release is the release that was simulated. Needs is the first later one that would work, or 0.
	Release, Needs rocm.Release
	Releases       []inventory.Version
	// Version is the version of a file format.
	Version int
	// Variables are the environment variables at fault.
	Variables []Variable
	Library   *rocm.Library
	Build     *inventory.Build
	Refusal   *inventory.Refusal
	// Fallback is what an application uses in place of ROCm.
	Fallback rocm.Fallback
	// Underlying is why ROCm cannot use a GPU that an application does without. The other operands are its.
	Underlying Reason
	// Kernels are the names of the kernels that cannot be launched, as the code objects have them.
	Kernels []string
	// Parts are those that fail, out of Total with the same Role.
	Parts []*inventory.Part
	Role  inventory.Role
	// Name is a path, a library's name, an entry ID or a format's name. Names is a list of them.
	Name  string
	Names []string
	// Count and Total are numbers of things.
	Count, Total int
	// ReadError is the error of the scan, which is passed on and never looked into.
	ReadError string

	// The rest can accompany any reason.

	// FailedBundles of a part's TotalBundles fail. Both are 0 if none or all do.
	FailedBundles, TotalBundles int
	// SelectedFile is the file that the cause is about, if the part is a set with one for each release.
	SelectedFile string
	// Degrades is the optional library whose feature is lost.
	Degrades *rocm.Library
	// Slimmed is set if slimming removed code that the GPU needs. Only [Scenario.BlameSlimming] sets it.
	Slimmed *inventory.Slimmed
	// Conditional is set for a part that fails only under some answers to the GPU's Questions.
	Conditional bool
	// Questions are the unknowns that decide a GPU's verdict.
	Questions []Question
}

// Equal reports whether two causes have the same reason and operands.
func (c *Cause) Equal(other *Cause) bool {
	return c.Reason == other.Reason && reflect.DeepEqual(c, other)
}

// IsNotBuilt reports whether the cause is that every bundle of a part lacks the GPU's processor.
func (c *Cause) IsNotBuilt() bool {
	switch c.Reason {
	case NotBuilt, LinkInputNotBuilt, KpackNotBuilt:
		return c.FailedBundles == 0
	}
	return false
}

// GPURef identifies one of a machine's GPUs.
type GPURef struct {
	Index     int
	Processor target.Processor
	// Name is set only if Processor is not known.
	Name string
}

// Variable is an environment variable that is set. Its value may be empty.
type Variable struct{ Name, Value string }

// Caveats are conditions on code that loads. The zero value has none.
type Caveats struct {
	// XNACKNeedsRetry means that the code needs xnack on, which this GPU's driver may refuse.
	XNACKNeedsRetry bool
	// XNACKMayStartOn means that the code needs xnack off, and this APU may start with it on.
	XNACKMayStartOn bool
	// FallbackCode is the related processor whose code Debian's patch loads.
	FallbackCode target.Processor
	// SharedIndex is a library that may use another GPU's index for this one.
	SharedIndex *rocm.Library
	// FamilyOnly is a library whose files name the GPU's family, and may not include the GPU.
	FamilyOnly *rocm.Library
	// Experimental is a library that callers use on this GPU only when asked to.
	Experimental *rocm.Library
	// NoCache is a library that has no precompiled kernels for this GPU, and compiles them when it runs.
	NoCache *rocm.Library
}

// Lack says why a part has no side files for a GPU. At most one field is set.
type Lack struct {
	// Variable is an environment variable that sends the library to the wrong place.
	Variable string
	// Package is the package that holds the GPU's files, and is not installed.
	Package string
	// Deleted is set if the files were shipped and are gone.
	Deleted bool
}

func passes() Finding { return Finding{Verdict: OK, Cause: Cause{Reason: Loads}} }

func unknown(cause Cause) Finding { return Finding{Verdict: Unknown, Cause: cause} }

func unreadable(readError string) Finding {
	return unknown(Cause{Reason: Unreadable, ReadError: readError})
}

func fails(category Category, err *rocm.Error, cause Cause) Finding {
	return Finding{Verdict: Fails, Category: category, Error: err, Cause: cause}
}

// keepWorse replaces f if other is worse. Otherwise f stays, and gains other's caveats if it has none.
func (f *Finding) keepWorse(other *Finding) {
	if other.Verdict > f.Verdict {
		*f = *other
		return
	}
	f.Caveats = cmp.Or(f.Caveats, other.Caveats)
}
