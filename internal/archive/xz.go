package archive

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"github.com/mikelolasagasti/xz"
	"golang.org/x/sync/semaphore"
)

// dpkg and xz write a stream as blocks that decode independently, and read it on all cores.
// The xz package uses one core, so this file splits a stream into its blocks, and hands each
// to that package as a stream of its own.

const (
	xzMagic      = "\xfd7zXZ\x00"
	xzHeaderSize = 12
	// xzMemory bounds the dictionaries and buffers of all the blocks in hand.
	xzMemory = 144 << 20
	// xzBuffer is the most of one block that waits for its turn: all of it at xz's default level.
	xzBuffer = 24 << 20
)

var errXZ = errors.New("damaged: the xz data is not valid, or its checksum does not match")

// xzBlock is a block's place in the output, or the error that ends it.
type xzBlock struct {
	out  *pipe
	cost int64
	err  error
}

type xzReader struct {
	reader
	*crew
	cancel  context.CancelFunc
	src     *bufio.Reader
	memory  *semaphore.Weighted
	blocks  chan xzBlock
	current xzBlock
	// idle holds decoders, with their dictionaries, between blocks.
	idle chan *xz.Reader
}

func openXZ(r reader, src *bufio.Reader) (io.ReadCloser, error) {
	x := &xzReader{
		reader: r, crew: newCrew(), src: src, memory: semaphore.NewWeighted(xzMemory),
		blocks: make(chan xzBlock, cores()), idle: make(chan *xz.Reader, cores()+2),
	}
	x.ctx, x.cancel = context.WithCancel(r.ctx)
	x.Go(func() {
		err := x.splitStream()
		for err == nil {
			if err = skipZeros(src); err == nil {
				err = x.splitStream()
			}
		}
		x.send(xzBlock{err: err})
	})
	return x, nil
}

func (x *xzReader) Close() error {
	x.cancel()
	return x.crew.Close()
}

func (x *xzReader) send(block xzBlock) bool {
	select {
	case x.blocks <- block:
		return true
	case <-x.stop:
		return false
	}
}

func (x *xzReader) Read(p []byte) (int, error) {
	for x.current.err == nil {
		if x.current.out == nil {
			x.current = <-x.blocks
			continue
		}
		n, err := x.current.out.Read(p)
		switch {
		case errors.Is(err, io.EOF):
			x.memory.Release(x.current.cost)
			x.current = xzBlock{}
		case errors.Is(err, xz.ErrData), errors.Is(err, xz.ErrBuf), errors.Is(err, xz.ErrFormat), errors.Is(err, xz.ErrOptions):
			return n, errXZ
		default:
			return n, err
		}
	}
	return 0, x.current.err
}

func (x *xzReader) splitStream() error {
	header := make([]byte, xzHeaderSize)
	if _, err := io.ReadFull(x.src, header); err != nil {
		return plain(err)
	}
	if string(header[:6]) != xzMagic || crc32.ChecksumIEEE(header[6:8]) != le.Uint32(header[8:]) {
		return errXZ
	}
	var index xzIndex
	for {
		first, err := x.src.Peek(1)
		if err != nil {
			return plain(err)
		}
		if first[0] == 0 {
			break
		}
		if err := x.splitBlock(header, (int(first[0])+1)*4, &index); err != nil {
			return plain(err)
		}
	}
	// The index and footer follow from the blocks, so comparing them checks every field.
	want := index.trailer(header)
	got := make([]byte, len(want))
	if _, err := io.ReadFull(x.src, got); err != nil {
		return plain(err)
	}
	if !bytes.Equal(got, want) {
		return errXZ
	}
	return nil
}

func (x *xzReader) splitBlock(streamHeader []byte, headerSize int, index *xzIndex) error {
	header := make([]byte, headerSize)
	if _, err := io.ReadFull(x.src, header); err != nil {
		return err
	}
	packed, size, dictionary, ok := parseXZBlockHeader(header)
	switch {
	case !ok:
		return errXZ
	case dictionary > x.limits.window:
		return x.windowError()
	}
	if err := x.checkMembers(index.count); err != nil {
		return err
	}
	inRoom, outRoom := int64(piecesAhead), int64(piecesAhead)
	if packed > 0 && size > 0 {
		inRoom, outRoom = min(packed, xzBuffer)/pieceSize+2, min(size, xzBuffer)/pieceSize+1
	}
	block := xzBlock{out: newPipe(int(outRoom), x.stop), cost: min(dictionary+(inRoom+outRoom)*pieceSize, xzMemory)}
	if err := x.memory.Acquire(x.ctx, block.cost); err != nil {
		return err
	}
	if !x.send(block) {
		return io.ErrClosedPipe
	}
	in := newPipe(int(inRoom), x.stop)
	x.Go(func() { x.decode(in, block.out) })

	chunks := &lzma2Chunks{src: x.src}
	tail := &xzTail{chunks: chunks, streamHeader: streamHeader, headerSize: int64(headerSize)}
	in.pump(io.MultiReader(bytes.NewReader(streamHeader), bytes.NewReader(header), chunks, tail))
	if tail.rest == nil {
		return errXZ // never read: the block's own output ends first, with the cause
	}
	index.add(tail.unpadded, chunks.size)
	return nil
}

