package report

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/gfxkit/gfxkit/internal/format/textfile"
	"github.com/gfxkit/gfxkit/internal/util/pathutil"
	"github.com/gfxkit/gfxkit/internal/util/redact"
	"github.com/gfxkit/gfxkit/inventory"
)

const (
	// stdinPath is the argument that means standard input, and stdinName what messages call it.
	stdinPath = "-"
	stdinName = "standard input"
)

// open opens a file, or standard input for "-".
func (r *Runner) open(path string) (io.ReadCloser, error) {
	if path == stdinPath {
		return io.NopCloser(r.Stdin), nil
	}
	return os.Open(path)
}

// openRegular opens a regular file and returns its size. It checks first, as opening a pipe can block for ever.
func openRegular(path string) (*os.File, int64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, errors.New("not a regular file")
	}
	file, err := os.Open(path)
	return file, info.Size(), err
}

// readTextPrefix returns the text in a file's first size bytes.
func readTextPrefix(path string, size int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	prefix := make([]byte, size)
	n, _ := io.ReadFull(file, prefix) // a shorter file is no error, and any other shows when the file is read in full
	return textfile.Decode(prefix[:n])
}

// problemWith words an error with a path, without credentials and without naming the path twice.
func problemWith(path string, err error) inventory.Problem {
	return inventory.Problem{Path: redact.URL(path), Message: pathutil.UnwrapPathError(err).Error()}
}

// readUntilCancelled returns the result of read, or the context's error if that ends first.
// A read of a terminal or a pipe cannot be interrupted, and Ctrl-C must still end the wait.
func readUntilCancelled[T any](ctx context.Context, read func() (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	finished := make(chan result, 1)
	go func() {
		value, err := read()
		finished <- result{value: value, err: err}
	}()
	select {
	case <-ctx.Done():
		var zero T
		return zero, ctx.Err()
	case r := <-finished:
		return r.value, r.err
	}
}
