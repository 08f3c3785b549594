package offload

import (
	"io"
	"runtime"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"
)

// decoder is the reusable memory of a [decompressor]. It keeps the largest zstd window that it has needed.
type decoder struct {
	zstd             *zstd.Decoder
	buffer, detached []byte
}

// startZstd returns the decompressed contents of a frame.
func (d *decoder) startZstd(frame io.Reader) (io.Reader, error) {
	if d.zstd == nil {
		var err error
		d.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(MaxWindow))
		if err != nil {
			return nil, err
		}
	}
	return d.zstd, d.zstd.Reset(frame)
}

// reset prepares the decoder for its next user.
func (d *decoder) reset() {
	if d.zstd != nil {
		_ = d.zstd.Reset(nil) // drops the reference to the file
	}
	if cap(d.detached) > cap(d.buffer) { // so that only one of the two grows large
		d.buffer, d.detached = d.detached, d.buffer
	}
	d.buffer = d.buffer[:0]
}

// To bound memory, any number of decoders may have a small window at once, a few a medium one, and one a larger one.
const (
	smallWindow       = 4 << 20
	mediumWindow      = 32 << 20
	maxMediumDecoders = 4

	// idleTimeout is how long an unused decoder with a medium or large window is kept.
	idleTimeout = time.Second
)

var smallDecoders sync.Pool

// permit is the right to use a window that is not small. It keeps the decoder that last did.
// A sync.Pool would not do: it keeps one decoder for each core, and drops them while they are in demand.
type permit struct {
	// pool is the channel that the permit returns to.
	pool      chan *permit
	idleTimer *time.Timer

	mu      sync.Mutex
	decoder *decoder
}

var permitPools = sync.OnceValues(func() (medium, large chan *permit) {
	mediumCount := min(max(runtime.GOMAXPROCS(0)-1, 1), maxMediumDecoders)
	return newPermitPool(mediumCount), newPermitPool(1)
})

func newPermitPool(count int) chan *permit {
	pool := make(chan *permit, count)
	for range count {
		p := &permit{pool: pool}
		// The first delay does not matter: each release resets the timer.
		p.idleTimer = time.AfterFunc(time.Hour, func() { p.swapDecoder(nil) })
		pool <- p
	}
	return pool
}

func (p *permit) swapDecoder(d *decoder) (old *decoder) {
	p.mu.Lock()
	defer p.mu.Unlock()
	old, p.decoder = p.decoder, d
	return old
}

// acquirePermit waits until a window of this size may be used.
func acquirePermit(window int64) *permit {
	medium, large := permitPools()
	if window > mediumWindow {
		return <-large
	}
	// The large permit is the second choice, because other work may be able to use no other.
	select {
	case p := <-medium:
		return p
	default:
	}
	select {
	case p := <-medium:
		return p
	case p := <-large:
		return p
	}
}

// acquireDecoder returns a decoder that may use a window of this size, and a function that gives it back.
func acquireDecoder(window int64) (d *decoder, release func()) {
	if window <= smallWindow {
		d, ok := smallDecoders.Get().(*decoder)
		if !ok {
			d = &decoder{}
		}
		return d, func() { smallDecoders.Put(d) }
	}
	p := acquirePermit(window)
	d = p.swapDecoder(nil)
	if d == nil {
		d = &decoder{}
	}
	return d, func() {
		p.swapDecoder(d)
		p.idleTimer.Reset(idleTimeout)
		p.pool <- p
	}
}
