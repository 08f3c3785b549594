package driver

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
)

// errNotFound is what load returns if there is no such library.
var errNotFound = errors.New("not found")

// library is a loaded C library. It is never unloaded: the process ends after one question.
type library struct {
	name   string
	handle uintptr
	// err names the first function that bind did not find.
	err error
}

// names holds a library's names on each system, by GOOS, best first.
type names map[string][]string

// open loads the first of this system's libraries that loads.
func open(candidates names) (*library, error) {
	here := candidates[runtime.GOOS]
	if len(here) == 0 {
		return nil, Absent("not available on this system")
	}
	var broken error
	for _, name := range here {
		handle, err := load(name)
		if err == nil {
			return &library{name: name, handle: handle}, nil
		}
		if !errors.Is(err, errNotFound) {
			broken = cmp.Or(broken, fmt.Errorf("cannot load %s: %w", name, err))
		}
	}
	return nil, cmp.Or[error](broken, Absent(here[0]+" is not installed"))
}

func (l *library) has(name string) bool { return symbol(l.handle, name) != 0 }

// bind makes the Go function that fn points to call the C function name, or else sets l.err.
func (l *library) bind(fn any, name string) { l.bindAddress(fn, name, symbol(l.handle, name)) }

func (l *library) bindAddress(fn any, name string, address uintptr) {
	if address == 0 {
		l.err = cmp.Or(l.err, fmt.Errorf("%s lacks the function %s", l.name, name))
		return
	}
	register(fn, address)
}
