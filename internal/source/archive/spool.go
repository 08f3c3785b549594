package archive

import (
	"bytes"
	"errors"
	"io"
	"os"
	"sync"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/format/container"
	"github.com/gfxkit/gfxkit/internal/format/streamio"
	"github.com/gfxkit/gfxkit/internal/util/pathutil"
)

const (
	// maxInMemory is the size up to which a member is held in memory.
	maxInMemory = 4 << 20
	// spoolChunkSize is small enough to stay in the CPU's cache between the copy in and the copy out.
	spoolChunkSize = 64 << 10
)

var spoolBuffers = sync.Pool{New: func() any { return new([maxInMemory]byte) }}

// withRandomAccess calls use with random access to a file or stream.
// A stream is copied to memory or a temporary file, which lasts as long as the call.
func withRandomAccess(s scope, in input, use func(contents io.ReaderAt, size int64) error) error {
	if in.file != nil {
		return use(in.file, in.size)
	}
	buffer := spoolBuffers.Get().(*[maxInMemory]byte)
	defer spoolBuffers.Put(buffer)
	start := buffer[:]
	if in.size > maxInMemory {
		start = buffer[:spoolChunkSize]
	}
	n, err := streamio.ReadFull(in.stream, start)
	if errors.Is(err, io.EOF) {
		return use(bytes.NewReader(buffer[:n]), int64(n))
	}
	if err != nil {
		return err
	}

	temp, err := newTempFile()
	if err != nil {
		return err
	}
	defer temp.remove()
	if s.readAgain != nil && in.name != "" {
		temp.predictor = filescan.NewPredictor(in.name, start, s.opts.Facts)
	}
	if err := temp.fill(s, start, in.stream); err != nil {
		return err
	}
	if temp.predictor != nil {
		return usePartialCopy(s, temp, use)
	}
	return use(temp.file, temp.size)
}

// tempFile is a sparse temporary file.
type tempFile struct {
	file     *os.File
	size     int64
	unlinked bool
	// predictor, if set, says which bytes need not be written.
	predictor *filescan.Predictor
}

func newTempFile() (*tempFile, error) {
	file, err := os.CreateTemp("", "gfxkit-")
	if err != nil {
		return nil, tempFileError(err)
	}
	// Once unlinked it is gone however the process ends. Windows allows that only after Close.
	return &tempFile{file: file, unlinked: os.Remove(file.Name()) == nil}, nil
}

func (t *tempFile) remove() {
	_ = t.file.Close() // nothing in it is wanted any more
	if !t.unlinked {
		_ = os.Remove(t.file.Name())
	}
}

// fill writes the full buffer, and then uses it to copy the rest.
func (t *tempFile) fill(s scope, buffer []byte, rest io.Reader) error {
	if err := t.write(buffer); err != nil {
		return err
	}
	for ended := false; !ended; {
		if err := errors.Join(s.ctx.Err(), s.limits().CheckMemberSize(t.size)); err != nil {
			return err
		}
		n, err := streamio.ReadFull(rest, buffer[:spoolChunkSize])
		ended = errors.Is(err, io.EOF)
		if err != nil && !ended {
			return err
		}
		if err := t.write(buffer[:n]); err != nil {
			return err
		}
	}
	if err := t.file.Truncate(t.size); err != nil { // it may end with a hole
		return tempFileError(err)
	}
	return nil
}

// write appends a chunk. What is unneeded or only zeros becomes a hole.
func (t *tempFile) write(chunk []byte) error {
	needed := []filescan.Range{{Start: t.size, End: t.size + int64(len(chunk))}}
	if t.predictor != nil {
		needed = t.predictor.Needed(t.size, chunk)
	}
	for _, r := range needed {
		data := chunk[r.Start-t.size : r.End-t.size]
		if streamio.IsAllZeros(data) {
			continue
		}
		if _, err := t.file.WriteAt(data, r.Start); err != nil {
			return tempFileError(err)
		}
	}
	t.size += int64(len(chunk))
	return nil
}

// tempFileError is fatal, because the trouble is this machine's and not the member's.
func tempFileError(err error) error {
	return container.Fatalf("cannot write a temporary file in %s: %v; set TMPDIR to another directory",
		os.TempDir(), pathutil.UnwrapPathError(err))
}
