package archive

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/gfxkit/gfxkit/internal/pathutil"
)

const (
	// spoolMemory is the size up to which a member is held in memory.
	spoolMemory = 4 << 20
	// spoolPiece is small enough to stay in the processor's cache between the copy in and the copy out.
	spoolPiece = 256 << 10
)

var spoolBuffers = sync.Pool{New: func() any { return new([spoolMemory]byte) }}

// seekable gives random access to a stream, by way of memory or a temporary file,
// for the length of the call to use.
func (r reader) seekable(in input, use func(io.ReaderAt, int64) error) error {
	if in.at != nil {
		return use(in.at, in.size)
	}
	buffer := spoolBuffers.Get().(*[spoolMemory]byte)
	defer spoolBuffers.Put(buffer)
	n, err := fill(in.stream, buffer[:])
	if errors.Is(err, io.EOF) {
		return use(bytes.NewReader(buffer[:n]), int64(n))
	} else if err != nil {
		return err
	}

	file, err := os.CreateTemp("", "gfxkit-")
	if err != nil {
		return newSpoolError(err)
	}
	// Once unlinked it is gone however the process ends. Windows allows that only after Close.
	linked := os.Remove(file.Name()) != nil
	defer func() {
		_ = file.Close() // nothing in it is wanted any more
		if linked {
			_ = os.Remove(file.Name())
		}
	}()
	size, err := r.spill(file, buffer[:], in.stream)
	if err != nil {
		return err
	}
	return use(file, size)
}

// spill writes the full buffer and then the rest. Runs of zeros become holes.
func (r reader) spill(file *os.File, buffer []byte, rest io.Reader) (size int64, err error) {
	for piece, ended := buffer, false; ; {
		if len(piece) > 0 && (piece[0] != 0 || !bytes.Equal(piece[1:], piece[:len(piece)-1])) {
			if _, err := file.WriteAt(piece, size); err != nil {
				return 0, newSpoolError(err)
			}
		}
		size += int64(len(piece))
		if ended {
			break
		}
		if err := errors.Join(r.ctx.Err(), r.checkMemberSize(size)); err != nil {
			return 0, err
		}
		n, err := fill(rest, buffer[:spoolPiece])
		if piece, ended = buffer[:n], errors.Is(err, io.EOF); err != nil && !ended {
			return 0, err
		}
	}
	if err := file.Truncate(size); err != nil {
		return 0, newSpoolError(err)
	}
	return size, nil
}

// spoolError is this machine's fault, not the container's.
type spoolError struct{ cause error }

func newSpoolError(err error) error { return spoolError{pathutil.UnwrapPathError(err)} }

func (e spoolError) Error() string {
	return fmt.Sprintf("cannot write a temporary file in %s: %v; set TMPDIR to another folder", os.TempDir(), e.cause)
}
