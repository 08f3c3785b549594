package streamio

import (
	"io"
	"runtime"
	"sync/atomic"
)

// busyCores counts the goroutines that are at work on the streams of [ReadAhead], in the whole process.
var busyCores atomic.Int64

// ReadAhead reads src in a goroutine of its own, if a core is free for that. Otherwise the extra copy
// would only cost time, and the caller reads src itself. After Close returns, src is not touched again.
func ReadAhead(src io.Reader) io.ReadCloser {
	if busyCores.Add(2) > int64(runtime.GOMAXPROCS(0)) {
		busyCores.Add(-1)
		return &aheadReader{src: src}
	}
	workers := NewWorkerGroup()
	pipe := workers.NewPipe(ChunksAhead)
	workers.Go(func() { pipe.CopyFrom(src) })
	return &aheadReader{src: pipe, workers: workers}
}

type aheadReader struct {
	src io.Reader
	// workers is nil if the caller reads the source itself.
	workers *WorkerGroup
	err     error
}

// Read repeats its first error, as a pipe does, whatever the source would return next.
func (r *aheadReader) Read(p []byte) (n int, err error) {
	if r.err == nil {
		n, r.err = r.src.Read(p)
	}
	return n, r.err
}

func (r *aheadReader) Close() error {
	defer busyCores.Add(-1)
	if r.workers == nil {
		return nil
	}
	defer busyCores.Add(-1)
	return r.workers.Close()
}
