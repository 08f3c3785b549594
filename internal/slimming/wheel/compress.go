package wheel

import (
	"bytes"
	"context"
	"hash/crc32"
	"io"
	"runtime"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zip"

	"github.com/gfxkit/gfxkit/internal/format/splice"
	"github.com/gfxkit/gfxkit/internal/slimming/tree"
	"github.com/gfxkit/gfxkit/internal/util/parallel"
)

const (
	// chunkSize is how much one goroutine deflates. It is fixed, so the result is the same on any number of cores.
	chunkSize = 1 << 20
	// level compresses GPU code about as well as zlib's default does.
	level = 7
	// maxWorkers bounds memory: each takes 3 MB.
	maxWorkers = 32
)

// compressed is the new contents of a member.
type compressed struct {
	method uint16
	size   int64
	crc    uint32
	// chunks make one stream when they are joined.
	chunks []*splice.List
}

// fill describes the contents in a header, and returns their compressed bytes.
func (c *compressed) fill(header *zip.FileHeader) *splice.List {
	data := &splice.List{}
	for _, chunk := range c.chunks {
		data.AppendRange(chunk, 0, chunk.Size())
	}
	header.Method, header.CRC32 = c.method, c.crc
	header.UncompressedSize64, header.CompressedSize64 = uint64(c.size), uint64(data.Size())
	return data
}

// compressAll compresses the new contents of each change. The result has nil for a deletion.
func (w *Wheel) compressAll(
	ctx context.Context, changes []tree.Change, store *splice.Store, progress tree.Progress,
) (map[string]*compressed, error) {
	all := map[string]*compressed{}
	err := parallel.Run(ctx, min(runtime.GOMAXPROCS(0), maxWorkers), func(start parallel.StartFunc) error {
		for _, change := range changes {
			all[change.Name] = nil
			if change.Contents == nil {
				continue
			}
			c := &compressed{method: zip.Deflate, size: change.Contents.Size()}
			all[change.Name] = c
			done := func(size int64) { progress(change.Name, size) }
			compress := func(old io.ReaderAt) error { return c.read(change.Contents.Reader(old), start, store, done) }
			var err error
			if member := w.members[change.Name]; member == nil {
				err = compress(nil)
			} else {
				if member.Method == zip.Store {
					c.method = zip.Store
				}
				err = w.Read(ctx, change.Name, compress)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return all, err
}

// read starts a job for each chunk of the contents.
func (c *compressed) read(contents io.Reader, start parallel.StartFunc, store *splice.Store, done func(int64)) error {
	c.chunks = make([]*splice.List, max(1, (c.size+chunkSize-1)/chunkSize))
	for i := range c.chunks {
		chunk := make([]byte, min(chunkSize, c.size-int64(i)*chunkSize))
		if _, err := io.ReadFull(contents, chunk); err != nil {
			return err
		}
		c.crc = crc32.Update(c.crc, crc32.IEEETable, chunk)
		err := start(func(context.Context) (err error) {
			defer done(int64(len(chunk)))
			data := chunk
			if c.method == zip.Deflate {
				data = deflate(chunk, i == len(c.chunks)-1)
			}
			c.chunks[i], err = store.Add(bytes.NewReader(data))
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

var deflaters = sync.Pool{New: func() any {
	deflater, _ := flate.NewWriter(nil, level) // only a wrong level is an error
	return deflater
}}

// deflate compresses a chunk into whole bytes. Only the last one ends the stream.
func deflate(chunk []byte, isLast bool) []byte {
	deflater := deflaters.Get().(*flate.Writer)
	defer deflaters.Put(deflater)
	var out bytes.Buffer // writing to it cannot fail
	deflater.Reset(&out)
	_, _ = deflater.Write(chunk)
	if isLast {
		_ = deflater.Close()
	} else {
		_ = deflater.Flush()
	}
	return out.Bytes()
}
