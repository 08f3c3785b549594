package archive

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/container"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/memfs"
	"github.com/gfxkit/gfxkit/internal/source/oci"
	"github.com/gfxkit/gfxkit/internal/source/pkgdb"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/inventory"
)

// readContainer reads a file of any format. Wheels, conda packages and saved images are
// plain zip or tar files, so they are told by their members afterwards.
func readContainer(s scope, in input) ([]*memfs.FS, error) {
	f := formatOf(in.head)
	if f == nil {
		return nil, ErrNotContainer
	}
	s.inWheel = hasSuffixFold(in.name, ".whl")
	fsys, err := s.descend(f, in)
	switch {
	case err != nil:
	case fsys.Kind != memfs.Plain:
	case oci.HoldsImages(fsys):
		return oci.ReadArchive(s.ctx, fsys, "/", s.budget)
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
	fsys.Package = cmp.Or(fsys.Package, packageByName(fsys, path.Base(in.name)))
	return []*memfs.FS{fsys}, assembleLayouts(s, fsys)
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

// assembleLayouts puts together the images of the OCI layouts that lie deeper in a container.
// Each layout's marker then stands for its images, as a nested container.
func assembleLayouts(s scope, fsys *memfs.FS) error {
	var dirs []string
	fsys.Walk(func(dir, base string, _ *memfs.Node) {
		if base == oci.LayoutMarker && s.mayHoldSoftware(dir+"/") {
			dirs = append(dirs, dir)
		}
	})
	for _, dir := range dirs {
		images, err := oci.ReadArchive(s.ctx, fsys, dir, s.budget)
		if container.IsFatal(err) {
			return err
		}
		marker := &memfs.Node{}
		marker.SetPayload(&memfs.Payload{Nested: images, Err: err})
		fsys.Replace(path.Join(dir, oci.LayoutMarker), func(*memfs.Node) *memfs.Node { return marker })
	}
	return nil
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
