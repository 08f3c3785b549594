package offload

import (
	"sync"

	"github.com/gfxkit/gfxkit/internal/format/saferead"
)

// headerQueue reads the headers of plain bundles' code on another core, while the walk goes
// on to the next tables. In a large library those are most of the reads.
type headerQueue struct {
	waiting chan queuedBundle
	helper  sync.WaitGroup
}

type queuedBundle struct {
	area  saferead.Extent
	table table
}

func (q *headerQueue) add(area saferead.Extent, t table) {
	if q.waiting == nil {
		q.waiting = make(chan queuedBundle, 64)
		q.helper.Go(q.drain)
	}
	select {
	case q.waiting <- queuedBundle{area, t}:
	default:
		queuedBundle{area, t}.readHeaders()
	}
}

func (q *headerQueue) drain() {
	for bundle := range q.waiting {
		bundle.readHeaders()
	}
}

// finish returns when every header has been read.
func (q *headerQueue) finish() {
	if q.waiting != nil {
		close(q.waiting)
		q.drain()
		q.helper.Wait()
		q.waiting = nil
	}
}

func (b queuedBundle) readHeaders() {
	var code saferead.Extent // one allocation for all
	for i := range b.table.entries {
		code = b.table.code(b.area, i)
		readHeader(&b.table.entries[i], &code)
	}
}
