package sidefiles

import (
	"io"
	"io/fs"
	"path"
	"slices"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/format/marker"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/slimming/tree"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// finder is the state of one call of [Find].
type finder struct {
	Input
	byName map[string]*tree.Entry
	// children has the entries of each directory, sorted by name.
	children map[string][]*tree.Entry
	// parts has the parts of the inventory that lie in the tree.
	parts map[string]*inventory.Part
	// markers has the marker of each directory that has an entry of that name. It is nil if that is no valid marker.
	markers map[string]*marker.Marker

	sets    []*set
	groupOf map[string]*group
}

// set is side files among which the software picks by GPU.
type set struct {
	dir  string
	kind inventory.SideKind
	// pattern is as in [marker.Set].
	pattern string
	groups  []*group
}

// group is the files of one processor or family in a set.
type group struct {
	set  *set
	name string
	// targets are what its name stands for. There are none if that cannot be told.
	targets []target.ID
	// alsoFor are more processors that may load its files.
	alsoFor []target.Processor
	// files has the regular files and the links. dirs has each directory before those in it.
	files, dirs []*tree.Entry

	isNeeded bool
	skipped  string
	// isLocked is set if a file must not be changed.
	isLocked bool
}

func (g *group) goes() bool { return !g.isNeeded && g.skipped == "" && !g.isLocked }

func (g *group) processors() []target.Processor {
	return sliceutil.AppendUnique(processorsOf(g.targets), g.alsoFor...)
}

func processorsOf(ids []target.ID) []target.Processor {
	var processors []target.Processor
	for _, id := range ids {
		processors = sliceutil.AppendUnique(processors, id.Processor)
	}
	return processors
}

func newFinder(in Input) *finder {
	f := &finder{
		Input:    in,
		byName:   map[string]*tree.Entry{},
		children: map[string][]*tree.Entry{},
		parts:    map[string]*inventory.Part{},
		markers:  map[string]*marker.Marker{},
		groupOf:  map[string]*group{},
	}
	for _, entry := range in.Entries {
		f.addEntry(entry)
	}
	for dir, entries := range f.children {
		slices.SortFunc(entries, compareNames)
		if entry := f.byName[path.Join(dir, marker.Name)]; entry != nil {
			f.markers[dir] = f.scan(entry).Marker()
		}
	}
	for _, install := range in.Inventory.Installs {
		for i := range install.Parts {
			if name, ok := in.NameOf(install.Parts[i].Path); ok {
				f.parts[name] = &install.Parts[i]
			}
		}
	}
	return f
}

// addEntry adds an entry and the directories above it, which a wheel need not list.
func (f *finder) addEntry(entry tree.Entry) {
	if entry.Name == "." || entry.Name == "" || f.byName[entry.Name] != nil {
		return
	}
	dir := path.Dir(entry.Name)
	f.byName[entry.Name] = &entry
	f.children[dir] = append(f.children[dir], &entry)
	f.addEntry(tree.Entry{Name: dir, Mode: fs.ModeDir | impliedDir})
}

// impliedDir marks a directory that is not among the input's entries.
const impliedDir = fs.ModeIrregular

// below returns all that a directory holds, with each directory before its own entries.
func (f *finder) below(dir string) []*tree.Entry {
	var entries []*tree.Entry
	for _, entry := range f.children[dir] {
		entries = append(append(entries, entry), f.below(entry.Name)...)
	}
	return entries
}

// scan returns what a file holds. It is zero for a link or a directory.
func (f *finder) scan(entry *tree.Entry) *filescan.File {
	file := &filescan.File{}
	if !entry.Mode.IsRegular() {
		return file
	}
	err := f.Read(entry.Name, func(r io.ReaderAt) error {
		// An index is read only for a wanted processor. Code tells its targets without that.
		isIndex := filescan.IsTensileData(path.Base(entry.Name))
		file = filescan.Read(entry.Name, r, entry.Size, filescan.Options{
			Wants: func(target.Processor) bool { return isIndex },
		})
		return nil
	})
	if err != nil {
		return &filescan.File{Err: err}
	}
	return file
}

// setIn returns a set. It makes one if there is none.
func (f *finder) setIn(dir string, kind inventory.SideKind, pattern string) *set {
	i := slices.IndexFunc(f.sets, func(s *set) bool { return s.dir == dir && s.kind == kind && s.pattern == pattern })
	if i >= 0 {
		return f.sets[i]
	}
	f.sets = append(f.sets, &set{dir: dir, kind: kind, pattern: pattern})
	return f.sets[len(f.sets)-1]
}

// add puts an entry in a set's group of that name, unless it is in a group already or is a pipe or the like.
func (f *finder) add(s *set, name string, entry *tree.Entry, targets []target.ID, alsoFor ...target.Processor) {
	isSpecial := !entry.Mode.IsDir() && !entry.Mode.IsRegular() && !isLink(entry)
	if f.groupOf[entry.Name] != nil || isSpecial {
		return
	}
	g := s.group(name)
	if g == nil {
		g = &group{set: s, name: name}
		s.groups = append(s.groups, g)
	}
	g.targets = sliceutil.AppendUnique(g.targets, targets...)
	g.alsoFor = sliceutil.AppendUnique(g.alsoFor, alsoFor...)
	switch {
	case !entry.Mode.IsDir():
		g.files = append(g.files, entry)
	case entry.Mode&impliedDir == 0:
		g.dirs = append(g.dirs, entry)
	}
	f.groupOf[entry.Name] = g
}

func (s *set) group(name string) *group {
	if i := slices.IndexFunc(s.groups, func(g *group) bool { return g.name == name }); i >= 0 {
		return s.groups[i]
	}
	return nil
}

// stays reports whether an entry is still there afterwards.
func (f *finder) stays(entry *tree.Entry) bool {
	if g := f.groupOf[entry.Name]; g == nil || !g.goes() {
		return true
	}
	return entry.Mode.IsDir() && (slices.ContainsFunc(f.children[entry.Name], f.stays) || f.Locked(entry.Name))
}

// relative returns a name below the set's directory.
func (s *set) relative(name string) string {
	if s.dir == "." {
		return name
	}
	return name[len(s.dir)+1:]
}

func (s *set) isTensile() bool { return rocm.LibraryOfKind(s.kind).HasLayout(rocm.LayoutTensile) }

func isLink(entry *tree.Entry) bool { return entry.Mode&fs.ModeSymlink != 0 }
