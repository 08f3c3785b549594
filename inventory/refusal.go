package inventory

// RefusalKind says why a binary cannot be loaded. Later releases can add kinds.
type RefusalKind string

// The reasons why a binary cannot be loaded.
const (
	// WrongFrameworkBuild is for a Python extension that links the CUDA build of a framework, beside its ROCm build.
	WrongFrameworkBuild RefusalKind = "wrong_framework_build"
	// ExecutableStack is for a library that asks for an executable stack, which dlopen refuses from glibc 2.41 on.
	ExecutableStack RefusalKind = "executable_stack"
	// LibraryNotFound is for a binary that needs libraries which the dynamic linker does not find.
	LibraryNotFound RefusalKind = "library_not_found"
)

// Refusal is a binary that cannot be loaded, whatever the GPU.
type Refusal struct {
	Kind RefusalKind
	// Path is the binary.
	Path string
	// Role is that of the program, extension or plugin that loads it. The dynamic linker needs every
	// library that a binary links, also one that is optional as a part.
	Role Role
	// Local is set if the refusal rests on the files of the machine that was scanned, and says nothing of another.
	Local bool
	// Unsure is set if it depends on how the software is started, as when a script may set the library path.
	Unsure bool

	// Libraries are those that are not found, in the order in which the dynamic linker would look for them.
	Libraries []MissingLibrary
	// LibraryDirs, added to the library path, supply all of Libraries but those named in Absent.
	LibraryDirs, Absent []string
	// Setting is the value that the scan saw of the variable which a fix would add to:
	// LD_LIBRARY_PATH, or GLIBC_TUNABLES for [ExecutableStack].
	Setting string
	// Silent is set for a plugin whose program goes on without it, and may print no error.
	Silent bool

	// Package is the Python package of a [WrongFrameworkBuild], and Framework the one that it is built on.
	Package   Package
	Framework string

	// StackFiles are the libraries that ask for an [ExecutableStack]: the binary, or some that it links.
	StackFiles []string
	// Glibc is the version of the C library that would open them. It is zero if that is not known.
	Glibc Version
	// HasTunable is set if that C library can be told to give a program an executable stack.
	HasTunable bool
}
