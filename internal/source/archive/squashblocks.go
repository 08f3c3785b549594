package archive

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"
)

const (
	squashMetadataSize = 8192
	squashUncompressed = 1 << 24
	// squashCache is the bytes of inflated blocks that are kept, twice over.
	squashCache = 8 << 20

	squashGzip, squashLZMA, squashLZO, squashXZ, squashLZ4, squashZstd = 1, 2, 3, 4, 5, 6
)

// squashImage gives the blocks of a file system. It is safe for concurrent use.
type squashImage struct {
	run                     reader
	file                    *io.SectionReader
	method                  uint16
	blockSize               int64
	root                    uint64
	inodes, dirs, fragments int64
	decoders                sync.Pool

	mu            sync.Mutex
	recent, older map[squashBlock][]byte
	recentSize    int
}

// squashBlock is where a block lies. Its size has a flag for a block that is not compressed.
type squashBlock struct {
	offset int64
	size   uint32
}

func (b squashBlock) length() int64 { return int64(b.size &^ squashUncompressed) }

func (r reader) openSquashImage(file *io.SectionReader) (*squashImage, error) {
	h := make([]byte, squashHeaderSize)
	if _, err := file.ReadAt(h, 0); err != nil {
		return nil, err
	}
	s := &squashImage{
		run: r, file: file, blockSize: int64(le.Uint32(h[12:])), method: le.Uint16(h[20:]), root: le.Uint64(h[32:]),
		inodes: int64(le.Uint64(h[64:])), dirs: int64(le.Uint64(h[72:])), fragments: int64(le.Uint64(h[80:])),
		recent: map[squashBlock][]byte{},
	}
	switch {
	case !isSquashFS(h) || s.blockSize < 4<<10 || s.blockSize > 1<<20:
		return nil, errSquashFS
	case le.Uint64(h[40:]) > uint64(file.Size()):
		return nil, errCutOff
	case s.method != squashGzip && s.method != squashXZ && s.method != squashZstd:
		name := map[uint16]string{squashLZMA: "lzma", squashLZO: "lzo", squashLZ4: "lz4"}[s.method]
		return nil, fmt.Errorf("its SquashFS is compressed with %s, which is not supported", cmp.Or(name, "an unknown method"))
	}
	return s, r.checkMembers(int64(le.Uint32(h[4:])))
}

func (s *squashImage) read(offset, length int64) ([]byte, error) {
	if offset < 0 || length > max(s.blockSize, squashMetadataSize) || offset > s.file.Size()-length {
		return nil, errSquashFS
	}
	data := make([]byte, length)
	_, err := io.ReadFull(io.NewSectionReader(s.file, offset, length), data)
	return data, err
}

// block returns bytes that the caller must not change.
func (s *squashImage) block(b squashBlock) ([]byte, error) {
	s.mu.Lock()
	data, ok := s.recent[b]
	if !ok {
		data, ok = s.older[b]
	}
	s.mu.Unlock()
	if ok {
		return data, nil
	}
	data, err := s.read(b.offset, b.length())
	if err == nil && b.size&squashUncompressed == 0 {
		data, err = s.inflate(data)
	}
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.recentSize += max(cap(data), squashMetadataSize); s.recentSize > squashCache {
		s.older, s.recent, s.recentSize = s.recent, map[squashBlock][]byte{}, 0
	}
	s.recent[b] = data
	return data, nil
}

// squashDecoder is kept between blocks.
type squashDecoder struct {
	io.Reader
	buffer []byte
}

func (s *squashImage) inflate(packed []byte) ([]byte, error) {
	d, _ := s.decoders.Get().(*squashDecoder)
	if d == nil {
		d = &squashDecoder{buffer: make([]byte, max(s.blockSize, squashMetadataSize)+1)}
	}
	n, err := 0, s.reset(d, bytes.NewReader(packed))
	if err == nil {
		n, err = fill(d, d.buffer)
	}
	if !errors.Is(err, io.EOF) || n == len(d.buffer) {
		return nil, damaged("a block of the SquashFS file system is not valid, or its checksum does not match")
	}
	defer s.decoders.Put(d)
	return bytes.Clone(d.buffer[:n]), s.run.ctx.Err()
}

func (s *squashImage) reset(d *squashDecoder, src io.Reader) (err error) {
	const largestBlock = 1 << 20
	switch old := d.Reader.(type) {
	case zlib.Resetter:
		return old.Reset(src, nil)
	case interface{ Reset(io.Reader) error }:
		return old.Reset(src)
	}
	switch s.method {
	case squashGzip:
		d.Reader, err = zlib.NewReader(src)
	case squashXZ:
		d.Reader, err = xz.NewReader(src, largestBlock)
	default:
		d.Reader, err = zstd.NewReader(src, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(8*largestBlock))
	}
	return err
}

// fragment looks up a block that holds the ends of several files.
func (s *squashImage) fragment(index uint32) (squashBlock, error) {
	const rowSize = 16
	at := int64(index) * rowSize
	pointer, err := s.read(s.fragments+at/squashMetadataSize*8, 8)
	if err != nil {
		return squashBlock{}, err
	}
	table := s.metadata(int64(le.Uint64(pointer)), int(at%squashMetadataSize))
	row := table.next(rowSize)
	return squashBlock{int64(le.Uint64(row)), le.Uint32(row[8:])}, table.err
}

// squashMetadata reads on through a chain of small blocks. After an error it gives zeros.
type squashMetadata struct {
	image *squashImage
	// following is where the next block lies, and rest what is left of this one.
	following int64
	rest      []byte
	err       error
}

func (s *squashImage) metadata(block int64, offset int) *squashMetadata {
	m := &squashMetadata{image: s, following: block}
	if m.load(); offset > len(m.rest) {
		m.err = cmp.Or(m.err, errSquashFS)
	} else {
		m.rest = m.rest[offset:]
	}
	return m
}

func (m *squashMetadata) load() {
	header, err := m.image.read(m.following, 2)
	if m.err = err; err != nil {
		return
	}
	const uncompressed = 1 << 15
	block := squashBlock{m.following + 2, uint32(le.Uint16(header) &^ uncompressed)}
	if le.Uint16(header)&uncompressed != 0 {
		block.size |= squashUncompressed
	}
	m.following = block.offset + block.length()
	m.rest, m.err = m.image.block(block)
}

func (m *squashMetadata) next(length int) []byte {
	data := make([]byte, length)
	for into := data; len(into) > 0 && m.err == nil; {
		if len(m.rest) == 0 {
			m.load()
		}
		n := copy(into, m.rest)
		into, m.rest = into[n:], m.rest[n:]
	}
	return data
}
