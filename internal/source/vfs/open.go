package vfs

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/gfxkit/gfxkit/internal/util/pathutil"
)

// File is an open file of this machine.
type File interface {
	io.ReaderAt
	io.Closer
}

// StatPath describes the file at a path of this operating system, and follows links.
func StatPath(osPath string) (fs.FileInfo, error) { return os.Stat(osPath) }

// ListPath returns the sorted base names in the directory at a path of this operating system, as far as it can be read.
func ListPath(osDir string) []string {
	if info, err := os.Stat(osDir); err != nil || !info.IsDir() { // opening a pipe could wait for ever
		return nil
	}
	entries, _ := os.ReadDir(osDir)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

// PathExists reports whether there is anything at a path, even a broken link.
func PathExists(osPath string) bool {
	_, err := os.Lstat(osPath)
	return err == nil
}

// OpenFile opens a regular file. Should a pipe have taken its place since it was listed, it does not wait.
func OpenFile(osPath string) (File, fs.FileInfo, error) {
	file, err := os.OpenFile(osPath, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, pathutil.UnwrapPathError(err)
	}
	info, err := file.Stat()
	if err != nil {
		_ = file.Close() // opened for reading
		return nil, nil, pathutil.UnwrapPathError(err)
	}
	return file, info, nil
}

// ReadStart returns a regular file's first bytes, up to a limit.
func ReadStart(osPath string, limit int64) (string, error) {
	file, info, err := OpenFile(osPath)
	if err != nil {
		return "", err
	}
	defer file.Close()
	var text strings.Builder
	size := min(limit, info.Size())
	text.Grow(int(size))
	_, err = io.Copy(&text, io.NewSectionReader(file, 0, size))
	return text.String(), err
}

// OpenPipe opens a pipe, and waits until it has a writer. Closing it ends a read that waits.
func OpenPipe(osPath string) (io.ReadCloser, error) {
	file, err := os.Open(osPath)
	if err != nil {
		return nil, pathutil.UnwrapPathError(err)
	}
	return file, nil
}

// OpenWithin opens the regular file at a slash-separated name below a directory. No link may lead out of that.
func OpenWithin(osDir, name string) (io.ReadCloser, error) {
	dir, err := os.OpenRoot(osDir)
	if err != nil {
		return nil, pathutil.UnwrapPathError(err)
	}
	defer dir.Close() //nolint:errcheck // opened for reading
	name = filepath.FromSlash(name)
	info, err := dir.Stat(name)
	if err != nil {
		return nil, pathutil.UnwrapPathError(err)
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	file, err := dir.Open(name)
	if err != nil {
		return nil, pathutil.UnwrapPathError(err)
	}
	return file, nil
}

// FileMap maps files to values. All names of one file have the same value, until the file is modified.
// The zero FileMap is empty. It is not safe for concurrent use.
type FileMap[V any] struct {
	buckets map[fileKey][]fileValue[V]
}

// fileKey narrows the search for a file, as there is no portable way to hash its identity.
type fileKey struct{ size, modified int64 }

type fileValue[V any] struct {
	info  fs.FileInfo
	value V
}

func keyOf(info fs.FileInfo) fileKey {
	return fileKey{size: info.Size(), modified: info.ModTime().UnixNano()}
}

// Get returns the value of a file, and whether it has one.
func (m *FileMap[V]) Get(info fs.FileInfo) (value V, ok bool) {
	for _, entry := range m.buckets[keyOf(info)] {
		if os.SameFile(info, entry.info) {
			return entry.value, true
		}
	}
	return value, false
}

// Add gives a value to a file that has none.
func (m *FileMap[V]) Add(info fs.FileInfo, value V) {
	if m.buckets == nil {
		m.buckets = map[fileKey][]fileValue[V]{}
	}
	key := keyOf(info)
	m.buckets[key] = append(m.buckets[key], fileValue[V]{info: info, value: value})
}
