package archive

import (
	"io"
	"path"

	"github.com/gfxkit/gfxkit/internal/format/deb"
	"github.com/gfxkit/gfxkit/internal/format/streamio"
	"github.com/gfxkit/gfxkit/internal/format/tar"
	"github.com/gfxkit/gfxkit/internal/source/memfs"
	"github.com/gfxkit/gfxkit/internal/source/pkgdb"
	"github.com/gfxkit/gfxkit/inventory"
)

func readDeb(s scope, in input) (*memfs.FS, error) {
	parts := deb.NewReader(in.sequential())
	var name string
	for {
		part, err := parts.Next()
		switch {
		case err != nil:
		case part == deb.Data:
			return readDebData(s, parts, name)
		case part == deb.Control: // dpkg would refuse a package in which this is corrupt
			err = s.decompress(parts, func(s scope, contents io.Reader) error {
				name = readDebName(tar.NewReader(contents, s.limits()))
				return streamio.Drain(contents)
			})
		}
		if err != nil {
			return nil, err
		}
		if err := s.budget.CountMember(0); err != nil {
			return nil, err
		}
	}
}

// readDebName returns the name in the control information, or "".
func readDebName(members *tar.Reader) string {
	for {
		m, err := members.Next()
		if err != nil {
			return ""
		}
		if path.Base(m.Name) == "control" {
			return pkgdb.DebName(members)
		}
	}
}

func readDebData(s scope, data io.Reader, name string) (*memfs.FS, error) {
	var fsys *memfs.FS
	err := s.decompress(data, func(s scope, contents io.Reader) (err error) {
		fsys, err = extractTar(s, tar.NewReader(contents, s.limits()))
		return err
	})
	if err != nil {
		return nil, err
	}
	fsys.Kind, fsys.Package = memfs.System, inventory.Package{Manager: inventory.APT, Name: name}
	return fsys, nil
}
