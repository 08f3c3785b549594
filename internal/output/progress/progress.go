// Package progress shows one line on a terminal while slow work goes on, and erases it afterwards.
//
// The line is drawn by github.com/vbauerster/mpb. Most commands end within milliseconds,
// so mpb and its goroutines are started only once the work has taken a second.
package progress

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mattn/go-runewidth"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/escape"
)

const (
	// startDelay keeps quick work from flashing a line.
	startDelay = time.Second
	// barWidth includes the brackets.
	barWidth = 22
)

// Line is a progress line. It is safe for concurrent use.
type Line struct {
	screen  *singleLine
	started time.Time
	timer   *time.Timer
	// status is read at each redraw, so that frequent updates never wait for the terminal.
	status atomic.Pointer[status]

	mu      sync.Mutex
	bars    *mpb.Progress // nil while the line is not shown
	stopped bool
}

type status struct {
	label       string
	done, total int64
}

// Start shows a line on the terminal from one second on, until [Line.Stop].
func Start(terminal *os.File, label string) *Line { return startAfter(startDelay, terminal, label) }

func startAfter(delay time.Duration, terminal *os.File, label string) *Line {
	l := &Line{screen: &singleLine{terminal: terminal}, started: time.Now()}
	l.Set(label, 0, 0)
	l.timer = time.AfterFunc(delay, l.show)
	return l
}

// Set says what is being read and how many of its bytes are done. A total of 0 means that it is not known.
func (l *Line) Set(label string, done, total int64) {
	l.status.Store(&status{label: label, done: done, total: total})
}

// Stop erases the line. Nothing is written after it returns, and it may be called again.
func (l *Line) Stop() {
	l.timer.Stop()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stopped = true
	if l.bars != nil {
		l.bars.Shutdown()
		l.bars = nil
		l.screen.erase()
	}
}

func (l *Line) show() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stopped {
		return
	}
	l.bars = mpb.New(mpb.WithConsoleWriter(l.screen))
	// Add fails only after Shutdown.
	_, _ = l.bars.Add(0, l.gauge(), mpb.BarFillerTrim(), mpb.AppendDecorators(decor.Any(l.caption)))
}

// gauge draws a bar if the total is known, and otherwise a spinner.
func (l *Line) gauge() mpb.BarFillerFunc {
	bar := mpb.BarStyle().Filler("#").Tip("#").Build()
	spinner := mpb.SpinnerStyle("|", "/", "-", `\`).Build()
	return func(w io.Writer, stats decor.Statistics) error {
		s := l.status.Load()
		stats.RequestedWidth = s.gaugeWidth()
		if s.total <= 0 {
			return spinner.Fill(w, stats)
		}
		stats.Current = s.done
		stats.Total = s.total
		return bar.Fill(w, stats)
	}
}

func (s *status) gaugeWidth() int {
	if s.total > 0 {
		return barWidth
	}
	return 1
}

// caption returns the text after the gauge: the bytes, the time, and as much of the end of the label as fits.
func (l *Line) caption(stats decor.Statistics) string {
	s := l.status.Load()
	var amount string
	switch {
	case s.total > 0:
		percent := int(100 * min(float64(s.done)/float64(s.total), 1))
		amount = fmt.Sprintf(" %3d%% of %s", percent, english.Bytes(s.total))
	case s.done > 0:
		amount = " " + english.Bytes(s.done)
	}
	figures := fmt.Sprintf("%s  %ds  ", amount, int(time.Since(l.started).Seconds()))
	room := stats.AvailableWidth - s.gaugeWidth() - len(figures)
	return figures + runewidth.TruncatePrefix(escape.Text(s.label), room, "...")
}
