// Package atomicfile writes a file so that it appears whole or not at all: it writes
// a temporary file in the same directory, and renames that.
package atomicfile

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
)

// Write calls produce with a buffered writer, and puts what it wrote at path. After an
// error, or if ctx ends first, what was at path stays and nothing else is left behind.
// A file that is replaced keeps its permissions, and a symbolic link stays a link.
// A device or a pipe, such as /dev/stdout, is written to directly.
func Write(ctx context.Context, path string, produce func(io.Writer) error) error {
	err := write(ctx, path, produce)
	if err == nil {
		return nil
	}
	// The temporary name means nothing to the user.
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

func write(ctx context.Context, path string, produce func(io.Writer) error) error {
	old, statErr := os.Stat(path)
	if statErr == nil && !old.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(writeBuffered(file, produce), file.Close())
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	// The leading dot hides it from programs that read every file of the directory.
	// os.CreateTemp would ignore the umask.
	temporary := filepath.Join(filepath.Dir(path), ".gfxkit-"+strconv.FormatUint(rand.Uint64(), 36))
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(temporary) //nolint:errcheck // after the rename there is nothing to remove
	// An interrupted process may exit before produce returns.
	stop := context.AfterFunc(ctx, func() {
		_ = file.Close()
		_ = os.Remove(temporary)
	})
	defer stop()
	if statErr == nil {
		_ = file.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	err = writeBuffered(file, produce)
	if err == nil {
		err = file.Sync()
	}
	if err := errors.Join(err, file.Close(), ctx.Err()); err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	return os.Rename(temporary, path)
}

func writeBuffered(file *os.File, produce func(io.Writer) error) error {
	const bufferSize = 64 << 10
	buffered := bufio.NewWriterSize(file, bufferSize)
	if err := produce(buffered); err != nil {
		return err
	}
	return buffered.Flush()
}
