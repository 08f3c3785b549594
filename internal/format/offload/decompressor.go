package offload

import (
	"errors"
	"io"
	"slices"

	"github.com/klauspost/compress/zlib"
)

// maxBuffered is the most of one code object that is kept in memory.
const maxBuffered = 1 << 30

// decompressor is an [io.ReaderAt] over a compressed bundle. It decompresses forwards, and no further than
// it is asked to. It buffers the bytes from the last skipTo on, so reads among those may go in any order.
type decompressor struct {
	*decoder
	release func()

	stream io.Reader
	// err is the first error of the stream.
	err error
	// bufferAt is the offset in the bundle of the first buffered byte.
	bufferAt int64
	// limit is how far it can read.
	limit int64
	// outOfRange is set once it was asked for bytes past the limit, or for bytes that it has dropped.
	outOfRange bool
}

// open prepares to read the first limit bytes of the plain bundle. Errors are reported by the reads.
func (c ccob) open(limit int64) *decompressor { return c.openAs(limit, 0) }

// openAs is [ccob.open] with a decoder that counts as one with a window of at least minWindow.
// It is for a caller whose buffer takes as much memory as a window does.
func (c ccob) openAs(limit, minWindow int64) *decompressor {
	d := &decompressor{limit: limit}
	if c.method == methodZlib {
		d.decoder, d.release = acquireDecoder(minWindow)
		d.stream, d.err = zlib.NewReader(io.NewSectionReader(c.stream, 0, c.stream.Size))
		return d
	}
	frame, window, err := withSmallWindow(c.stream, c.plainSize, limit)
	d.decoder, d.release = acquireDecoder(max(window, minWindow))
	if err != nil {
		d.err = err
		return d
	}
	d.stream, d.err = d.startZstd(frame)
	return d
}

// close gives the decoder back. It may be called twice.
func (d *decompressor) close() {
	if d.decoder == nil {
		return
	}
	d.reset()
	d.release()
	d.decoder = nil
}

// skipTo drops what lies before offset, and returns a reader of size bytes from there.
func (d *decompressor) skipTo(offset, size int64) *io.SectionReader {
	section := io.NewSectionReader(d, offset, size)
	drop := offset - d.bufferAt
	switch {
	case drop < 0: // dropped already, as the reads will report
		return section
	case drop <= int64(len(d.buffer)):
		kept := copy(d.buffer, d.buffer[drop:])
		d.buffer = d.buffer[:kept]
	default:
		if d.err == nil {
			_, d.err = io.CopyN(io.Discard, d.stream, drop-int64(len(d.buffer)))
		}
		d.buffer = d.buffer[:0]
	}
	d.bufferAt = offset
	return section
}

// detach takes the first bytes out of the buffer. They are valid until the next detach or close.
func (d *decompressor) detach(size int) []byte {
	// The two slices trade their memory, so only the bytes that stay are copied.
	d.buffer, d.detached = d.detached[:0], d.buffer
	d.buffer = append(d.buffer, d.detached[size:]...)
	d.detached = d.detached[:size]
	d.bufferAt += int64(size)
	return d.detached
}

// ReadAt decompresses up to the end of the read.
func (d *decompressor) ReadAt(p []byte, offset int64) (int, error) {
	from := offset - d.bufferAt
	end := from + int64(len(p))
	if from < 0 || offset+int64(len(p)) > d.limit {
		d.outOfRange = true
		return 0, io.ErrUnexpectedEOF
	}
	if end > maxBuffered {
		return 0, errors.New("a compressed code object is over the limit of 1 GiB")
	}
	d.growBuffer(int(end))
	if int64(len(d.buffer)) < end {
		return 0, streamError(d.err)
	}
	return copy(p, d.buffer[from:]), nil
}

// growBuffer decompresses until size bytes are buffered, or the stream fails.
func (d *decompressor) growBuffer(size int) {
	for len(d.buffer) < size && d.err == nil {
		have := len(d.buffer)
		more := min(size-have, zstdMaxBlock)
		if cap(d.buffer) < have+more {
			// Grow fourfold: append's own steps would leave four times as much garbage.
			d.buffer = slices.Grow(d.buffer, max(more, min(size-have, 3*have)))
		}
		var n int
		n, d.err = io.ReadFull(d.stream, d.buffer[have:have+more])
		d.buffer = d.buffer[:have+n]
	}
}
