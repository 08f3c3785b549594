package tree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"sync"
	"syscall"
	"time"

	"github.com/gfxkit/gfxkit/internal/format/splice"
)

// writer fills new files.
type writer struct {
	*Tree
	progress Progress
	// inPlace makes it an error to lose an extended attribute, as the old file will be gone.
	inPlace bool
}

// write gives an empty file the contents, owner, extended attributes and mode that a name is to have.
// dir holds the old file. A nil change copies it.
func (w writer) write(ctx context.Context, file *os.File, dir *os.Root, name string, change *Change) error {
	listed := w.listed[name]
	var old *os.File
	if listed != nil {
		var err error
		if old, err = openListed(dir.OpenFile, path.Base(name), listed); err != nil {
			return err
		}
		defer release(old)
	}
	if err := w.fill(ctx, file, old, name, change); err != nil {
		return err
	}
	if listed == nil { // a new file is as readable as its directory, whatever the umask
		parent := w.listed[path.Dir(name)]
		return w.setMetadata(file, nil, parent, parent.Mode()&0o644)
	}
	if err := stillAsListed(old, listed); err != nil {
		return err
	}
	return w.setMetadata(file, old, listed, listed.Mode())
}

func (w writer) fill(ctx context.Context, file, old *os.File, name string, change *Change) error {
	if change == nil {
		return copyContents(ctx, file, old, w.listed[name], w.progress.of(name))
	}
	if err := change.Contents.Write(ctx, file, old, w.progress.of(name)); err != nil {
		return err
	}
	if change.Verify != nil {
		if err := change.Verify(ctx, old, file); err != nil {
			return fmt.Errorf("the new file failed verification: %w", err)
		}
	}
	return ctx.Err()
}

// copyContents copies a file, and leaves out its holes.
func copyContents(ctx context.Context, file, old *os.File, info fs.FileInfo, progress func(int64)) error {
	copyRange := func(start, end int64) error {
		var list splice.List
		list.Copy(start, end-start)
		return list.Write(ctx, file, old, progress)
	}
	size := info.Size()
	switch {
	case size <= smallFile:
		progress(size)
		return cmp.Or(ctx.Err(), copySmall(file, old, size))
	case !inodeOf(info).isSparse:
		return copyRange(0, size)
	}
	for done := int64(0); done < size; {
		start, end := nextData(old, done, size)
		progress(start - done)
		if _, err := file.Seek(start, io.SeekStart); err != nil {
			return err
		}
		if err := copyRange(start, end); err != nil {
			return err
		}
		done = end
	}
	return file.Truncate(size)
}

// smallFile is the size up to which a file is copied in one read and one write. Most of an environment's are.
const smallFile = 64 << 10

var smallBuffers = sync.Pool{New: func() any { return new([smallFile]byte) }}

func copySmall(file, old *os.File, size int64) error {
	buffer := smallBuffers.Get().(*[smallFile]byte)
	defer smallBuffers.Put(buffer)
	if _, err := io.ReadFull(old, buffer[:size]); err != nil {
		return err
	}
	_, err := file.Write(buffer[:size])
	return err
}

// setMetadata follows the only order that works: a new owner clears capabilities and the set-ID bits,
// and a read-only mode forbids setting attributes. old is nil if there are no attributes to copy.
func (w writer) setMetadata(file, old *os.File, owner fs.FileInfo, mode fs.FileMode) error {
	if node := inodeOf(owner); file.Chown(node.user, node.group) != nil {
		mode &^= fs.ModeSetuid
		if file.Chown(-1, node.group) != nil {
			mode &^= fs.ModeSetgid
		}
	}
	if old != nil {
		if w.inPlace {
			dropInheritedACL(file)
		}
		if err := copyAttributes(file, old); err != nil && (w.inPlace || isFull(err)) {
			return err
		}
	}
	err := file.Chmod(mode)
	if !isRefusal(err) {
		return err
	}
	// Some file systems have one mode for all files.
	if now, statErr := file.Stat(); w.inPlace && (statErr != nil || now.Mode().Perm() != mode.Perm()) {
		return err
	}
	return nil
}

// isRefusal reports whether the user or the file system cannot set some metadata at all.
func isRefusal(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, errors.ErrUnsupported)
}

// cannotLink reports whether a name needs a file of its own. Not every file system has hard links, and a bind
// mount can show two names of a file between which no new link can be made.
func cannotLink(err error) bool {
	return isRefusal(err) || errors.Is(err, syscall.EMLINK) || errors.Is(err, syscall.EXDEV)
}

// modTime keeps the old time, so that the result does not depend on the clock. A file that is replaced by
// one of the same size gets a later time, or rsync and caches would take it for the old file.
func (w writer) modTime(name string, change *Change) time.Time {
	const coarsestStep = 2 * time.Second // FAT's
	old := w.listed[name]
	switch {
	case old == nil:
		return w.listed[path.Dir(name)].ModTime()
	case w.inPlace && change.Contents.Size() == old.Size():
		return old.ModTime().Add(coarsestStep)
	}
	return old.ModTime()
}

// accessTime returns the zero time, which sets none, for a new file.
func (w writer) accessTime(name string) time.Time {
	if old := w.listed[name]; old != nil {
		return accessTime(old)
	}
	return time.Time{}
}
