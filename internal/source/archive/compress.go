package archive

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/gfxkit/gfxkit/internal/english"
)

const streamBuffer = 128 << 10

// compression is one way to compress a stream.
type compression struct {
	name string
	open func(reader, *bufio.Reader) (io.ReadCloser, error)
}

func compressionOf(head []byte) (compression, bool) {
	has := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch {
	case has("\x1f\x8b\x08"):
		return compression{"gzip", openGzip}, true
	case has("\x28\xb5\x2f\xfd"), len(head) >= 4 && le.Uint32(head)&^0xf == 0x184d2a50: // pzstd starts with a frame to skip
		return compression{"zstd", openZstd}, true
	case has(xzMagic):
		return compression{"xz", openXZ}, true
	case has("BZh") && len(head) > 3 && '1' <= head[3] && head[3] <= '9':
		return compression{"bzip2", openBzip2}, true
	}
	return compression{}, false
}

func isCompressed(head []byte) bool {
	_, ok := compressionOf(head)
	return ok
}

// decompressed calls use with the contents of a stream that may be compressed. If use
// succeeds the rest is read too, so that every checksum is compared.
func (r reader) decompressed(stream io.Reader, use func(reader, io.Reader) error) error {
	buffered := bufio.NewReaderSize(stream, streamBuffer)
	head, err := buffered.Peek(512)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	contents := io.Reader(buffered)
	if method, ok := compressionOf(head); ok && !isTar(head) {
		decoder, err := method.open(r, buffered)
		if err != nil {
			return r.streamError(method.name, err)
		}
		defer decoder.Close()
		ahead := readAhead(inflating{r, explained{r, method.name, decoder}})
		defer ahead.Close()
		contents, r.crowded = ahead, r.crowded || method.name == "xz"
	}
	if err := use(r, contents); err != nil {
		return err
	}
	return drain(contents)
}

// gzipMembers reads joined gzip streams. Like gzip itself it allows zeros after the last,
// which tar adds when it writes to a pipe or a tape.
type gzipMembers struct {
	*gzip.Reader
	src *bufio.Reader
}

func openGzip(_ reader, src *bufio.Reader) (io.ReadCloser, error) {
	decoder, err := gzip.NewReader(src)
	if err != nil {
		return nil, err
	}
	decoder.Multistream(false)
	return gzipMembers{decoder, src}, nil
}

func (g gzipMembers) Read(p []byte) (int, error) {
	n, err := g.Reader.Read(p)
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	if err := skipZeros(g.src); err != nil {
		return n, err
	}
	err = g.Reset(g.src)
	g.Multistream(false)
	return n, err
}

// skipZeros returns io.EOF if nothing else follows.
func skipZeros(src *bufio.Reader) error {
	for {
		if b, err := src.ReadByte(); err != nil {
			return err
		} else if b != 0 {
			return src.UnreadByte()
		}
	}
}

func openZstd(r reader, src *bufio.Reader) (io.ReadCloser, error) {
	decoder, err := r.zstdDecoder(src)
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}

// zstdDecoder starts no goroutine, which could go on reading src after Close.
func (r reader) zstdDecoder(src io.Reader) (*zstd.Decoder, error) {
	return zstd.NewReader(src, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(uint64(r.limits.window)))
}

func openBzip2(_ reader, src *bufio.Reader) (io.ReadCloser, error) {
	return io.NopCloser(bzip2.NewReader(src)), nil
}

// explained puts a decoder's errors into words for users.
type explained struct {
	reader
	method string
	src    io.Reader
}

func (e explained) Read(p []byte) (int, error) {
	n, err := e.src.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = e.streamError(e.method, err)
	}
	return n, err
}

func (r reader) streamError(method string, err error) error {
	_, badFlate := errors.AsType[flate.CorruptInputError](err)
	_, badBzip2 := errors.AsType[bzip2.StructuralError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return errCutOff
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return r.windowError()
	case errors.Is(err, gzip.ErrChecksum), errors.Is(err, zstd.ErrCRCMismatch):
		return damaged("the %s checksum does not match", method)
	case badFlate, badBzip2, errors.Is(err, gzip.ErrHeader):
		return damaged("the %s data is not valid", method)
	case isFatal(err), errors.Is(err, errCutOff), method != "zstd":
		return err
	}
	return fmt.Errorf("reading the %s data: %w", method, err)
}

func (r reader) windowError() error {
	return errors.New("refused: decompressing it takes a window larger than the limit of " + english.Bytes(r.limits.window))
}
