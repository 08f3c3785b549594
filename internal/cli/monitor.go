package cli

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/gfxkit/gfxkit/internal/output/progress"
	"github.com/gfxkit/gfxkit/scan"
)

// By default Go lets the heap grow by 100% of what is in use before it collects. These allow less.
const (
	// scanGCPercent is for a scan that lasts over longScan or holds over largeScanBytes, in buffers or names.
	scanGCPercent  = 35
	longScan       = time.Second
	largeScanBytes = 48 << 20
	// largeTableGCPercent is for a table of over largeTableKernels, which stays to the end and dwarfs all else.
	largeTableGCPercent = 10
	largeTableKernels   = 400_000
)

// monitor is the command's [report.Monitor]. It shows a progress line, and tunes the garbage collector.
type monitor struct {
	// terminal is standard error, or nil if that is not a terminal.
	terminal *os.File
	// tuneGC is false if the user has set GOGC.
	tuneGC bool
}

func (a *app) monitor() monitor {
	return monitor{terminal: a.terminal(a.Stderr), tuneGC: a.getenv("GOGC") == ""}
}

func (m monitor) StartScan() (onProgress func(scan.Progress), done func()) {
	scanning, endScan := context.WithCancel(context.Background())
	go m.watchScan(scanning.Done())
	if m.terminal == nil {
		return nil, endScan
	}
	line := progress.Start(m.terminal, "reading")
	onProgress = func(p scan.Progress) { line.Set(p.Path, p.Done, p.Total) }
	return onProgress, func() {
		endScan()
		line.Stop()
	}
}

// watchScan makes the collector run more often once a scan is long or large.
// Time alone would not do: on many cores, a scan can take hundreds of megabytes in a fraction of a second.
func (m monitor) watchScan(ended <-chan struct{}) {
	const interval = 20 * time.Millisecond
	start := time.Now()
	var heap heapWatcher
	for {
		select {
		case <-ended:
			return
		case <-time.After(interval):
		}
		if time.Since(start) > longScan || heap.liveBytes() > largeScanBytes {
			m.setGCPercent(scanGCPercent)
			return
		}
	}
}

// heapWatcher tells how much of the heap is in use. Linking runtime/metrics for that would slow every start by 1%.
type heapWatcher struct {
	collections debug.GCStats
	memory      runtime.MemStats
}

// liveBytes stops the other goroutines only once for each collection. It assumes the default percentage.
func (w *heapWatcher) liveBytes() uint64 {
	debug.ReadGCStats(&w.collections)
	if w.collections.NumGC != int64(w.memory.NumGC) {
		runtime.ReadMemStats(&w.memory)
	}
	return w.memory.NextGC / 2
}

func (m monitor) StartTask(description string) (done func()) {
	if m.terminal == nil {
		return func() {}
	}
	return progress.Start(m.terminal, description).Stop
}

func (m monitor) KernelsRead(count int) {
	if count > largeTableKernels {
		m.setGCPercent(largeTableGCPercent)
	}
}

func (m monitor) setGCPercent(percent int) {
	if m.tuneGC {
		debug.SetGCPercent(percent)
	}
}
