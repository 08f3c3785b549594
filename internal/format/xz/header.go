package xz

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash"
	"hash/crc32"
	"hash/crc64"
	"io"

	"github.com/gfxkit/gfxkit/internal/format/bcj"
	"github.com/gfxkit/gfxkit/internal/format/streamio"
)

const (
	streamHeaderSize = 12
	footerMagic      = "YZ"
	// alignment is what the sizes of blocks, their headers and the index are multiples of.
	alignment = 4
	// indexIndicator starts the index, where a block's header would start with its size.
	indexIndicator = 0
	unknownSize    = -1
)

// The kinds of check that follow each block.
const (
	checkNone   = 0
	checkCRC32  = 1
	checkCRC64  = 4
	checkSHA256 = 10
)

// The bits of a block header's flags.
const (
	extraFiltersMask  = 0x03
	hasCompressedSize = 0x40
	hasSize           = 0x80
)

var le = binary.LittleEndian

// streamHeader is the magic, two bytes of flags, and their CRC.
type streamHeader []byte

func readStreamHeader(src io.Reader) (streamHeader, error) {
	h := make(streamHeader, streamHeaderSize)
	if _, err := io.ReadFull(src, h); err != nil {
		return nil, err
	}
	if !Match(h) || !endsWithCRC(h[len(magic):]) {
		return nil, ErrCorrupt
	}
	if h.checkSize() == unknownSize {
		return nil, fmt.Errorf("the xz data has checks of kind %d, which is not supported", h.checkKind())
	}
	return h, nil
}

func endsWithCRC(data []byte) bool {
	end := len(data) - crc32.Size
	return crc32.ChecksumIEEE(data[:end]) == le.Uint32(data[end:])
}

func (h streamHeader) flags() []byte { return h[len(magic):][:2] }

func (h streamHeader) checkKind() byte { return h.flags()[1] & 0xf }

// checkSize returns the length of each block's check, or unknownSize if its kind is not supported.
func (h streamHeader) checkSize() int64 {
	switch h.checkKind() {
	case checkNone:
		return 0
	case checkCRC32:
		return crc32.Size
	case checkCRC64:
		return crc64.Size
	case checkSHA256:
		return sha256.Size
	}
	return unknownSize
}

// newCheck returns nil if the stream has no checks.
func (h streamHeader) newCheck() hash.Hash {
	switch h.checkKind() {
	case checkCRC32:
		return crc32.NewIEEE()
	case checkCRC64:
		return newCRC64()
	case checkSHA256:
		return sha256.New()
	}
	return nil
}

type blockHeader struct {
	stream streamHeader
	raw    []byte
	// compressedSize and size are unknownSize if they are not stated.
	compressedSize, size int64
	dictionarySize       int64
	// filters undo those that were applied before LZMA2, and are in the order of those.
	filters []filter
}

type filter func(io.Reader) io.Reader

func newFilter(id int64, properties []byte) (filter, error) {
	const deltaID, startOffsetSize = 0x03, 4
	isBranchFilter := int64(bcj.X86) <= id && id <= int64(bcj.RISCV)
	switch {
	case id == deltaID && len(properties) == 1:
		return func(r io.Reader) io.Reader { return bcj.NewDeltaReader(r, int(properties[0])+1) }, nil
	case isBranchFilter && len(properties) == 0:
		return func(r io.Reader) io.Reader { return bcj.NewReader(r, bcj.Arch(id), 0) }, nil
	case isBranchFilter && len(properties) == startOffsetSize:
		return func(r io.Reader) io.Reader { return bcj.NewReader(r, bcj.Arch(id), le.Uint32(properties)) }, nil
	case id == deltaID, isBranchFilter:
		return nil, ErrCorrupt
	}
	return nil, fmt.Errorf("the xz data uses filter %#x, which is not supported", id)
}

// readBlockHeader reads a header whose first byte, which encodes its length, is sizeByte.
func readBlockHeader(src io.Reader, stream streamHeader, sizeByte byte) (blockHeader, error) {
	h := blockHeader{
		stream:         stream,
		raw:            make([]byte, (int(sizeByte)+1)*alignment),
		compressedSize: unknownSize,
		size:           unknownSize,
	}
	if _, err := io.ReadFull(src, h.raw); err != nil {
		return h, err
	}
	if !endsWithCRC(h.raw) {
		return h, ErrCorrupt
	}
	flags := h.raw[1]
	fields := bytes.NewBuffer(h.raw[2 : len(h.raw)-crc32.Size])
	if flags&hasCompressedSize != 0 {
		h.compressedSize = readNumber(fields)
	}
	if flags&hasSize != 0 {
		h.size = readNumber(fields)
	}
	for range flags & extraFiltersMask {
		undo, err := newFilter(readFilter(fields))
		if err != nil {
			return h, err
		}
		h.filters = append(h.filters, undo)
	}

	const lzma2ID, maxDictionaryCode = 0x21, 40
	id, properties := readFilter(fields)
	if id != lzma2ID || len(properties) != 1 || properties[0] > maxDictionaryCode {
		return h, ErrCorrupt
	}
	// The codes stand for 4 KiB, 6 KiB, 8 KiB, 12 KiB and so on.
	code := properties[0]
	h.dictionarySize = int64(2|code&1) << (code/2 + 11)
	return h, nil
}

// readNumber needs no error: a header that ends here names no LZMA2 filter, and is refused for that.
func readNumber(fields *bytes.Buffer) int64 {
	n, _ := binary.ReadUvarint(fields)
	return int64(min(n, 1<<62))
}

func readFilter(fields *bytes.Buffer) (id int64, properties []byte) {
	id = readNumber(fields)
	length := min(readNumber(fields), int64(fields.Len()))
	return id, fields.Next(int(length))
}

// index lists the sizes of a stream's blocks, as the stream's end must.
type index struct {
	count   int64
	records []byte
}

func (i *index) add(unpaddedSize, size int64) {
	i.count++
	i.records = binary.AppendUvarint(i.records, uint64(unpaddedSize))
	i.records = binary.AppendUvarint(i.records, uint64(size))
}

// trailer returns the encoded index and the stream's footer.
func (i *index) trailer(stream streamHeader) []byte {
	out := binary.AppendUvarint([]byte{indexIndicator}, uint64(i.count))
	out = append(out, i.records...)
	out = append(out, make([]byte, streamio.Padding(int64(len(out)), alignment))...)
	out = le.AppendUint32(out, crc32.ChecksumIEEE(out))

	footer := le.AppendUint32(nil, uint32(len(out)/alignment-1))
	footer = append(footer, stream.flags()...)
	out = le.AppendUint32(out, crc32.ChecksumIEEE(footer))
	out = append(out, footer...)
	return append(out, footerMagic...)
}
