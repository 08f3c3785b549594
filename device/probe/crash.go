package probe

import (
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"
)

// describeExit says how a child ended without a reply, from the result of Wait and its last lines of output.
func describeExit(waitErr error, lines []string) string {
	how := "exited"
	if i := slices.IndexFunc(lines, isSignalReport); i >= 0 {
		how = fmt.Sprintf("crashed (%.60s)", lines[i])
		lines = lines[:i]
	} else if isWindowsException(waitErr) {
		how = fmt.Sprintf("crashed (%v)", waitErr)
	} else if waitErr != nil {
		how += fmt.Sprintf(" (%v)", waitErr)
	}
	if len(lines) == 0 {
		return how
	}
	return fmt.Sprintf("%s after printing %.200q", how, lines[len(lines)-1])
}

// isSignalReport reports whether line is like "SIGSEGV: segmentation violation", which the Go
// runtime prints on Unix when C code crashes.
func isSignalReport(line string) bool {
	return strings.HasPrefix(line, "SIG") && strings.Contains(line, ": ")
}

// isWindowsException reports whether the exit code is an NTSTATUS error, such as 0xc0000005.
func isWindowsException(waitErr error) bool {
	const errorMask, errorBits = 0xf0000000, 0xc0000000
	exit, ok := errors.AsType[*exec.ExitError](waitErr)
	return ok && runtime.GOOS == "windows" && uint32(exit.ExitCode())&errorMask == errorBits
}

// tailBuffer is a writer that keeps the end of what a child prints.
// It may be read once the child has been waited for.
type tailBuffer struct {
	tail []byte
}

func (b *tailBuffer) Write(p []byte) (int, error) {
	const maxSize = 16 << 10
	b.tail = append(b.tail, p...)
	b.tail = slices.Delete(b.tail, 0, max(0, len(b.tail)-maxSize))
	return len(p), nil
}

// lines returns the lines that are not empty.
func (b *tailBuffer) lines() []string {
	return strings.FieldsFunc(string(b.tail), func(r rune) bool { return r == '\n' || r == '\r' })
}
