package archive

import (
	"errors"
	"io"
)

// cursor reads forwards through a file by ranges, and asks for as few as it can.
type cursor struct {
	open rangeFunc
	// at is the next byte. The first range ends at until, and the one after it at then.
	at, until, then int64
	size            int64
	body            io.ReadCloser
	// failure is an error of the disk or network, as opposed to one in the data.
	failure error
}

func (c *cursor) Read(p []byte) (int, error) {
	if c.failure != nil {
		return 0, c.failure
	}
	if c.at >= c.until {
		if c.at >= c.size {
			return 0, io.EOF
		}
		c.Close()
		c.until = min(max(c.then, c.at+runGap), c.size)
	}
	if c.body == nil {
		if c.body, c.failure = c.open(c.at, c.until-c.at); c.failure != nil {
			return 0, c.failure
		}
	}
	n, err := c.body.Read(p[:min(int64(len(p)), c.until-c.at)])
	c.at += int64(n)
	if errors.Is(err, io.EOF) && c.at == c.until {
		err = nil
	}
	c.failure = plain(err)
	return n, c.failure
}

func (c *cursor) moveTo(offset int64) error {
	if c.body != nil && c.at <= offset && offset < c.until {
		return skip(c, offset-c.at)
	}
	c.Close()
	c.at = offset
	return nil
}

// Close reads a short remainder first, so that the connection can be used again.
func (c *cursor) Close() {
	if c.body == nil {
		return
	}
	if c.failure == nil && c.until-c.at <= probeBytes {
		_ = drain(c.body) // these bytes are not needed
	}
	c.body.Close()
	c.body = nil
}
