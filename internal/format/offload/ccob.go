package offload

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zlib"

	"github.com/gfxkit/gfxkit/internal/format/saferead"
)

// The compression methods.
const (
	methodZlib = 0
	methodZstd = 1
)

// The layout of a CCOB's header. The sizes differ between versions, and a hash of 8 bytes follows them.
const (
	ccobVersionAt = 4
	ccobMethodAt  = 6
	ccobSizesAt   = 8
	ccobHashSize  = 8

	ccobHeaderSizeV1 = 20 // the plain size, in 32 bits
	ccobHeaderSizeV2 = 24 // the total size and the plain size, in 32 bits
	ccobHeaderSizeV3 = 32 // the same, in 64 bits
)

// maxPlainSize is far above the largest real bundle, of about 2 GB.
const maxPlainSize = 32 << 30

// ccob is a compressed offload bundle: a header, then one stream that holds a whole plain bundle.
type ccob struct {
	version, method int
	stream          saferead.Extent
	plainSize       int64
	// hash is the start of the plain bundle's MD5.
	hash [ccobHashSize]byte
}

// IsCompressedBundle reports whether a file that starts with head is a compressed bundle.
// It looks at the high byte of the version too, since text can start with "CCOB".
func IsCompressedBundle(head []byte) bool {
	const highByteAt = ccobVersionAt + 1
	if !bytes.HasPrefix(head, []byte(CompressedMagic)) {
		return false
	}
	return len(head) <= highByteAt || head[highByteAt] == 0
}

func parseCCOB(area saferead.Extent) (ccob, error) {
	// Every version is this long, since a stream is longer than the 12 bytes that version 1's header lacks.
	header, err := area.Bytes("its header", 0, ccobHeaderSizeV3)
	if err != nil {
		return ccob{}, err
	}
	c := ccob{version: int(le.Uint16(header[ccobVersionAt:])), method: int(le.Uint16(header[ccobMethodAt:]))}
	sizes := header[ccobSizesAt:]
	var headerSize, totalSize, plainSize uint64
	switch c.version {
	case 1:
		headerSize = ccobHeaderSizeV1
		totalSize, plainSize = uint64(area.Size), uint64(le.Uint32(sizes))
	case 2:
		headerSize = ccobHeaderSizeV2
		totalSize, plainSize = uint64(le.Uint32(sizes)), uint64(le.Uint32(sizes[4:]))
	case 3:
		headerSize = ccobHeaderSizeV3
		totalSize, plainSize = le.Uint64(sizes), le.Uint64(sizes[8:])
	default:
		return c, fmt.Errorf("compressed in format version %d, which gfxkit does not read (it reads 1 to 3)", c.version)
	}
	switch {
	case c.method != methodZlib && c.method != methodZstd:
		return c, fmt.Errorf("compressed by method %d, which is neither zlib nor zstd", c.method)
	case totalSize <= headerSize:
		return c, fmt.Errorf("corrupt: it claims a length of %d bytes", totalSize)
	case plainSize > maxPlainSize:
		return c, fmt.Errorf("it claims to hold %d bytes, over the limit of 32 GiB", plainSize)
	}
	c.plainSize = int64(plainSize)
	c.hash = [ccobHashSize]byte(header[headerSize-ccobHashSize:])
	c.stream, err = area.Part("its compressed data", headerSize, totalSize-headerSize)
	if err != nil {
		return c, err
	}
	if c.version == 1 {
		c.stream.Size, err = c.measureStream()
	}
	return c, err
}

// measureStream returns the length of the stream, which a header of version 1 does not state.
func (c ccob) measureStream() (size int64, err error) {
	if c.method == methodZlib {
		size, err = measureZlib(c.stream, c.plainSize)
	} else {
		size, err = measureZstd(c.stream)
	}
	if err != nil {
		return 0, streamError(err)
	}
	if size > c.stream.Size {
		return 0, streamError(io.ErrUnexpectedEOF)
	}
	return size, nil
}

// measureZlib returns the length of the zlib stream at the start of area. It has to decompress all of it.
func measureZlib(area saferead.Extent, plainSize int64) (int64, error) {
	file := io.NewSectionReader(area, 0, area.Size)
	buffered := bufio.NewReader(file)
	stream, err := zlib.NewReader(buffered)
	if err != nil {
		return 0, err
	}
	n, err := io.Copy(io.Discard, io.LimitReader(stream, plainSize+1))
	if err != nil || n != plainSize {
		return 0, cmp.Or(err, errors.New("its length does not match its header"))
	}
	consumed, err := file.Seek(0, io.SeekCurrent)
	return consumed - int64(buffered.Buffered()), err
}

// streamError describes an error of the decompression library.
func streamError(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("truncated or corrupt: the compressed data ends early")
	}
	return fmt.Errorf("the compressed data is corrupt: %w", err)
}

// CompressedSize returns the length of the compressed bundle at the start of area.
func CompressedSize(area saferead.Extent) (int64, error) {
	c, err := parseCCOB(area)
	return c.end() - area.Start, err
}

// end returns the offset in the file at which the bundle ends.
func (c ccob) end() int64 { return c.stream.Start + c.stream.Size }
