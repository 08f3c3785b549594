package text

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/gfxkit/gfxkit/internal/english"
)

const (
	// progressDelay keeps quick work from flashing a line.
	progressDelay = time.Second
	progressTick  = 100 * time.Millisecond
	barCells      = 20
	// wipeLine returns to the start of the line and erases it.
	wipeLine = "\r\x1b[K"
)

// Progress keeps one line of a terminal up to date while slow work goes on.
// It is safe for concurrent use.
type Progress struct {
	out     io.Writer
	columns func() int
	start   time.Time

	mu          sync.Mutex
	timer       *time.Timer
	label       string
	done, total int64
	shown       bool
	stopped     bool
}

// StartProgress shows the line from one second on, until Stop. columns gives the terminal's width.
func StartProgress(terminal io.Writer, columns func() int, label string) *Progress {
	p := &Progress{out: terminal, columns: columns, start: time.Now(), label: label}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer = time.AfterFunc(progressDelay, p.draw)
	return p
}

// Set says what is being read and how many of its bytes are done. A total of 0 is not known.
func (p *Progress) Set(label string, done, total int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.label, p.done, p.total = label, done, total
}

// Stop erases the line. Nothing is written after it returns, and it may be called again.
func (p *Progress) Stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer.Stop()
	if p.shown {
		_, _ = io.WriteString(p.out, wipeLine) // the answer matters, its progress does not
	}
	p.stopped, p.shown = true, false
}

func (p *Progress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped {
		return
	}
	p.shown = true
	_, _ = io.WriteString(p.out, wipeLine+p.line(p.columns()-1)) // a full line would wrap on some terminals
	p.timer.Reset(progressTick)
}

func (p *Progress) line(width int) string {
	elapsed := time.Since(p.start)
	var gauge string
	switch {
	case p.total > 0:
		share := min(max(float64(p.done)/float64(p.total), 0), 1)
		full := int(share * barCells)
		gauge = fmt.Sprintf("[%s%s] %3d%% of %s", strings.Repeat("#", full), strings.Repeat("-", barCells-full),
			int(share*100), english.Bytes(p.total))
	case p.done > 0:
		gauge = fmt.Sprintf("%c %s", spinner(elapsed), english.Bytes(p.done))
	default:
		gauge = string(spinner(elapsed))
	}
	gauge += fmt.Sprintf("  %ds  ", int(elapsed.Seconds()))
	if len(gauge) >= width {
		return gauge[:max(width, 0)]
	}
	return gauge + tail(Safe(p.label), width-len(gauge))
}

func spinner(elapsed time.Duration) byte { return `|/-\`[elapsed/progressTick%4] }

// tail keeps as much of the end of text as is sure to fit in width cells. Any character
// beyond ASCII is taken to be wide, since a line that wraps cannot be erased.
func tail(text string, width int) string {
	const dots = "..."
	runes := []rune(text)
	used, cut := 0, len(runes)
	for i := len(runes) - 1; i >= 0; i-- {
		if used++; runes[i] > 0x7f {
			used++
		}
		if used+len(dots) <= width {
			cut = i
		}
		if used > width {
			return dots[:min(len(dots), width)] + string(runes[cut:])
		}
	}
	return text
}
