package parallel_test

import (
	"sync/atomic"
	"testing"

	"github.com/gfxkit/gfxkit/internal/util/parallel"
)

func TestEachCallsEachIndexOnce(t *testing.T) {
	for _, n := range []int{0, 1, 2, 1000} {
		calls := make([]atomic.Int32, n)
		parallel.Each(n, func(i int) { calls[i].Add(1) })
		for i := range calls {
			if got := calls[i].Load(); got != 1 {
				t.Fatalf("n = %d: index %d had %d calls", n, i, got)
			}
		}
	}
}

func TestWaitCoversTasksThatTasksAdd(t *testing.T) {
	const depth = 10
	var pool parallel.Pool
	var leaves atomic.Int32
	var branch func(level int)
	branch = func(level int) {
		if level == depth {
			leaves.Add(1)
			return
		}
		pool.GoEach(2, func(int) { branch(level + 1) })
	}
	branch(0)
	pool.Wait()
	if got := leaves.Load(); got != 1<<depth {
		t.Errorf("got %d leaves, want %d", got, 1<<depth)
	}
}
