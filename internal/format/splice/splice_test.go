package splice

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	testenv.Must(rand.NewChaCha8([32]byte{seed}).Read(data))
	return data
}

func fileWith(t *testing.T, data []byte) *os.File {
	file := testenv.Must(os.Create(filepath.Join(t.TempDir(), "file")))
	t.Cleanup(func() { testenv.Check(file.Close()) })
	testenv.Must(file.Write(data))
	return file
}

func contents(l *List, old io.ReaderAt) []byte { return testenv.Must(io.ReadAll(l.Reader(old))) }

// randomList returns a list of small and large pieces, and the bytes that it must give.
func randomList(random *rand.Rand, old []byte) (list *List, want []byte) {
	list = &List{}
	for range 40 {
		size := random.IntN(2 << random.IntN(18))
		switch at := random.IntN(len(old) - size); random.IntN(5) {
		case 0:
			list.Append(old[at:][:size])
			want = append(want, old[at:][:size]...)
		case 1:
			want = append(want, make([]byte, size)...)
			list.PadTo(int64(len(want)))
		case 2:
			at, size = len(want)/3, min(size, len(want)/2)
			other := *list
			other.pieces = append([]piece(nil), list.pieces...)
			list.AppendRange(&other, int64(at), int64(size))
			want = append(want, want[at:][:size]...)
		default: // in two halves, which are joined
			list.Copy(int64(at), int64(size/2))
			list.Copy(int64(at+size/2), int64(size-size/2))
			want = append(want, old[at:][:size]...)
		}
	}
	return list, want
}

func TestListsReadAndWriteAsTheirBytes(t *testing.T) {
	old := noise(0, 1<<20)
	oldFile := fileWith(t, old)
	for seed := range uint64(10) {
		list, want := randomList(rand.New(rand.NewPCG(seed, 0)), old)
		file, other := fileWith(t, nil), &strings.Builder{}
		var done int64
		for _, w := range []io.Writer{file, other} {
			testenv.Check(list.Write(t.Context(), w, oldFile, func(size int64) { done += size }))
		}
		for how, got := range map[string][]byte{
			"read":              contents(list, oldFile),
			"written to a file": testenv.Must(os.ReadFile(file.Name())),
			"written elsewhere": []byte(other.String()),
		} {
			if !bytes.Equal(got, want) || done != 2*list.Size() {
				t.Errorf("seed %d, %s: wrong bytes, or a progress of %d for twice %d", seed, how, done, list.Size())
			}
		}
	}
}

func TestPatched(t *testing.T) {
	list := &List{}
	list.Copy(1, 4)
	list.Append([]byte("xyz"))
	patched, ok := list.Patched([]Patch{{6, []byte("Z")}, {0, []byte("B")}, {3, []byte("EX")}})
	if !ok {
		t.Fatal("valid patches were refused")
	}
	if err := iotest.TestReader(patched.Reader(strings.NewReader("abcdef")), []byte("BcdEXyZ")); err != nil {
		t.Error(err)
	}
	two := []byte("12")
	for _, patches := range [][]Patch{{{-1, two}}, {{6, two}}, {{1, two}, {2, two}}} {
		if _, ok := list.Patched(patches); ok {
			t.Errorf("%v were accepted", patches)
		}
	}
}

type countingWriter struct{ calls int }

func (w *countingWriter) Write(p []byte) (int, error) {
	w.calls++
	return len(p), nil
}

func TestSmallPiecesAreWrittenTogether(t *testing.T) {
	list, w := &List{}, &countingWriter{}
	for range 1000 {
		list.Copy(0, 8)
		list.Append([]byte("patch"))
	}
	if err := list.Write(t.Context(), w, fileWith(t, noise(0, 8)), func(int64) {}); err != nil || w.calls != 1 {
		t.Errorf("got %d writes, %v", w.calls, err)
	}
}

func TestWriteFails(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, size := range []int{100, 2 * minKernelCopy} {
		list := &List{}
		list.Copy(0, int64(size))
		write := func(ctx context.Context, oldSize int) error {
			return list.Write(ctx, fileWith(t, nil), fileWith(t, noise(0, oldSize)), func(int64) {})
		}
		if err := write(t.Context(), size-1); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("%d bytes from a shorter file: got %v", size, err)
		}
		if err := write(cancelled, size); !errors.Is(err, context.Canceled) {
			t.Errorf("%d bytes, cancelled: got %v", size, err)
		}
	}
}

func setTempDir(t *testing.T, dir string) {
	t.Setenv("TMPDIR", dir)
	t.Setenv("TMP", dir)
}

func TestStoreOverflowsIntoAFileWithoutAName(t *testing.T) {
	dir := t.TempDir()
	setTempDir(t, dir)
	store := &Store{inMemory: memoryLimit - 2*chunkSize}
	var writers sync.WaitGroup
	for seed := range byte(4) {
		writers.Go(func() {
			data := noise(seed, 3*chunkSize+5)
			list, err := store.Add(iotest.HalfReader(bytes.NewReader(data)))
			if err != nil || !bytes.Equal(contents(list, nil), data) {
				t.Errorf("writer %d got other bytes, or %v", seed, err)
			}
		})
	}
	writers.Wait()
	if store.inMemory > memoryLimit || store.fileSize < 10*chunkSize {
		t.Errorf("%d bytes are in memory, and %d in the file", store.inMemory, store.fileSize)
	}
	if runtime.GOOS == "windows" { // which cannot remove an open file
		testenv.Check(store.Close())
	}
	if names := testenv.Must(os.ReadDir(dir)); len(names) > 0 {
		t.Errorf("left %v", names)
	}
	testenv.Check(store.Close())
}

func TestStoreSaysWhatToDoWithoutRoom(t *testing.T) {
	setTempDir(t, filepath.Join(t.TempDir(), "missing"))
	readOnly := testenv.Must(os.Open(fileWith(t, nil).Name()))
	for _, store := range []*Store{{OnDisk: true}, {OnDisk: true, file: readOnly}} {
		_, err := store.Add(strings.NewReader("data"))
		if !errors.As(err, new(*StoreError)) || !strings.Contains(err.Error(), "set TMP") {
			t.Errorf("got %v", err)
		}
		testenv.Check(store.Close())
	}
}
