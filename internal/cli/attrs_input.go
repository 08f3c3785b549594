package cli

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/transform"

	"github.com/gfxkit/gfxkit/internal/format/llvmir"
)

// sniffedBytes leaves room for the comments before a module's first line.
const sniffedBytes = 64 << 10

// readIfTextOrPipe reads what a scan would not: IR text, and what can be read only once.
func (a *app) readIfTextOrPipe(path string) (data []byte, whole bool, err error) {
	in := a.Stdin
	if path != "-" {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() && info.Mode()&fs.ModeNamedPipe == 0 {
			return nil, false, nil //nolint:nilerr // it may be a URL; if not, the scan names the cause
		}
		file, err := os.Open(path)
		if err != nil {
			return nil, false, err
		}
		defer file.Close() //nolint:errcheck // only read
		if in = file; info.Mode().IsRegular() && !strings.HasSuffix(path, ".ll") {
			head := make([]byte, sniffedBytes)
			if n, _ := file.ReadAt(head, 0); !llvmir.Starts(asText(head[:n])) {
				return nil, false, nil
			}
		}
	}
	const largest = 1 << 30
	if data, err = io.ReadAll(io.LimitReader(in, largest+1)); len(data) > largest {
		err = errors.New("text and pipes are read only up to 1 GiB")
	}
	return data, true, err
}

// asText follows a byte order mark, as PowerShell writes one.
func asText(data []byte) string {
	text, _, _ := transform.Bytes(anyUnicode(), data) // faults become U+FFFD
	return string(text)
}

// openRegular looks before it opens, as opening a pipe can wait for ever.
func openRegular(path string) (*os.File, int64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, errors.New("not a file")
	}
	file, err := os.Open(path)
	return file, info.Size(), err
}
