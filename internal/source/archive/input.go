package archive

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/gfxkit/gfxkit/internal/filescan"
)

// headSize is enough to tell every format: a tar header is the longest.
const headSize = max(512, filescan.HeadSize)

var (
	le = binary.LittleEndian
	be = binary.BigEndian
)

// input is the bytes of a file or member. One of at, ranges and stream is set.
type input struct {
	name string
	// size is -1 for a stream of unknown length.
	size int64
	head []byte

	at     io.ReaderAt
	ranges rangeFunc
	stream io.Reader
}

type rangeFunc func(offset, length int64) (io.ReadCloser, error)

func inputAt(name string, at io.ReaderAt, size int64) (input, error) {
	head := make([]byte, min(size, headSize))
	_, err := io.ReadFull(io.NewSectionReader(at, 0, size), head)
	return input{name: name, size: size, head: head, at: at}, err
}

func inputStream(name string, stream io.Reader, size int64) (input, error) {
	room := int64(headSize)
	if size >= 0 {
		room = min(room, size)
	}
	head := make([]byte, room)
	n, err := fill(stream, head)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return input{name: name, size: size, head: head[:n], stream: io.MultiReader(bytes.NewReader(head[:n]), stream)}, err
}

func (in input) contentHead() []byte { return in.head[:min(len(in.head), filescan.HeadSize)] }

// sequential returns the bytes from the start. Only a zip file is ever read by ranges.
func (in input) sequential() io.Reader {
	if in.at != nil {
		return io.NewSectionReader(in.at, 0, in.size)
	}
	return in.stream
}

// fill reads until p is full. Unlike io.ReadFull it keeps a clean end (io.EOF) apart from a cut-off source.
func fill(r io.Reader, p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var more int
		more, err = r.Read(p[n:])
		n += more
	}
	return n, err
}

// drain reads to the end, which is where checksums are compared.
func drain(r io.Reader) error {
	_, err := io.Copy(io.Discard, r)
	return err
}

func skip(r io.Reader, n int64) error {
	return drain(&exact{r, n})
}

// readRange is for lengths that the caller has bounded.
func readRange(open rangeFunc, offset, length int64) ([]byte, error) {
	data := make([]byte, length)
	if length == 0 {
		return data, nil
	}
	body, err := open(offset, length)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	_, err = io.ReadFull(body, data)
	return data, err
}

// exact is an io.LimitedReader for which an early end is an error.
type exact struct {
	src  io.Reader
	left int64
}

func (e *exact) Read(p []byte) (int, error) {
	if e.left <= 0 {
		return 0, io.EOF
	}
	n, err := e.src.Read(p[:min(int64(len(p)), e.left)])
	e.left -= int64(n)
	if errors.Is(err, io.EOF) && e.left > 0 {
		err = errCutOff
	}
	return n, err
}

// counted knows how much has been read.
type counted struct {
	src io.Reader
	n   int64
}

func (c *counted) Read(p []byte) (int, error) {
	n, err := c.src.Read(p)
	c.n += int64(n)
	return n, err
}

type readCloser struct {
	io.Reader
	io.Closer
}
