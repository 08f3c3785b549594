package kerneldir

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/format/marker"
	"github.com/gfxkit/gfxkit/internal/install/scanfs"
	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/install/slimmed"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/internal/util/parallel"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// listing is the files below one kernel directory, and what has been read of them.
// Its names are relative to that directory.
type listing struct {
	fsys *scanfs.FS
	dir  string

	// names has every file, sorted.
	names []string
	// subdirs has the top-level subdirectories, even empty ones.
	subdirs []string
	files   map[string]kernelFile
	// contents has the files that have been read.
	contents map[string]*filescan.File
	// hasMarker is set if slimming left a marker, which is not among the files. slimmed is its set for this library.
	hasMarker bool
	slimmed   slimmed.Set
	// err is the first reason why the listing may be incomplete.
	err error
}

type kernelFile struct {
	realName string
	size     int64
}

// list returns the listing of a directory, given by its real name. It reads no file.
func list(fsys *scanfs.FS, root *sysroot.Root, dir string) *listing {
	l := &listing{fsys: fsys, dir: dir, files: map[string]kernelFile{}, contents: map[string]*filescan.File{}}
	l.addDir(root, dir, "")
	l.names = slices.Sorted(maps.Keys(l.files))
	return l
}

// addDir adds the files below realDir. prefix is "" for the top, or else its relative name with a slash.
func (l *listing) addDir(root *sysroot.Root, realDir, prefix string) {
	if l.fsys.Cancelled() {
		return
	}
	entries, err := l.fsys.ReadDir(realDir)
	if err != nil {
		l.markIncomplete(strings.TrimSuffix(prefix, "/"), realDir, err)
	}
	isTop := prefix == ""
	for i, found := range resolveEntries(root.For(realDir), realDir, entries) {
		name := prefix + entries[i].Name
		switch {
		case name == marker.Name:
			l.hasMarker = true
		case found.err != nil:
			if !sysroot.IsAbsent(found.err) {
				l.markIncomplete(name, path.Join(realDir, entries[i].Name), found.err)
			}
		case found.entry.Type == vfs.Regular:
			l.files[name] = kernelFile{realName: found.realName, size: found.entry.Size}
		case found.entry.Type != vfs.Dir, sysroot.Within(realDir, found.realName):
			// It is a pipe or the like, or a symbolic link back up.
		case isTop:
			l.subdirs = append(l.subdirs, name)
			l.addDir(root, found.realName, name+"/")
		case entries[i].Type == vfs.Dir:
			// Links to directories count only at the top, where one GPU's may stand for another's. So none can loop.
			l.addDir(root, found.realName, name+"/")
		}
	}
}

// readMarker reads what slimming recorded of a library's files.
func (l *listing) readMarker(root *sysroot.Root, kind inventory.SideKind) {
	if !l.hasMarker {
		return
	}
	for _, set := range slimmed.In(root, l.dir) {
		if set.Kind == kind {
			l.slimmed = set
		}
	}
}

// resolvedEntry is where an entry of a directory leads.
type resolvedEntry struct {
	realName string
	entry    vfs.Entry
	err      error
}

func resolveEntries(root *sysroot.Root, realDir string, entries []vfs.Entry) []resolvedEntry {
	resolved := make([]resolvedEntry, len(entries))
	parallel.Each(len(entries), func(i int) {
		r := &resolved[i]
		r.realName, r.entry, r.err = root.ResolveIn(realDir, entries[i].Name)
	})
	return resolved
}

// markIncomplete records that something could not be listed. Its relative name is "" for the directory itself.
func (l *listing) markIncomplete(name, fullName string, err error) {
	l.fsys.AddPartProblem(fullName, err)
	switch {
	case l.err != nil:
	case name == "":
		l.err = err
	default:
		l.err = fmt.Errorf("%s: %w", name, err)
	}
}

func (l *listing) has(name string) bool {
	_, ok := l.files[name]
	return ok
}

// isEmpty reports whether a file is absent, or has a length of 0.
func (l *listing) isEmpty(name string) bool { return l.files[name].size == 0 }

