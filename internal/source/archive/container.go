package archive

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/memfs"
	"github.com/gfxkit/gfxkit/internal/source/pkgdb"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/internal/util/strutil"
	"github.com/gfxkit/gfxkit/inventory"
)

// readContainer reads a file of any format. Wheels, conda packages and saved images are
// plain zip or tar files, so they are told by their members afterwards.
func readContainer(s scope, in input) ([]*memfs.FS, error) {
	f := formatOf(in.head)
	if f == nil {
		return nil, ErrNotContainer
	}
	s.inWheel = strutil.HasSuffixFold(in.name, ".whl")
	fsys, err := s.descend(f, in)
	if err != nil {
		return nil, err
	}
	return classify(s, in.name, fsys)
}

// classify tells from the members what the container of that name is.
func classify(s scope, name string, fsys *memfs.FS) (_ []*memfs.FS, err error) {
	if fsys.Kind == memfs.Plain && sysroot.New(fsys).IsSandbox("/") {
		readApptainerEnv(fsys)
	}
	dirs := imageDirs(s, fsys)
	topHoldsImages := fsys.Kind == memfs.Plain && slices.Contains(dirs, "/")
	if topHoldsImages {
		dirs = slices.DeleteFunc(dirs, func(dir string) bool { return dir == "/" })
	}
	if err := assembleImages(s, fsys, dirs); err != nil {
		return nil, err
	}
	switch {
	case fsys.Kind != memfs.Plain:
	case topHoldsImages:
		return splitImages(s, fsys)
	case isCondaV2(fsys):
		fsys, err = condaPayload(fsys)
	case s.inWheel:
		fsys.Kind = memfs.Wheel
	default:
		fsys.Kind = KindOf(fsys, "/")
	}
	if err != nil {
		return nil, err
	}
	fsys.Package = cmp.Or(fsys.Package, packageByName(fsys, path.Base(name)))
	return []*memfs.FS{fsys}, nil
}

// packageByName knows the packages whose managers fix the name of their file, or of a wheel's metadata.
func packageByName(fsys *memfs.FS, base string) inventory.Package {
	const afterCondaName, afterPacmanName = 2, 3 // version and build; version, release and architecture
	var pkg inventory.Package
	switch {
	case fsys.Kind == memfs.Wheel:
		for _, entry := range slices.Sorted(maps.Keys(fsys.Root().Children())) {
			if distribution, ok := strings.CutSuffix(entry, rocm.DistInfoSuffix); ok {
				pkg.Manager = inventory.Pip
				pkg.Name, pkg.Version = pkgdb.SplitDistribution(distribution)
			}
		}
	case fsys.Kind == memfs.Conda:
		pkg.Manager = inventory.Conda
		pkg.Name, pkg.Version = pkgdb.SplitName(base, afterCondaName)
	case fsys.Lookup("/.PKGINFO") != nil && strings.Contains(base, ".pkg.tar"):
		pkg.Manager = inventory.Pacman
		pkg.Name, _ = pkgdb.SplitName(base, afterPacmanName)
	}
	return pkg
}

// KindOf tells a wheel and a conda package by their files, packed or not. Any other directory is [memfs.Plain].
func KindOf(fsys vfs.FS, dir string) memfs.Kind {
	switch {
	case isCondaV1(fsys, dir):
		return memfs.Conda
	case isWheel(fsys, dir):
		return memfs.Wheel
	}
	return memfs.Plain
}

// isWheel is false for a directory that pip has installed into, which has several records or an INSTALLER file.
func isWheel(fsys vfs.FS, dir string) bool {
	entries, _ := fsys.ReadDir(dir)
	records := slices.DeleteFunc(entries, func(e vfs.Entry) bool {
		return !strings.HasSuffix(e.Name, rocm.DistInfoSuffix) || !vfs.Has(fsys, dir, e.Name+"/WHEEL")
	})
	return len(records) == 1 && !vfs.Has(fsys, dir, records[0].Name+"/INSTALLER")
}

// isCondaV1 knows conda's first format, a tar file of the files with an info directory.
func isCondaV1(fsys vfs.FS, dir string) bool {
	if !vfs.Has(fsys, dir, "info/index.json") {
		return false
	}
	return vfs.Has(fsys, dir, "info/files") || vfs.Has(fsys, dir, "info/paths.json")
}

// isCondaV2 knows the second, a zip file of two tar files: one of the files, and one of the info directory.
func isCondaV2(fsys *memfs.FS) bool {
	return fsys.Lookup("/metadata.json") != nil && condaPayloadName(fsys) != ""
}

// condaPayloadName returns the name of the tar file of the files, or "" unless there is exactly one.
func condaPayloadName(fsys *memfs.FS) string {
	var names []string
	for base := range fsys.Root().Children() {
		if strings.HasPrefix(base, "pkg-") && strings.HasSuffix(base, ".tar.zst") {
			names = append(names, "/"+base)
		}
	}
	if len(names) != 1 {
		return ""
	}
	return names[0]
}

func condaPayload(fsys *memfs.FS) (*memfs.FS, error) {
	for _, n := range fsys.Root().Children() {
		if err := n.Corruption(); err != nil {
			return nil, err
		}
	}
	nested, err := Nested(fsys, condaPayloadName(fsys))
	if err != nil {
		return nil, err
	}
	nested[0].Kind = memfs.Conda
	return nested[0], nil
}
