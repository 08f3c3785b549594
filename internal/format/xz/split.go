package xz

import (
	"bufio"
	"bytes"
	"context"
	"io"

	"github.com/gfxkit/gfxkit/internal/format/container"
	"github.com/gfxkit/gfxkit/internal/format/lzma2"
	"github.com/gfxkit/gfxkit/internal/format/streamio"
)

// maxWholeBlock is the largest block that is decoded into one buffer, there to wait for its turn.
// A larger one gets a sliding window, and its output is copied out chunk by chunk.
const maxWholeBlock = 48 << 20

// splitter finds the blocks in the input, and starts a decoder for each.
type splitter struct {
	src    *bufio.Reader
	limits container.Limits
	queue  *blockQueue
}

// splitStreams returns io.EOF after the last stream. Zeros may pad each.
func (s *splitter) splitStreams(ctx context.Context) error {
	for {
		if err := s.splitStream(ctx); err != nil {
			return container.WrapEOF(err)
		}
		if err := streamio.SkipZeros(s.src); err != nil {
			return err
		}
	}
}

func (s *splitter) splitStream(ctx context.Context) error {
	stream, err := readStreamHeader(s.src)
	if err != nil {
		return err
	}
	var blocks index
	for {
		next, err := s.src.Peek(1)
		if err != nil {
			return err
		}
		if next[0] == indexIndicator {
			break
		}
		header, err := readBlockHeader(s.src, stream, next[0])
		if err != nil {
			return err
		}
		if err := s.limits.CheckWindow(header.dictionarySize); err != nil {
			return err
		}
		if err := s.limits.CheckMembers(blocks.count); err != nil {
			return err
		}
		if err := s.splitBlock(ctx, header, &blocks); err != nil {
			return err
		}
	}
	// The index and footer follow from the blocks, so comparing them checks every field.
	want := blocks.trailer(stream)
	got := make([]byte, len(want))
	if _, err := io.ReadFull(s.src, got); err != nil {
		return err
	}
	if !bytes.Equal(got, want) {
		return ErrCorrupt
	}
	return nil
}

// splitBlock queues a block, starts its decoder, and feeds it the block's bytes.
func (s *splitter) splitBlock(ctx context.Context, header blockHeader, blocks *index) error {
	plan := planBlock(header)
	memory, err := s.queue.reserve(ctx, plan.memory())
	if err != nil {
		return err
	}
	b := block{output: s.queue.workers.NewPipe(plan.outputChunks), memory: memory}
	if !header.filtered {
		b.buffer = s.queue.newBuffer(plan.bufferSize)
	}
	if !s.queue.push(b) {
		return io.ErrClosedPipe
	}
	input := s.queue.workers.NewPipe(plan.inputChunks)
	s.queue.workers.Go(func() {
		switch {
		case header.filtered:
			b.output.CopyFrom(newFilteredDecoder(header, input))
		case plan.whole:
			b.output.Finish(newBlockDecoder(header, input, b.buffer).decodeAll(ctx))
		default:
			b.output.CopyFrom(newBlockDecoder(header, input, b.buffer))
		}
	})

	data := &blockData{src: s.src, statedSize: header.size}
	tail := &blockTail{data: data, header: header}
	input.CopyFrom(io.MultiReader(data, tail))
	if tail.rest == nil {
		return ErrCorrupt // never seen: the block's own output ends first, with the cause
	}
	blocks.add(tail.unpaddedSize, data.size)
	return nil
}

// blockPlan is the buffers that one block is decoded with.
type blockPlan struct {
	// whole is set if the buffer takes all of the output.
	whole      bool
	bufferSize int64
	// inputChunks and outputChunks are the capacities of the decoder's pipes.
	inputChunks, outputChunks int
}

func planBlock(h blockHeader) blockPlan {
	sizesKnown := h.compressedSize != unknownSize && h.size != unknownSize
	if !h.filtered && sizesKnown && h.size <= maxWholeBlock {
		// The pipe takes all of the input and the tail, so that the splitter can go on to the next block.
		inputChunks := int(min(h.compressedSize, maxWholeBlock)/streamio.ChunkSize) + 2
		return blockPlan{whole: true, bufferSize: h.size, inputChunks: inputChunks, outputChunks: 1}
	}
	const chunksPerSlide = 4
	return blockPlan{
		bufferSize:   h.dictionarySize + chunksPerSlide*lzma2.MaxChunk,
		inputChunks:  streamio.ChunksAhead,
		outputChunks: streamio.ChunksAhead,
	}
}

func (p blockPlan) memory() int64 {
	return p.bufferSize + int64(p.inputChunks+p.outputChunks)*streamio.ChunkSize
}

// blockData passes on one block's LZMA2 data. Each chunk states its sizes, so the end is found without decoding.
type blockData struct {
	src   *bufio.Reader
	chunk streamio.ExactReader
	// compressedSize and size are the sums over the chunks so far.
	compressedSize, size int64
	// statedSize is the size in the block's header, or unknownSize.
	statedSize int64
	ended      bool
}

func (d *blockData) Read(p []byte) (int, error) {
	if d.chunk.N == 0 && !d.ended {
		if err := d.nextChunk(); err != nil {
			return 0, err
		}
	}
	return d.chunk.Read(p)
}

func (d *blockData) nextChunk() error {
	header, err := d.src.Peek(lzma2.SizesLength) // at least an index follows any chunk
	if err != nil {
		return container.WrapEOF(err)
	}
	compressedSize, size, err := lzma2.ChunkSizes(header)
	if err != nil {
		return ErrCorrupt
	}
	d.chunk = streamio.ExactReader{R: d.src, N: compressedSize}
	d.compressedSize += compressedSize
	d.size += size
	d.ended = size == 0
	if d.statedSize != unknownSize && d.size > d.statedSize {
		return ErrCorrupt
	}
	return nil
}

// blockTail is what a decoder gets after a block's data: the padding and check from the input,
// and then the end of a stream of that one block, which the decoder for filtered blocks needs.
type blockTail struct {
	data   *blockData
	header blockHeader
	// unpaddedSize and rest are set by the first Read.
	unpaddedSize int64
	rest         *bytes.Reader
}

func (t *blockTail) Read(p []byte) (int, error) {
	if t.rest == nil {
		if err := t.load(); err != nil {
			return 0, err
		}
	}
	return t.rest.Read(p)
}

func (t *blockTail) load() error {
	checkSize := t.header.stream.checkSize()
	check := make([]byte, streamio.Padding(t.data.compressedSize, alignment)+checkSize)
	if _, err := io.ReadFull(t.data.src, check); err != nil {
		return container.WrapEOF(err)
	}
	if !sizeMatches(t.header.compressedSize, t.data.compressedSize) || !sizeMatches(t.header.size, t.data.size) {
		return ErrCorrupt
	}
	t.unpaddedSize = int64(len(t.header.raw)) + t.data.compressedSize + checkSize
	var only index
	only.add(t.unpaddedSize, t.data.size)
	t.rest = bytes.NewReader(append(check, only.trailer(t.header.stream)...))
	return nil
}

func sizeMatches(stated, actual int64) bool { return stated == unknownSize || stated == actual }
