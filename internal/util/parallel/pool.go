package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Pool runs tasks, which may add more, on as many goroutines as there are cores.
// The zero Pool is ready to use.
//
// It is not errgroup, because a walk's tasks add more tasks: with a limit, errgroup's Go blocks,
// and workers that all wait in it deadlock.
type Pool struct {
	mu      sync.Mutex
	tasks   []func()
	workers int
	running sync.WaitGroup
}

// Go adds a task. It never blocks.
func (p *Pool) Go(task func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tasks = append(p.tasks, task)
	if p.workers < runtime.GOMAXPROCS(0) {
		p.workers++
		p.running.Go(p.work)
	}
}

func (p *Pool) work() {
	for {
		task := p.next()
		if task == nil {
			return
		}
		task()
	}
}

// next takes a task off the list. If there is none, it returns nil and the calling worker must end.
func (p *Pool) next() func() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.tasks) == 0 {
		p.workers--
		return nil
	}
	// Taking the newest walks a tree depth first, which keeps few directory listings in memory.
	last := len(p.tasks) - 1
	task := p.tasks[last]
	p.tasks[last] = nil
	p.tasks = p.tasks[:last]
	return task
}

// GoEach adds a call of do for every index below n.
// Workers take the indexes one at a time, so a large file holds up no other.
func (p *Pool) GoEach(n int, do func(i int)) {
	var taken atomic.Int64
	for range min(n, runtime.GOMAXPROCS(0)) {
		p.Go(func() {
			for {
				i := int(taken.Add(1)) - 1
				if i >= n {
					return
				}
				do(i)
			}
		})
	}
}

// Wait returns when all tasks are done, including those that other tasks added.
func (p *Pool) Wait() { p.running.Wait() }

// Each calls do for every index below n, and returns when all calls are done. It is [For] for work that cannot fail.
func Each(n int, do func(i int)) {
	if n == 1 {
		do(0)
		return
	}
	var p Pool
	p.GoEach(n, do)
	p.Wait()
}
