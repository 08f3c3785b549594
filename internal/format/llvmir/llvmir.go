// Package llvmir reads the kernels of a module of LLVM IR text (a .ll file), with the
// attributes and metadata that limit how each kernel may be launched.
//
// It parses only the outline of a module: the target triple, the headers of function
// definitions, attribute groups and metadata nodes. Function bodies are skipped by
// matching their brackets, and nothing in them is checked.
package llvmir

import "strings"

// Module is the part of an IR module that describes its kernels.
type Module struct {
	// Triple is the target triple, or "" if the module states none.
	Triple  string
	Kernels []Kernel
}

// Kernel is the definition of a function that has a kernel's calling convention.
type Kernel struct {
	Name string
	// Attributes holds the string attributes for which [IsLaunchAttribute] is true.
	Attributes map[string]string
	// Metadata holds the attachments for which [IsLaunchMetadata] is true, by their
	// names without the "!". Each has three numbers.
	Metadata map[string][]uint32
	// CPU and Features are the values of "target-cpu" and "target-features". Without
	// the first, CPU is the processor that the version in the triple stands for.
	CPU, Features string
}

// Starts reports whether text starts as a module of IR does.
func Starts(text string) bool {
	l := newLexer(text)
	first := l.take()
	second := l.token
	switch first {
	case "":
		return strings.HasPrefix(text, "; ModuleID")
	case "source_filename", "define", "declare":
		return true
	case "target", "module", "attributes":
		return second == "triple" || second == "datalayout" || second == "asm" || strings.HasPrefix(second, "#")
	}
	// The definition of a global, a type, a comdat or a metadata node.
	return strings.IndexByte("@%$!", first[0]) >= 0 && second == "="
}

// Read parses a module. An error starts with the line and the column.
func Read(text string) (Module, error) {
	p := parser{
		lexer:  newLexer(text),
		groups: map[string]map[string]string{},
		sizes:  map[string][]uint32{},
	}
	p.parseModule()
	module := Module{Triple: p.triple}
	for _, def := range p.definitions {
		module.Kernels = append(module.Kernels, p.resolve(def))
	}
	if p.err != nil {
		return Module{}, p.err
	}
	return module, nil
}
