package archive

import (
	"errors"
	"io"

	"github.com/gfxkit/gfxkit/internal/format/container"
	"github.com/gfxkit/gfxkit/internal/format/streamio"
)

// rangeReader reads forwards through a file by ranges, and asks for as few as it can.
type rangeReader struct {
	open streamio.RangeOpener
	// offset is that of the next byte.
	offset int64
	// end is where the current range ends. If more is read, the next range goes at least to nextEnd,
	// and at most to fileSize.
	end, nextEnd, fileSize int64
	body                   io.ReadCloser
	// err is an error of the disk or network, as opposed to one in the data.
	err error
}

func (r *rangeReader) Read(p []byte) (int, error) {
	if r.err != nil {
		return 0, r.err
	}
	if r.offset >= r.end {
		if r.offset >= r.fileSize {
			return 0, io.EOF
		}
		r.close()
		r.end = min(max(r.nextEnd, r.offset+maxBatchGap), r.fileSize)
	}
	if r.body == nil {
		r.body, r.err = r.open(r.offset, r.end-r.offset)
		if r.err != nil {
			return 0, r.err
		}
	}
	n, err := r.body.Read(p[:min(int64(len(p)), r.end-r.offset)])
	r.offset += int64(n)
	if errors.Is(err, io.EOF) && r.offset == r.end {
		err = nil
	}
	r.err = container.WrapEOF(err)
	return n, r.err
}

// skipTo moves to an offset, within the current range if it can.
func (r *rangeReader) skipTo(offset int64) error {
	if r.body != nil && r.offset <= offset && offset < r.end {
		return streamio.Skip(r, offset-r.offset)
	}
	r.close()
	r.offset = offset
	return nil
}

// close ends the current range. It reads a short remainder first, so that the connection can be used again.
func (r *rangeReader) close() {
	if r.body == nil {
		return
	}
	if r.err == nil && r.end-r.offset <= probeSize {
		_ = streamio.Drain(r.body) // these bytes are not needed
	}
	r.body.Close()
	r.body = nil
}
