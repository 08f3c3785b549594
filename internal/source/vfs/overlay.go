package vfs

import (
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/format/splice"
)

// Changes are changes to a disk that have not been made. They give the new contents for each real name,
// or nil for one that is deleted. Names with the same contents are hard links.
type Changes map[string]*splice.List

// overlay is a disk as it would be after some changes.
type overlay struct {
	*Disk
	changes Changes
	// written lists, for each directory, the base names that have new contents.
	written map[string][]string
	facts   map[*splice.List]func() *filescan.File
}

// With returns the disk as it would be after the changes.
func (d *Disk) With(changes Changes) FS {
	o := &overlay{
		Disk:    d,
		changes: changes,
		written: map[string][]string{},
		facts:   map[*splice.List]func() *filescan.File{},
	}
	for name, contents := range changes {
		if contents != nil {
			o.written[path.Dir(name)] = append(o.written[path.Dir(name)], path.Base(name))
			o.facts[contents] = sync.OnceValue(func() *filescan.File { return o.read(name, contents) })
		}
	}
	return o
}

func (o *overlay) Lstat(name string) (Entry, error) {
	contents, isChanged := o.changes[name]
	switch {
	case !isChanged:
		return o.Disk.Lstat(name)
	case contents == nil:
		return Entry{}, fs.ErrNotExist
	}
	return Entry{Name: path.Base(name), Type: Regular, Size: contents.Size()}, nil
}

func (o *overlay) ReadDir(dir string) ([]Entry, error) {
	entries, err := o.Disk.ReadDir(dir)
	entries = slices.DeleteFunc(entries, func(e Entry) bool {
		_, isChanged := o.changes[path.Join(dir, e.Name)]
		return isChanged
	})
	for _, base := range o.written[dir] {
		entries = append(entries, Entry{Name: base, Type: Regular})
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, err
}

func (o *overlay) Content(name string) *filescan.File {
	contents, isChanged := o.changes[name]
	switch {
	case !isChanged:
		return o.Disk.Content(name)
	case contents == nil:
		return &filescan.File{Err: fs.ErrNotExist}
	}
	return o.facts[contents]()
}

func (o *overlay) read(name string, contents *splice.List) *filescan.File {
	var old io.ReaderAt = strings.NewReader("") // a file that is created has none
	if file, _, err := OpenFile(DiskPath(name)); err == nil {
		defer file.Close()
		old = file
	}
	options := o.options
	options.Reopen = nil    // that would give the old contents
	options.Kernels = false // an earlier scan may have wanted them for its fixes
	return filescan.Read(name, contents.Reader(old), contents.Size(), options)
}
