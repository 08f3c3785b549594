//go:build unix

package vfs

import (
	"errors"
	"syscall"
)

// readHead reads the start of a file with three system calls. Most files of a tree are
// opened for nothing else, and an os.File would double their cost.
func readHead(osPath string, head []byte) (n int, err error) {
	var fd int
	for {
		// Should a pipe have taken the file's place since it was listed, opening must not wait.
		if fd, err = syscall.Open(osPath, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0); !errors.Is(err, syscall.EINTR) {
			break
		}
	}
	if err != nil {
		return 0, err
	}
	defer syscall.Close(fd) //nolint:errcheck // opened for reading
	for {
		if n, err = syscall.Pread(fd, head, 0); !errors.Is(err, syscall.EINTR) {
			return max(n, 0), err
		}
	}
}
