package offload

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"slices"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

const (
	// zstdBlock is the most that one block of a zstd frame inflates to.
	zstdBlock = 128 << 10
	// MaxWindow bounds what a zstd header can make the decoder allocate. It is the most that
	// LLVM writes, and that the zstd command reads unasked.
	MaxWindow = 128 << 20
	// maxHeld is the most of one code object that is kept in memory.
	maxHeld = 1 << 30
)

// inflater reads a compressed bundle forwards, and no further than it is asked to.
// It holds the bytes from the last skipTo on, so reads within them may go in any order.
type inflater struct {
	*decoder
	release func()
	stream  io.Reader
	heldAt  int64
	err     error
	// reach is how far it can read, and overreached is set once it was asked for more, or for what it has dropped.
	reach       int64
	overreached bool
}

// open prepares to read the first reach bytes. Failures surface in reads.
func (c compressed) open(reach int64) *inflater {
	in := &inflater{reach: reach}
	if c.method == methodZlib {
		in.decoder, in.release = takeDecoder(0)
		in.stream, in.err = zlib.NewReader(io.NewSectionReader(c.stream, 0, c.stream.Size))
		return in
	}
	frame, window, err := c.narrowedFrame(reach)
	in.decoder, in.release = takeDecoder(window)
	if err == nil && in.zstd == nil {
		in.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(MaxWindow))
	}
	if err == nil {
		err = in.zstd.Reset(frame)
	}
	in.stream, in.err = in.zstd, err
	return in
}

// close may be called twice.
func (in *inflater) close() {
	if in.decoder == nil {
		return
	}
	if in.zstd != nil {
		_ = in.zstd.Reset(nil) // lets go of the file
	}
	if cap(in.front) > cap(in.held) { // so that only one of the two grows large
		in.held, in.front = in.front, in.held
	}
	in.held = in.held[:0]
	in.release()
	in.decoder = nil
}

func (c compressed) frameHeader() (header zstd.Header, err error) {
	head := make([]byte, min(c.stream.Size, zstd.HeaderMaxSize))
	if _, err := c.stream.ReadAt(head, 0); err != nil {
		return header, err
	}
	if err := header.Decode(head); err != nil || header.Skippable {
		return header, errors.New("no zstd frame starts there")
	}
	return header, nil
}

// narrowedFrame returns the zstd frame under a header whose window just covers reach.
// clang asks for up to 128 MiB, which a decoder allocates at once; but nothing in the
// first bytes can refer to anything before the first.
func (c compressed) narrowedFrame(reach int64) (frame io.Reader, window int64, err error) {
	header, err := c.frameHeader()
	if err != nil {
		return nil, 0, err
	}
	if header.HasFCS && header.FrameContentSize != uint64(c.inflatedSize) {
		return nil, 0, fmt.Errorf("it holds %d bytes, and its header claims %d", header.FrameContentSize, c.inflatedSize)
	}
	declared := header.WindowSize
	if header.SingleSegment {
		declared = header.FrameContentSize
	}
	log := bits.Len64(max(min(declared, uint64(reach)+zstdBlock), 2*maxTableSize+zstdBlock) - 1)
	const checksumFlag, smallestLog = 4, 10
	start := []byte{0x28, 0xb5, 0x2f, 0xfd, 0, byte(log-smallestLog) << 3}
	if header.HasCheckSum {
		start[4] = checksumFlag
	}
	blocks := c.stream.From(uint64(header.HeaderSize))
	return io.MultiReader(bytes.NewReader(start), io.NewSectionReader(blocks, 0, blocks.Size)), 1 << log, nil
}

// skipTo forgets what lies before offset, and returns a reader of size bytes from there.
func (in *inflater) skipTo(offset, size int64) *io.SectionReader {
	switch drop := offset - in.heldAt; {
	case drop < 0: // gone already, as reads will report
		return io.NewSectionReader(in, offset, size)
	case drop <= int64(len(in.held)):
		in.held = in.held[:copy(in.held, in.held[drop:])]
	default:
		if in.err == nil {
			_, in.err = io.CopyN(io.Discard, in.stream, drop-int64(len(in.held)))
		}
		in.held = in.held[:0]
	}
	in.heldAt = offset
	return io.NewSectionReader(in, offset, size)
}

// detach takes the first bytes out of those held. They are valid until the next detach or close.
func (in *inflater) detach(size int) []byte {
	in.front, in.held = in.held[:size], append(in.front[:0], in.held[size:]...)
	in.heldAt += int64(size)
	return in.front
}

// ReadAt inflates as far as the read reaches.
func (in *inflater) ReadAt(p []byte, offset int64) (int, error) {
	from := offset - in.heldAt
	end := from + int64(len(p))
	if from < 0 || offset+int64(len(p)) > in.reach {
		in.overreached = true
		return 0, io.ErrUnexpectedEOF
	}
	if end > maxHeld {
		return 0, errors.New("a compressed code object is over the limit of 1 GiB")
	}
	for int64(len(in.held)) < end && in.err == nil {
		have := len(in.held)
		more := int(min(end-int64(have), zstdBlock))
		if cap(in.held) < have+more { // append's own steps would leave four times as much garbage
			in.held = slices.Grow(in.held, max(more, min(int(end)-have, 3*have)))
		}
		var n int
		n, in.err = io.ReadFull(in.stream, in.held[have:have+more])
		in.held = in.held[:have+n]
	}
	if int64(len(in.held)) < end {
		return 0, inflateError(in.err)
	}
	return copy(p, in.held[from:]), nil
}

func inflateError(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("cut off or damaged: the compressed data ends early")
	}
	return fmt.Errorf("the compressed data is damaged: %w", err)
}

// measure returns the length of the stream, which a header of version 1 does not state.
func (c compressed) measure() (int64, error) {
	measure := c.measureZstd
	if c.method == methodZlib {
		measure = c.measureZlib
	}
	size, err := measure()
	if err == nil && size > c.stream.Size {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return 0, inflateError(err)
	}
	return size, nil
}

// measureZstd hops from block to block, and inflates nothing.
func (c compressed) measureZstd() (int64, error) {
	const repeatedByte, checksumSize = 1, 4
	header, err := c.frameHeader()
	if err != nil {
		return 0, err
	}
	size := int64(header.HeaderSize)
	for last := false; !last; {
		data, err := c.stream.From(uint64(size)).Head(3)
		if len(data) < 3 {
			return 0, cmp.Or(err, io.ErrUnexpectedEOF)
		}
		block := int64(data[0]) | int64(data[1])<<8 | int64(data[2])<<16
		length := block >> 3
		if block>>1&3 == repeatedByte {
			length = 1
		}
		size, last = size+3+length, block&1 != 0
	}
	if header.HasCheckSum {
		size += checksumSize
	}
	return size, nil
}

func (c compressed) measureZlib() (int64, error) {
	file := io.NewSectionReader(c.stream, 0, c.stream.Size)
	buffered := bufio.NewReader(file)
	stream, err := zlib.NewReader(buffered)
	if err != nil {
		return 0, err
	}
	if n, err := io.Copy(io.Discard, io.LimitReader(stream, c.inflatedSize+1)); err != nil || n != c.inflatedSize {
		return 0, cmp.Or(err, errors.New("its length is not the one that its header claims"))
	}
	consumed, err := file.Seek(0, io.SeekCurrent)
	return consumed - int64(buffered.Buffered()), err
}
