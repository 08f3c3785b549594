// Package saferead reads parts of a file by offset. Every offset and length found in a
// file passes through its bounds checks, so the parsers need no arithmetic of their own.
package saferead

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
)

const (
	// readAhead is the least that a cached read fetches: neighbouring structures then cost no second call.
	readAhead = 1024
	page      = 4096
	// trusted is the most that is allocated before the bytes have arrived.
	// The size of an archive's member is only a claim, too.
	trusted = 1 << 20
	// maxTable is far above any real table that is read whole.
	maxTable = 256 << 20
)

// Extent is a range of a file. Only [Extent.ReadAt] is safe for concurrent use.
type Extent struct {
	file *file
	// Start is the range's offset in the file, and Size its length.
	Start, Size int64
	// name stands for the range in messages.
	name string
}

// file remembers the last block that was read.
type file struct {
	r       io.ReaderAt
	size    int64
	block   []byte
	blockAt int64
	// padding is the buffer that SkipZeros reuses. While borrowed is set, block is a part of it.
	padding  []byte
	borrowed bool
}

// File returns the whole of a file.
func File(r io.ReaderAt, size int64) Extent {
	return Extent{file: &file{r: r, size: size}, Size: size}
}

// Part returns size bytes from offset, under a name such as "section .hip_fatbin".
func (e Extent) Part(name string, offset, size uint64) (Extent, error) {
	if offset > uint64(e.Size) || size > uint64(e.Size)-offset {
		if e.name == "" {
			return Extent{}, fmt.Errorf("cut off or damaged: %s ends past the end of the file (%d bytes)", name, e.Size)
		}
		return Extent{}, fmt.Errorf("damaged: %s ends past the end of %s", name, e.name)
	}
	return Extent{e.file, e.Start + int64(offset), int64(size), name}, nil
}

// From returns the rest of the range from offset, which is empty if that lies outside.
func (e Extent) From(offset uint64) Extent {
	skip := int64(min(offset, uint64(e.Size)))
	e.Start, e.Size = e.Start+skip, e.Size-skip
	return e
}

// Bytes returns size bytes from offset. They stay valid, and must not be changed.
func (e Extent) Bytes(name string, offset, size uint64) ([]byte, error) {
	return e.file.kept(e.Peek(name, offset, size))
}

// Peek is [Extent.Bytes] for bytes that are no longer needed at the file's next SkipZeros.
func (e Extent) Peek(name string, offset, size uint64) ([]byte, error) {
	part, err := e.Part(name, offset, size)
	if err != nil {
		return nil, err
	}
	if size > maxTable {
		return nil, fmt.Errorf("%s claims %d bytes, over the limit of %d", name, size, maxTable)
	}
	return e.file.bytes(part.Start, part.Size)
}

// All returns the range's contents.
func (e Extent) All() ([]byte, error) { return e.Bytes(e.name, 0, uint64(e.Size)) }

// Head returns the first size bytes, or all if there are fewer.
func (e Extent) Head(size int) ([]byte, error) {
	return e.file.kept(e.file.bytes(e.Start, min(int64(size), e.Size)))
}

// Text returns the NUL-terminated string at offset.
func (e Extent) Text(name string, offset uint64) (string, error) {
	for _, limit := range [...]int{128, 4 << 10, 256 << 10} {
		data, err := e.From(offset).Head(limit)
		if err != nil {
			return "", err
		}
		if end := bytes.IndexByte(data, 0); end >= 0 {
			return string(data[:end]), nil
		}
	}
	return "", fmt.Errorf("damaged: %s is not a string within %s", name, e.name)
}

// Chunks hands the range to visit in pieces that grow, until visit returns false.
// Each piece but the first starts with the last overlap bytes of the one before.
func (e Extent) Chunks(overlap int, visit func(offset int64, data []byte) bool) error {
	size := page
	for offset := int64(0); offset < e.Size; size = min(4*size, trusted) {
		data, err := e.From(uint64(offset)).Head(size + overlap)
		if err != nil || !visit(offset, data) {
			return err
		}
		offset += int64(size)
	}
	return nil
}

// SkipZeros returns the rest of the range from its first byte that is not zero, and leaves that
// byte and those after it in the cache. It reuses one buffer: fresh memory costs more than the reads.
func (e Extent) SkipZeros() (Extent, error) {
	f := e.file
	if e.Size > 0 && f.holds(e.Start, 1) && f.block[e.Start-f.blockAt] != 0 {
		return e, nil
	}
	size := int(-e.Start&(page-1)) + readAhead // what follows padding starts on a page
	for ; e.Size > 0; size = min(4*size, trusted) {
		if len(f.padding) < size {
			f.padding = make([]byte, max(size, page+readAhead))
		}
		if f.borrowed {
			f.block = nil
		}
		data := f.padding[:min(int64(size), e.Size)]
		if err := f.fill(data, e.Start); err != nil {
			return Extent{}, err
		}
		zeros := leadingZeros(data)
		if e = e.From(uint64(zeros)); zeros < len(data) {
			f.block, f.blockAt, f.borrowed = data[zeros:], e.Start, true
			break
		}
	}
	return e, nil
}

func leadingZeros(data []byte) int {
	n := 0
	for n+8 <= len(data) && binary.LittleEndian.Uint64(data[n:]) == 0 {
		n += 8
	}
	for n < len(data) && data[n] == 0 {
		n++
	}
	return n
}

// ReadAt reads without the cache.
func (e Extent) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 || offset >= e.Size {
		return 0, io.EOF
	}
	n := int(min(int64(len(p)), e.Size-offset))
	if err := e.file.fill(p[:n], e.Start+offset); err != nil {
		return 0, err
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// Cached returns the range as a reader that uses the cache, and so is for one goroutine.
// The reader follows changes to *e.
func (e *Extent) Cached() io.ReaderAt { return (*cached)(e) }

type cached Extent

func (c *cached) ReadAt(p []byte, offset int64) (int, error) {
	if at := c.Start + offset; offset >= 0 && int64(len(p)) <= c.Size-offset && c.file.holds(at, int64(len(p))) {
		return copy(p, c.file.block[at-c.file.blockAt:]), nil
	}
	return Extent(*c).ReadAt(p, offset)
}

func (f *file) holds(offset, size int64) bool {
	return offset >= f.blockAt && offset+size <= f.blockAt+int64(len(f.block))
}

func (f *file) bytes(offset, size int64) ([]byte, error) {
	if size == 0 {
		return nil, nil
	}
	if !f.holds(offset, size) {
		var block []byte
		for want := min(max(size, readAhead), f.size-offset); int64(len(block)) < want; {
			have := len(block)
			more := int(min(want-int64(have), int64(max(trusted, have))))
			block = slices.Grow(block, more)[:have+more]
			if err := f.fill(block[have:], offset+int64(have)); err != nil {
				return nil, err
			}
		}
		f.block, f.blockAt, f.borrowed = block, offset, false
	}
	from := offset - f.blockAt
	return f.block[from : from+size : from+size], nil
}

// kept makes the result of a read outlast the buffer of SkipZeros.
func (f *file) kept(data []byte, err error) ([]byte, error) {
	if f.borrowed {
		data = bytes.Clone(data)
	}
	return data, err
}

var errShrunk = errors.New("cut off: the file ended early while it was being read")

func (f *file) fill(p []byte, offset int64) error {
	n, err := f.r.ReadAt(p, offset)
	switch {
	case n == len(p):
		return nil
	case err == nil || errors.Is(err, io.EOF):
		return errShrunk
	}
	return err
}
