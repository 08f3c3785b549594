package archive

import (
	"io"

	"github.com/gfxkit/gfxkit/internal/format/deb"
	"github.com/gfxkit/gfxkit/internal/format/streamio"
	"github.com/gfxkit/gfxkit/internal/format/tar"
	"github.com/gfxkit/gfxkit/internal/source/memfs"
)

func readDeb(s scope, in input) (*memfs.FS, error) {
	parts := deb.NewReader(in.sequential())
	for {
		part, err := parts.Next()
		switch {
		case err != nil:
		case part == deb.Data:
			return readDebData(s, parts)
		case part == deb.Control: // dpkg would refuse a package in which this is corrupt
			err = s.decompress(parts, func(_ scope, contents io.Reader) error { return streamio.Drain(contents) })
		}
		if err != nil {
			return nil, err
		}
		if err := s.budget.CountMember(0); err != nil {
			return nil, err
		}
	}
}

func readDebData(s scope, data io.Reader) (*memfs.FS, error) {
	var fsys *memfs.FS
	err := s.decompress(data, func(s scope, contents io.Reader) (err error) {
		fsys, err = extractTar(s, tar.NewReader(contents, s.limits()))
		return err
	})
	if err != nil {
		return nil, err
	}
	fsys.Kind = memfs.System
	return fsys, nil
}
