package driver

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
)

// errNotFound is what load returns if there is no such library.
var errNotFound = errors.New("not found")

// library is a loaded C library. It is never unloaded: the process ends after one query.
type library struct {
	name   string
	handle uintptr
	// err names the first function that bind did not find.
	err error
}

// libraryNames holds the names or paths of a library for each GOOS, in order of preference.
type libraryNames map[string][]string

// openLibrary loads the first of this system's candidates that can be loaded.
// If none is installed, the error is an [AbsentError].
func openLibrary(candidates libraryNames) (*library, error) {
	names := candidates[runtime.GOOS]
	if len(names) == 0 {
		return nil, AbsentError("not available on this system")
	}
	var loadErr error
	for _, name := range names {
		handle, err := load(name)
		if err == nil {
			return &library{name: name, handle: handle}, nil
		}
		if !errors.Is(err, errNotFound) {
			loadErr = cmp.Or(loadErr, fmt.Errorf("cannot load %s: %w", name, err))
		}
	}
	return nil, cmp.Or[error](loadErr, AbsentError(names[0]+" is not installed"))
}

// has reports whether the library exports a symbol.
func (l *library) has(name string) bool { return symbol(l.handle, name) != 0 }

// bind makes the Go function that fn points to call the C function name, or else sets l.err.
func (l *library) bind(fn any, name string) { l.bindAddress(fn, name, symbol(l.handle, name)) }

// bindAddress is like bind, for a function whose address is already known, or is 0.
func (l *library) bindAddress(fn any, name string, address uintptr) {
	if address == 0 {
		l.err = cmp.Or(l.err, fmt.Errorf("%s lacks the function %s", l.name, name))
		return
	}
	register(fn, address)
}
