package xz

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"hash"
	"io"
	"slices"

	xzlib "github.com/mikelolasagasti/xz"

	"github.com/gfxkit/gfxkit/internal/format/lzma2"
	"github.com/gfxkit/gfxkit/internal/format/streamio"
)

// blockDecoder decodes a block that has no filter, and compares its check.
type blockDecoder struct {
	lzma   lzma2.Decoder
	src    streamio.CountingReader
	buffer []byte
	// check is nil if the stream has none.
	check  hash.Hash
	unread []byte
}

func newBlockDecoder(header blockHeader, input io.Reader, buffer []byte) *blockDecoder {
	d := &blockDecoder{src: streamio.CountingReader{R: input}, buffer: buffer, check: header.stream.newCheck()}
	d.lzma.Reset(&d.src, int(header.dictionarySize), buffer)
	return d
}

func (d *blockDecoder) Read(p []byte) (int, error) {
	if len(d.unread) == 0 {
		chunk, err := d.nextChunk()
		if err != nil {
			return 0, err
		}
		d.unread = chunk
	}
	n := copy(p, d.unread)
	d.unread = d.unread[n:]
	return n, nil
}

// decodeAll decodes a block that fits its buffer exactly. It returns the buffer and io.EOF if that went well.
func (d *blockDecoder) decodeAll(ctx context.Context) ([]byte, error) {
	for ctx.Err() == nil {
		_, err := d.nextChunk()
		if errors.Is(err, io.EOF) {
			return d.buffer, io.EOF
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, ctx.Err()
}

func (d *blockDecoder) nextChunk() ([]byte, error) {
	chunk, err := d.lzma.Next()
	if errors.Is(err, io.EOF) {
		return nil, d.verify()
	}
	if err == nil && d.check != nil {
		d.check.Write(chunk)
	}
	return chunk, err
}

// verify returns io.EOF if the right padding and check follow the data.
func (d *blockDecoder) verify() error {
	want := make([]byte, streamio.Padding(d.src.N, alignment))
	if d.check != nil {
		sum := d.check.Sum(nil)
		if len(sum) < sha256.Size {
			slices.Reverse(sum) // xz stores a CRC in little-endian order
		}
		want = append(want, sum...)
	}
	rest, err := io.ReadAll(&d.src)
	if err != nil {
		return err
	}
	if !bytes.HasPrefix(rest, want) {
		return ErrCorrupt
	}
	return io.EOF
}

// newFilteredDecoder hands a block with a filter to the library, as a stream of its own.
func newFilteredDecoder(header blockHeader, input io.Reader) io.Reader {
	stream := io.MultiReader(bytes.NewReader(header.stream), bytes.NewReader(header.raw), input)
	decoder, _ := xzlib.NewReader(nil, uint32(header.dictionarySize)) // without input it cannot fail
	_ = decoder.Reset(stream)                                         // Read repeats an error
	return decoder
}
