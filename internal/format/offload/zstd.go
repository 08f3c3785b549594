package offload

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/bits"

	"github.com/klauspost/compress/zstd"

	"github.com/gfxkit/gfxkit/internal/format/saferead"
)

// MaxWindow bounds what a zstd header can make the decoder allocate. It is the most that
// LLVM writes, and that the zstd command accepts by default.
const MaxWindow = 128 << 20

// Constants of the zstd format (RFC 8878).
const (
	zstdMagic           = "\x28\xb5\x2f\xfd"
	zstdChecksumFlag    = 4
	zstdChecksumSize    = 4
	zstdMinWindowLog    = 10
	zstdBlockHeaderSize = 3
	zstdBlockTypeRLE    = 1
	// zstdMaxBlock is the most that one block decompresses to.
	zstdMaxBlock = 128 << 10
)

func readZstdHeader(frame saferead.Extent) (header zstd.Header, err error) {
	head := make([]byte, min(frame.Size, zstd.HeaderMaxSize))
	if _, err := frame.ReadAt(head, 0); err != nil {
		return header, err
	}
	if err := header.Decode(head); err != nil || header.Skippable {
		return header, errors.New("no zstd frame starts there")
	}
	return header, nil
}

// withSmallWindow returns a zstd frame under a new header, whose window just covers the first limit bytes.
// clang asks for a window of up to 128 MiB, which a decoder allocates at once. But no byte
// can refer back to before the start, so the first bytes need no window larger than themselves.
func withSmallWindow(frame saferead.Extent, plainSize, limit int64) (r io.Reader, window int64, err error) {
	header, err := readZstdHeader(frame)
	if err != nil {
		return nil, 0, err
	}
	if header.HasFCS && header.FrameContentSize != uint64(plainSize) {
		return nil, 0, fmt.Errorf("it holds %d bytes, and its header claims %d", header.FrameContentSize, plainSize)
	}
	declared := header.WindowSize
	if header.SingleSegment {
		declared = header.FrameContentSize
	}
	windowDescriptor, window := windowFor(min(declared, uint64(limit)+zstdMaxBlock))

	var frameDescriptor byte
	if header.HasCheckSum {
		frameDescriptor = zstdChecksumFlag
	}
	newHeader := append([]byte(zstdMagic), frameDescriptor, windowDescriptor)
	blocks := frame.From(uint64(header.HeaderSize))
	return io.MultiReader(bytes.NewReader(newHeader), io.NewSectionReader(blocks, 0, blocks.Size)), window, nil
}

// windowFor returns a window of at least size bytes, and its descriptor: an exponent, and how many eighths to add.
// Windows are powers of two, so that a reused decoder seldom has to grow. The smallest, of which
// every core may hold one, is only just enough for a bundle's table.
func windowFor(size uint64) (descriptor byte, window int64) {
	const mantissaBits, smallestLog = 3, 20
	const smallest = 1<<smallestLog + 1<<smallestLog/8
	if size <= smallest {
		return (smallestLog-zstdMinWindowLog)<<mantissaBits | 1, smallest
	}
	windowLog := bits.Len64(size - 1)
	return byte(windowLog-zstdMinWindowLog) << mantissaBits, 1 << windowLog
}

// measureZstd returns the length of the zstd frame at the start of area.
// It goes from one block header to the next, and decompresses nothing.
func measureZstd(area saferead.Extent) (int64, error) {
	header, err := readZstdHeader(area)
	if err != nil {
		return 0, err
	}
	size := int64(header.HeaderSize)
	for isLast := false; !isLast; {
		data, err := area.From(uint64(size)).Head(zstdBlockHeaderSize)
		if len(data) < zstdBlockHeaderSize {
			return 0, cmp.Or(err, io.ErrUnexpectedEOF)
		}
		// From the lowest bit: one for the last block, two for the type, and the length.
		fields := int64(data[0]) | int64(data[1])<<8 | int64(data[2])<<16
		isLast = fields&1 != 0
		blockType, length := fields>>1&3, fields>>3
		if blockType == zstdBlockTypeRLE {
			length = 1 // the byte that is repeated
		}
		size += zstdBlockHeaderSize + length
	}
	if header.HasCheckSum {
		size += zstdChecksumSize
	}
	return size, nil
}
