//go:build !linux && !darwin

package tree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Windows has no advisory locks, inodes or extended attributes. A new file gets its directory's ACL, and
// each name of a hard link is replaced on its own.

const canLock = false

func tryLock(*os.File, bool) bool { return true }

func releaseLock(file *os.File) { release(file) }

func inodeOf(fs.FileInfo) inode { return inode{} }

func isFull(err error) bool {
	const handleDiskFull, diskFull = syscall.Errno(39), syscall.Errno(112)
	return errors.Is(err, handleDiskFull) || errors.Is(err, diskFull)
}

func checkWritable(string) error { return nil }

func freeSpace(string) uint64 { return 0 }

func syncDir(*os.File) error { return nil }

// removeIn falls back on the path where the call that os.Root uses is not implemented, as in Wine 8.
func removeIn(dir *os.Root, name string) error {
	const invalidFunction = syscall.Errno(1)
	if err := dir.Remove(name); !errors.Is(err, invalidFunction) {
		return err
	}
	return os.Remove(filepath.Join(dir.Name(), name))
}

func removeEmptyDir(path string) error { return syscall.Rmdir(path) }

func renameOverEmptyDir(string, string) error { return errors.ErrUnsupported }

func createFile(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, privateFile)
}

func nextData(_ *os.File, offset, size int64) (start, end int64) { return offset, size }

func makeNode(string, fs.FileInfo) error { return errors.ErrUnsupported }

func setNodeMetadata(string, fs.FileInfo) {}

func copyAttributes(_, _ *os.File) error { return nil }

func dropInheritedACL(*os.File) {}

func hasCapabilities(string) bool { return false }
