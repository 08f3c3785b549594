// Package cpio reads the two forms of cpio archive that rpm writes.
//
// One is the usual "newc" form. The other is rpm's own, for packages with a file of over 4 GB: each
// header is only a number, which refers to the list of files in the package's header. It is for that
// second form that no cpio library is used.
package cpio

import (
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/container"
	"github.com/gfxkit/gfxkit/internal/format/streamio"
)

const (
	magicNewc     = "070701"
	magicNewcCRC  = "070702"
	magicStripped = "07070X"
	trailerName   = "TRAILER!!!"

	// alignment is what the offsets of headers and contents are multiples of.
	alignment = 4
	// numberSize is the count of hexadecimal digits in each of a header's numbers.
	numberSize = 8
)

// The positions of the numbers in a newc header.
const (
	fieldInode    = 0
	fieldMode     = 1
	fieldLinks    = 4
	fieldSize     = 6
	fieldNameSize = 11
	fieldCount    = 13
)

var errHeader = errors.New("corrupt: a member's header in the rpm's data is not valid")

// Header is what the archive, or the package's list of files, says of one member.
type Header struct {
	// Dir and Name together are the path. They are apart so that a list's entries can share Dir.
	Dir, Name         string
	Mode, Inode, Size int64
	// Links counts the names of the inode. The last of them has the contents.
	Links int64
}

// Type returns the type that the mode states.
func (h Header) Type() container.Type {
	const typeMask, dir, regular, symlink = 0o170000, 0o040000, 0o100000, 0o120000
	switch h.Mode & typeMask {
	case dir:
		return container.Dir
	case regular:
		return container.Regular
	case symlink:
		return container.Symlink
	}
	return container.Special
}

// Member is a member of the archive. A hard link comes before the contents that it shares. It is
// yielded as [container.Metadata] at first, and then among the HardLinks of the file that has them.
type Member struct {
	container.Member
	// HardLinks holds the other names of a regular file.
	HardLinks []string
}

// Reader yields the members of an archive in order. Read returns the contents of the current one.
type Reader struct {
	src    streamio.CountingReader
	body   streamio.ExactReader
	limits container.Limits

	listFiles func() ([]Header, error)
	files     []Header
	// pendingLinks holds, by inode, the hard links whose contents are yet to come.
	pendingLinks map[int64][]string
}

// NewReader returns a reader of src. listFiles is called only if the archive is of rpm's own form.
func NewReader(src io.Reader, limits container.Limits, listFiles func() ([]Header, error)) *Reader {
	return &Reader{
		src:          streamio.CountingReader{R: src},
		limits:       limits,
		listFiles:    listFiles,
		pendingLinks: map[int64][]string{},
	}
}

// Next advances to the next member. It returns io.EOF after the last.
func (r *Reader) Next() (Member, error) {
	if err := streamio.Drain(&r.body); err != nil {
		return Member{}, err
	}
	h, err := r.readHeader()
	switch {
	case err != nil:
		return Member{}, container.WrapEOF(err)
	case h.Name == trailerName && len(r.pendingLinks) > 0:
		return Member{}, container.Corruptf("the data of a hard link is missing")
	case h.Name == trailerName:
		return Member{}, io.EOF
	}
	r.body = streamio.ExactReader{R: &r.src, N: h.Size}
	m := Member{Member: container.Member{Name: container.CleanName(h.Dir + h.Name), Type: h.Type()}}
	switch {
	case m.Type == container.Symlink:
		m.Link, err = r.readLink()
	case h.Size == 0 && r.hasLaterLink(h):
		m.Type = container.Metadata
		r.pendingLinks[h.Inode] = append(r.pendingLinks[h.Inode], m.Name)
	case m.Type == container.Regular:
		m.Size = h.Size
		m.HardLinks = r.pendingLinks[h.Inode]
		delete(r.pendingLinks, h.Inode)
	}
	return m, err
}

func (r *Reader) Read(p []byte) (int, error) { return r.body.Read(p) }

func (r *Reader) readLink() (string, error) {
	link, err := io.ReadAll(io.LimitReader(&r.body, int64(r.limits.NameLength)+1))
	if err != nil {
		return "", err
	}
	return string(link), r.limits.CheckName(len(link))
}

// hasLaterLink reports whether another name of the same regular file is yet to come.
func (r *Reader) hasLaterLink(h Header) bool {
	return h.Type() == container.Regular && int64(len(r.pendingLinks[h.Inode]))+1 < h.Links
}

func (r *Reader) readHeader() (h Header, err error) {
	if err := r.skipPadding(); err != nil {
		return h, err
	}
	magic, err := r.readString(int64(len(magicNewc)))
	if err != nil {
		return h, err
	}
	switch magic {
	case magicNewc, magicNewcCRC:
		h, err = r.readNewcHeader()
	case magicStripped:
		h, err = r.readStrippedHeader()
	default:
		err = errHeader
	}
	if err != nil {
		return h, err
	}
	return h, r.skipPadding()
}

func (r *Reader) readNewcHeader() (Header, error) {
	fields, err := r.readNumbers(fieldCount)
	if err != nil {
		return Header{}, err
	}
	const fitsInt = 1 << 30
	if err := r.limits.CheckName(int(min(fields[fieldNameSize], fitsInt))); err != nil {
		return Header{}, err
	}
	name, err := r.readString(fields[fieldNameSize])
	return Header{
		Name:  strings.TrimRight(name, "\x00"),
		Mode:  fields[fieldMode],
		Inode: fields[fieldInode],
		Size:  fields[fieldSize],
		Links: fields[fieldLinks],
	}, err
}

func (r *Reader) readStrippedHeader() (Header, error) {
	fields, err := r.readNumbers(1)
	if err == nil && r.files == nil {
		r.files, err = r.listFiles()
	}
	if err != nil {
		return Header{}, err
	}
	index := fields[0]
	if index >= int64(len(r.files)) {
		return Header{}, errHeader
	}
	h := r.files[index]
	if r.hasLaterLink(h) {
		h.Size = 0
	}
	return h, nil
}

func (r *Reader) readNumbers(count int) ([]int64, error) {
	text, err := r.readString(numberSize * int64(count))
	if err != nil {
		return nil, err
	}
	values := make([]int64, count)
	for i := range values {
		value, err := strconv.ParseUint(text[numberSize*i:][:numberSize], 16, 32)
		if err != nil {
			return nil, errHeader
		}
		values[i] = int64(value)
	}
	return values, nil
}

func (r *Reader) skipPadding() error {
	_, err := r.readString(streamio.Padding(r.src.N, alignment))
	return err
}

func (r *Reader) readString(size int64) (string, error) {
	data := make([]byte, size)
	_, err := io.ReadFull(&r.src, data)
	return string(data), err
}
