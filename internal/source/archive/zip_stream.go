package archive

import (
	"bytes"
	"errors"
	"io"

	"github.com/gfxkit/gfxkit/internal/format/container"
	"github.com/gfxkit/gfxkit/internal/format/zip"
	"github.com/gfxkit/gfxkit/internal/source/memfs"
)

// streamedMember is a member that has gone by. Only the directory, at the end, tells what it is.
type streamedMember struct {
	file *memfs.Node
	// link is its contents, if they could be the text of a symbolic link.
	link string
}

func readZipStream(s scope, stream io.Reader) (*memfs.FS, error) {
	r := zip.NewStreamReader(stream, s.decompressOptions())
	var members []streamedMember
	for {
		name, size, err := r.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		member, err := readStreamedMember(s, r, name, size)
		if err != nil {
			return nil, err
		}
		members = append(members, member)
	}

	s.budget.UncountMembers(len(members)) // they are counted again as they are added
	fsys := memfs.New(s.budget)
	return fsys, r.ReadDirectory(s.ctx, func(e zip.Entry, index int) error {
		switch e.Type {
		case container.Dir:
			return fsys.Add(e.Name, memfs.NewDir())
		case container.Symlink:
			return fsys.AddSymlink(e.Name, members[index].link)
		}
		return fsys.Add(e.Name, members[index].file)
	})
}

func readStreamedMember(s scope, r *zip.StreamReader, name string, statedSize int64) (streamedMember, error) {
	if err := errors.Join(s.budget.CountMember(0), s.budget.Declare(max(statedSize, 0))); err != nil {
		return streamedMember{}, err
	}
	member := streamedMember{file: &memfs.Node{}}
	var head []byte
	size, err := r.ReadBody(s.ctx, func(contents io.Reader) error {
		in, err := streamInput(name, contents, statedSize)
		if err != nil {
			return err
		}
		head = in.head
		return examine(s, member.file, in)
	})
	if err != nil {
		return streamedMember{}, err
	}
	member.file.Size = size
	if size == int64(len(head)) && !bytes.ContainsAny(head, "\x00\n") {
		member.link = string(head)
	}
	return member, s.budget.Retain(len(member.link))
}
