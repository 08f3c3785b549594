// Command bulk does the bare reading or decompression that a job needs, on every core,
// and prints how many items it read.
//
//	bulk JOB PATH...
package main

import (
	"archive/zip"
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/gfxkit/gfxkit/tools/bench/fatbin"
)

// A job adds tasks for a file. A task returns how many items it read.
type (
	job  func(path string, add func(task))
	task func(*worker) int
)

// worker holds what a goroutine reuses.
type worker struct {
	buffer []byte
	zstd   *zstd.Decoder
}

func main() {
	log.SetFlags(0)
	jobs := map[string]job{
		"heads":   perFile(readHead),
		"whole":   perFile(readWhole),
		"tables":  perFile(inflateTable),
		"json":    perFile(parseMachine),
		"tensile": readTensile,
		"notes":   readNotes,
		"unzip":   unzip,
		"gunzip":  perFile(func(w *worker, file *os.File) int { return w.gunzip(file) }),
		"verify":  perFile(func(w *worker, file *os.File) int { return w.gunzip(io.TeeReader(file, sha256.New())) }),
	}
	if len(os.Args) < 3 || jobs[os.Args[1]] == nil {
		log.Fatal("usage: bulk JOB PATH...")
	}
	tasks := make(chan task, 4096)
	var total atomic.Int64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			w := &worker{buffer: make([]byte, 256<<10)}
			for do := range tasks {
				total.Add(int64(do(w)))
			}
		})
	}
	for _, root := range os.Args[2:] {
		must(0, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				jobs[os.Args[1]](path, func(t task) { tasks <- t })
			}
			return err
		}))
	}
	close(tasks)
	workers.Wait()
	fmt.Println("read", total.Load())
}

func must[T any](value T, err error) T {
	if err != nil && !errors.Is(err, io.EOF) {
		log.Fatal(err)
	}
	return value
}

func perFile(read func(*worker, *os.File) int) job {
	return func(path string, add func(task)) {
		add(func(w *worker) int {
			file := must(os.Open(path))
			defer file.Close() //nolint:errcheck // opened for reading
			return read(w, file)
		})
	}
}

func readHead(w *worker, file *os.File) int {
	must(file.Read(w.buffer[:512]))
	return 1
}

func readWhole(w *worker, file *os.File) int { return w.drain(file) }

func (w *worker) drain(r io.Reader) int {
	for {
		if _, err := r.Read(w.buffer); err != nil {
			return must(1, err)
		}
	}
}

// inflateTable inflates the start of a compressed bundle of version 2, which holds its table.
func inflateTable(w *worker, file *os.File) int {
	head := w.buffer[:24]
	must(file.Read(head))
	if !bytes.HasPrefix(head, []byte("CCOB")) {
		return 0
	}
	if w.zstd == nil {
		w.zstd = must(zstd.NewReader(nil, zstd.WithDecoderConcurrency(1)))
	}
	must(0, w.zstd.Reset(file))
	must(io.ReadFull(w.zstd, head))
	if string(head) != "__CLANG_OFFLOAD_BUNDLE__" {
		return 0
	}
	return 1
}

func parseMachine(w *worker, file *os.File) int {
	var machine struct {
		Devices []struct{ Name, Target string }
	}
	must(0, json.Unmarshal(w.buffer[:must(file.Read(w.buffer))], &machine))
	return min(len(machine.Devices), 1)
}

// readTensile reads what rocBLAS has for gfx1030: the library's headers, the indexes, and the
// header of each file of kernels. It counts the library's code objects.
func readTensile(path string, add func(task)) {
	switch name := filepath.Base(path); {
	case strings.HasPrefix(name, "librocblas.so"):
		perFile(func(_ *worker, file *os.File) int { return must(fatbin.CountHeaders(file)) })(path, add)
	case strings.HasSuffix(name, "gfx1030.dat"):
		perFile(func(w *worker, file *os.File) int {
			readWhole(w, file)
			return 0
		})(path, add)
	case strings.Contains(name, "gfx1030"):
		perFile(func(w *worker, file *os.File) int {
			readHead(w, file)
			return 0
		})(path, add)
	}
}

func readNotes(path string, add func(task)) {
	library := must(os.Open(path))
	for _, object := range must(fatbin.CodeObjects(library)) {
		add(func(w *worker) int {
			w.buffer = must(must(fatbin.Section(library, object.Offset, ".note")).Read(library, w.buffer))
			return 1
		})
	}
}

// unzip inflates the members, and checks their checksums.
func unzip(path string, add func(task)) {
	archive := must(zip.OpenReader(path))
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	for _, member := range archive.File {
		add(func(w *worker) int { return w.drain(must(member.Open())) })
	}
}

// gunzip inflates a file that is compressed by gzip, and checks its checksum.
func (w *worker) gunzip(file io.Reader) int {
	contents, err := gzip.NewReader(bufio.NewReaderSize(file, len(w.buffer)))
	if errors.Is(err, gzip.ErrHeader) {
		return 0
	}
	return w.drain(must(contents, err))
}