func (x *xzReader) decode(in, out *pipe) {
	var decoder *xz.Reader
	var err error
	select {
	case decoder = <-x.idle:
		err = decoder.Reset(in)
	default:
		decoder, err = xz.NewReader(in, uint32(x.limits.window))
	}
	if err != nil {
		out.pieces <- piece{err: plain(err)}
		return
	}
	out.pump(decoder)
	select {
	case x.idle <- decoder:
	default:
	}
}

// parseXZBlockHeader returns the sizes, which are 0 if they are not stated.
func parseXZBlockHeader(header []byte) (packed, size, dictionary int64, ok bool) {
	end := len(header) - 4
	if crc32.ChecksumIEEE(header[:end]) != le.Uint32(header[end:]) {
		return 0, 0, 0, false
	}
	flags, fields := header[1], bytes.NewBuffer(header[2:end])
	number := func() int64 {
		n, _ := binary.ReadUvarint(fields) // the decoder checks the header in full
		return int64(min(n, 1<<62))
	}
	if flags&0x40 != 0 {
		packed = number()
	}
	if flags&0x80 != 0 {
		size = number()
	}
	const lzma2 = 0x21
	for range flags&3 + 1 {
		filter := number()
		if properties := fields.Next(int(min(number(), 1024))); filter == lzma2 && len(properties) == 1 && properties[0] <= 40 {
			dictionary, ok = int64(2|properties[0]&1)<<(properties[0]/2+11), true
		}
	}
	return packed, size, dictionary, ok
}

// lzma2Chunks passes on one block's data. Each chunk states its sizes, so the end is found without decoding.
type lzma2Chunks struct {
	src          *bufio.Reader
	chunk        exact
	packed, size int64
	ended        bool
}

func (c *lzma2Chunks) Read(p []byte) (int, error) {
	if c.chunk.left == 0 && !c.ended {
		header, err := c.src.Peek(5) // at least an index follows any chunk
		if err != nil {
			return 0, plain(err)
		}
		length, size := int64(1), int64(be.Uint16(header[1:]))+1
		switch control := header[0]; {
		case control == 0:
			c.ended, size = true, 0
		case control <= 2: // stored
			length = 3 + size
		case control < 0x80:
			return 0, errXZ
		default:
			size += int64(control&0x1f) << 16
			if length = 5 + int64(be.Uint16(header[3:])) + 1; control >= 0xc0 {
				length++ // new properties
			}
		}
		c.chunk, c.packed, c.size = exact{c.src, length}, c.packed+length, c.size+size
	}
	return c.chunk.Read(p)
}

// xzTail is what follows a block's data: its padding and check, and the end of a stream of that one block.
type xzTail struct {
	chunks       *lzma2Chunks
	streamHeader []byte
	headerSize   int64
	unpadded     int64
	rest         *bytes.Reader
}

func (t *xzTail) Read(p []byte) (int, error) {
	if t.rest == nil {
		checkSize := int64(0)
		if kind := t.streamHeader[7] & 0xf; kind > 0 {
			checkSize = 4 << ((kind - 1) / 3)
		}
		check := make([]byte, -t.chunks.packed&3+checkSize)
		if _, err := io.ReadFull(t.chunks.src, check); err != nil {
			return 0, plain(err)
		}
		t.unpadded = t.headerSize + t.chunks.packed + checkSize
		var index xzIndex
		index.add(t.unpadded, t.chunks.size)
		t.rest = bytes.NewReader(append(check, index.trailer(t.streamHeader)...))
	}
	return t.rest.Read(p)
}

type xzIndex struct {
	count   int64
	records []byte
}

func (i *xzIndex) add(unpadded, size int64) {
	i.count++
	i.records = binary.AppendUvarint(binary.AppendUvarint(i.records, uint64(unpadded)), uint64(size))
}

// trailer returns the index and the footer.
func (i *xzIndex) trailer(streamHeader []byte) []byte {
	index := append(binary.AppendUvarint([]byte{0}, uint64(i.count)), i.records...)
	index = append(index, make([]byte, -len(index)&3)...)
	index = le.AppendUint32(index, crc32.ChecksumIEEE(index))
	footer := append(le.AppendUint32(nil, uint32(len(index)/4-1)), streamHeader[6:8]...)
	return append(append(le.AppendUint32(index, crc32.ChecksumIEEE(footer)), footer...), "YZ"...)
}
