package archive

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"hash"
	"hash/crc32"
	"hash/crc64"
	"io"
	"slices"

	"github.com/gfxkit/gfxkit/internal/format/lzma2"
)

const xzCRC32, xzCRC64, xzSHA256 = 1, 4, 10

type xzBlockHeader struct {
	// stream is the header of the stream, and raw that of the block.
	stream, raw []byte
	// packed and size are -1 if they are not stated.
	packed, size, dictionary int64
	filtered                 bool
}

func (h xzBlockHeader) checkKind() byte { return h.stream[7] & 0xf }

func (h *xzBlockHeader) parse() (ok bool) {
	end := len(h.raw) - 4
	if crc32.ChecksumIEEE(h.raw[:end]) != le.Uint32(h.raw[end:]) {
		return false
	}
	flags, fields := h.raw[1], bytes.NewBuffer(h.raw[2:end])
	number := func() int64 {
		n, _ := binary.ReadUvarint(fields) // a header that ends here names no LZMA2
		return int64(min(n, 1<<62))
	}
	h.packed, h.size, h.filtered = -1, -1, flags&3 != 0
	if flags&0x40 != 0 {
		h.packed = number()
	}
	if flags&0x80 != 0 {
		h.size = number()
	}
	const lzma2Filter = 0x21
	for range flags&3 + 1 {
		filter, properties := number(), fields.Next(int(min(number(), 1024)))
		if ok = filter == lzma2Filter && len(properties) == 1 && properties[0] <= 40; ok {
			h.dictionary = int64(2|properties[0]&1) << (properties[0]/2 + 11)
		}
	}
	return ok && slices.Contains([]byte{0, xzCRC32, xzCRC64, xzSHA256}, h.checkKind())
}

// xzDecoder decodes a block that has no filter, and compares its check.
type xzDecoder struct {
	lzma2.Decoder
	src     counted
	sum     hash.Hash
	pending []byte
}

func newXZDecoder(header xzBlockHeader, block io.Reader, buffer []byte) *xzDecoder {
	d := &xzDecoder{src: counted{src: block}}
	d.Reset(&d.src, int(header.dictionary), buffer)
	switch header.checkKind() {
	case xzCRC32:
		d.sum = crc32.NewIEEE()
	case xzCRC64:
		d.sum = crc64.New(crc64.MakeTable(crc64.ECMA))
	case xzSHA256:
		d.sum = sha256.New()
	}
	return d
}

func (d *xzDecoder) next() ([]byte, error) {
	chunk, err := d.Next()
	if err == nil && d.sum != nil {
		d.sum.Write(chunk)
	}
	if !errors.Is(err, io.EOF) {
		return chunk, err
	}
	var want []byte
	if d.sum != nil {
		if want = d.sum.Sum(nil); len(want) < sha256.Size {
			slices.Reverse(want) // xz stores a CRC from its lowest byte on
		}
	}
	want = append(make([]byte, -d.src.n&3), want...)
	if rest, err := io.ReadAll(&d.src); err != nil {
		return nil, err
	} else if !bytes.HasPrefix(rest, want) {
		return nil, errXZ
	}
	return nil, io.EOF
}

// all decodes the whole block into its buffer, and returns io.EOF if that went well.
func (d *xzDecoder) all(ctx context.Context) (err error) {
	for err == nil {
		if err = ctx.Err(); err == nil {
			_, err = d.next()
		}
	}
	return err
}

func (d *xzDecoder) Read(p []byte) (n int, err error) {
	if len(d.pending) == 0 {
		if d.pending, err = d.next(); err != nil {
			return 0, err
		}
	}
	n = copy(p, d.pending)
	d.pending = d.pending[n:]
	return n, nil
}

// lzma2Chunks passes on one block's data. Each chunk states its sizes, so the end is found without decoding.
type lzma2Chunks struct {
	src          *bufio.Reader
	chunk        exact
	packed, size int64
	// stated is the size in the block's header, or -1.
	stated int64
	ended  bool
}

func (c *lzma2Chunks) Read(p []byte) (int, error) {
	if c.chunk.left == 0 && !c.ended {
		header, err := c.src.Peek(5) // at least an index follows any chunk
		if err != nil {
			return 0, plain(err)
		}
		length, size := int64(1), int64(be.Uint16(header[1:]))+1
		switch control := header[0]; {
		case control == 0:
			c.ended, size = true, 0
		case control <= 2: // stored
			length = 3 + size
		case control < 0x80:
			return 0, errXZ
		default:
			size += int64(control&0x1f) << 16
			if length = 5 + int64(be.Uint16(header[3:])) + 1; control >= 0xc0 {
				length++ // new properties
			}
		}
		c.chunk, c.packed, c.size = exact{c.src, length}, c.packed+length, c.size+size
		if c.stated >= 0 && c.size > c.stated {
			return 0, errXZ
		}
	}
	return c.chunk.Read(p)
}

// xzTail is what follows a block's data: its padding and check, and the end of a stream of that one block.
type xzTail struct {
	chunks   *lzma2Chunks
	header   xzBlockHeader
	unpadded int64
	rest     *bytes.Reader
}

func (t *xzTail) Read(p []byte) (int, error) {
	if t.rest == nil {
		checkSize := int64(0)
		if kind := t.header.checkKind(); kind > 0 {
			checkSize = 4 << ((kind - 1) / 3)
		}
		check := make([]byte, -t.chunks.packed&3+checkSize)
		if _, err := io.ReadFull(t.chunks.src, check); err != nil {
			return 0, plain(err)
		}
		if h := t.header; h.packed >= 0 && h.packed != t.chunks.packed || h.size >= 0 && h.size != t.chunks.size {
			return 0, errXZ
		}
		t.unpadded = int64(len(t.header.raw)) + t.chunks.packed + checkSize
		var index xzIndex
		index.add(t.unpadded, t.chunks.size)
		t.rest = bytes.NewReader(append(check, index.trailer(t.header.stream)...))
	}
	return t.rest.Read(p)
}

type xzIndex struct {
	count   int64
	records []byte
}

func (i *xzIndex) add(unpadded, size int64) {
	i.count++
	i.records = binary.AppendUvarint(binary.AppendUvarint(i.records, uint64(unpadded)), uint64(size))
}

// trailer returns the index and the footer.
func (i *xzIndex) trailer(streamHeader []byte) []byte {
	index := append(binary.AppendUvarint([]byte{0}, uint64(i.count)), i.records...)
	index = append(index, make([]byte, -len(index)&3)...)
	index = le.AppendUint32(index, crc32.ChecksumIEEE(index))
	footer := append(le.AppendUint32(nil, uint32(len(index)/4-1)), streamHeader[6:8]...)
	return append(append(le.AppendUint32(index, crc32.ChecksumIEEE(footer)), footer...), "YZ"...)
}
