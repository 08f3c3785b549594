//go:build unix

package process

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/gfxkit/gfxkit/internal/util/environ"
)

// Replace replaces this process with the program that args[0] names, as execvp does.
// It returns only with a [*StartError].
//
// Go's runtime sets its handlers and unblocks the signals that it needs before main starts, and does not tell
// what it found. So SIGHUP, SIGINT and those of job control stay ignored if they were, and no other does.
// SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGCHLD, SIGURG, SIGPROF and the signals of faults are no longer blocked,
// and a standard stream that was closed is /dev/null.
func Replace(args, environ []string) error {
	_, err := search(args[0], environ, func(path string) error {
		// Unlike the system call alone, Exec restores the limit on open files that Go raised.
		err := syscall.Exec(path, args, environ)
		if errors.Is(err, syscall.ENOEXEC) {
			return syscall.Exec(Shell, ThroughShell(path, args), environ)
		}
		return err
	})
	return err
}

// Find returns the path of the program that [Replace] would start. The error is a [*StartError].
func Find(name string, environ []string) (string, error) {
	return search(name, environ, func(path string) error {
		if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
			return syscall.EACCES
		}
		return unix.Access(path, unix.X_OK)
	})
}

// search tries the paths that a name may stand for, by the rules of glibc's execvp, and returns the first that works.
func search(name string, variables []string, try func(path string) error) (string, error) {
	paths := []string{name}
	if name != "" && !strings.Contains(name, "/") {
		dirs, isSet := environ.Lookup(variables, "PATH")
		if !isSet {
			dirs = "/bin:/usr/bin"
		}
		paths = strings.Split(dirs, ":")
		for i, dir := range paths {
			paths[i] = cmp.Or(dir, ".") + "/" + name
		}
	}
	var err, denied error
	for _, path := range paths {
		err = try(path)
		switch {
		case err == nil:
			return path, nil
		case errors.Is(err, syscall.EACCES):
			denied = err
		case !isElsewhere(err):
			return "", &StartError{Name: name, Err: err}
		}
	}
	return "", &StartError{Name: name, Err: cmp.Or(denied, err)}
}

// isElsewhere reports whether an error says only that a directory does not have the program.
func isElsewhere(err error) bool {
	absent := []error{syscall.ENOENT, syscall.ENOTDIR, syscall.ESTALE, syscall.ENODEV, syscall.ETIMEDOUT}
	return slices.Contains(absent, err)
}
