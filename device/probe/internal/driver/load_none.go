//go:build static || !(linux || darwin || windows) || android || ios || !(amd64 || arm64)

package driver

// CanLoad reports whether this build can load libraries. Importing purego makes a
// program dynamically linked even if it is never called, so this build leaves it out.
const CanLoad = false

func load(string) (uintptr, error)   { return 0, errNotFound }
func symbol(uintptr, string) uintptr { return 0 }
func register(any, uintptr)          {}
