// Package atomicfile writes a file so that it appears whole or not at all.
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

// Write calls fill with a buffered writer, and puts what it wrote at path. After an
// error, or if ctx ends first, what was at path stays and nothing else is left behind.
// A file that is replaced keeps its permissions, and a symbolic link stays a link.
// A device or a pipe, such as /dev/stdout, is written to directly.
func Write(ctx context.Context, path string, fill func(io.Writer) error) error {
	err := write(ctx, path, fill)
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

func write(ctx context.Context, path string, fill func(io.Writer) error) error {
	old, statErr := os.Stat(path)
	if statErr == nil && !old.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(pour(file, fill), file.Close())
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	// The leading dot hides it from programs that read every file of the folder.
	// os.CreateTemp would ignore the umask.
	temporary := filepath.Join(filepath.Dir(path), ".gfxkit-"+strconv.FormatUint(rand.Uint64(), 36))
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(temporary) //nolint:errcheck // after the rename there is nothing to remove
	// An interrupted process may exit before fill returns.
	defer context.AfterFunc(ctx, func() { _, _ = file.Close(), os.Remove(temporary) })()
	if statErr == nil {
		_ = file.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	if err = pour(file, fill); err == nil {
		err = file.Sync()
	}
	if err := errors.Join(err, file.Close(), ctx.Err()); err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	return os.Rename(temporary, path)
}

func pour(file *os.File, fill func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(file, 64<<10)
	if err := fill(buffered); err != nil {
		return err
	}
	return buffered.Flush()
}
