// Package deb reads Debian packages.
//
// A package is an ar archive of a version file, a tar file of control information, and a tar file
// of the data to install. Each tar file may be compressed. The format is no more than that series of
// 60-byte headers, so no library is used for it.
package deb

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/ar"
	"github.com/gfxkit/gfxkit/internal/format/container"
	"github.com/gfxkit/gfxkit/internal/format/streamio"
)

// Part says what a member of the ar archive holds.
type Part uint8

// The parts of a package.
const (
	// Other is the version file, a signature, or anything else that installs nothing.
	Other Part = iota
	// Control is the tar file of the package's description and scripts.
	Control
	// Data is the tar file of the files to install.
	Data
)

// Match reports whether head is the start of a package, and not of a static library, which is an ar archive too.
func Match(head []byte) bool { return bytes.HasPrefix(head, []byte(ar.DebianMagic)) }

// Reader yields the parts of a package in order. Read returns the bytes of the current one, still compressed.
type Reader struct {
	src  io.Reader
	body streamio.ExactReader
	// gap is the number of bytes between the current part and the next header.
	gap int64
}

// NewReader returns a reader of the package in src.
func NewReader(src io.Reader) *Reader { return &Reader{src: src, gap: int64(len(ar.Magic))} }

// Next advances to the next part. The caller stops at [Data]: a package that ends before it is truncated.
func (r *Reader) Next() (Part, error) {
	if err := streamio.Skip(r.src, r.body.N+r.gap); err != nil {
		return Other, err
	}
	var header [ar.HeaderSize]byte
	if _, err := io.ReadFull(r.src, header[:]); err != nil {
		return Other, container.WrapEOF(err)
	}
	name, size, ok := ar.ParseHeader(header[:])
	if !ok {
		return Other, container.Corruptf("a member's header in the deb is not valid")
	}
	r.body = streamio.ExactReader{R: r.src, N: size}
	r.gap = streamio.Padding(size, 2)
	switch name = strings.TrimRight(name, " /"); {
	case name == "data.tar.lzma":
		return Other, errors.New("its data is compressed with lzma, which is not supported")
	case strings.HasPrefix(name, "data.tar"):
		return Data, nil
	case strings.HasPrefix(name, "control.tar"):
		return Control, nil
	}
	return Other, nil
}

func (r *Reader) Read(p []byte) (int, error) { return r.body.Read(p) }
