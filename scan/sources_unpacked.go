package scan

import (
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/source/archive"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
)

// joinUnpacked takes the arguments that are packages only by their files, a folder or a plain archive,
// and makes packages of those that would be installed with another. The rest of both lists stays as it is.
func (o *opener) joinUnpacked(containers []*archive.Tree, names []string) ([]*archive.Tree, []string) {
	disk := sysroot.New(o.disk)
	packages, counts := slices.Clone(containers), map[archive.Kind]int{}
	for i, t := range packages {
		if t.Kind == archive.Plain {
			retyped := *t
			retyped.Kind, packages[i] = packageKind(sysroot.New(t), "/"), &retyped
		}
		counts[packages[i].Kind]++
	}
	var folders []archive.Folder
	for _, name := range names {
		dir := disk.Find(name, vfs.Dir)
		if dir != "" && !slices.ContainsFunc(folders, func(f archive.Folder) bool { return f.Dir == dir }) {
			folders = append(folders, archive.Folder{Disk: o.disk, Dir: dir, Shown: o.disk.Display(name), Kind: packageKind(disk, dir), Open: o.found})
			counts[folders[len(folders)-1].Kind]++
		}
	}
	var dirs []string
	for _, folder := range folders {
		if folder.Kind == archive.Plain || counts[folder.Kind] < 2 {
			continue
		}
		if slices.ContainsFunc(packages[:len(containers)], func(t *archive.Tree) bool { return t.Kind == folder.Kind }) {
			// Were the kernels of only some parts read, their count would pass for that of the install.
			folder.Disk = newDisk(o.opts.packedFacts())
		}
		if t := archive.OpenFolder(o.ctx, folder, func(name, link string) bool { return leadsOut(folder.Kind, name, link) }); t != nil {
			packages, dirs = append(packages, t), append(dirs, folder.Dir)
		}
	}

	joined := slices.Concat(slices.DeleteFunc(archive.Together(packages), func(set []*archive.Tree) bool { return len(set) == 1 })...)
	packed := len(containers)
	for i, t := range packages {
		switch {
		case !slices.ContainsFunc(joined, t.Same):
		case i < packed:
			containers[i] = t
		default:
			containers = append(containers, t)
			names = slices.DeleteFunc(names, func(name string) bool { return disk.Find(name, vfs.Dir) == dirs[i-packed] })
		}
	}
	return containers, names
}

// packageKind says what kind of package a folder holds the files of.
func packageKind(r *sysroot.Root, dir string) archive.Kind {
	// pacman's packages keep their records in hidden files.
	entries := slices.DeleteFunc(r.List(dir), func(e vfs.Entry) bool { return strings.HasPrefix(e.Name, ".") })
	if sysroot.IsPackage(entries) && !r.IsSystem(dir) {
		return archive.System
	}
	return archive.KindOf(r.FS, dir)
}

// leadsOut reports whether a link in an unpacked package was made for this machine, as by cp -s.
func leadsOut(kind archive.Kind, name, link string) bool {
	if !path.IsAbs(link) {
		return kind != archive.System && strings.HasPrefix(path.Join(path.Dir(name[1:]), link)+"/", "../")
	}
	top, _, _ := strings.Cut(strings.TrimLeft(link, "/"), "/")
	return kind != archive.System || !sysroot.IsPackageDir(top)
}
