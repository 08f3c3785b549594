//go:build linux || darwin

package tree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

const canLock = true

// tryLock reports false only if another process has the lock. Some network file systems have no locks.
func tryLock(file *os.File, exclusive bool) bool {
	how := unix.LOCK_SH
	if exclusive {
		how = unix.LOCK_EX
	}
	return !errors.Is(unix.Flock(int(file.Fd()), how|unix.LOCK_NB), unix.EWOULDBLOCK)
}

// releaseLock closes a file. That alone would leave it locked while a forked child has yet to exec.
func releaseLock(file *os.File) {
	_ = unix.Flock(int(file.Fd()), unix.LOCK_UN)
	release(file)
}

func inodeOf(info fs.FileInfo) inode {
	const blockSize = 512
	stat := info.Sys().(*syscall.Stat_t)
	return inode{
		fileID: fileID{device: uint64(stat.Dev), number: stat.Ino}, //nolint:unconvert // narrower on macOS
		links:  int(stat.Nlink), user: int(stat.Uid), group: int(stat.Gid),
		isSparse: stat.Blocks*blockSize < stat.Size,
	}
}

func isFull(err error) bool { return errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) }

func checkWritable(dir string) error {
	return unix.Faccessat(unix.AT_FDCWD, dir, unix.W_OK|unix.X_OK, unix.AT_EACCESS)
}

// freeSpace returns the bytes that the user can still write in a directory, or 0 if that is not known.
func freeSpace(dir string) uint64 {
	var stat unix.Statfs_t
	if unix.Statfs(dir, &stat) != nil {
		return 0
	}
	return stat.Bavail * uint64(stat.Bsize)
}

func syncDir(dir *os.File) error {
	if err := dir.Sync(); !errors.Is(err, unix.EINVAL) { // some file systems cannot
		return err
	}
	return nil
}

func removeIn(dir *os.Root, name string) error { return dir.Remove(name) }

func removeEmptyDir(path string) error { return unix.Rmdir(path) }

func renameOverEmptyDir(from, to string) error { return unix.Rename(from, to) }

// createFile saves the five system calls with which os.OpenFile tries to poll a file.
func createFile(path string) (*os.File, error) {
	for {
		fd, err := unix.Open(path, unix.O_RDWR|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, privateFile)
		if err == nil {
			return os.NewFile(uintptr(fd), path), nil
		}
		if !errors.Is(err, unix.EINTR) {
			return nil, err
		}
	}
}

// nextData returns the first range at or after an offset that is not a hole.
func nextData(file *os.File, offset, size int64) (start, end int64) {
	start, err := file.Seek(offset, unix.SEEK_DATA)
	if errors.Is(err, unix.ENXIO) || start >= size {
		return size, size
	}
	if err == nil {
		end, err = file.Seek(start, unix.SEEK_HOLE)
	}
	if err != nil || start < offset || end <= start {
		return offset, size
	}
	return start, min(end, size)
}

// makeNode makes a pipe, a socket or a device like another.
func makeNode(path string, like fs.FileInfo) error {
	stat := like.Sys().(*syscall.Stat_t)
	return unix.Mknod(path, uint32(stat.Mode), int(stat.Rdev)) //nolint:unconvert // narrower on macOS
}

// setNodeMetadata sets what it may of a link or a special file, without opening it.
func setNodeMetadata(path string, like fs.FileInfo) {
	node := inodeOf(like)
	_ = os.Lchown(path, node.user, node.group)
	if like.Mode()&fs.ModeSymlink == 0 {
		_ = os.Chmod(path, like.Mode())
	}
	times := []unix.Timespec{
		unix.NsecToTimespec(accessTime(like).UnixNano()), unix.NsecToTimespec(like.ModTime().UnixNano()),
	}
	_ = unix.UtimesNanoAt(unix.AT_FDCWD, path, times, unix.AT_SYMLINK_NOFOLLOW)
}

// copyAttributes copies as many extended attributes as it can. ACLs and capabilities are among them.
func copyAttributes(to, from *os.File) (firstErr error) {
	source, target := int(from.Fd()), int(to.Fd())
	list, err := sized(func(buffer []byte) (int, error) { return unix.Flistxattr(source, buffer) })
	if len(list) == 0 || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	names := strings.Split(strings.TrimSuffix(string(list), "\x00"), "\x00")
	slices.Sort(names)
	for _, name := range slices.Backward(names) { // an ACL can take away the right to set "user." ones
		if name == "security.ima" || name == "security.evm" { // these vouch for the old contents and inode
			continue
		}
		value, err := sized(func(buffer []byte) (int, error) { return unix.Fgetxattr(source, name, buffer) })
		if err == nil {
			err = unix.Fsetxattr(target, name, value, 0)
		}
		if err != nil && firstErr == nil && isLoss(name, err) {
			firstErr = fmt.Errorf("its extended attribute %q cannot be kept: %w", name, err)
		}
	}
	return firstErr
}

// isLoss reports whether it matters that an attribute could not be set.
func isLoss(name string, err error) bool {
	if name == "security.selinux" && isRefusal(err) { // as in a container: the policy has chosen the label
		return false
	}
	// The other namespaces are a file system's own, such as Lustre's layout of a file.
	namespace, _, _ := strings.Cut(name, ".")
	return namespace == "user" || namespace == "system" || namespace == "security"
}

// sized calls a function that returns the size of its result if given no buffer.
func sized(get func(buffer []byte) (int, error)) ([]byte, error) {
	size, err := get(nil)
	if err != nil || size == 0 {
		return nil, err
	}
	buffer := make([]byte, size)
	if size, err = get(buffer); err != nil {
		return nil, err
	}
	return buffer[:size], nil
}

// dropInheritedACL removes the ACLs that a new file got from its directory.
func dropInheritedACL(file *os.File) {
	_ = unix.Fremovexattr(int(file.Fd()), "system.posix_acl_access")
	_ = unix.Fremovexattr(int(file.Fd()), "system.posix_acl_default")
}

func hasCapabilities(path string) bool {
	size, err := unix.Lgetxattr(path, "security.capability", nil)
	return err == nil && size > 0
}
