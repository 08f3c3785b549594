//go:build !static && (linux || darwin) && !android && !ios && (amd64 || arm64)

package driver

import (
	"runtime"
	"strings"

	"github.com/ebitengine/purego"
)

func load(name string) (uintptr, error) {
	handle, err := purego.Dlopen(name, purego.RTLD_LAZY|purego.RTLD_LOCAL)
	if err != nil && isMissing(name, err.Error()) {
		return 0, errNotFound
	}
	return handle, err
}

// isMissing tells a library that is not there from one that is broken or lacks a dependency.
// dlopen says which only in words, in English while nothing has called setlocale.
func isMissing(name, message string) bool {
	if runtime.GOOS == "darwin" {
		return !strings.Contains(message, "Library not loaded") && !strings.Contains(message, "mach-o")
	}
	return strings.HasPrefix(message, name+": cannot open shared object file: No") || // "No such file", "Not a directory"
		strings.HasPrefix(message, "Error loading shared library "+name+": No") // musl
}

func symbol(handle uintptr, name string) uintptr {
	address, _ := purego.Dlsym(handle, name) // the address is 0 on an error
	return address
}
