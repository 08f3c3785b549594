package archive

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"
)

var errZipChecksum = errors.New("damaged: its checksum in the zip file does not match")

// zipBody calls use with the checked contents of the member whose local header is next in src.
func (r reader) zipBody(src io.Reader, e zipEntry, use func(io.Reader) error) error {
	local, err := r.readZipLocal(src)
	if err != nil {
		return err
	}
	if local.name != e.name {
		return damaged("it has another name in the zip file's directory")
	}
	return r.unzip(e, &exact{src, e.packed}, func(contents io.Reader) error {
		body := &zipSum{src: contents, most: e.size}
		body.check = func() error { return body.compare(e) }
		return use(body)
	})
}

// inflater is kept between members, as most are far smaller than it is.
type inflater struct {
	buffer  *bufio.Reader
	decoder io.ReadCloser
}

var inflaters = sync.Pool{New: func() any { return &inflater{bufio.NewReaderSize(nil, 32<<10), flate.NewReader(nil)} }}

// unzip calls use with a member's contents. Deflate takes no more than it needs from a *bufio.Reader.
func (r reader) unzip(e zipEntry, packed io.Reader, use func(io.Reader) error) error {
	switch {
	case e.flags&zipEncrypted != 0:
		return errors.New("it is encrypted")
	case e.method == zipStored:
		return use(packed)
	case e.method == zipBzip2, e.method == zipZstd, e.method == zipXZ:
		r.crowded = true
		return r.decompressed(packed, func(_ reader, contents io.Reader) error { return use(contents) })
	case e.method != zipDeflate:
		return fmt.Errorf("it is packed by zip method %d, which is not supported", e.method)
	}
	in := inflaters.Get().(*inflater)
	defer inflaters.Put(in)
	buffered, ok := packed.(*bufio.Reader)
	if !ok {
		buffered = in.buffer
		buffered.Reset(packed)
	}
	if err := in.decoder.(flate.Resetter).Reset(buffered, nil); err != nil {
		return err
	}
	return use(inflating{r, explained{r, "deflate", in.decoder}})
}

// zipSum sums a member's contents, and calls check at their end.
type zipSum struct {
	src        io.Reader
	size, most int64
	crc        uint32
	check      func() error
	err        error
}

func (z *zipSum) Read(p []byte) (n int, err error) {
	if z.err != nil {
		return 0, z.err
	}
	n, z.err = z.src.Read(p)
	z.size, z.crc = z.size+int64(n), crc32.Update(z.crc, crc32.IEEETable, p[:n])
	if z.size > z.most {
		z.err = errZipChecksum
	} else if errors.Is(z.err, io.EOF) {
		z.err = cmp.Or(z.check(), io.EOF)
	}
	return n, z.err
}

func (z *zipSum) compare(e zipEntry) error {
	if z.size != e.size || z.crc != e.crc {
		return errZipChecksum
	}
	return nil
}
