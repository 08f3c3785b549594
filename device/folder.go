package device

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// sysFolder is a folder of small files, as sysfs and its copies are. Unlike os.DirFS it
// neither waits on a pipe nor reads a huge file whole.
type sysFolder string

func (f sysFolder) Open(name string) (fs.File, error) {
	file, err := openNoWait(filepath.Join(string(f), filepath.FromSlash(name)))
	if err != nil {
		return nil, err
	}
	return file, nil
}

func (f sysFolder) Stat(name string) (fs.FileInfo, error) {
	return os.Stat(filepath.Join(string(f), filepath.FromSlash(name)))
}

func (f sysFolder) ReadFile(name string) ([]byte, error) {
	// The kernel gives each of these files one page, and fills less than half of it.
	const page = 4096
	file, err := f.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.(io.Closer).Close()
	data := make([]byte, page)
	n, err := file.Read(data)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return data[:n], err
}

func openNoWait(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}
