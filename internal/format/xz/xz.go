// Package xz decompresses xz streams on several cores.
//
// dpkg and xz write a stream as blocks that decode independently. One goroutine splits the input
// into blocks, each block is decoded in a goroutine of its own, and [Reader.Read] returns their
// output in order. The input is read once, front to back, so it may be a pipe or a download.
//
// Reading a Debian package is nearly all this work. The Go libraries are slower, use one core, and lack the newer
// filters. The comment of package source has the measurements.
package xz

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"runtime"

	"golang.org/x/sync/semaphore"

	"github.com/gfxkit/gfxkit/internal/format/container"
	"github.com/gfxkit/gfxkit/internal/format/streamio"
)

const (
	magic = "\xfd7zXZ\x00"
	// maxQueuedBlocks bounds the blocks that are decoded ahead of the one being read.
	maxQueuedBlocks = 8
)

// ErrCorrupt is returned for data that breaks the format or fails a checksum.
var ErrCorrupt = errors.New("corrupt: the xz data is not valid, or its checksum does not match")

// Match reports whether head is the start of an xz stream.
func Match(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }

// Reader returns the contents of one or more concatenated xz streams.
type Reader struct {
	queue   *blockQueue
	cancel  context.CancelFunc
	current block
}

// NewReader starts to decompress src. The buffers of all blocks in progress come to at most memory
// bytes, except that one block can always proceed. The caller must call Close.
func NewReader(ctx context.Context, src *bufio.Reader, limits container.Limits, memory int64) *Reader {
	ctx, cancel := context.WithCancel(ctx)
	queue := newBlockQueue(memory)
	blocks := &scanner{src: src, limits: limits}
	queue.workers.Go(func() { queue.push(block{err: queue.startBlocks(ctx, blocks)}) })
	return &Reader{queue: queue, cancel: cancel}
}

func (r *Reader) Read(p []byte) (int, error) {
	for r.current.err == nil {
		if r.current.output == nil {
			r.current = <-r.queue.blocks
			continue
		}
		n, err := r.current.output.Read(p)
		if !errors.Is(err, io.EOF) {
			return n, err
		}
		r.queue.release(r.current)
		r.current = block{}
	}
	return 0, r.current.err
}

// Close stops all goroutines. After it returns, the source is not touched again.
func (r *Reader) Close() error {
	r.cancel()
	return r.queue.workers.Close()
}

// block is one element of the output: a block that is being decoded, or the error that ends the stream.
type block struct {
	output *streamio.Pipe
	// memory is what the block has reserved.
	memory int64
	// buffer holds the output of a block that is decoded whole, until that has been read.
	buffer []byte
	err    error
}

// blockQueue holds the blocks in progress, in order, and bounds their memory.
type blockQueue struct {
	workers   *streamio.WorkerGroup
	blocks    chan block
	maxMemory int64
	memory    *semaphore.Weighted
	// spare holds the buffers of finished blocks.
	spare chan []byte
}

func newBlockQueue(memory int64) *blockQueue {
	length := min(runtime.GOMAXPROCS(0), maxQueuedBlocks)
	return &blockQueue{
		workers:   streamio.NewWorkerGroup(),
		blocks:    make(chan block, length),
		maxMemory: memory,
		memory:    semaphore.NewWeighted(memory),
		spare:     make(chan []byte, length+2), // one more is being read, and one is being split
	}
}

// push reports false if the reader has been closed.
func (q *blockQueue) push(b block) bool {
	select {
	case q.blocks <- b:
		return true
	case <-q.workers.Closed():
		return false
	}
}

// reserve waits until size bytes are free, and returns how many it took.
func (q *blockQueue) reserve(ctx context.Context, size int64) (int64, error) {
	size = min(size, q.maxMemory)
	return size, q.memory.Acquire(ctx, size)
}

func (q *blockQueue) release(b block) {
	select {
	case q.spare <- b.buffer:
	default:
	}
	q.memory.Release(b.memory)
}

func (q *blockQueue) newBuffer(size int64) []byte {
	for {
		select {
		case buffer := <-q.spare:
			if int64(cap(buffer)) >= size {
				return buffer[:size]
			}
		default:
			return make([]byte, size)
		}
	}
}
