package saferead

import "bytes"

// Buffer is an [io.ReaderAt] over bytes in memory. A parser that finds one can slice it, and need not copy.
type Buffer []byte

// ReadAt copies from the buffer.
func (b Buffer) ReadAt(p []byte, offset int64) (int, error) {
	return bytes.NewReader(b).ReadAt(p, offset)
}
