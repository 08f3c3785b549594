package saferead

import (
	"bytes"
	"errors"
	"io"
)

const searchBufferSize = 64 << 10

// Search looks for text in a stream of any length. For each match it calls found with the
// bytes that follow, at most following of them, and it stops when found returns false.
func Search(r io.Reader, text string, following int, found func(rest []byte) bool) error {
	pattern := []byte(text)
	overlap := len(pattern) + following
	size := int64(searchBufferSize)
	// Most sections are short, and clearing a buffer costs more than searching them.
	if section, ok := r.(*io.SectionReader); ok {
		size = min(size, max(section.Size(), 0)+1)
	}
	buffer := make([]byte, 0, int(size)+overlap)
	for {
		n, err := io.ReadFull(r, buffer[len(buffer):cap(buffer)])
		atEnd := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		if err != nil && !atEnd {
			return err
		}
		buffer = buffer[:len(buffer)+n]

		// A match that starts in the overlap is left for the next round, which sees all that follows it.
		limit := len(buffer) - overlap
		if atEnd {
			limit = len(buffer)
		}
		for at := 0; ; {
			i := bytes.Index(buffer[at:], pattern)
			if i < 0 || at+i >= limit {
				break
			}
			at += i + len(pattern)
			if !found(buffer[at:min(at+following, len(buffer))]) {
				return nil
			}
		}
		if atEnd {
			return nil
		}
		kept := copy(buffer, buffer[limit:])
		buffer = buffer[:kept]
	}
}
