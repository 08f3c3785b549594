package install

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// pool runs tasks, which may add more, on as many goroutines as there are cores.
type pool struct {
	mu      sync.Mutex
	tasks   []func()
	workers int
	running sync.WaitGroup
}

func (p *pool) add(task func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tasks = append(p.tasks, task)
	if p.workers < runtime.GOMAXPROCS(0) {
		p.workers++
		p.running.Go(p.work)
	}
}

func (p *pool) work() {
	for {
		p.mu.Lock()
		last := len(p.tasks) - 1
		if last < 0 {
			p.workers--
			p.mu.Unlock()
			return
		}
		// Newest first walks a tree in depth, which keeps few listings in memory.
		task := p.tasks[last]
		p.tasks[last], p.tasks = nil, p.tasks[:last]
		p.mu.Unlock()
		task()
	}
}

// each adds a call of do for every number below n. Idle workers share them one by one,
// so a large file holds up no other.
func (p *pool) each(n int, do func(int)) {
	var next atomic.Int64
	for range min(n, runtime.GOMAXPROCS(0)) {
		p.add(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				do(i)
			}
		})
	}
}

func (p *pool) wait() { p.running.Wait() }

// parallel calls do for every number below n, and returns when all are done.
func parallel(n int, do func(int)) {
	if n == 1 {
		do(0)
		return
	}
	var p pool
	p.each(n, do)
	p.wait()
}
