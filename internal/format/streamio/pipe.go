package streamio

import (
	"io"
	"sync"
)

const (
	// ChunkSize is the unit in which a [Pipe] carries bytes.
	ChunkSize = 256 << 10
	// ChunksAhead is the capacity that lets a decompressor work on while a member is parsed.
	ChunksAhead = 16
)

var chunkBuffers = sync.Pool{New: func() any { return new([ChunkSize]byte) }}

// WorkerGroup is a set of goroutines that are joined by pipes, and stop together.
type WorkerGroup struct {
	running sync.WaitGroup
	closed  chan struct{}
}

// NewWorkerGroup returns an empty group.
func NewWorkerGroup() *WorkerGroup { return &WorkerGroup{closed: make(chan struct{})} }

// Go runs work in a new goroutine.
func (g *WorkerGroup) Go(work func()) { g.running.Go(work) }

// Closed returns a channel that is closed when the group is.
func (g *WorkerGroup) Closed() <-chan struct{} { return g.closed }

// Close unblocks the group's pipes, and waits for its goroutines.
func (g *WorkerGroup) Close() error {
	close(g.closed)
	g.running.Wait()
	return nil
}

// NewPipe returns a pipe that buffers so many chunks, and breaks when the group is closed.
func (g *WorkerGroup) NewPipe(capacity int) *Pipe {
	return &Pipe{chunks: make(chan chunk, capacity), closed: g.closed}
}

// Pipe carries bytes from one goroutine to another. Unlike io.Pipe it has a buffer, so both can run at once.
type Pipe struct {
	chunks  chan chunk
	closed  <-chan struct{}
	current chunk
}

// chunk is a run of bytes, and the error that came after them.
type chunk struct {
	data []byte
	err  error
	// pooled is the array behind data, if it came from chunkBuffers.
	pooled *[ChunkSize]byte
}

// CopyFrom copies src into the pipe, up to and including its error.
func (p *Pipe) CopyFrom(src io.Reader) {
	for {
		buffer := chunkBuffers.Get().(*[ChunkSize]byte)
		n, err := ReadFull(src, buffer[:])
		sent := p.send(chunk{data: buffer[:n], err: err, pooled: buffer})
		if !sent || err != nil {
			return
		}
	}
}

// Finish passes data of any length without copying it, and then err.
func (p *Pipe) Finish(data []byte, err error) { p.send(chunk{data: data, err: err}) }

func (p *Pipe) send(c chunk) bool {
	select {
	case p.chunks <- c:
		return true
	case <-p.closed:
		return false
	}
}

func (p *Pipe) Read(into []byte) (int, error) {
	for len(p.current.data) == 0 {
		if p.current.pooled != nil {
			chunkBuffers.Put(p.current.pooled)
			p.current.pooled = nil
		}
		if p.current.err != nil {
			return 0, p.current.err
		}
		select {
		case p.current = <-p.chunks:
		case <-p.closed:
			return 0, io.ErrClosedPipe
		}
	}
	n := copy(into, p.current.data)
	p.current.data = p.current.data[n:]
	return n, nil
}
