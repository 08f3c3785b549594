package streamio

import (
	"io"
	"runtime"
	"sync/atomic"
)

// busyCores counts the goroutines that are at work on the streams of [ReadAhead], in the whole process.
var busyCores atomic.Int64

// ReadAhead reads src in a goroutine of its own, from when a core is free for that. Until then the extra copy
// would only cost time, and the caller reads src itself. After Close returns, src is not touched again.
func ReadAhead(src io.Reader) io.ReadCloser {
	r := &aheadReader{src: src, cores: int64(runtime.GOMAXPROCS(0))}
	r.takeCore() // the caller's
	return r
}

// ReadInputAhead is [ReadAhead] for the input of another such stream, whose reader is already counted as busy.
func ReadInputAhead(src io.Reader) io.ReadCloser {
	return &aheadReader{src: src, cores: int64(runtime.GOMAXPROCS(0))}
}

type aheadReader struct {
	src io.Reader
	// cores is how many there are, and taken how many of them this stream counts as busy.
	cores, taken int64
	// workers is nil while the caller reads the source itself.
	workers *WorkerGroup
	err     error
	closed  bool
}

// Read repeats its first error, as a pipe does, whatever the source would return next.
func (r *aheadReader) Read(p []byte) (n int, err error) {
	if r.err != nil {
		return 0, r.err
	}
	if r.workers == nil && busyCores.Load() < r.cores {
		r.startWorker()
	}
	n, r.err = r.src.Read(p)
	return n, r.err
}

func (r *aheadReader) takeCore() {
	r.taken++
	busyCores.Add(1)
}

func (r *aheadReader) startWorker() {
	r.takeCore()
	r.workers = NewWorkerGroup()
	src, pipe := r.src, r.workers.NewPipe(ChunksAhead)
	r.workers.Go(func() { pipe.CopyFrom(src) })
	r.src = pipe
}

// Close may be called again. A later Read fails, as it might otherwise start a worker that nothing stops.
func (r *aheadReader) Close() error {
	if r.closed {
		return nil
	}
	r.closed, r.err = true, io.ErrClosedPipe
	defer busyCores.Add(-r.taken)
	if r.workers == nil {
		return nil
	}
	return r.workers.Close()
}
