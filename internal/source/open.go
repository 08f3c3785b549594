package source

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/format/appended"
	"github.com/gfxkit/gfxkit/internal/source/archive"
	"github.com/gfxkit/gfxkit/internal/source/memfs"
	"github.com/gfxkit/gfxkit/internal/source/oci"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/internal/sourcecode"
	"github.com/gfxkit/gfxkit/internal/util/pathutil"
	"github.com/gfxkit/gfxkit/internal/util/redact"
)

var (
	// errPlainPath is for an argument that is no container, and is left to the visit of the disk.
	errPlainPath = errors.New("not a container")
	errMisnamed  = errors.New("a binary that is named like an archive; give its own path to read it")
)

// opener opens the containers that are not inside another: files, directories of images, pipes and URLs.
type opener struct {
	opts  Options
	disk  *vfs.Disk
	cache *Cache
	// requested holds the arguments' paths inside containers.
	requested []string
	images    diskImages
}

func newDisk(facts filescan.Options) *vfs.Disk {
	disk := vfs.NewDisk(facts)
	disk.IsContainer = func(name string, head []byte) bool { return archive.Sniff(name, head) || listsImages(name) }
	disk.HasPayload = archive.SniffAppended
	return disk
}

// openArgument opens the container that the user named.
func (o *opener) openArgument(ctx context.Context, arg string) ([]*memfs.FS, error) {
	if redact.IsURL(arg) {
		return o.cache.stream(ctx, arg, func() ([]*memfs.FS, error) { return o.readURL(ctx, arg) })
	}
	info, err := vfs.StatPath(arg)
	switch {
	case errors.Is(err, fs.ErrNotExist) && strings.Contains(filepath.Base(arg), ":"):
		return nil, fmt.Errorf("%w; an image is given by its path, or as docker://NAME", pathutil.UnwrapPathError(err))
	case err != nil:
	case info.Mode()&fs.ModeNamedPipe != 0 && isFileDescriptor(arg):
		return o.cache.stream(ctx, arg, func() ([]*memfs.FS, error) { return o.readPipe(ctx, arg) })
	case info.IsDir():
		if dir := o.namedImageDir(ctx, arg); dir != nil {
			return dir.images, dir.err
		}
	case info.Mode().IsRegular() && oci.IsList(filepath.ToSlash(arg)):
		if dir := o.namedImageDir(ctx, filepath.Dir(arg)); dir != nil {
			return dir.images, dir.err
		}
		fallthrough
	case info.Mode().IsRegular():
		contents, err := o.openFile(ctx, arg, arg)
		if !isPlainFile(arg, err) && !errors.Is(err, errMisnamed) {
			return contents, err
		}
	}
	return nil, errPlainPath
}

// openFound opens a container that a visit of the disk has met. A compressed file may turn out to be none.
func (o *opener) openFound(ctx context.Context, name string) ([]*memfs.FS, error) {
	contents, err := o.openFile(ctx, vfs.DiskPath(name), o.disk.Display(name))
	if isPlainFile(name, err) {
		return nil, nil
	}
	return contents, err
}

// isPlainFile reports whether a file turned out to be no container, and its name did not promise one.
func isPlainFile(name string, openErr error) bool {
	return errors.Is(openErr, archive.ErrNotContainer) && !archive.HasArchiveExt(name)
}

// openFile opens a container on the disk.
func (o *opener) openFile(ctx context.Context, osPath, display string) ([]*memfs.FS, error) {
	file, info, err := vfs.OpenFile(osPath)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if changed := changedContents(ctx, osPath); changed != nil { // the cache has the old contents
		return archive.Open(ctx, display, changed.Reader(file), changed.Size(), o.archiveOptions(display))
	}
	contents, err := o.cache.file(ctx, info, func() ([]*memfs.FS, error) {
		return archive.Open(ctx, display, file, info.Size(), o.archiveOptions(display))
	})
	if errors.Is(err, archive.ErrNotContainer) && isBinary(file) {
		return nil, errMisnamed
	}
	return contents, err
}

// hasPrefix reports whether an argument is a script or program on the disk, whatever may follow it.
func hasPrefix(arg string) bool {
	if info, err := vfs.StatPath(arg); err != nil || !info.Mode().IsRegular() {
		return false
	}
	head, _ := vfs.ReadStart(arg, filescan.HeadSize)
	return appended.IsPrefix([]byte(head))
}

func isBinary(file io.ReaderAt) bool {
	head := make([]byte, filescan.HeadSize)
	n, _ := file.ReadAt(head, 0)
	return filescan.IsRelevant("", head[:n])
}

func (o *opener) readURL(ctx context.Context, url string) ([]*memfs.FS, error) {
	if o.opts.Fetch == nil {
		return nil, errors.New("this program does not read URLs; download the file first")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	display := redact.URL(url)
	opts := o.archiveOptions(display)
	if opts.Progress != nil { // connecting may take a while
		opts.Progress(0, 0)
	}
	remote, err := o.opts.Fetch(ctx, url)
	switch {
	case err != nil:
		return nil, err
	case remote.Manifest != nil:
		return archive.OpenImages(ctx, display, oci.Store{Manifest: remote.Manifest, Blob: remote.Blob}, opts)
	}
	download := archive.Download{Size: remote.Size, Ranges: remote.Ranges, Read: remote.Read}
	return archive.OpenDownload(ctx, display, download, opts)
}

// readPipe reads a pipe as it would a download without ranges.
func (o *opener) readPipe(ctx context.Context, osPath string) ([]*memfs.FS, error) {
	pipe, err := vfs.OpenPipe(osPath)
	if err != nil {
		return nil, err
	}
	defer pipe.Close()
	stop := context.AfterFunc(ctx, func() { pipe.Close() })
	defer stop()
	stream := bufio.NewReaderSize(pipe, sourcecode.HeadSize)
	_, _ = stream.Peek(1) // takes what is there, without waiting for more
	buffered, _ := stream.Peek(stream.Buffered())
	head := slices.Clone(buffered)
	readOnce := func(_, _ int64) (io.ReadCloser, error) { return io.NopCloser(stream), nil }
	download := archive.Download{Size: -1, Read: readOnce}
	contents, err := archive.OpenDownload(ctx, osPath, download, o.archiveOptions(osPath))
	if errors.Is(err, archive.ErrNotSoftware) {
		if file, ok := sourcecode.Detect("", head); ok && o.opts.Kernels && o.opts.AllFiles {
			return nil, errors.New(file.Advice("", ""))
		}
		err = fmt.Errorf("%w; a log can be piped to: gfxkit explain", err)
	}
	return contents, err
}

func (o *opener) archiveOptions(display string) archive.Options {
	opts := archive.Options{Facts: o.opts.memberFacts(), DropKernelNames: !o.opts.Kernels, Requested: o.requested}
	if o.opts.Progress != nil {
		opts.Progress = func(done, total int64) { o.opts.Progress(display, done, total) }
	}
	return opts
}
