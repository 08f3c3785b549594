package archive

import (
	"context"
	"errors"
	"path"
	"reflect"

	"github.com/gfxkit/gfxkit/internal/source/vfs"
)

// Folder is a package that lies unpacked on a disk.
type Folder struct {
	Disk vfs.FS
	// Dir is its name there, with no link in it, and Shown the path to display.
	Dir, Shown string
	Kind       Kind
	// Open opens a container in it by its name on the disk, should the scan ask for one.
	Open func(name string) ([]*Tree, error)
}

// OpenFolder returns the tree that the package itself would give, so that it can be installed with
// others. It returns nil if it cannot stand for the folder: if a link leads out, or listing it fails.
func OpenFolder(ctx context.Context, f Folder, leadsOut func(name, link string) bool) *Tree {
	r := newReader(ctx, Options{})
	t := r.newTree()
	t.Kind, t.label, t.root.shown = f.Kind, f.Shown, f.Shown
	err := r.sideBySide(cores(), func(start func(func(reader) error) error) error {
		for queue := []string{"/"}; len(queue) > 0; queue = queue[1:] {
			entries, err := f.Disk.ReadDir(path.Join(f.Dir, queue[0]))
			for i := 0; i < len(entries) && err == nil; i++ {
				name, n := path.Join(queue[0], entries[i].Name), &node{kind: entries[i].Type}
				switch link := entries[i].Link; n.kind {
				case vfs.Dir:
					n, queue = newDir(), append(queue, name)
				case vfs.Regular:
					err = start(func(reader) error { return f.examine(n, path.Join(f.Dir, name)) })
				case vfs.Symlink:
					if n.details = (&details{link: link}); leadsOut(name, link) {
						return errors.ErrUnsupported
					}
				}
				err = errors.Join(err, t.add(name, n))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil
	}
	return t
}

func (f Folder) examine(file *node, name string) error {
	entry, err := f.Disk.Lstat(name)
	file.size = entry.Size
	switch facts := f.Disk.Content(name); {
	case facts.Container || HasArchiveExt(name):
		file.details = &details{inner: &inner{open: func() ([]*Tree, error) { return f.Open(name) }}}
	case !facts.Script && !reflect.ValueOf(*facts).IsZero():
		file.facts = facts
	}
	return err
}
