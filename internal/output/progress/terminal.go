package progress

import (
	"bytes"
	"os"
	"strings"

	"golang.org/x/term"
)

// eraseLine returns to the start of the line and erases it.
const eraseLine = "\r\x1b[K"

// singleLine is an mpb.ConsoleWriter that redraws in place and never leaves the line.
//
// mpb's own writer ends the line and later moves the cursor up, which leaves part of the bar behind
// once the terminal has echoed "^C". It also draws nothing on a terminal that reports no size.
type singleLine struct {
	// Buffer holds the next frame.
	bytes.Buffer
	terminal *os.File
}

func (*singleLine) IsTerminal() bool { return true }

// GetTermSize leaves the last column free, as writing to it wraps the line on some terminals.
func (s *singleLine) GetTermSize() (width, height int, err error) {
	const defaultColumns = 80
	columns, _, err := term.GetSize(int(s.terminal.Fd()))
	if err != nil || columns <= 0 {
		columns = defaultColumns
	}
	return columns - 1, 1, nil
}

func (s *singleLine) Flush(int) error {
	defer s.Reset()
	_, err := s.terminal.WriteString(eraseLine + strings.TrimSuffix(s.String(), "\n"))
	return err
}

func (s *singleLine) erase() {
	_, _ = s.terminal.WriteString(eraseLine) // the answer matters, its progress does not
}
