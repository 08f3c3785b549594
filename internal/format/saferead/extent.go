// Package saferead reads untrusted files with bounded memory.
//
// An [Extent] is a range of a file. Every offset and length that a parser finds in the file passes
// through the extent's bounds checks, so parsers need no arithmetic of their own, and a failure names
// the structure that did not fit. Small reads go through a cache of one block for each file.
//
// [Memory] does the same for the addresses of a linked binary, and [Search] finds text in a stream.
package saferead

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
)

// maxTable is the most that is read in one piece. It is far above any real table.
const maxTable = 256 << 20

// Extent is a range of a file. Only [Extent.ReadAt] is safe for concurrent use.
type Extent struct {
	file *cachedFile
	// Start is the range's offset in the file, and Size its length.
	Start, Size int64
	// name is what error messages call the range. It is empty for a whole file.
	name string
}

// File returns the whole of a file.
func File(r io.ReaderAt, size int64) Extent {
	return Extent{file: &cachedFile{r: r, size: size}, Size: size}
}

// Part returns size bytes from offset. The name, such as "section .hip_fatbin", is for error messages.
func (e Extent) Part(name string, offset, size uint64) (Extent, error) {
	if offset > uint64(e.Size) || size > uint64(e.Size)-offset {
		if e.name == "" {
			return Extent{}, fmt.Errorf("truncated or corrupt: %s ends past the end of the file (%d bytes)",
				name, e.Size)
		}
		return Extent{}, fmt.Errorf("corrupt: %s ends past the end of %s", name, e.name)
	}
	return Extent{file: e.file, Start: e.Start + int64(offset), Size: int64(size), name: name}, nil
}

// From returns the rest of the range from offset. It is empty if offset lies outside the range.
func (e Extent) From(offset uint64) Extent {
	skip := int64(min(offset, uint64(e.Size)))
	e.Start += skip
	e.Size -= skip
	return e
}

// Bytes reads size bytes from offset. The result stays valid, and must not be modified.
func (e Extent) Bytes(name string, offset, size uint64) ([]byte, error) {
	data, err := e.Peek(name, offset, size)
	return e.file.retain(data), err
}

// Peek is like [Extent.Bytes], but its result is valid only until the next [Extent.SkipZeros] on the file.
func (e Extent) Peek(name string, offset, size uint64) ([]byte, error) {
	part, err := e.Part(name, offset, size)
	if err != nil {
		return nil, err
	}
	if size > maxTable {
		return nil, fmt.Errorf("%s claims %d bytes, over the limit of %d", name, size, maxTable)
	}
	return e.file.read(part.Start, part.Size)
}

// All reads the whole range.
func (e Extent) All() ([]byte, error) { return e.Bytes(e.name, 0, uint64(e.Size)) }

// Head reads the first size bytes, or all if there are fewer.
func (e Extent) Head(size int) ([]byte, error) {
	data, err := e.file.read(e.Start, min(int64(size), e.Size))
	return e.file.retain(data), err
}

// Text reads the NUL-terminated string at offset.
func (e Extent) Text(name string, offset uint64) (string, error) {
	for _, limit := range [...]int{128, 4 << 10, 256 << 10} { // nearly all strings are short
		data, err := e.From(offset).Head(limit)
		if err != nil {
			return "", err
		}
		if end := bytes.IndexByte(data, 0); end >= 0 {
			return string(data[:end]), nil
		}
	}
	return "", fmt.Errorf("corrupt: %s is not a string within %s", name, e.name)
}

// Chunks passes the range to visit in pieces of growing size, until visit returns false.
// Each piece but the first starts with the last overlap bytes of the one before.
func (e Extent) Chunks(overlap int, visit func(offset int64, data []byte) bool) error {
	size := pageSize
	for offset := int64(0); offset < e.Size; {
		data, err := e.From(uint64(offset)).Head(size + overlap)
		if err != nil {
			return err
		}
		if !visit(offset, data) {
			break
		}
		offset += int64(size)
		size = nextReadSize(size)
	}
	return nil
}

// nextReadSize lets a search start with small reads, as most end early, and go on with large ones.
func nextReadSize(size int) int { return min(4*size, maxUnverified) }

// SkipZeros returns the rest of the range from its first byte that is not zero, and leaves that
// byte and those after it in the cache. It reuses one buffer: fresh memory costs more than the reads.
func (e Extent) SkipZeros() (Extent, error) {
	f := e.file
	if e.Size > 0 && f.isCached(e.Start, 1) && f.block[e.Start-f.blockAt] != 0 {
		return e, nil
	}
	// What follows padding starts on a page boundary.
	toNextPage := int(-e.Start & (pageSize - 1))
	for size := toNextPage + readAhead; e.Size > 0; size = nextReadSize(size) {
		data := f.takeScratch(size)[:min(int64(size), e.Size)]
		if err := f.readFull(data, e.Start); err != nil {
			return Extent{}, err
		}
		zeros := leadingZeros(data)
		e = e.From(uint64(zeros))
		if zeros < len(data) {
			f.block, f.blockAt, f.blockIsScratch = data[zeros:], e.Start, true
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

// ReadAt implements [io.ReaderAt], and bypasses the cache.
func (e Extent) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 || offset >= e.Size {
		return 0, io.EOF
	}
	n := int(min(int64(len(p)), e.Size-offset))
	if err := e.file.readFull(p[:n], e.Start+offset); err != nil {
		return 0, err
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// Cached returns the range as a reader that uses the cache, and so is for one goroutine.
// The reader follows changes to *e.
func (e *Extent) Cached() io.ReaderAt { return (*cachedReader)(e) }

type cachedReader Extent

func (c *cachedReader) ReadAt(p []byte, offset int64) (int, error) {
	at, size := c.Start+offset, int64(len(p))
	if offset >= 0 && size <= c.Size-offset && c.file.isCached(at, size) {
		return copy(p, c.file.block[at-c.file.blockAt:]), nil
	}
	return Extent(*c).ReadAt(p, offset)
}
