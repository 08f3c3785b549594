package progress

import (
	"io"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mattn/go-runewidth"
	"golang.org/x/sys/unix"

	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// pty is a pseudo-terminal.
type pty struct {
	// program is the side to write to, and screen the side that shows it.
	program, screen *os.File
	shown           string
}

func newPTY(t *testing.T, columns uint16) *pty {
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		testenv.Missing(t, "a pseudo-terminal")
	}
	t.Cleanup(func() { _ = screen.Close() })
	fd := int(screen.Fd())
	if err := unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0); err != nil {
		t.Fatal(err)
	}
	if err := unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: columns}); err != nil {
		t.Fatal(err)
	}
	name := "/dev/pts/" + strconv.Itoa(testenv.Must(unix.IoctlGetInt(fd, unix.TIOCGPTN)))
	return &pty{program: testenv.Must(os.OpenFile(name, os.O_RDWR|unix.O_NOCTTY, 0)), screen: screen}
}

func (p *pty) waitFor(t *testing.T, text string) {
	t.Helper()
	timeout := time.AfterFunc(30*time.Second, func() { _ = p.program.Close() })
	defer timeout.Stop()
	for buffer := make([]byte, 4096); !strings.Contains(p.shown, text); {
		n, err := p.screen.Read(buffer)
		if err != nil {
			t.Fatalf("no %q in %q: %v", text, p.shown, err)
		}
		p.shown += string(buffer[:n])
	}
}

// finish returns all that was written.
func (p *pty) finish() string {
	_ = p.program.Close()
	rest, _ := io.ReadAll(p.screen) // it ends with EIO
	return p.shown + string(rest)
}

func TestLineFitsAndIsErased(t *testing.T) {
	label := strings.Repeat("目録/", 40) + "\x1b[2J\n.so"
	for _, c := range []struct {
		name        string
		columns     uint16
		maxWidth    int
		done, total int64
		want        string
	}{
		{"a bar", 60, 59, 5e6, 20e6, "[#####---------------]  25% of 20.0 MB"},
		{"more than the total", 60, 59, 30e6, 20e6, "[####################] 100%"},
		{"no total", 60, 59, 1500, 0, " 1.5 kB  "},
		{"the end of the name, escaped", 60, 59, 0, 0, `目録/\x1b[2J\n.so`},
		{"a narrow terminal", 10, 9, 5e6, 20e6, "25%"},
		{"a terminal with no size", 0, 79, 5e6, 20e6, `\n.so`},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			terminal := newPTY(t, c.columns)
			line := startAfter(0, terminal.program, "reading")
			line.Set(label, c.done, c.total)
			terminal.waitFor(t, c.want)
			line.Stop()
			line.Stop()
			shown := terminal.finish()
			if !strings.HasSuffix(shown, eraseLine) {
				t.Errorf("the line is not erased: %q", shown)
			}
			for frame := range strings.SplitSeq(shown, eraseLine) {
				if strings.ContainsAny(frame, "\x1b\r\n") || runewidth.StringWidth(frame) > c.maxWidth {
					t.Errorf("this does not stay on its line: %q", frame)
				}
			}
		})
	}
}

func TestQuickWorkShowsNothing(t *testing.T) {
	terminal := newPTY(t, 80)
	line := startAfter(time.Hour, terminal.program, "reading")
	line.Stop()
	line.show() // as if the timer had fired meanwhile
	if shown := terminal.finish(); shown != "" || line.bars != nil {
		t.Errorf("the line was started, and the terminal got %q", shown)
	}
}

func TestStopReturnsAfterTheTerminalHasGone(t *testing.T) {
	terminal := newPTY(t, 80)
	line := startAfter(0, terminal.program, "reading")
	terminal.waitFor(t, "reading")
	t.Cleanup(func() { _ = terminal.program.Close() })
	_ = terminal.screen.Close()
	time.Sleep(300 * time.Millisecond) // so that a redraw fails
	stopped := make(chan struct{})
	go func() {
		line.Stop()
		close(stopped)
	}()
	select {
	case <-stopped:
	case <-time.After(30 * time.Second):
		t.Error("Stop hangs")
	}
}
