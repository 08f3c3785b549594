// Package sevenzip reads 7z archives.
//
// An archive is a start header, the compressed data, and a header that lists the members. The data is divided
// into folders. Each is the contents of some members in a row, compressed as one stream by a small graph of
// coders. The layout is that of DOC/7zFormat.txt in 7-Zip's source.
//
// fields.go has the header's encodings, streams.go and files.go its two lists, and folder.go and methods.go
// the decoding.
//
// github.com/bodgit/sevenzip 1.6.7 is not used because it links net/http, adds 0.67 MB, and lacks Deflate64 and the
// ARMT, IA64 and RISC-V filters. On 40 MiB of x86 code (LZMA2 and BCJ2) it takes 1.66 s of CPU time, against 0.5 s
// here and 0.45 s in 7-Zip.
package sevenzip

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"

	"github.com/gfxkit/gfxkit/internal/format/container"
	"github.com/gfxkit/gfxkit/internal/format/decompress"
	"github.com/gfxkit/gfxkit/internal/format/streamio"
)

const (
	magic           = "7z\xbc\xaf\x27\x1c"
	startHeaderSize = 32
)

var (
	errHeader   = container.Corruptf("the 7z file's header is not valid")
	errData     = container.Corruptf("the 7z file's compressed data is not valid")
	errShort    = fmt.Errorf("%w, or this is the first volume of several", container.ErrTruncated)
	errChecksum = container.Corruptf("a checksum in the 7z file does not match")
)

// Match reports whether head is the start of a 7z archive.
func Match(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }

// startHeader says where the header is.
type startHeader struct {
	offset, size int64
	sum          uint32
}

func (s startHeader) end() int64 { return s.offset + s.size }

func parseStartHeader(head []byte) (startHeader, error) {
	if len(head) < startHeaderSize {
		return startHeader{}, container.ErrTruncated
	}
	le := binary.LittleEndian
	majorVersion, sum, fields := head[6], le.Uint32(head[8:]), head[12:startHeaderSize]
	offset, size := le.Uint64(fields), le.Uint64(fields[8:])
	if !Match(head) || majorVersion != 0 || crc32.ChecksumIEEE(fields) != sum || max(offset, size) > maxNumber {
		return startHeader{}, errHeader
	}
	return startHeader{offset: startHeaderSize + int64(offset), size: int64(size), sum: le.Uint32(fields[16:])}, nil
}

// Archive is an archive whose header has been read.
type Archive struct {
	file    *io.SectionReader
	opts    decompress.Options
	folders []folder
	files   []file
}

// Open reads an archive's header. It refuses an archive that it could read only in part.
func Open(ctx context.Context, src *io.SectionReader, opts decompress.Options) (*Archive, error) {
	head, _, err := streamio.Peek(io.NewSectionReader(src, 0, startHeaderSize), startHeaderSize)
	if err != nil {
		return nil, err
	}
	start, err := parseStartHeader(head)
	if err != nil {
		return nil, err
	}
	if err := checkEnd(src, start.end()); err != nil {
		return nil, err
	}
	a := &Archive{file: src, opts: opts}
	if start.end() == startHeaderSize { // an archive of nothing has no header
		return a, nil
	}
	if err := a.readHeader(ctx, start); err != nil {
		return nil, err
	}
	for _, f := range a.folders {
		if err := f.check(opts.Limits); err != nil {
			return nil, err
		}
	}
	return a, nil
}

// checkEnd allows only zeros after the archive. Anything else could be more software.
func checkEnd(src *io.SectionReader, end int64) error {
	if end > src.Size() {
		return errShort
	}
	switch err := streamio.SkipZeros(bufio.NewReader(io.NewSectionReader(src, end, math.MaxInt64-end))); {
	case errors.Is(err, io.EOF):
		return nil
	case err != nil:
		return err
	}
	return container.TrailingData("the 7z file")
}

// readHeader reads the header, which 7-Zip compresses as it does a member.
func (a *Archive) readHeader(ctx context.Context, start startHeader) error {
	stored := io.NewSectionReader(a.file, start.offset, start.size)
	h, err := a.loadHeader(newVerifier(stored, start.size, checksum{value: start.sum, isSet: true}))
	if err != nil {
		return err
	}
	if h.accept(idEncodedHeader) {
		folders, _ := h.streams(start.offset)
		if h.require(len(folders) == 1); h.err != nil {
			return h.err
		}
		if err := folders[0].check(a.opts.Limits); err != nil {
			return err
		}
		if h, err = a.loadHeader(a.readFolders(ctx, folders)); err != nil {
			return err
		}
	}

	h.expect(idHeader)
	if h.accept(idArchiveProperties) {
		for h.number() != idEnd {
			h.bytes(h.number())
		}
	}
	var contents []substream
	if h.accept(idMainStreams) {
		a.folders, contents = h.streams(start.offset)
	}
	if h.accept(idFiles) {
		a.files = h.files()
	}
	h.expect(idEnd)
	h.require(assignContents(a.files, contents))
	return h.err
}

func (a *Archive) loadHeader(src io.Reader) (*fields, error) {
	// It has every member's path in UTF-16, so it is larger than other formats' headers.
	const documentsPerHeader = 8
	limits := a.opts.Limits
	limits.DocumentSize *= documentsPerHeader
	data, err := limits.ReadDocument(src)
	return &fields{rest: data, limits: a.opts.Limits}, err
}

// Walk calls visit with each member in order, and with its contents, of which visit may leave some unread.
// It decodes each folder once, and compares every checksum.
func (a *Archive) Walk(ctx context.Context, visit func(m container.Member, contents io.Reader) error) error {
	all := streamio.ReadAhead(a.readFolders(ctx, a.folders))
	defer all.Close()
	for _, f := range a.files {
		contents := newVerifier(all, f.contents.size, f.contents.sum)
		m, err := f.member(contents, a.opts.Limits)
		if err != nil {
			return err
		}
		if err := visit(m, contents); err != nil {
			return err
		}
		if err := streamio.Drain(contents); err != nil {
			return err
		}
	}
	return streamio.Drain(all)
}

// checksum is a CRC-32 that an archive need not have.
type checksum struct {
	value uint32
	isSet bool
}

// verifier reads a stated number of bytes, and compares their checksum.
type verifier struct {
	src  streamio.ExactReader
	want checksum
	sum  uint32
}

func newVerifier(src io.Reader, size int64, want checksum) *verifier {
	return &verifier{src: streamio.ExactReader{R: src, N: size}, want: want}
}

func (v *verifier) Read(p []byte) (int, error) {
	n, err := v.src.Read(p)
	if !v.want.isSet {
		return n, err
	}
	v.sum = crc32.Update(v.sum, crc32.IEEETable, p[:n])
	if errors.Is(err, io.EOF) && v.sum != v.want.value {
		err = errChecksum
	}
	return n, err
}
