package decompress

import (
	"bufio"
	"compress/bzip2"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/gfxkit/gfxkit/internal/format/container"
	"github.com/gfxkit/gfxkit/internal/format/lzma2"
	"github.com/gfxkit/gfxkit/internal/format/streamio"
	"github.com/gfxkit/gfxkit/internal/format/tar"
	"github.com/gfxkit/gfxkit/internal/format/xz"
)

const (
	// xzMemory bounds the buffers of an xz stream, and xzSharedMemory does under [Options.SharedMemory].
	xzMemory       = 160 << 20
	xzSharedMemory = xzMemory / 4

	deflateBufferSize = 32 << 10
)

// Options bounds the decompression of a stream.
type Options struct {
	Limits container.Limits
	// SharedMemory is set where other decompressors are at work too, so that each has to take less.
	SharedMemory bool
	// CountOutput, if set, is told of every n bytes that a decoder puts out. Its error ends the stream.
	CountOutput func(n int) error
}

// Read calls use with the contents of a stream that may or may not be compressed.
// If use succeeds the rest is read too, so that every checksum is compared.
func Read(ctx context.Context, src io.Reader, opts Options, use func(contents io.Reader, method Method) error) error {
	input := buffered(src)
	head, err := input.Peek(tar.BlockSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	method := Detect(head)
	if method != None && tar.Match(head) { // a tar file starts with a name, which may look like a magic
		method = None
	}
	contents := io.Reader(input)
	if method != None {
		decoder, err := openStream(ctx, method, input, opts)
		if err != nil {
			return describeError(err, method, opts.Limits)
		}
		defer decoder.Close()
		contents = &output{ctx: ctx, decoder: decoder, method: method, opts: opts}
	}
	if method != None && method != XZ { // xz has goroutines of its own
		ahead := streamio.ReadAhead(contents)
		defer ahead.Close()
		contents = ahead
	}
	if err := use(contents, method); err != nil {
		return err
	}
	return streamio.Drain(contents)
}

func openStream(ctx context.Context, method Method, src *bufio.Reader, opts Options) (io.ReadCloser, error) {
	limits := DecoderLimits{ZstdWindow: uint64(opts.Limits.Window), XZDictionary: uint32(opts.Limits.Window)}
	switch method {
	case Gzip:
		return newGzipStreams(src)
	case Zstd:
		return NewDecoder(method, newZstdFrames(src, limits.ZstdWindow), limits)
	case XZ:
		memory := int64(xzMemory)
		if opts.SharedMemory {
			memory = xzSharedMemory
		}
		// Under GOMEMLIMIT or ulimit -v, blocks in progress leave room for the rest. -1 only asks for the limit.
		memory = min(memory, debug.SetMemoryLimit(-1)/3)
		return xz.NewReader(ctx, src, opts.Limits, memory), nil
	}
	return NewDecoder(method, src, limits)
}

// inflater is kept between members, as most are far smaller than it is.
type inflater struct {
	buffer  *bufio.Reader
	decoder io.ReadCloser
}

var inflaters = sync.Pool{New: func() any {
	return &inflater{buffer: bufio.NewReaderSize(nil, deflateBufferSize), decoder: flate.NewReader(nil)}
}}

// ReadDeflate calls use with the contents of raw deflate data.
// From a *bufio.Reader it takes no byte beyond the data's end.
func ReadDeflate(ctx context.Context, src io.Reader, opts Options, use func(contents io.Reader) error) error {
	in := inflaters.Get().(*inflater)
	defer inflaters.Put(in)
	buffered, ok := src.(*bufio.Reader)
	if !ok {
		buffered = in.buffer
		buffered.Reset(src)
	}
	if err := in.decoder.(flate.Resetter).Reset(buffered, nil); err != nil {
		return err
	}
	return use(&output{ctx: ctx, decoder: in.decoder, method: Deflate, opts: opts})
}

// gzipStreams reads concatenated gzip streams. Like gzip itself it allows zeros after the last.
type gzipStreams struct {
	*gzip.Reader
	src *bufio.Reader
}

func newGzipStreams(src *bufio.Reader) (io.ReadCloser, error) {
	decoder, err := gzip.NewReader(src)
	if err != nil {
		return nil, err
	}
	decoder.Multistream(false)
	return gzipStreams{Reader: decoder, src: src}, nil
}

func (g gzipStreams) Read(p []byte) (int, error) {
	n, err := g.Reader.Read(p)
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	if err := streamio.NextStream(g.src, gzipMagic, dataOf(Gzip)); err != nil {
		return n, err
	}
	err = g.Reset(g.src)
	g.Multistream(false)
	return n, err
}

// output counts a decoder's output and words its errors.
// A little input can give much output, so it watches the context too.
type output struct {
	ctx     context.Context
	decoder io.Reader
	method  Method
	opts    Options
}

func (o *output) Read(p []byte) (int, error) {
	if err := o.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := o.decoder.Read(p)
	if o.opts.CountOutput != nil {
		if err := o.opts.CountOutput(n); err != nil {
			return 0, err
		}
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = describeError(err, o.method, o.opts.Limits)
	}
	return n, err
}

// describeError puts a library's error into words for users. Errors of the source pass through.
func describeError(err error, method Method, limits container.Limits) error {
	_, badDeflate := errors.AsType[flate.CorruptInputError](err)
	_, badBzip2 := errors.AsType[bzip2.StructuralError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return container.ErrTruncated
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return limits.WindowError()
	case errors.Is(err, gzip.ErrChecksum), errors.Is(err, zstd.ErrCRCMismatch),
		errors.Is(err, lz4.ErrInvalidFrameChecksum), errors.Is(err, lz4.ErrInvalidBlockChecksum),
		errors.Is(err, lz4.ErrInvalidHeaderChecksum):
		return checksumError(method)
	case badDeflate, badBzip2, errors.Is(err, gzip.ErrHeader), errors.Is(err, lzma2.ErrData),
		errors.Is(err, lz4.ErrInvalidSourceShortBuffer):
		return container.Corruptf("the %s data is not valid", method)
	case container.IsFatal(err), errors.Is(err, container.ErrTruncated), errors.Is(err, container.ErrCorrupt):
		return err
	case method != Zstd:
		return err
	}
	// The zstd library's errors for corrupt data have no type that tells them from the source's.
	return fmt.Errorf("reading the %s data: %w", method, err)
}

func checksumError(method Method) error {
	return container.Corruptf("the %s checksum does not match", method)
}
