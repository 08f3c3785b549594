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

// isMissing reports whether dlopen failed because the library does not exist, and not because it is
// corrupt or lacks a dependency. dlopen has no error codes, only a message. That is in English as
// long as nothing has called setlocale.
func isMissing(name, message string) bool {
	if runtime.GOOS == "darwin" {
		return !strings.Contains(message, "Library not loaded") && !strings.Contains(message, "mach-o")
	}
	// "No" starts both "No such file or directory" and "Not a directory".
	glibc := name + ": cannot open shared object file: No"
	musl := "Error loading shared library " + name + ": No"
	return strings.HasPrefix(message, glibc) || strings.HasPrefix(message, musl)
}

func symbol(handle uintptr, name string) uintptr {
	address, _ := purego.Dlsym(handle, name) // the address is 0 on an error
	return address
}
