package archive

import (
	"io"
	"sync"
)

const (
	pieceSize = 256 << 10
	// piecesAhead lets a decoder work on while a member's facts are read.
	piecesAhead = 16
)

var pieceBuffers = sync.Pool{New: func() any { return new([pieceSize]byte) }}

// piece is a run of bytes, and the error that came after them.
type piece struct {
	buffer *[pieceSize]byte
	data   []byte
	err    error
}

// pipe carries bytes from one goroutine to another, with room for some in between.
type pipe struct {
	pieces  chan piece
	stop    <-chan struct{}
	current piece
}

func newPipe(room int, stop <-chan struct{}) *pipe {
	return &pipe{pieces: make(chan piece, room), stop: stop}
}

// pump copies src into the pipe, up to and including its error.
func (p *pipe) pump(src io.Reader) {
	for {
		next := piece{buffer: pieceBuffers.Get().(*[pieceSize]byte)}
		n, err := fill(src, next.buffer[:])
		next.data, next.err = next.buffer[:n], err
		select {
		case p.pieces <- next:
		case <-p.stop:
			return
		}
		if err != nil {
			return
		}
	}
}

func (p *pipe) Read(into []byte) (int, error) {
	for len(p.current.data) == 0 {
		if p.current.buffer != nil {
			pieceBuffers.Put(p.current.buffer)
			p.current.buffer = nil
		}
		if p.current.err != nil {
			return 0, p.current.err
		}
		select {
		case p.current = <-p.pieces:
		case <-p.stop:
			return 0, io.ErrClosedPipe
		}
	}
	n := copy(into, p.current.data)
	p.current.data = p.current.data[n:]
	return n, nil
}

// crew is goroutines that end together. After Close none of them touches its source.
type crew struct {
	sync.WaitGroup
	stop chan struct{}
}

func newCrew() *crew { return &crew{stop: make(chan struct{})} }

func (c *crew) Close() error {
	close(c.stop)
	c.Wait()
	return nil
}

// readAhead reads src on another core.
func readAhead(src io.Reader) io.ReadCloser {
	c := newCrew()
	p := newPipe(piecesAhead, c.stop)
	c.Go(func() { p.pump(src) })
	return readCloser{p, c}
}
