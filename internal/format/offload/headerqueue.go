package offload

import (
	"sync"

	"github.com/gfxkit/gfxkit/internal/format/saferead"
)

const headerQueueLength = 64

// headerQueue reads the headers of plain bundles' code on a second goroutine, while the first
// goes on to the next tables. In a large library those headers are most of the reads.
type headerQueue struct {
	pending chan queuedBundle
	worker  sync.WaitGroup
}

type queuedBundle struct {
	contents saferead.Extent
	table    table
}

// add queues a bundle. If the queue is full, it reads the headers itself.
func (q *headerQueue) add(contents saferead.Extent, t table) {
	if q.pending == nil {
		q.pending = make(chan queuedBundle, headerQueueLength)
		q.worker.Go(q.drain)
	}
	bundle := queuedBundle{contents: contents, table: t}
	select {
	case q.pending <- bundle:
	default:
		bundle.readHeaders()
	}
}

func (q *headerQueue) drain() {
	for bundle := range q.pending {
		bundle.readHeaders()
	}
}

// wait returns when every header has been read.
func (q *headerQueue) wait() {
	if q.pending == nil {
		return
	}
	close(q.pending)
	q.drain()
	q.worker.Wait()
	q.pending = nil
}

func (b queuedBundle) readHeaders() {
	var code saferead.Extent // declared outside the loop, so that it is allocated once
	for i := range b.table.entries {
		if b.table.entries[i].Unread {
			continue
		}
		code = b.table.code(b.contents, i)
		readHeader(&b.table.entries[i], &code)
	}
}
