package record

import (
	"cmp"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/splice"
	"github.com/gfxkit/gfxkit/internal/slimming/sidefiles"
	"github.com/gfxkit/gfxkit/internal/slimming/tree"
)

// outcome is the tree as it is after the changes.
type outcome struct {
	// root is slash-separated, and starts and ends with a slash.
	root    string
	files   map[string]*file
	deleted map[string]bool
	// markers has each directory's marker file.
	markers map[string]string
	read    func(name string, use func(io.ReaderAt) error) error
}

// file is an entry after the changes.
type file struct {
	tree.Entry
	// contents is nil unless this run writes it.
	contents *splice.List
	isNew    bool
	// isSlimmed is set if this run or an earlier one wrote it.
	isSlimmed bool
	// mayKeepSize is set for the small text files, which can change without changing their size.
	mayKeepSize bool
}

func (f *file) replace(contents *splice.List) {
	f.contents = contents
	f.isSlimmed = true
}

func newOutcome(in Input) *outcome {
	o := &outcome{
		root:    strings.TrimSuffix(absolute(cmp.Or(in.Root, "\x00")), "/") + "/", // no row names the latter
		files:   make(map[string]*file, len(in.Entries)),
		deleted: map[string]bool{},
		markers: map[string]string{},
		read:    in.Read,
	}
	for _, entry := range in.Entries {
		o.files[entry.Name] = &file{Entry: entry}
	}
	for _, name := range in.Slimmed {
		if f := o.files[name]; f != nil {
			f.isSlimmed = true
			cmp.Or(o.files[f.SameAs], f).isSlimmed = true
		}
	}
	for _, change := range in.Changes {
		o.apply(change)
	}
	for name, f := range o.files {
		if sidefiles.IsMarker(name) && f.Mode.IsRegular() {
			o.markers[path.Dir(name)] = name
			f.isSlimmed, f.mayKeepSize = true, true
		}
	}
	for _, f := range o.files {
		if first := o.files[f.SameAs]; first != nil && first.isSlimmed {
			f.replace(cmp.Or(f.contents, first.contents))
		}
	}
	return o
}

func (o *outcome) apply(change tree.Change) {
	if change.Contents == nil {
		delete(o.files, change.Name)
		o.deleted[change.Name] = true
		return
	}
	if o.files[change.Name] == nil {
		o.files[change.Name] = &file{Entry: tree.Entry{Name: change.Name}, isNew: true}
	}
	o.files[change.Name].replace(change.Contents)
}

// size returns the length that the file has after the changes.
func (f *file) size() int64 {
	if f.contents != nil {
		return f.contents.Size()
	}
	return f.Size
}

// readNew calls use with the contents that a file has after the changes.
func (o *outcome) readNew(f *file, use func(io.Reader) error) error {
	if f.isNew {
		return use(f.contents.Reader(nil))
	}
	return o.read(f.Name, func(old io.ReaderAt) error {
		if f.contents != nil {
			return use(f.contents.Reader(old))
		}
		return use(io.NewSectionReader(old, 0, f.Size))
	})
}

// markerFor returns the nearest marker file that explains why a file is gone, or "".
func (o *outcome) markerFor(name string) string {
	for dir := name; dir != "."; {
		dir = path.Dir(dir)
		if marker := o.markers[dir]; marker != "" && sidefiles.Explains(marker, name) {
			return marker
		}
	}
	return ""
}

// locate returns the name that a row's path has in the tree, where there may be no such entry. It is "" for a path
// outside. Links to directories, such as lib64, are followed.
func (o *outcome) locate(site, listed string) string {
	if listed == "" {
		return ""
	}
	listed = strings.ReplaceAll(listed, `\`, "/") // installers on Windows may write either
	return o.resolve(path.Join(o.root, site), listed, false)
}

// describedBy returns the regular file whose hash or size a row has, or nil.
func (o *outcome) describedBy(site string, r *row) *file {
	if r.isBlank() {
		return nil
	}
	f := o.files[o.locate(site, r.path)]
	// The row of a link is about its text in a wheel, and otherwise about the file that it leads to.
	if f != nil && f.Mode&fs.ModeSymlink != 0 && !r.hasSize(int64(len(f.Link))) {
		f = o.files[o.resolve(o.root, f.Name, true)]
	}
	if f == nil || !f.Mode.IsRegular() {
		return nil
	}
	return f
}

// resolve follows a path from an absolute directory, through the tree's links. It returns "" for a loop.
func (o *outcome) resolve(dir, rest string, followLast bool) string {
	const maxLinks = 40 // as in Linux
	dir, rest = restart(dir, rest)
	for links := 0; rest != ""; {
		var element string
		element, rest, _ = strings.Cut(rest, "/")
		next := path.Join(dir, element)
		link := o.files[o.nameOf(next)]
		if link == nil || link.Mode&fs.ModeSymlink == 0 || (rest == "" && !followLast) {
			dir = next
			continue
		}
		links++
		if links > maxLinks {
			return ""
		}
		dir, rest = restart(dir, filepath.ToSlash(link.Link)+"/"+rest)
	}
	return o.nameOf(dir)
}

// restart goes back to the top for an absolute path.
func restart(dir, rest string) (string, string) {
	if path.IsAbs(rest) || filepath.IsAbs(rest) {
		return "/", rest
	}
	return dir, rest
}

func (o *outcome) nameOf(absolute string) string {
	if name, ok := strings.CutPrefix(absolute, o.root); ok {
		return name
	}
	return ""
}

// absolute returns a path of this machine with slashes, and with one before Windows's drive letter.
func absolute(name string) string { return path.Join("/", filepath.ToSlash(name)) }

// relative returns the path from a directory of the tree to a name in it.
func relative(dir, name string) string {
	rel, _ := filepath.Rel(dir, name) // both are below the root
	return filepath.ToSlash(rel)
}
