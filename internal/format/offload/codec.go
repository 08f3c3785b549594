package offload

import (
	"bufio"
	"cmp"
	"context"
	"crypto/md5" //nolint:gosec // the format's hash
	"errors"
	"io"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/sync/semaphore"

	"github.com/gfxkit/gfxkit/internal/format/streamio"
)

// This file works through whole compressed bundles, where a [decompressor] reads a little of many.

const (
	// encoderWindow is far below what the runtimes and gfxkit's reader accept.
	encoderWindow = 8 << 20
	// windowBudget bounds the memory of all the zstd windows that are in use at once.
	windowBudget = 512 << 20
	// readAheadFrom is the size from which a bundle is worth a goroutine each for decompressing and for hashing.
	readAheadFrom = 16 << 20
)

// codec is the reusable memory for one bundle at a time.
type codec struct {
	// decoder is for windows up to mediumWindow.
	decoder *zstd.Decoder
	encoder *zstd.Encoder
	input   *bufio.Reader
	buffer  []byte
}

var codecs sync.Pool

func getCodec() *codec {
	if c, ok := codecs.Get().(*codec); ok {
		return c
	}
	return &codec{input: bufio.NewReaderSize(nil, streamio.BufferSize), buffer: make([]byte, streamio.BufferSize)}
}

// windowMemory is shared by all the files that are being worked on.
var windowMemory = sync.OnceValue(func() *semaphore.Weighted { return semaphore.NewWeighted(windowBudget) })

// decompress calls use with the plain bundle. With checkHash, it fails unless that has the header's length and hash.
// It waits until there is a core and memory for it.
func (c ccob) decompress(ctx context.Context, checkHash bool, use func(plain io.Reader, codec *codec) error) error {
	var frame io.Reader = io.NewSectionReader(c.stream, 0, c.stream.Size)
	var window int64
	if c.method == methodZstd {
		var err error
		if frame, window, err = withSmallWindow(c.stream, c.plainSize, c.plainSize); err != nil {
			return streamError(err)
		}
	}
	// The least share allows one bundle for each core.
	share := max(window, windowBudget/int64(runtime.GOMAXPROCS(0)))
	if err := windowMemory().Acquire(ctx, share); err != nil {
		return err
	}
	defer windowMemory().Release(share)
	if window > mediumWindow {
		// Left to the collector, the windows of finished bundles would take more than those in use.
		defer debug.FreeOSMemory()
	}
	codec := getCodec()
	defer codecs.Put(codec)

	stream, err := codec.decompressFrom(frame, c.method, window)
	if err != nil {
		return streamError(err)
	}
	var plain io.Reader = plainReader{ctx: ctx, stream: stream}
	if c.plainSize >= readAheadFrom {
		ahead := streamio.ReadAhead(plain)
		defer ahead.Close()
		plain = ahead
	}
	if !checkHash {
		return use(plain, codec)
	}
	hash := md5.New() //nolint:gosec // the format's hash
	counted := &streamio.CountingReader{R: io.TeeReader(io.LimitReader(plain, c.plainSize+1), hash)}
	plain = counted
	if c.plainSize >= readAheadFrom {
		ahead := streamio.ReadAhead(plain)
		defer ahead.Close()
		plain = ahead
	}
	if err := use(plain, codec); err != nil {
		return err
	}
	if err := streamio.Drain(plain); err != nil {
		return err
	}
	if counted.N != c.plainSize || [ccobHashSize]byte(hash.Sum(nil)) != c.hash {
		return errors.New("corrupt: its contents do not match the length and hash in its header")
	}
	return nil
}

// plainReader words the errors of a decompressor, and stops when its context is done.
type plainReader struct {
	ctx    context.Context //nolint:containedctx // Read has no other way to get it
	stream io.Reader
}

func (r plainReader) Read(p []byte) (int, error) {
	n, err := r.stream.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // readers return it unwrapped
		err = streamError(err)
	}
	return n, cmp.Or(r.ctx.Err(), err)
}

func (c *codec) decompressFrom(frame io.Reader, method int, window int64) (io.Reader, error) {
	c.input.Reset(frame)
	if method == methodZlib {
		return zlib.NewReader(c.input)
	}
	decoder := c.decoder
	if decoder == nil || window > mediumWindow {
		var err error
		decoder, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(MaxWindow),
			zstd.WithDecoderLowmem(false))
		if err != nil {
			return nil, err
		}
		if window <= mediumWindow {
			c.decoder = decoder
		}
	}
	return decoder, decoder.Reset(c.input)
}

// compressTo returns a compressor for size bytes. Its output depends on nothing but those bytes.
func (c *codec) compressTo(w io.Writer, method int, size int64) (io.WriteCloser, error) {
	if method == methodZlib {
		return zlib.NewWriter(w), nil
	}
	if c.encoder == nil {
		var err error
		c.encoder, err = zstd.NewWriter(nil,
			zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(encoderWindow), zstd.WithEncoderCRC(false))
		if err != nil {
			return nil, err
		}
	}
	c.encoder.ResetContentSize(w, size)
	return c.encoder, nil
}
