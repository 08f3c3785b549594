package wheel

import (
	"compress/bzip2"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zstd"

	"github.com/gfxkit/gfxkit/internal/format/container"
	"github.com/gfxkit/gfxkit/internal/format/splice"
	"github.com/gfxkit/gfxkit/internal/format/streamio"
	"github.com/gfxkit/gfxkit/internal/util/parallel"
)

// registerMethods adds the rare compression methods that installers and a scan both read.
func registerMethods(archive *zip.Reader) {
	const methodBzip2 = 12
	archive.RegisterDecompressor(methodBzip2, func(r io.Reader) io.ReadCloser {
		return io.NopCloser(bzip2.NewReader(r))
	})
	archive.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor())
}

// Read calls use with the contents of a member. They are extracted when use first reads them, to memory or
// to a temporary file that lasts as long as the call.
func (w *Wheel) Read(ctx context.Context, name string, use func(io.ReaderAt) error) error {
	member := w.members[name]
	if member == nil {
		return &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
	}
	const maxInMemory = 4 << 20
	store := splice.Store{OnDisk: member.UncompressedSize64 > maxInMemory, Dir: w.TempDir}
	defer func() { _ = store.Close() }() // nothing in it is wanted any more
	var extractErr error
	err := use(lazyReader(sync.OnceValues(func() (contents io.ReaderAt, _ error) {
		extractErr = inflate(ctx, member, func(inflated io.Reader) error {
			list, err := store.Add(inflated)
			if err == nil {
				contents = list.Reader(nil)
			}
			return err
		})
		return contents, extractErr
	})))
	if extractErr != nil { // use may have taken it for a fault of the member's own format
		return extractErr
	}
	return err
}

type lazyReader func() (io.ReaderAt, error)

func (open lazyReader) ReadAt(p []byte, offset int64) (int, error) {
	contents, err := open()
	if err != nil {
		return 0, err
	}
	return contents.ReadAt(p, offset)
}

// Check opens a wheel and compares the checksum of every member.
func Check(ctx context.Context, file io.ReaderAt, size int64) error {
	w, err := Open(ctx, file, size)
	if err != nil {
		return err
	}
	return parallel.Run(ctx, parallel.Workers(), func(start parallel.StartFunc) error {
		for _, member := range w.archive.File {
			err := start(func(ctx context.Context) error {
				return memberError(member, inflate(ctx, member, streamio.Drain))
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// inflate calls use with a member's contents. Their checksum is compared when use reads to their end.
func inflate(ctx context.Context, member *zip.File, use func(io.Reader) error) error {
	contents, err := member.Open()
	if err == nil {
		defer contents.Close()
		err = use(contextReader{ctx: ctx, src: contents})
	}
	return describe(err)
}

// contextReader ends with the error of its context.
type contextReader struct {
	ctx context.Context
	src io.Reader
}

func (r contextReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.src.Read(p)
}

func memberError(member *zip.File, err error) error {
	if err == nil || container.IsFatal(err) {
		return err
	}
	return fmt.Errorf("member %q: %w", member.Name, err)
}

// describe puts the zip library's error into words for users.
func describe(err error) error {
	_, isBadDeflate := errors.AsType[flate.CorruptInputError](err)
	switch {
	case errors.Is(err, zip.ErrFormat):
		return container.Corruptf("the zip data is truncated or not valid")
	case errors.Is(err, zip.ErrChecksum):
		return container.Corruptf("its checksum in the zip file does not match")
	case errors.Is(err, zip.ErrAlgorithm):
		return errors.New("it is compressed with a zip method that is not supported")
	case isBadDeflate:
		return container.Corruptf("the deflate data is not valid")
	}
	return container.WrapEOF(err)
}
