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

const (
	// unknown stands for a size or offset that the server does not state.
	unknown = -1
	// minProgress is how far a download must get between two breaks for the count of attempts to start again.
	// With less it would never finish.
	minProgress = 1 << 20
)

// resource is one file on a server.
type resource struct {
	client      *client
	url, accept string
	// size and version tell whether the file has changed. They may be unknown and "".
	size    int64
	version string
}

// openFile asks for one byte, to learn whether the server gives ranges. HEAD would not do: signed URLs refuse it.
func (c *client) openFile(rawURL string) (scan.Remote, error) {
	c.secrets = secretsIn(rawURL)
	response, err := c.get(rawURL, "bytes=0-0", "")
	if errors.Is(err, statusError{code: http.StatusRequestedRangeNotSatisfiable}) { // the file is empty
		response, err = c.get(rawURL, "", "")
	}
	if err != nil {
		return scan.Remote{}, err
	}
	file := &resource{client: c, url: rawURL, version: versionOf(response)}
	_, file.size = rangeOf(response)
	if response.StatusCode == http.StatusPartialContent {
		_, _ = io.CopyN(io.Discard, response.Body, 2) // the byte and the end, so that the connection can be used again
		response.Body.Close()
		return scan.Remote{Size: file.size, Ranges: file.size >= 0, Read: file.open}, nil
	}
	// The whole file is on its way. That response is used, since a link may be good for only one download.
	var used atomic.Bool
	read := func(offset, length int64) (io.ReadCloser, error) {
		if used.Swap(true) {
			return file.open(offset, length)
		}
		return &download{file: file, end: length, body: response.Body}, nil
	}
	return scan.Remote{Size: file.size, Read: read}, nil
}

func secretsIn(rawURL string) []string {
	u, err := url.Parse(rawURL)
	if err != nil {
		return nil
	}
	password, _ := u.User.Password()
	secrets := []string{password, u.User.Username()}
	for _, values := range u.Query() {
		secrets = append(secrets, values...)
	}
	return secrets
}

func versionOf(response *http.Response) string {
	return cmp.Or(strings.TrimPrefix(response.Header.Get("ETag"), "W/"), response.Header.Get("Last-Modified"))
}

// rangeOf returns where a response's body starts in the file, and the size of the whole file.
func rangeOf(response *http.Response) (start, size int64) {
	if response.StatusCode != http.StatusPartialContent {
		return 0, response.ContentLength
	}
	start, size = unknown, unknown
	var last int64
	_, _ = fmt.Sscanf(response.Header.Get("Content-Range"), "bytes %d-%d/%d", &start, &last, &size)
	return start, size
}

// open returns a range, or with an unknown length the whole file.
func (r *resource) open(offset, length int64) (io.ReadCloser, error) {
	d := &download{file: r, offset: offset, end: offset + length, body: http.NoBody}
	if length != 0 {
		if err := d.connect(); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// hasChanged reports whether a response shows another size or version than the first did.
func (r *resource) hasChanged(size int64, version string) bool {
	otherSize := r.size >= 0 && size >= 0 && size != r.size
	otherVersion := r.version != "" && version != "" && version != r.version
	return otherSize || otherVersion
}

// download is a range of a resource. If the connection breaks, it resumes where it was.
type download struct {
	file *resource
	// end is negative if it is unknown.
	offset, end int64
	body        io.ReadCloser
	// breaks counts those since the download was at checkpoint.
	breaks     int
	checkpoint int64
	err        error
}

func (d *download) Read(p []byte) (int, error) {
	for d.err == nil {
		if d.offset == d.end {
			return 0, io.EOF
		}
		if d.end >= 0 {
			p = p[:min(int64(len(p)), d.end-d.offset)]
		}
		n, err := d.body.Read(p)
		d.offset += int64(n)
		switch {
		case err == nil || d.offset == d.end:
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

func (d *download) Close() error { return d.body.Close() }

func (d *download) resume(cause error) error {
	c := d.file.client
	d.body.Close()
	if d.offset >= d.checkpoint+minProgress {
		d.breaks, d.checkpoint = 0, d.offset
	}
	d.breaks++
	if d.breaks >= c.policy.attempts {
		return c.sanitize(cause)
	}
	if err := sleep(c.ctx, c.policy.backoffAfter(d.breaks)); err != nil {
		return err
	}
	return d.connect()
}

// connect requests what is left of the range.
func (d *download) connect() error {
	byteRange := ""
	if d.end >= 0 {
		byteRange = fmt.Sprintf("bytes=%d-%d", d.offset, d.end-1)
	} else if d.offset > 0 {
		byteRange = fmt.Sprintf("bytes=%d-", d.offset)
	}
	response, err := d.file.client.get(d.file.url, byteRange, d.file.accept)
	if err != nil {
		return err
	}
	if err := d.skipToOffset(response); err != nil {
		response.Body.Close()
		return err
	}
	d.body = response.Body
	return nil
}

// skipToOffset discards what comes before the range, which a server may have ignored.
func (d *download) skipToOffset(response *http.Response) error {
	start, size := rangeOf(response)
	if d.file.hasChanged(size, versionOf(response)) {
		return errChanged
	}
	if start < 0 || start > d.offset {
		return errors.New("the server sent a different byte range than was requested")
	}
	if _, err := io.CopyN(io.Discard, response.Body, d.offset-start); err != nil {
		return d.file.client.sanitize(err)
	}
	return nil
}
