package codeobject

// Kernel is one entry point of a code object.
type Kernel struct {
	// Name is the name in the file, which for C++ is mangled.
	Name string
}
