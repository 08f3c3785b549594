// Package kernelname turns the symbols of kernels into the names that their source has.
package kernelname

import (
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// Full returns the demangled name, or the name itself if it is not a mangled C++ name.
func Full(name string) string { return demangled(name) }

// Short is [Full] without the parameters and the return type.
func Short(name string) string { return demangled(name, demangle.NoParams) }

// Bare is [Short] without template arguments.
func Bare(name string) string { return demangled(name, demangle.NoParams, demangle.NoTemplateParams) }

// demangled bounds both the input and the output, as back references let a short name expand without end.
func demangled(name string, options ...demangle.Option) (text string) {
	const (
		maxInput      = 8 << 10
		maxOutputLog2 = 16
	)
	if !strings.HasPrefix(name, "_Z") || len(name) > maxInput {
		return name
	}
	defer func() {
		if recover() != nil {
			text = name
		}
	}()
	return demangle.Filter(WithoutUnitHash(name), append(options, demangle.MaxLength(maxOutputLog2))...)
}

// WithoutUnitHash drops the hash of the translation unit, which clang appends
// to a static kernel's name under -fgpu-rdc.
func WithoutUnitHash(name string) string {
	for _, marker := range [...]string{".intern.", ".static.", ".anon.", "__intern__", "__static__", ".llvm."} {
		name, _, _ = strings.Cut(name, marker)
	}
	return name
}