// firstOf returns the first of the names that is a file, or "".
func (l *listing) firstOf(names ...string) string {
	if i := slices.IndexFunc(names, l.has); i >= 0 {
		return names[i]
	}
	return ""
}

// withPrefix returns the names that start with prefix. The caller must not modify the result.
func (l *listing) withPrefix(prefix string) []string {
	start, _ := slices.BinarySearch(l.names, prefix)
	end := start
	for end < len(l.names) && strings.HasPrefix(l.names[end], prefix) {
		end++
	}
	return l.names[start:end]
}

// read reads files in parallel, and records a problem for each that fails.
// It passes over names that are not files, or that have been read.
func (l *listing) read(names ...string) {
	names = sliceutil.Filter(names, func(name string) bool { return l.contents[name] == nil && l.has(name) })
	contents := make([]*filescan.File, len(names))
	parallel.Each(len(names), func(i int) { contents[i] = l.fsys.Read(l.files[names[i]].realName) })
	for i, name := range names {
		l.contents[name] = contents[i]
		if err := contents[i].Err; err != nil {
			l.fsys.AddPartProblem(path.Join(l.dir, name), err)
		}
	}
}

// readListed reads what [Options.List] asks for.
// It leaves out Tensile's data files, which hold no code: a choice reads those that it needs.
func (l *listing) readListed(wanted func(target.Processor) bool) {
	l.read(sliceutil.Filter(l.names, func(name string) bool {
		if id, _, _, ok := filescan.TargetInName(name); ok && !wanted(id.Processor) {
			return false
		}
		return !filescan.IsTensileData(path.Base(name))
	})...)
}

// newChoice returns a choice whose path is a file or subdirectory.
func (l *listing) newChoice(name string, targets ...target.ID) inventory.Choice {
	return inventory.Choice{Path: l.fsys.Display(path.Join(l.dir, name)), Targets: targets}
}

// addCode reads files of GPU code, which must exist, and adds their bundles to a choice.
func (l *listing) addCode(choice *inventory.Choice, names []string) {
	l.read(names...)
	for _, name := range names {
		content := l.contents[name]
		choice.Bundles = append(choice.Bundles, content.Bundles...)
		switch {
		case content.Err != nil:
			markCorrupt(choice, name, content.Err)
		case len(content.Bundles) == 0:
			markCorrupt(choice, name, scanfs.ErrNoCode)
			l.fsys.AddPartProblem(path.Join(l.dir, name), scanfs.ErrNoCode)
		}
	}
}

// markCorrupt records why one of a choice's files cannot be used, unless the choice has such a reason already.
func markCorrupt(choice *inventory.Choice, name string, err error) {
	if choice.Damage == "" {
		choice.Damage = name + ": " + err.Error()
	}
}

func (l *listing) totalSize() int64 {
	var size int64
	for _, file := range l.files {
		size += file.size
	}
	return size
}

// bundlesRead returns the code in the files that have been read. A file with several names counts once.
func (l *listing) bundlesRead() []inventory.Bundle {
	var bundles []inventory.Bundle
	seen := map[*filescan.File]bool{}
	for _, name := range l.names {
		if content := l.contents[name]; content != nil && len(content.Bundles) > 0 && !seen[content] {
			seen[content] = true
			bundles = scope.AppendBundles(bundles, l.fsys.Display(path.Join(l.dir, name)), content.Bundles)
		}
	}
	return bundles
}

// The extensions of code objects. Tensile tells its two kinds of kernel apart by them.
const (
	assemblyExt = ".co"
	sourceExt   = ".hsaco"
)

func isCodeName(name string) bool {
	ext := path.Ext(name)
	return ext == assemblyExt || ext == sourceExt
}

// parseGPUDir returns the target of a directory whose whole name is one, such as "gfx90a-xnack+".
func parseGPUDir(name string) (target.ID, bool) {
	id, before, after, ok := filescan.TargetInName(name)
	return id, ok && before == "" && after == ""
}
