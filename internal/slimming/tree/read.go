package tree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// lostAndFound is at the top of most Linux file systems. It is fsck's, and only root can list it.
const lostAndFound = "lost+found"

// Read lists the file or directory at a path, which may itself be a link.
// Where the kernel's own file systems are mounted, such as /proc, it lists an empty directory.
func Read(ctx context.Context, path string) (*Tree, error) {
	resolved, info, err := locate(path)
	if err != nil {
		return nil, err
	}
	t := &Tree{Root: resolved, IsFile: !info.IsDir(), givenName: filepath.Base(path)}
	t.listed, t.leftovers = map[string]fs.FileInfo{}, map[string]fs.FileInfo{}
	if t.IsFile {
		t.Root = filepath.Dir(resolved)
		t.add(filepath.Base(resolved), info, "")
	}
	if t.listed["."], err = os.Stat(t.Root); err != nil {
		return nil, err
	}
	if !t.IsFile {
		root, err := os.OpenRoot(t.Root)
		if err != nil {
			return nil, t.failed("list", ".", err)
		}
		defer release(root)
		if err := t.list(ctx, root, "."); err != nil {
			return nil, err
		}
	}
	t.findHardLinks()
	return t, nil
}

// locate returns the real path of a regular file or a directory.
func locate(path string) (string, fs.FileInfo, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", nil, failed("read", path, err)
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return "", nil, failed("read", path, errors.New("it is neither a regular file nor a directory"))
	}
	resolved, err := realPath(path)
	return resolved, info, failed("read", path, err)
}

// realPath resolves links first: filepath.Abs would take ".." after a link to undo it.
func realPath(path string) (string, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil || filepath.IsAbs(path) {
		return path, err
	}
	if path != ".." && !strings.HasPrefix(path, ".."+string(filepath.Separator)) {
		if path, err = filepath.Abs(path); err != nil {
			return "", err
		}
		return filepath.EvalSymlinks(path)
	}
	current, err := realPath(".")
	return filepath.Join(current, path), err
}

func (t *Tree) add(name string, info fs.FileInfo, link string) {
	entry := Entry{Name: name, Mode: info.Mode(), Link: link}
	if info.Mode().IsRegular() {
		entry.Size = info.Size()
	}
	t.Entries = append(t.Entries, entry)
	t.listed[name] = info
}

func (t *Tree) list(ctx context.Context, dir *os.Root, name string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	bases, err := namesIn(dir)
	if err != nil {
		return t.failed("list", name, err)
	}
	for _, base := range bases {
		child := path.Join(name, base)
		info, link, err := describe(dir, base)
		switch {
		case errors.Is(err, fs.ErrNotExist): // deleted just now
		case err != nil:
			return t.failed("read", child, err)
		case isTemporary(base):
			t.leftovers[child] = info
		default:
			t.add(child, info, link)
			if err := t.descend(ctx, dir, child); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *Tree) descend(ctx context.Context, parent *os.Root, name string) error {
	info := t.listed[name]
	if !info.IsDir() {
		return nil
	}
	isMount := inodeOf(info).device != inodeOf(t.listed[path.Dir(name)]).device
	if isMount && isKernelFileSystem(t.path(name)) {
		return nil
	}
	dir, err := parent.OpenRoot(info.Name() + "/.")
	if errors.Is(err, fs.ErrPermission) && info.Name() == lostAndFound {
		return nil
	}
	if err != nil {
		return t.failed("list", name, err)
	}
	defer release(dir)
	return t.list(ctx, dir, name)
}

// namesIn returns the sorted names in a directory.
func namesIn(dir *os.Root) ([]string, error) {
	file, err := dir.Open(".")
	if err != nil {
		return nil, err
	}
	defer release(file)
	names, err := file.Readdirnames(-1)
	slices.Sort(names)
	return names, err
}

func describe(dir *os.Root, name string) (info fs.FileInfo, link string, err error) {
	info, err = dir.Lstat(name)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		link, err = dir.Readlink(name)
	}
	return info, link, err
}

// fileID identifies a file, whatever its name.
type fileID struct{ device, number uint64 }

// inode is what Unix knows of a file beyond fs.FileInfo. On other systems it is zero.
type inode struct {
	fileID
	links       int
	user, group int
	// isSparse is set if the file takes less room than its size.
	isSparse bool
}

func (t *Tree) findHardLinks() {
	names := map[fileID][]*Entry{}
	for i, entry := range t.Entries {
		if node := inodeOf(t.listed[entry.Name]); entry.Mode.IsRegular() && node.links > 1 {
			names[node.fileID] = append(names[node.fileID], &t.Entries[i])
		}
	}
	for _, entries := range names {
		first := entries[0]
		first.LinkedOutside = inodeOf(t.listed[first.Name]).links > len(entries)
		for _, other := range entries[1:] {
			other.SameAs, other.LinkedOutside = first.Name, first.LinkedOutside
		}
	}
}
