package remote

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/gfxkit/gfxkit/scan"
)

// resource is one file on a server.
type resource struct {
	*client
	address, accept string
	// size is -1 until it is known. version tells whether the file has changed.
	size    int64
	version string
}

// file asks for one byte, to learn whether the server gives ranges. HEAD would not do: signed URLs refuse it.
func (c *client) file(address string) (scan.Remote, error) {
	if u, err := url.Parse(address); err == nil {
		password, _ := u.User.Password()
		c.secrets = append(c.secrets, password, u.User.Username())
		for _, values := range u.Query() {
			c.secrets = append(c.secrets, values...)
		}
	}
	response, err := c.get(address, "Range", "bytes=0-0")
	if errors.Is(err, statusError{code: http.StatusRequestedRangeNotSatisfiable}) {
		response, err = c.get(address) // the file is empty
	}
	if err != nil {
		return scan.Remote{}, err
	}
	file := &resource{client: c, address: address, size: response.ContentLength, version: versionOf(response)}
	var first atomic.Pointer[http.Response]
	if response.StatusCode == http.StatusOK {
		first.Store(response) // a link may be good for only one download
	} else {
		_, file.size = contentRange(response)
		_, _ = io.CopyN(io.Discard, response.Body, 2) // lets the connection be used again
		response.Body.Close()
	}
	return scan.Remote{
		Size: file.size, Ranges: first.Load() == nil && file.size >= 0,
		Read: func(offset, length int64) (io.ReadCloser, error) {
			if response := first.Swap(nil); response != nil {
				return &download{resource: file, end: length, body: response.Body}, nil
			}
			return file.open(offset, length)
		},
	}, nil
}

func versionOf(response *http.Response) string {
	return cmp.Or(strings.TrimPrefix(response.Header.Get("ETag"), "W/"), response.Header.Get("Last-Modified"))
}

// contentRange returns -1 for what a partial answer does not state.
func contentRange(response *http.Response) (start, size int64) {
	start, size = -1, -1
	var last int64
	_, _ = fmt.Sscanf(response.Header.Get("Content-Range"), "bytes %d-%d/%d", &start, &last, &size)
	return start, size
}

// open returns a range, or with a length of -1 the whole.
func (r *resource) open(offset, length int64) (io.ReadCloser, error) {
	d := &download{resource: r, at: offset, end: offset + length}
	if length == 0 {
		d.body = http.NoBody
	} else if err := d.connect(); err != nil {
		return nil, err
	}
	return d, nil
}

// download is a range of a resource. After a break it goes on from where it was.
type download struct {
	*resource
	// end is -1 if it is not known.
	at, end int64
	body    io.ReadCloser
	// breaks counts those since the download last got further than mark.
	breaks int
	mark   int64
	err    error
}

func (d *download) connect() error {
	span := ""
	if d.end >= 0 {
		span = fmt.Sprintf("bytes=%d-%d", d.at, d.end-1)
	} else if d.at > 0 {
		span = fmt.Sprintf("bytes=%d-", d.at)
	}
	response, err := d.get(d.address, "Range", span, "Accept", d.accept)
	if err != nil {
		return err
	}
	start, size := int64(0), response.ContentLength
	if response.StatusCode == http.StatusPartialContent {
		start, size = contentRange(response)
	}
	version := versionOf(response)
	switch {
	case d.size >= 0 && size >= 0 && size != d.size, d.version != "" && version != "" && version != d.version:
		err = errChanged
	case start < 0 || start > d.at:
		err = errors.New("the server sent another range than was asked for")
	default:
		if _, err = io.CopyN(io.Discard, response.Body, d.at-start); err != nil { // it may have ignored the range
			err = d.explain(err)
		}
	}
	if err != nil {
		response.Body.Close()
		return err
	}
	d.body = response.Body
	return nil
}

func (d *download) Read(p []byte) (int, error) {
	for d.err == nil {
		if d.end >= 0 {
			if d.at == d.end {
				return 0, io.EOF
			}
			p = p[:min(int64(len(p)), d.end-d.at)]
		}
		n, err := d.body.Read(p)
		d.at += int64(n)
		switch {
		case err == nil || d.at == d.end:
			return n, nil
		case errors.Is(err, io.EOF) && d.end < 0:
			d.err = io.EOF
		default:
			d.err = d.resume(err)
		}
		if n > 0 {
			return n, nil
		}
	}
	return 0, d.err
}

func (d *download) resume(cause error) error {
	const progress = 1 << 20 // less than this between breaks would never finish
	d.body.Close()
	if d.at >= d.mark+progress {
		d.breaks, d.mark = 0, d.at
	}
	if d.breaks++; d.breaks >= d.wait.attempts {
		return d.explain(cause)
	}
	if err := sleep(d.ctx, d.wait.pause<<(d.breaks-1)); err != nil {
		return err
	}
	return d.connect()
}

func (d *download) Close() error { return d.body.Close() }
