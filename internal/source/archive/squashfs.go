package archive

import (
	"context"
	"io"

	"github.com/gfxkit/gfxkit/internal/format/container"
	"github.com/gfxkit/gfxkit/internal/format/squashfs"
	"github.com/gfxkit/gfxkit/internal/format/streamio"
	"github.com/gfxkit/gfxkit/internal/source/memfs"
	"github.com/gfxkit/gfxkit/internal/util/parallel"
)

func readSquashFS(s scope, in input) (fsys *memfs.FS, err error) {
	err = withRandomAccess(s, in, func(file io.ReaderAt, size int64) (err error) {
		fsys, err = extractSquashFS(s, io.NewSectionReader(file, 0, size))
		return err
	})
	return fsys, err
}

// extractSquashFS walks the directories in one goroutine, and examines the files in others.
func extractSquashFS(s scope, file *io.SectionReader) (*memfs.FS, error) {
	image, err := squashfs.Open(s.ctx, file, s.limits())
	if err != nil {
		return nil, err
	}
	rest := io.NewSectionReader(file, image.Size(), file.Size()-image.Size())
	if err := streamio.ExpectEnd(rest, "the SquashFS file system"); err != nil {
		return nil, err
	}
	fsys := memfs.New(s.budget)
	var hardLinks []squashfs.Member // they wait until their targets have been examined
	err = parallel.Run(s.ctx, parallel.Workers(), func(start parallel.StartFunc) error {
		return image.Walk(func(m squashfs.Member) error {
			switch m.Type {
			case container.Regular:
				return addSquashFSFile(s, fsys, m, start)
			case container.HardLink:
				hardLinks = append(hardLinks, m)
				return s.budget.CountMember(len(m.Name))
			}
			return addMember(s, fsys, m.Member)
		})
	})
	if err != nil {
		return nil, err
	}
	for _, link := range hardLinks {
		if err := addSquashFSLink(s, fsys, link); err != nil {
			return nil, err
		}
	}
	readApptainerEnv(fsys)
	return fsys, nil
}

func addSquashFSFile(s scope, fsys *memfs.FS, m squashfs.Member, start parallel.StartFunc) error {
	file, err := fsys.AddFile(m.Name, m.Size)
	if err != nil {
		return err
	}
	contents, err := m.Open()
	if err != nil {
		return err
	}
	return start(func(ctx context.Context) error {
		err := examineAt(s.withContext(ctx), file, m.Name, contents)
		if err != nil && !container.IsFatal(err) {
			file.MarkCorrupt(err)
			return nil
		}
		return err
	})
}

func addSquashFSLink(s scope, fsys *memfs.FS, m squashfs.Member) error {
	target := fsys.LinkTarget(m.Link)
	if target == nil {
		return squashfs.ErrCorrupt
	}
	contents, err := m.Open()
	if err != nil {
		return err
	}
	return addHardLink(s, fsys, hardLink{name: m.Name, firstName: m.Link, target: target, contents: contents})
}
