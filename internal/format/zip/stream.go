package zip

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"hash/crc32"
	"io"
	"slices"

	"github.com/gfxkit/gfxkit/internal/format/container"
	"github.com/gfxkit/gfxkit/internal/format/decompress"
	"github.com/gfxkit/gfxkit/internal/format/streamio"
)

// StreamReader reads a zip file front to back, so that it need not be stored first.
//
// Call Next and ReadBody in turn until Next returns io.EOF, and then ReadDirectory. Only the directory
// says which of the members count, and which of them are symbolic links.
type StreamReader struct {
	position *streamio.CountingReader
	src      *bufio.Reader
	opts     decompress.Options
	current  Entry
	passed   []passedMember
}

// passedMember is what is kept of a member to compare the directory with.
type passedMember struct {
	offset, size int64
	// crc is that of the contents. nameCRC stands in for the name, which takes more memory.
	crc, nameCRC uint32
}

// NewStreamReader returns a reader of the zip file in stream.
func NewStreamReader(stream io.Reader, opts decompress.Options) *StreamReader {
	position := &streamio.CountingReader{R: stream}
	return &StreamReader{position: position, src: bufio.NewReaderSize(position, streamio.BufferSize), opts: opts}
}

// Next reads a local header. The size is -1 if it is stated only after the data.
// It returns io.EOF where the central directory starts.
func (r *StreamReader) Next() (name string, size int64, err error) {
	magic, err := r.src.Peek(magicSize)
	if err != nil {
		return "", 0, container.WrapEOF(err)
	}
	if string(magic) != localMagic {
		return "", 0, io.EOF
	}
	offset := r.position.N - int64(r.src.Buffered())
	e, err := readLocalHeader(r.src, r.opts.Limits)
	if err != nil {
		return "", 0, container.WrapEOF(err)
	}
	e.Offset = offset
	r.current = e
	if e.flags&flagDescriptor == 0 {
		return e.Name, e.Size, nil
	}
	if e.method != methodStore && e.method != methodDeflate { // the others' ends cannot be found
		return "", 0, errors.New("a member of the zip file cannot be read from a stream; " +
			"save the file and give its path")
	}
	return e.Name, -1, nil
}

// ReadBody calls use with the current member's contents. It then reads what use has left,
// compares the checksum, and returns the size.
func (r *StreamReader) ReadBody(ctx context.Context, use func(io.Reader) error) (size int64, err error) {
	e := &r.current
	hasDescriptor := e.flags&flagDescriptor != 0
	body := &checksumReader{}
	var data io.Reader
	if hasDescriptor {
		body.maxSize = r.opts.Limits.MemberSize
		body.atEnd = func() error { return readDescriptor(r.src, body, e.zip64) }
		data = r.src // deflate finds its own end
		if e.IsStored() {
			data = &storedData{src: r.src}
		}
	} else {
		body.maxSize = e.Size
		body.atEnd = func() error { return body.compare(e.Size, e.crc) }
		data = streamio.Exactly(r.src, e.CompressedSize)
	}
	err = e.decompress(ctx, data, r.opts, func(contents io.Reader) error {
		body.src = contents
		if err := use(body); err != nil {
			return err
		}
		return streamio.Drain(body)
	})
	if err == nil && !hasDescriptor {
		err = streamio.Drain(data)
	}
	r.passed = append(r.passed, summarize(e, body.size, body.crc))
	return body.size, err
}

func summarize(e *Entry, size int64, crc uint32) passedMember {
	return passedMember{offset: e.Offset, size: size, crc: crc, nameCRC: crc32.ChecksumIEEE([]byte(e.Name))}
}

// ReadDirectory reads the rest of the file. It calls visit with each entry of the central directory,
// and the index of its member in the order of Next.
func (r *StreamReader) ReadDirectory(ctx context.Context, visit func(e Entry, index int) error) error {
	err := ReadDirectory(ctx, r.src, r.opts.Limits, func(e Entry) error {
		i, found := slices.BinarySearchFunc(r.passed, e.Offset, func(m passedMember, offset int64) int {
			return cmp.Compare(m.offset, offset)
		})
		if !found || r.passed[i] != summarize(&e, e.Size, e.crc) {
			return errDirectory
		}
		return visit(e, i)
	})
	if err != nil {
		return err
	}
	end, err := r.opts.Limits.ReadDocument(r.src)
	if err != nil {
		return err
	}
	if at := bytes.LastIndex(end, []byte(endMagic)); at < 0 || len(end)-at < endSize {
		return container.ErrTruncated
	}
	return nil
}

// A data descriptor is an optional magic, the CRC, and the compressed and uncompressed sizes, of 4 or 8 bytes each.
const (
	descriptorSize   = 12
	descriptor64Size = 20
)

// readDescriptor compares a member's contents with the record after its data.
func readDescriptor(src *bufio.Reader, body *checksumReader, zip64 bool) error {
	record, err := src.Peek(magicSize + descriptor64Size) // at least the end record follows
	if err != nil {
		return container.WrapEOF(err)
	}
	length := descriptorSize
	if rest, ok := bytes.CutPrefix(record, []byte(descriptorMagic)); ok {
		record = rest
		length += magicSize
	}
	crc, size := le.Uint32(record), int64(le.Uint32(record[8:]))
	headerFollows := bytes.HasPrefix(record[descriptorSize:], []byte("PK"))
	if zip64 || !headerFollows || body.size >= overflow {
		size = int64(le.Uint64(record[12:]))
		length += descriptor64Size - descriptorSize
	}
	if _, err := src.Discard(length); err != nil {
		return err
	}
	return body.compare(size, crc)
}

// storedData is uncompressed data of unstated length. It ends at a descriptor that gives the length so far.
type storedData struct {
	src  *bufio.Reader
	size int64
}

func (s *storedData) Read(p []byte) (int, error) {
	const lookahead = 12 // a descriptor's magic, CRC and compressed size
	if _, err := s.src.Peek(lookahead); err != nil {
		return 0, container.WrapEOF(err)
	}
	window, _ := s.src.Peek(min(s.src.Buffered(), len(p)+lookahead))
	if string(window[:magicSize]) == descriptorMagic && le.Uint32(window[8:]) == uint32(s.size) {
		return 0, io.EOF
	}
	// Stop before anything that could be a descriptor's magic.
	available := len(window) - magicSize
	if next := bytes.Index(window[1:], []byte(descriptorMagic)); next >= 0 {
		available = next + 1
	}
	n, err := s.src.Read(p[:min(len(p), available)])
	s.size += int64(n)
	return n, err
}
