package device

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// sysFolder is a folder of small files, as sysfs and its copies are. Unlike os.DirFS it
// neither waits on a pipe nor reads a huge file whole.
type sysFolder string

const openFlags = syscall.O_RDONLY | syscall.O_NONBLOCK | syscall.O_CLOEXEC

func (f sysFolder) path(name string) string { return filepath.Join(string(f), name) }

func (f sysFolder) Open(name string) (fs.File, error) {
	file, err := os.OpenFile(f.path(name), openFlags, 0)
	if err != nil {
		return nil, err
	}
	return file, nil
}

func (f sysFolder) Stat(name string) (fs.FileInfo, error) { return os.Stat(f.path(name)) }

// ReadFile does without os.File, whose set-up costs more than reading one of these files.
func (f sysFolder) ReadFile(name string) ([]byte, error) {
	// The kernel gives each of these files one page, and fills less than half of it.
	var page [4096]byte
	for {
		n := 0
		fd, err := syscall.Open(f.path(name), openFlags, 0)
		if err == nil {
			n, err = syscall.Read(fd, page[:])
			_ = syscall.Close(fd) // nothing was written
		}
		if err == nil {
			return bytes.Clone(page[:n]), nil
		}
		if !errors.Is(err, syscall.EINTR) {
			return nil, &fs.PathError{Op: "read", Path: name, Err: err}
		}
	}
}
