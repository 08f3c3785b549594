package squashfs

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/pierrec/lz4/v4"

	"github.com/gfxkit/gfxkit/internal/format/container"
	"github.com/gfxkit/gfxkit/internal/format/decompress"
	"github.com/gfxkit/gfxkit/internal/format/streamio"
)

const (
	metadataBlockSize = 8192
	// dataUncompressed and metadataUncompressed are flags in the stored size of a block.
	dataUncompressed     = 1 << 24
	metadataUncompressed = 1 << 15

	// cacheGenerationSize is the bytes in each of the cache's two generations.
	cacheGenerationSize = 8 << 20
	maxZstdWindow       = 8 * maxBlockSize
)

// blockRef is where a block lies.
type blockRef struct {
	offset int64
	// sizeAndFlag is the stored size, with dataUncompressed if that applies.
	sizeAndFlag uint32
}

func (b blockRef) storedSize() int64 { return int64(b.sizeAndFlag &^ dataUncompressed) }

// blockReader reads and decompresses blocks. It is safe for concurrent use.
type blockReader struct {
	ctx       context.Context
	file      *io.SectionReader
	method    decompress.Method
	blockSize int64
	decoders  sync.Pool // of *blockDecoder
	cache     blockCache
}

// blockDecoder is kept between blocks.
type blockDecoder struct {
	decoder *decompress.Decoder
	// buffer is one byte longer than any valid block.
	buffer []byte
}

func (r *blockReader) largestBlock() int64 { return max(r.blockSize, metadataBlockSize) }

func (r *blockReader) readRaw(offset, length int64) ([]byte, error) {
	if offset < 0 || length > r.largestBlock() || offset > r.file.Size()-length {
		return nil, ErrCorrupt
	}
	data := make([]byte, length)
	_, err := io.ReadFull(io.NewSectionReader(r.file, offset, length), data)
	return data, err
}

// readBlock returns bytes that the caller must not change.
func (r *blockReader) readBlock(ref blockRef) ([]byte, error) {
	if data, ok := r.cache.get(ref); ok {
		return data, nil
	}
	data, err := r.readRaw(ref.offset, ref.storedSize())
	if err == nil && ref.sizeAndFlag&dataUncompressed == 0 {
		data, err = r.decompress(data)
	}
	if err != nil {
		return nil, err
	}
	r.cache.put(ref, data)
	return data, nil
}

func (r *blockReader) decompress(stored []byte) ([]byte, error) {
	d, ok := r.decoders.Get().(*blockDecoder)
	if !ok {
		d = &blockDecoder{buffer: make([]byte, r.largestBlock()+1)}
	}
	n, err := d.decode(r.method, stored)
	if err != nil || n > int(r.largestBlock()) {
		const message = "a block of the SquashFS file system is not valid, or its checksum does not match"
		return nil, container.Corruptf(message)
	}
	defer r.decoders.Put(d)
	return bytes.Clone(d.buffer[:n]), r.ctx.Err()
}

// decode fills the buffer with as much of a block as fits.
func (d *blockDecoder) decode(method decompress.Method, stored []byte) (n int, err error) {
	switch {
	case method == decompress.LZ4: // its blocks have no frame
		return lz4.UncompressBlock(stored, d.buffer)
	case d.decoder == nil:
		limits := decompress.DecoderLimits{XZDictionary: maxBlockSize, ZstdWindow: maxZstdWindow}
		d.decoder, err = decompress.NewDecoder(method, bytes.NewReader(stored), limits)
	default:
		err = d.decoder.Reset(bytes.NewReader(stored))
	}
	if err != nil {
		return 0, err
	}
	n, err = streamio.ReadFull(d.decoder, d.buffer)
	if errors.Is(err, io.EOF) {
		return n, nil
	}
	return n, err
}

// blockCache keeps recent blocks. When the newer generation is full, the older one is dropped.
type blockCache struct {
	mu           sync.Mutex
	newer, older map[blockRef][]byte
	newerSize    int
}

func (c *blockCache) get(ref blockRef) ([]byte, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	data, ok := c.newer[ref]
	if !ok {
		data, ok = c.older[ref]
	}
	return data, ok
}

func (c *blockCache) put(ref blockRef, data []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.newerSize += max(cap(data), metadataBlockSize) // the minimum bounds the number of entries
	if c.newer == nil || c.newerSize > cacheGenerationSize {
		c.older, c.newer = c.newer, map[blockRef][]byte{}
		c.newerSize = 0
	}
	c.newer[ref] = data
}

// metadataReader reads on through a chain of metadata blocks. After an error it gives zeros.
type metadataReader struct {
	blocks *blockReader
	// nextBlock is where the following block lies, and unread what is left of this one.
	nextBlock int64
	unread    []byte
	err       error
}

// metadataAt starts reading at an offset into the decompressed contents of a block.
func (r *blockReader) metadataAt(block int64, offset int) *metadataReader {
	m := &metadataReader{blocks: r, nextBlock: block}
	m.loadBlock()
	if offset > len(m.unread) {
		m.err = cmp.Or(m.err, ErrCorrupt)
	} else {
		m.unread = m.unread[offset:]
	}
	return m
}

func (m *metadataReader) loadBlock() {
	const headerSize = 2
	header, err := m.blocks.readRaw(m.nextBlock, headerSize)
	if err != nil {
		m.err = err
		return
	}
	size := le.Uint16(header)
	ref := blockRef{offset: m.nextBlock + headerSize, sizeAndFlag: uint32(size &^ metadataUncompressed)}
	if size&metadataUncompressed != 0 {
		ref.sizeAndFlag |= dataUncompressed
	}
	m.nextBlock = ref.offset + ref.storedSize()
	m.unread, m.err = m.blocks.readBlock(ref)
}

func (m *metadataReader) next(length int) []byte {
	data := make([]byte, length)
	for filled := 0; filled < length && m.err == nil; {
		if len(m.unread) == 0 {
			m.loadBlock()
		}
		n := copy(data[filled:], m.unread)
		filled += n
		m.unread = m.unread[n:]
	}
	return data
}
