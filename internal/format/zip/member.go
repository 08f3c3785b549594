package zip

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/gfxkit/gfxkit/internal/format/container"
	"github.com/gfxkit/gfxkit/internal/format/decompress"
	"github.com/gfxkit/gfxkit/internal/format/streamio"
)

// ReadMember calls use with the contents of the member whose local header is next in src.
// Their size and checksum are compared when use reads to their end.
func ReadMember(ctx context.Context, src io.Reader, e Entry, opts decompress.Options, use func(io.Reader) error) error {
	local, err := readLocalHeader(src, opts.Limits)
	if err != nil {
		return err
	}
	if local.Name != e.Name {
		return container.Corruptf("its name differs from the one in the zip file's central directory")
	}
	return e.decompress(ctx, streamio.Exactly(src, e.CompressedSize), opts, func(contents io.Reader) error {
		body := &checksumReader{src: contents, maxSize: e.Size}
		body.atEnd = func() error { return body.compare(e.Size, e.crc) }
		return use(body)
	})
}

// decompress calls use with the contents of the member's data.
func (e *Entry) decompress(
	ctx context.Context, data io.Reader, opts decompress.Options, use func(io.Reader) error,
) error {
	if e.flags&flagEncrypted != 0 {
		return errors.New("it is encrypted")
	}
	switch e.method {
	case methodStore:
		return use(data)
	case methodDeflate:
		return decompress.ReadDeflate(ctx, data, opts, use)
	case methodBzip2, methodZstd, methodXZ:
		opts.SharedMemory = true // members are read in parallel
		return decompress.Read(ctx, data, opts, func(r io.Reader, _ decompress.Method) error { return use(r) })
	}
	return fmt.Errorf("it is compressed with zip method %d, which is not supported", e.method)
}

// checksumReader sums a member's contents. At their end it returns the error of atEnd, if any.
type checksumReader struct {
	src     io.Reader
	maxSize int64
	atEnd   func() error

	size int64
	crc  uint32
	err  error
}

func (c *checksumReader) Read(p []byte) (n int, err error) {
	if c.err != nil {
		return 0, c.err
	}
	n, c.err = c.src.Read(p)
	c.size += int64(n)
	c.crc = crc32.Update(c.crc, crc32.IEEETable, p[:n])
	if c.size > c.maxSize {
		c.err = errChecksum
	} else if errors.Is(c.err, io.EOF) {
		c.err = cmp.Or(c.atEnd(), io.EOF)
	}
	return n, c.err
}

func (c *checksumReader) compare(size int64, crc uint32) error {
	if c.size != size || c.crc != crc {
		return errChecksum
	}
	return nil
}
