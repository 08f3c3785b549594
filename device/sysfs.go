package device

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/gfxkit/gfxkit/target"
)

// sysfsDir is an [fs.FS] for a directory of small files, such as sysfs or a copy of it.
// Unlike os.DirFS, it neither blocks on a pipe nor reads all of a huge file.
type sysfsDir string

const (
	sysfsOpenFlags = syscall.O_RDONLY | syscall.O_NONBLOCK | syscall.O_CLOEXEC
	// sysfsFileSize is the one page that the kernel gives each file. KFD fills less than half of it.
	sysfsFileSize = 4096
)

func (d sysfsDir) path(name string) string { return filepath.Join(string(d), name) }

func (d sysfsDir) Open(name string) (fs.File, error) {
	file, err := os.OpenFile(d.path(name), sysfsOpenFlags, 0)
	if err != nil {
		return nil, err
	}
	return file, nil
}

func (d sysfsDir) Stat(name string) (fs.FileInfo, error) { return os.Stat(d.path(name)) }

// ReadFile returns the first page of a file. It avoids os.File, whose set-up costs more than the read.
func (d sysfsDir) ReadFile(name string) ([]byte, error) {
	var page [sysfsFileSize]byte
	for {
		n, err := readOnce(d.path(name), page[:])
		if err == nil {
			return bytes.Clone(page[:n]), nil
		}
		if !errors.Is(err, syscall.EINTR) {
			return nil, &fs.PathError{Op: "read", Path: name, Err: err}
		}
	}
}

func readOnce(path string, buf []byte) (int, error) {
	fd, err := syscall.Open(path, sysfsOpenFlags, 0)
	if err != nil {
		return 0, err
	}
	defer syscall.Close(fd) //nolint:errcheck // it was only read
	return syscall.Read(fd, buf)
}

func exists(files fs.FS, name string) bool {
	_, err := fs.Stat(files, name)
	return err == nil
}

// readLine returns the text of a one-line file, or "" if it cannot be read.
func readLine(files fs.FS, name string) string {
	data, _ := fs.ReadFile(files, name)
	return string(bytes.TrimSpace(data))
}

// readPCIID returns the ID, without revision, of the AMD device that the sysfs directory dir describes.
func readPCIID(files fs.FS, dir string) (target.PCIID, bool) {
	return parseAMDDeviceID(strings.TrimPrefix(readLine(files, dir+"/device"), "0x"))
}

// readPCIRevision returns the revision of the device that the sysfs directory dir describes.
func readPCIRevision(files fs.FS, dir string) (revision uint8, ok bool) {
	n, err := strconv.ParseUint(readLine(files, dir+"/revision"), 0, 8)
	return uint8(n), err == nil
}
