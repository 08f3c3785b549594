//go:build unix

package vfs

import (
	"errors"
	"syscall"
)

// readHead reads the start of a file with three system calls. Most files of a directory are
// opened for nothing else, and an os.File would double their cost.
func readHead(osPath string, head []byte) (int, error) {
	// Should a pipe have taken the file's place since it was listed, opening must not wait.
	const flags = syscall.O_RDONLY | syscall.O_NONBLOCK | syscall.O_CLOEXEC
	fd, err := retryInterrupted(func() (int, error) { return syscall.Open(osPath, flags, 0) })
	if err != nil {
		return 0, err
	}
	defer syscall.Close(fd) //nolint:errcheck // opened for reading
	n, err := retryInterrupted(func() (int, error) { return syscall.Pread(fd, head, 0) })
	return max(n, 0), err
}

func retryInterrupted(call func() (int, error)) (int, error) {
	for {
		n, err := call()
		if !errors.Is(err, syscall.EINTR) {
			return n, err
		}
	}
}
