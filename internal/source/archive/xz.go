package archive

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"hash/crc32"
	"io"

	"github.com/mikelolasagasti/xz"
	"golang.org/x/sync/semaphore"

	"github.com/gfxkit/gfxkit/internal/format/lzma2"
)

// dpkg and xz write a stream as blocks that decode independently, and read it on all cores.
// This file splits a stream into its blocks, and puts their output back in order.

const (
	xzMagic      = "\xfd7zXZ\x00"
	xzHeaderSize = 12
	// xzMemory bounds the dictionaries and buffers of all the blocks in hand.
	xzMemory = 160 << 20
	// xzWholeBlock is the largest block that is decoded into one buffer, there to wait for its turn.
	xzWholeBlock = 48 << 20
)

var errXZ = errors.New("damaged: the xz data is not valid, or its checksum does not match")

// xzBlock is a block's place in the output, or the error that ends it.
type xzBlock struct {
	out  *pipe
	cost int64
	// buffer is the decoder's, until the block has been read.
	buffer []byte
	err    error
}

type xzReader struct {
	reader
	*crew
	cancel  context.CancelFunc
	src     *bufio.Reader
	share   int64
	memory  *semaphore.Weighted
	blocks  chan xzBlock
	current xzBlock
	// idle holds buffers between blocks.
	idle chan []byte
}

func openXZ(r reader, src *bufio.Reader) (io.ReadCloser, error) {
	share := int64(xzMemory)
	if r.crowded {
		share /= 4
	}
	x := &xzReader{
		reader: r, crew: newCrew(), src: src, share: share, memory: semaphore.NewWeighted(share),
		blocks: make(chan xzBlock, cores()), idle: make(chan []byte, cores()+2),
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
			select {
			case x.idle <- x.current.buffer:
			default:
			}
			x.memory.Release(x.current.cost)
			x.current = xzBlock{}
		case errors.Is(err, lzma2.ErrData), errors.Is(err, xz.ErrData), errors.Is(err, xz.ErrBuf), errors.Is(err, xz.ErrOptions):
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
	header := xzBlockHeader{stream: streamHeader, raw: make([]byte, headerSize)}
	if _, err := io.ReadFull(x.src, header.raw); err != nil {
		return err
	}
	switch {
	case !header.parse():
		return errXZ
	case header.dictionary > x.limits.window:
		return x.windowError()
	}
	if err := x.checkMembers(index.count); err != nil {
		return err
	}
	// A large block gets a window that slides, and its output is copied out piece by piece.
	inRoom, outRoom, bufferSize := int64(piecesAhead), int64(piecesAhead), header.dictionary+4*lzma2.MaxChunk
	whole := !header.filtered && header.packed >= 0 && header.size >= 0 && header.size <= xzWholeBlock
	if whole {
		inRoom, outRoom, bufferSize = min(header.packed, xzWholeBlock)/pieceSize+2, 1, header.size
	}
	block := xzBlock{out: newPipe(int(outRoom), x.stop), cost: min(bufferSize+(inRoom+outRoom)*pieceSize, x.share)}
	if err := x.memory.Acquire(x.ctx, block.cost); err != nil {
		return err
	}
	if !header.filtered {
		block.buffer = x.buffer(bufferSize)
	}
	if !x.send(block) {
		return io.ErrClosedPipe
	}
	in := newPipe(int(inRoom), x.stop)
	x.Go(func() {
		switch {
		case header.filtered:
			block.out.pump(x.filtered(header, in))
		case whole:
			all := piece{err: newXZDecoder(header, in, block.buffer).all(x.ctx)}
			if errors.Is(all.err, io.EOF) {
				all.data = block.buffer
			}
			block.out.pieces <- all
		default:
			block.out.pump(newXZDecoder(header, in, block.buffer))
		}
	})

	chunks := &lzma2Chunks{src: x.src, stated: header.size}
	tail := &xzTail{chunks: chunks, header: header}
	in.pump(io.MultiReader(chunks, tail))
	if tail.rest == nil {
		return errXZ // never read: the block's own output ends first, with the cause
	}
	index.add(tail.unpadded, chunks.size)
	return nil
}

func (x *xzReader) buffer(size int64) []byte {
	for {
		select {
		case buffer := <-x.idle:
			if int64(cap(buffer)) >= size {
				return buffer[:size]
			}
		default:
			return make([]byte, size)
		}
	}
}

// filtered hands a block with a filter, such as that for x86 code, to the xz package as a stream of its own.
func (x *xzReader) filtered(header xzBlockHeader, block io.Reader) io.Reader {
	decoder, _ := xz.NewReader(nil, uint32(header.dictionary))                                            // without input it cannot fail
	_ = decoder.Reset(io.MultiReader(bytes.NewReader(header.stream), bytes.NewReader(header.raw), block)) // Read repeats an error
	return decoder
}
