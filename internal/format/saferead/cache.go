package saferead

import (
	"bytes"
	"errors"
	"io"
	"slices"
)

const (
	// readAhead is the least that a cached read fetches: neighbouring structures then cost no second call.
	readAhead = 1024
	pageSize  = 4096
	// maxUnverified is the most that is allocated before the bytes have arrived.
	// Even a file's size can be false, if the file is a member of an archive.
	maxUnverified = 1 << 20
)

var errTruncated = errors.New("truncated: the file ended early while it was being read")

// cachedFile is a file, with the last block that was read from it.
type cachedFile struct {
	r    io.ReaderAt
	size int64

	block   []byte
	blockAt int64

	// scratch is the buffer that SkipZeros reuses. While blockIsScratch is set, block is a part of it.
	scratch        []byte
	blockIsScratch bool
}

func (f *cachedFile) isCached(offset, size int64) bool {
	return offset >= f.blockAt && offset+size <= f.blockAt+int64(len(f.block))
}

// read returns a part of the cached block, which it replaces first if need be.
func (f *cachedFile) read(offset, size int64) ([]byte, error) {
	if size == 0 {
		return nil, nil
	}
	if !f.isCached(offset, size) {
		if err := f.loadBlock(offset, min(max(size, readAhead), f.size-offset)); err != nil {
			return nil, err
		}
	}
	from := offset - f.blockAt
	return f.block[from : from+size : from+size], nil
}

// loadBlock reads a new block, and lets it grow only as fast as the bytes arrive.
func (f *cachedFile) loadBlock(offset, size int64) error {
	var block []byte
	for int64(len(block)) < size {
		have := len(block)
		more := int(min(size-int64(have), int64(max(maxUnverified, have))))
		block = slices.Grow(block, more)[:have+more]
		if err := f.readFull(block[have:], offset+int64(have)); err != nil {
			return err
		}
	}
	f.block, f.blockAt, f.blockIsScratch = block, offset, false
	return nil
}

// takeScratch returns the scratch buffer, of at least size bytes, for the caller to overwrite.
func (f *cachedFile) takeScratch(size int) []byte {
	if len(f.scratch) < size {
		f.scratch = make([]byte, max(size, pageSize+readAhead))
	}
	if f.blockIsScratch {
		f.block = nil
	}
	return f.scratch
}

// retain copies the result of a read if it lies in the scratch buffer, which will be overwritten.
func (f *cachedFile) retain(data []byte) []byte {
	if f.blockIsScratch {
		return bytes.Clone(data)
	}
	return data
}

func (f *cachedFile) readFull(p []byte, offset int64) error {
	n, err := f.r.ReadAt(p, offset)
	switch {
	case n == len(p):
		return nil
	case err == nil || errors.Is(err, io.EOF):
		return errTruncated
	}
	return err
}
