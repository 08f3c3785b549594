package offload

import (
	"runtime"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"
)

// decoder is the reusable part of an inflater. It keeps the largest window that it has needed.
type decoder struct {
	zstd        *zstd.Decoder
	held, front []byte
}

// Any number of decoders may have a small window, a few a medium one, and one a larger.
const (
	smallWindow  = 4 << 20
	mediumWindow = 32 << 20
	mostMedium   = 4
)

var smallDecoders sync.Pool

// slot is the right to use a window that is not small, and the decoder that last did.
// A sync.Pool would not do: it keeps one for each core, and drops them while they are in demand.
type slot struct {
	home chan *slot
	// idle lets go of the memory when the work is over.
	idle    *time.Timer
	mu      sync.Mutex
	decoder *decoder
}

var slots = sync.OnceValues(func() (medium, large chan *slot) {
	fill := func(count int) chan *slot {
		home := make(chan *slot, count)
		for range count {
			s := &slot{home: home}
			s.idle = time.AfterFunc(time.Hour, func() { s.swap(nil) })
			home <- s
		}
		return home
	}
	return fill(min(max(runtime.GOMAXPROCS(0)-1, 1), mostMedium)), fill(1)
})

func (s *slot) swap(d *decoder) (old *decoder) {
	s.mu.Lock()
	defer s.mu.Unlock()
	old, s.decoder = s.decoder, d
	return old
}

// takeDecoder waits until a window of this size may be used. release hands the decoder back.
func takeDecoder(window int64) (d *decoder, release func()) {
	if window <= smallWindow {
		if d, _ = smallDecoders.Get().(*decoder); d == nil {
			d = &decoder{}
		}
		return d, func() { smallDecoders.Put(d) }
	}
	medium, large := slots()
	if window > mediumWindow {
		medium = nil
	}
	var s *slot
	select {
	case s = <-medium:
	default: // the large one is the second choice, as other work may have no other
		select {
		case s = <-medium:
		case s = <-large:
		}
	}
	if d = s.swap(nil); d == nil {
		d = &decoder{}
	}
	return d, func() {
		s.swap(d)
		s.idle.Reset(time.Second)
		s.home <- s
	}
}
