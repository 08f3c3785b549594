package system

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gfxkit/gfxkit/internal/source/vfs"
)

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

// list returns the paths in a directory below a root. isHidden is set if the user may not list it.
func list(root, dir string) (paths []string, isHidden bool) {
	dir = filepath.Join(root, filepath.FromSlash(dir))
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		paths = append(paths, filepath.Join(dir, entry.Name()))
	}
	if !errors.Is(err, fs.ErrPermission) {
		return paths, false
	}
	// The error may be that of a directory above, which says nothing of a database.
	_, err = os.Lstat(dir)
	return paths, err == nil
}

// read calls use with a regular file's contents. It reports false if there is a file that it cannot read.
func read(path string, use func(*io.SectionReader)) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return !errors.Is(err, fs.ErrPermission)
	}
	file, info, err := vfs.OpenFile(path)
	if err != nil {
		return false
	}
	defer file.Close()
	use(io.NewSectionReader(file, 0, info.Size()))
	return true
}
