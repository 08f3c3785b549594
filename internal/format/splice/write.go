package splice

import (
	"context"
	"io"
	"os"
)

const (
	// minKernelCopy is the size from which a range of the old file is worth system calls of its own.
	minKernelCopy = 64 << 10
	// maxKernelCopy is the most that is copied between two checks of the context.
	maxKernelCopy = 16 << 20
	bufferSize    = 256 << 10
)

// Write writes the new file to w, and calls progress with the bytes of each step. It moves old's file offset.
// If w is a file, the kernel copies the large ranges of the old one.
func (l *List) Write(ctx context.Context, w io.Writer, old *os.File, progress func(size int64)) error {
	var written int64
	inSteps := func(end, maxStep int64, write func(size int64) error) error {
		for written < end {
			if err := ctx.Err(); err != nil {
				return err
			}
			size := min(maxStep, end-written)
			if err := write(size); err != nil {
				return unexpectedEOF(err)
			}
			written += size
			progress(size)
		}
		return nil
	}
	buffer := make([]byte, min(bufferSize, l.size))
	throughBuffer := func(size int64) error {
		if _, err := (reader{list: l, old: old}).ReadAt(buffer[:size], written); err != nil {
			return err
		}
		_, err := w.Write(buffer[:size])
		return err
	}
	inKernel := func(size int64) error {
		_, err := io.CopyN(w, old, size) // between two files, this uses copy_file_range
		return err
	}

	_, takesFiles := w.(io.ReaderFrom)
	for _, p := range l.pieces {
		if !takesFiles || p.from != nil || p.size < minKernelCopy {
			continue
		}
		if err := inSteps(p.start, bufferSize, throughBuffer); err != nil {
			return err
		}
		if _, err := old.Seek(p.offset, io.SeekStart); err != nil {
			return err
		}
		if err := inSteps(p.start+p.size, maxKernelCopy, inKernel); err != nil {
			return err
		}
	}
	return inSteps(l.size, bufferSize, throughBuffer)
}
