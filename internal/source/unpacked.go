package source

import (
	"context"
	"errors"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/source/archive"
	"github.com/gfxkit/gfxkit/internal/source/budget"
	"github.com/gfxkit/gfxkit/internal/source/coinstall"
	"github.com/gfxkit/gfxkit/internal/source/memfs"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/internal/util/parallel"
)

// joinUnpacked finds the arguments that are packages only by their files: directories, and plain archives.
// Those that would be installed with another argument become packages. It returns both lists with that change.
func joinUnpacked(ctx context.Context, o *opener, containers []*memfs.FS, names []string) ([]*memfs.FS, []string) {
	packed := make([]*memfs.FS, len(containers))
	for i, c := range containers {
		packed[i] = asPackage(c)
	}
	disk := sysroot.New(o.disk)
	dirs := loadPackageDirs(ctx, o, findPackageDirs(o.disk, disk, names), packed)

	all := slices.Clone(packed)
	for _, dir := range dirs {
		all = append(all, dir.contents)
	}
	joined := map[*memfs.Node]bool{}
	for _, set := range coinstall.GroupCoinstallable(all) {
		for _, p := range set {
			joined[p.Root()] = joined[p.Root()] || len(set) > 1
		}
	}

	for i, p := range packed {
		if joined[p.Root()] {
			containers[i] = p
		}
	}
	for _, dir := range dirs {
		if joined[dir.contents.Root()] {
			containers = append(containers, dir.contents)
			names = slices.DeleteFunc(names, func(name string) bool { return disk.Find(name, vfs.Dir) == dir.name })
		}
	}
	return containers, names
}

// asPackage returns a plain archive as the kind of package that it holds the files of.
func asPackage(c *memfs.FS) *memfs.FS {
	if c.Kind != memfs.Plain {
		return c
	}
	p := c.Clone()
	p.Kind = packageKind(sysroot.New(c), "/")
	return p
}

// packageKind says what kind of package a directory holds the files of.
func packageKind(root *sysroot.Root, dir string) memfs.Kind {
	// pacman's packages keep their records in hidden files.
	entries := slices.DeleteFunc(root.List(dir), func(e vfs.Entry) bool { return strings.HasPrefix(e.Name, ".") })
	if sysroot.IsPackage(entries) && !root.IsSystem(dir) {
		return memfs.System
	}
	return archive.KindOf(root.FS, dir)
}

// packageDir is a package that lies unpacked on the disk.
type packageDir struct {
	// name has no link in it.
	name, display string
	kind          memfs.Kind
	// contents is what the packed package would give. It is nil until it has been loaded.
	contents *memfs.FS
}

// findPackageDirs returns the distinct directories among names that hold the files of a package.
func findPackageDirs(disk vfs.FS, root *sysroot.Root, names []string) []packageDir {
	var dirs []packageDir
	seen := map[string]bool{}
	for _, name := range names {
		dir := root.Find(name, vfs.Dir)
		if dir == "" || seen[dir] {
			continue
		}
		seen[dir] = true
		if kind := packageKind(root, dir); kind != memfs.Plain {
			dirs = append(dirs, packageDir{name: dir, display: disk.Display(name), kind: kind})
		}
	}
	return dirs
}

// loadPackageDirs loads the directories that have another package of their kind, and returns those that it could.
func loadPackageDirs(ctx context.Context, o *opener, dirs []packageDir, packed []*memfs.FS) []packageDir {
	packedCounts, dirCounts := map[memfs.Kind]int{}, map[memfs.Kind]int{}
	for _, p := range packed {
		packedCounts[p.Kind]++
	}
	for _, dir := range dirs {
		dirCounts[dir.kind]++
	}
	var loaded []packageDir
	for _, dir := range dirs {
		if packedCounts[dir.kind]+dirCounts[dir.kind] < 2 {
			continue
		}
		loader := dirLoader{
			dir:        dir,
			disk:       o.disk,
			fsys:       memfs.New(budget.New(nil)),
			openNested: func(name string) ([]*memfs.FS, error) { return o.openInPackage(ctx, name) },
		}
		if packedCounts[dir.kind] > 0 {
			// Were the kernels of only some parts read, their count would pass for that of the install.
			loader.disk = newDisk(o.opts.memberFacts())
		}
		// After an error the directory stays a plain path, whose visit reports what is wrong with it.
		if err := loader.load(ctx); err == nil {
			dir.contents = loader.fsys
			loaded = append(loaded, dir)
		}
	}
	return loaded
}

var errLinkToHost = errors.New("a symbolic link points outside the package")

// dirLoader reads an unpacked package into fsys.
type dirLoader struct {
	dir  packageDir
	disk vfs.FS
	fsys *memfs.FS
	// openNested opens a container by its name on the disk, should the scan ask for one.
	openNested func(name string) ([]*memfs.FS, error)
}

func (l dirLoader) load(ctx context.Context) error {
	l.fsys.Kind, l.fsys.Path = l.dir.kind, l.dir.display
	l.fsys.Replace("/", func(top *memfs.Node) *memfs.Node { return top.ShownAs(l.dir.display) })
	return parallel.Run(ctx, parallel.Workers(), func(start parallel.StartFunc) error {
		for queue := []string{"/"}; len(queue) > 0; queue = queue[1:] {
			entries, err := l.disk.ReadDir(path.Join(l.dir.name, queue[0]))
			if err != nil {
				return err
			}
			for _, entry := range entries {
				name := path.Join(queue[0], entry.Name)
				if entry.Type == vfs.Dir {
					queue = append(queue, name)
				}
				if err := l.add(name, entry, start); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (l dirLoader) add(name string, entry vfs.Entry, start parallel.StartFunc) error {
	switch entry.Type {
	case vfs.Dir:
		return l.fsys.Add(name, memfs.NewDir())
	case vfs.Symlink:
		if linksToHost(l.dir.kind, name, entry.Link) {
			return errLinkToHost
		}
		return l.fsys.Add(name, memfs.NewSymlink(entry.Link))
	}
	n := &memfs.Node{Type: entry.Type}
	if err := l.fsys.Add(name, n); err != nil || entry.Type != vfs.Regular {
		return err
	}
	return start(func(context.Context) error { return l.examine(n, path.Join(l.dir.name, name)) })
}

// examine fills in a file's node as reading the packed package would.
func (l dirLoader) examine(file *memfs.Node, name string) error {
	entry, err := l.disk.Lstat(name)
	if err != nil {
		return err
	}
	file.Size = entry.Size
	switch facts := l.disk.Content(name); {
	case facts.Container || archive.HasArchiveExt(name):
		file.SetPayload(&memfs.Payload{OpenNested: func() ([]*memfs.FS, error) { return l.openNested(name) }})
		if facts.Container && facts.Host != nil { // a self-extracting program is both
			file.Facts = facts
		}
	case !facts.Script && !reflect.ValueOf(*facts).IsZero():
		file.Facts = facts
	}
	return nil
}

// linksToHost reports whether a link in an unpacked package was made for this machine, as by cp -s.
// A system package's own links may lead anywhere that packages install to.
func linksToHost(kind memfs.Kind, name, link string) bool {
	if path.IsAbs(link) {
		top, _, _ := strings.Cut(strings.TrimLeft(link, "/"), "/")
		return kind != memfs.System || !sysroot.IsPackageDir(top)
	}
	target := path.Join(path.Dir(name[1:]), link)
	return kind != memfs.System && strings.HasPrefix(target+"/", "../")
}
