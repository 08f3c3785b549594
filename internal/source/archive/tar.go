package archive

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/source/vfs"
)

const tarBlock = 512

// isTar goes by the first header's checksum, since the oldest form has no magic.
func isTar(head []byte) bool {
	if len(head) < tarBlock {
		return false
	}
	stated, err := strconv.ParseUint(string(bytes.Trim(head[148:156], " \x00")), 8, 32)
	if err != nil {
		return false
	}
	sum := uint64(8 * ' ')
	for i, b := range head[:tarBlock] {
		if i < 148 || i >= 156 {
			sum += uint64(b)
		}
	}
	return sum == stated
}

func isEmptyTar(head []byte) bool {
	return len(head) >= tarBlock && len(bytes.Trim(head[:tarBlock], "\x00")) == 0
}

func (r reader) tarball(in input) (*Tree, error) {
	t := r.newTree()
	if in.at != nil && isTar(in.head) {
		file := io.NewSectionReader(in.at, 0, in.size)
		return t, r.wholeTar(t, &tarSource{Reader: file, file: file, budget: r.budget})
	}
	err := r.decompressed(in.sequential(), func(r reader, contents io.Reader) error {
		inside, err := inputStream(in.name, contents, -1)
		other, isContainer := formatOf(inside.head)
		switch {
		case err != nil && (isContainer || HasArchiveExt(in.name) || isFatal(err)):
			return err
		case isTar(inside.head) || isEmptyTar(inside.head) && HasArchiveExt(in.name):
			return r.wholeTar(t, &tarSource{Reader: inside.stream})
		case isContainer:
			t, err = r.descend(other, inside)
			return err
		}
		return ErrNotContainer // one compressed file, and what is wrong with that is for its reader to say
	})
	return t, err
}

// wholeTar insists on the closing blocks. Without them, a cut between two members would go unseen.
func (r reader) wholeTar(t *Tree, src *tarSource) error {
	err := r.tarMembers(t, src, nil)
	if err == nil && src.ranOut {
		return errCutOff
	}
	return err
}

// tarSource is the bytes of a tar file. With file set, members are read where they lie.
type tarSource struct {
	io.Reader
	file   *io.SectionReader
	budget *budget
	ranOut bool
}

func (s *tarSource) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	s.ranOut = s.ranOut || n == 0 && errors.Is(err, io.EOF)
	return n, err
}

// Seek lets archive/tar skip a member. It falls back to reading if this fails.
func (s *tarSource) Seek(offset int64, whence int) (int64, error) {
	if s.file == nil {
		return -1, errors.ErrUnsupported
	}
	s.budget.advance(offset)
	return s.file.Seek(offset, whence)
}

// tarMembers reads a tar file into t. With changes set it is an image's layer.
func (r reader) tarMembers(t *Tree, src *tarSource, changes *layer) error {
	members := tar.NewReader(src)
	for {
		header, err := members.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, tar.ErrHeader), errors.Is(err, tar.ErrFieldTooLong):
			return damaged("a tar header is not valid")
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return err
		}
		name := memberName(header.Name)
		if err := r.checkName(max(len(name), len(header.Linkname))); err != nil {
			return err
		}
		if changes != nil && changes.whiteout(name) {
			err = r.count(len(name))
		} else {
			err = r.tarMember(t, name, header, members, src, changes)
		}
		if err != nil {
			return err
		}
	}
}

func (r reader) tarMember(t *Tree, name string, header *tar.Header, body io.Reader, src *tarSource, changes *layer) error {
	switch header.Typeflag {
	case tar.TypeXGlobalHeader, 'V': // a volume's label
		return r.count(0)
	case tar.TypeDir, 'D': // a folder of an incremental dump
		return t.add(name, newDir())
	case tar.TypeSymlink:
		return t.addSymlink(name, header.Linkname)
	case tar.TypeChar, tar.TypeBlock, tar.TypeFifo:
		return t.add(name, &node{kind: vfs.Special})
	case tar.TypeLink:
		target := memberName(header.Linkname)
		if n := t.linkTarget(name, target); n != nil {
			return t.add(name, n)
		} else if changes == nil {
			return t.add(name, brokenLink(target))
		}
		changes.links = append(changes.links, hardLink{name, target})
		return r.count(len(name) + len(target))
	}
	file, err := t.addFile(name, header.Size)
	if err != nil {
		return err
	}
	if src.file == nil || isSparse(header) {
		return r.examineStream(file, name, body, header.Size)
	}
	offset, err := src.file.Seek(0, io.SeekCurrent)
	if err != nil || header.Size > src.file.Size()-offset {
		return errCutOff
	}
	return r.examineAt(file, name, io.NewSectionReader(src.file, offset, header.Size))
}

func brokenLink(target string) *node {
	n := &node{}
	n.spoil(errors.New("a hard link to " + target[1:] + ", which is not in the archive"))
	return n
}

func isSparse(header *tar.Header) bool {
	for key := range header.PAXRecords {
		if strings.HasPrefix(key, "GNU.sparse.") {
			return true
		}
	}
	return header.Typeflag == tar.TypeGNUSparse
}
