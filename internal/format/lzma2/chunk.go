package lzma2

import "encoding/binary"

// A stream is a series of chunks. Each starts with a control byte and its size less one. A compressed
// chunk goes on with its compressed size less one and, if it resets them, a byte of properties.

const (
	// MaxChunk is the most that one chunk decodes to.
	MaxChunk = 2 << 20
	// maxCompressed is the most compressed data in one chunk.
	maxCompressed = 64 << 10

	// SizesLength is how much of a chunk [ChunkSizes] needs.
	SizesLength     = 5
	storedHeaderLen = 3
	maxHeaderLen    = 6
)

// The values of the control byte. Those of compressed chunks each start a range, and reset more and more.
const (
	endOfStream            = 0x00
	storedResetsDictionary = 0x01
	stored                 = 0x02
	compressed             = 0x80
	resetsState            = 0xa0
	resetsProperties       = 0xc0
	resetsDictionary       = 0xe0
)

// ChunkSizes returns the length of the chunk that starts with header, and what it decodes to.
// A size of 0 marks the end of the stream.
func ChunkSizes(header []byte) (length, size int64, err error) {
	switch control := header[0]; {
	case control == endOfStream:
		return 1, 0, nil
	case control <= stored:
		size = int64(decodedSize(header))
		return storedHeaderLen + size, size, nil
	case control < compressed:
		return 0, 0, ErrData
	default:
		return int64(headerLen(control) + compressedSize(header)), int64(decodedSize(header)), nil
	}
}

func headerLen(control byte) int {
	switch {
	case control >= resetsProperties:
		return maxHeaderLen
	case control >= compressed:
		return SizesLength
	}
	return storedHeaderLen
}

func decodedSize(header []byte) int {
	size := int(binary.BigEndian.Uint16(header[1:])) + 1
	if header[0] >= compressed {
		const highBitsMask = 0x1f
		size += int(header[0]&highBitsMask) << 16
	}
	return size
}

func compressedSize(header []byte) int { return int(binary.BigEndian.Uint16(header[3:])) + 1 }
